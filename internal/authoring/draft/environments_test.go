package draft

import (
	"strings"
	"testing"

	"rulec/compiler"
	"rulec/runtime"
)

func TestADraftKeepsToItsEnvironment(t *testing.T) {
	policy, err := compiler.CompileText("p.gate", `soft_deny live { when run aws and environment aws_profile "live-*" }`)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := runtime.Load(policy.Bytecode())
	if err != nil {
		t.Fatal(err)
	}
	rules, err := Allow(engine, callOf("aws s3 ls --profile live-eu"))
	if err != nil || !strings.HasSuffix(rules[0].Whens[0], ` and environment aws_profile "live-eu"`) {
		t.Errorf("got %v, %v", rules, err)
	}
	if rules, err := Allow(engine, callOf("aws s3 ls")); err == nil {
		t.Errorf("an unknown profile gets %v", rules)
	}
}
