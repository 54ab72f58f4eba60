package suggest

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"rulec/compiler"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/history"
	"rulec/runtime"
	"rulec/runtime/tool"
)

func TestASoftDenyIsSuggestedOnlyIfAPersonKeepsApprovingIt(t *testing.T) {
	log := decisionlog.Log(t.TempDir())
	for i, call := range [][2]string{
		{"gh pr comment 1 --body a", "allow"}, {"gh pr comment 22 -b 'b c'", "allow"},
		{"npm publish", "allow"}, {"npm publish", "allow"}, {"npm publish", "deny"},
		{"git push -f origin main", "allow"}, {"git push -f origin main", ""}, {"git push -f origin main", ""},
	} {
		asked := decisionlog.Entry{Time: time.Now(), CallID: strconv.Itoa(i), Cwd: "/home/dev/app", Outcome: "ask", DecidedBy: decisionlog.ByRule}
		answer := asked
		answer.Outcome, answer.DecidedBy = call[1], decisionlog.ByPerson
		asked.SetCall(runtime.Std().Redactor(), tool.Shell, tool.Input("command", call[0]))
		entries := []*decisionlog.Entry{&asked}
		if answer.Outcome != "" {
			entries = append(entries, &answer)
		}
		if _, err := log.Append(entries...); err != nil {
			t.Fatal(err)
		}
	}
	var h history.History
	if err := h.Add(string(log)); err != nil {
		t.Fatal(err)
	}
	result, err := Run(runtime.Std(), &compiler.Policy{}, &h, Options{Top: 10, Min: 2})
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Rules) != 1 || result.Saved != 2 || !strings.Contains(result.Rules[0].Text, "run_gh_pr_comment overrides") {
		t.Errorf("suggested %s", result.Text())
	}
}
