package draft

import (
	"fmt"
	"slices"
	"testing"

	"rulec/runtime/bytecode"
)

func TestCompileSoundLeavesOutOnlyTheWrongRules(t *testing.T) {
	var rules []Rule
	for i, when := range []string{"run a", "nonsense", "run b", `read "unclosed`, "run c"} {
		rules = append(rules, Rule{Tier: bytecode.Allow, Name: fmt.Sprint("r", i), Whens: []string{when}})
	}
	policy, err := CompileSound("", rules)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, rule := range policy.Rules {
		names = append(names, rule.Name)
	}
	if !slices.Equal(names, []string{"r0", "r2", "r4"}) {
		t.Errorf("kept %s", names)
	}
}
