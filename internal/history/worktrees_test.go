package history

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rulec/runtime"
)

func TestAWorktreeIsPartOfTheProjectOnceItIsAdded(t *testing.T) {
	var text strings.Builder
	for _, command := range []string{"touch ../fix/a", "git worktree add ../fix", "touch ../fix/a", "echo git worktree add ../b", "touch ../b/a"} {
		fmt.Fprintf(&text, `{"type":"assistant","cwd":"/home/dev/app","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":%q}}]}}`+"\n", command)
	}
	var got []runtime.Verdict
	_, err := Scan(&History{Files: []File{{Stdin, -1}}, Input: strings.NewReader(text.String())},
		func(c *Call) (*runtime.Decision, error) { return runtime.Std().Decide(c.Call) },
		func(_ *Call, d *runtime.Decision) { got = append(got, d.Verdict) })
	want := []runtime.Verdict{runtime.Unknown, runtime.Allow, runtime.Allow, runtime.Allow, runtime.Unknown}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
