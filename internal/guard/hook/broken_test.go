package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func newCodexTalk(t *testing.T) *session {
	k := newSession(t, "use std")
	k.Client, k.extra = "codex", object{"turn_id": "t1"}
	return k
}

func TestAHoldOutlivesAFailureToSaveIt(t *testing.T) {
	k := newCodexTalk(t)
	obstacle := filepath.Join(k.State, "conversations")
	k.append(obstacle, "")
	if reply := k.event("UserPromptSubmit", object{"prompt": "Don't push yet."}); reply != "" {
		t.Errorf("the prompt got %s", reply)
	}
	k.expect(pushCall, "deny", "could not be saved")
	k.expect("git commit -m x", "", "")
	if err := os.Remove(obstacle); err != nil {
		t.Fatal(err)
	}
	k.expect(pushCall, "deny", "Hold on")
	k.expect(pushCall, "deny", "Hold on")
}

func TestAProhibitionThatIsKeptNowhereStopsItsPrompt(t *testing.T) {
	k := newCodexTalk(t)
	k.transcript = ""
	k.append(k.State, "")
	if reply := k.event("UserPromptSubmit", object{"prompt": "Fix the parser."}); reply != "" {
		t.Errorf("a prompt that forbids nothing got %s", reply)
	}
	if reply := k.event("UserPromptSubmit", object{"prompt": "Don't push yet."}); !strings.Contains(reply, `"decision":"block"`) {
		t.Errorf("the prompt got %q", reply)
	}
}

func TestAHoldOutlivesABrokenPolicy(t *testing.T) {
	k := newCodexTalk(t)
	mended := k.Policy
	k.Policy = filepath.Join(k.project, "missing.gate")
	k.event("UserPromptSubmit", object{"prompt": "Don't push yet."})
	k.Policy = mended
	k.expect(pushCall, "deny", "Hold on")
}

func TestAPasswordInAScriptStaysOutOfReasonAndLog(t *testing.T) {
	k := newSession(t, "use std")
	k.append(filepath.Join(k.project, "package.json"), `{"scripts":{"test":"mysql -u root -p'plum jam' -e 'drop database app'"}}`)
	_, outcome, reason := k.tool("Bash", object{"command": "npm test"})
	logs, _ := filepath.Glob(filepath.Join(k.State, "log", "*.jsonl"))
	if outcome != "ask" || len(logs) != 1 || !strings.Contains(reason, "drop database") {
		t.Fatalf("got %s, %q, with the logs %v", outcome, reason, logs)
	}
	logged, err := os.ReadFile(logs[0])
	if shown := reason + string(logged); err != nil || strings.Contains(shown, "plum") || strings.Contains(shown, "jam") {
		t.Errorf("%v: %s", err, shown)
	}
}
