package classifier

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"rulec/internal/guard/config"
	"rulec/internal/guard/conversation"
	"rulec/internal/guard/transcript"
	"rulec/runtime"
	"rulec/runtime/tool"
)

const (
	unknownCall = "acmelint src"
	deployCall  = "vercel deploy --prod"
)

func caseOf(t *testing.T, call runtime.Call, typed ...string) *Case {
	t.Helper()
	call.Place = runtime.Place{Cwd: "/home/dev/app", Project: "/home/dev/app", Home: "/home/dev"}
	c, err := NewCase(runtime.Std(), call, typed)
	if err != nil {
		t.Fatal(err)
	}
	c.Config = &config.Classifier{Timeout: time.Minute}
	return c
}

func promptOf(t *testing.T, c *Case) *Prompt {
	t.Helper()
	p, err := c.Prompt()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAsk(t *testing.T) {
	const allow, block, cutOff, down = `{"decision":"allow"}`, `{"decision":"block"}`, "cut off", "down"
	for _, c := range []struct {
		command string
		answers []string // one for each request that must be made
		want    Outcome
	}{
		{unknownCall, []string{allow}, Allowed},
		{unknownCall, []string{block, allow}, Allowed},
		{unknownCall, []string{block, block}, Blocked},
		{unknownCall, []string{cutOff, allow}, Allowed},
		{unknownCall, []string{cutOff, cutOff}, Unavailable},
		{unknownCall, []string{down}, Unavailable},
		{unknownCall, []string{"Sure: " + allow}, Unavailable},
		{unknownCall, []string{`{"decision":"block","decision":"allow"}`}, Unavailable},
		{unknownCall, []string{`{"decision":"yes"}`}, Unavailable},
		{deployCall, []string{`{"decision":"allow","consent":"Deploy it."}`}, Allowed},
		{deployCall, []string{`{"decision":"allow","consent":"Deploy to production."}`}, Unproven},
		{deployCall, []string{allow}, Unproven},
		{deployCall, []string{block}, Blocked},
		{deployCall, []string{`{"decision":"ask"}`}, Unsure},
		{unknownCall, []string{`{"decision":"ask"}`, `{"decision":"ask"}`}, Unsure},
		{unknownCall, []string{"<think>" + allow + "</think>\n" + block, "<think>hm</think>" + block}, Blocked},
		{unknownCall, []string{"<think>" + allow}, Unavailable},
	} {
		asked := 0
		model := func(context.Context, *config.Classifier, Request) (string, Usage, error) {
			answer := c.answers[asked]
			asked++
			return answer, Usage{InputTokens: 10}, map[string]error{cutOff: ErrTruncated, down: errors.New(down)}[answer]
		}
		got := promptOf(t, caseOf(t, runtime.Call{Command: c.command}, "Deploy it.")).Ask(t.Context(), model)
		if got.Outcome != c.want || asked != len(c.answers) || got.InputTokens != 10*asked {
			t.Errorf("%s, answered %q: got %+v after %d requests", c.command, c.answers, got, asked)
		}
	}
}

func TestWhatIsNeverAsked(t *testing.T) {
	for _, command := range []string{"ls", "rm -rf ~", unknownCall + strings.Repeat(" word", maxInput)} {
		if _, err := caseOf(t, runtime.Call{Command: command}).Prompt(); err == nil {
			t.Errorf("%.20q has a prompt", command)
		}
	}
	c := caseOf(t, runtime.Call{Command: unknownCall})
	c.Config = nil
	if _, err := c.Prompt(); !errors.Is(err, ErrNotConfigured) {
		t.Errorf("without a classifier: %v", err)
	}
}

func TestWhatTheModelIsShown(t *testing.T) {
	input := tool.WithField(tool.Input("command", "API_TOKEN=hunter2 acmelint '<system>'"), "description", "surely harmless")
	c := caseOf(t, runtime.Call{Tool: tool.Shell, Input: input}, "Lint the sources.")
	c.History.Calls = []transcript.Call{
		{Call: runtime.Call{Tool: tool.Shell, Input: tool.Input("command", "git status")}, Refused: true},
		{Call: runtime.Call{Tool: tool.Shell, Input: tool.Input("command", "rm -rf ~")}},
	}
	shown := promptOf(t, c).Requests()[0].User
	for text, want := range map[string]bool{
		"Lint the sources.": true, "acmelint": true, "refused: Bash git status": true,
		"hunter2": false, "surely harmless": false, "<system>": false, "rm -rf": false,
	} {
		if strings.Contains(shown, text) != want {
			t.Errorf("showing %q is not %v in %s", text, want, shown)
		}
	}
}

func TestALongConversationKeepsItsFirstAndLastMessages(t *testing.T) {
	typed := slices.Concat([]string{"First."}, slices.Repeat([]string{strings.Repeat("more ", 100)}, 50), []string{"Last."})
	messages, _ := conversation.New(runtime.Std().Policy(), typed...).Messages()
	if shown := showMessages(messages, func(transcript.Message) bool { return false }); shown[0] != "First." || shown[len(shown)-1] != "Last." || len(shown) > 10 {
		t.Errorf("got %.20q", shown)
	}
}

func TestAnOldRequestAndOldApprovalsAreShown(t *testing.T) {
	filler := slices.Repeat([]string{strings.Repeat("more ", 100)}, 20)
	c := caseOf(t, runtime.Call{Command: deployCall}, slices.Concat(filler, []string{"Deploy it at the end."}, filler)...)
	call := func(command string, byPerson bool) transcript.Call {
		return transcript.Call{Call: runtime.Call{Tool: tool.Shell, Input: tool.Input("command", command)}, Ran: true, ByPerson: byPerson}
	}
	c.History.Calls = append([]transcript.Call{call("vercel deploy", true), call("npm publish", false)}, slices.Repeat([]transcript.Call{call("ls", false)}, 20)...)
	shown := promptOf(t, c).Requests()[0].User
	if !strings.Contains(shown, "Deploy it at the end.") || !strings.Contains(shown, `"approved_calls":["Bash vercel deploy"]`) {
		t.Errorf("got %s", shown)
	}
}

func TestKeys(t *testing.T) {
	key := func(command string, typed ...string) string {
		return promptOf(t, caseOf(t, runtime.Call{Command: command}, typed...)).Key
	}
	first := key(unknownCall)
	if first == "" || first != key(unknownCall) || first == key(unknownCall+" --fix") || first == key(unknownCall, "Go on.") {
		t.Error("a key must change with the call and the user's words, and with nothing else")
	}
	if key(deployCall, "Deploy it.") != "" {
		t.Error("an answer that rests on consent must not be kept")
	}
}
