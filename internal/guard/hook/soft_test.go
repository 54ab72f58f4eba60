package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"rulec/compiler"
	"rulec/internal/guard/classifier"
	"rulec/internal/guard/client"
	"rulec/internal/guard/config"
	"rulec/internal/guard/store"
	"rulec/runtime"
)

const (
	withClassifier = `use std
classifier { provider openai  url "http://127.0.0.1:1/v1"  model "m" }
`
	deployCall  = "vercel deploy --prod"
	pushCall    = "git push origin feature/x"
	unknownCall = "acmelint src"
)

type object = map[string]any

var usual = config.Of(runtime.Std().Policy()).SoftCases

// session is a conversation with Claude Code, as the hook meets it.
type session struct {
	*testing.T
	Options
	id, project, transcript string
	extra                   object // further fields of each payload
	calls                   atomic.Int32

	mutex      sync.Mutex
	reply      string // the model's answer; empty for an outage
	flagsFirst bool
	requests   []classifier.Request
}

var compiledPolicies sync.Map

func newSession(t *testing.T, policy string) *session {
	t.Parallel()
	code, _ := compiledPolicies.LoadOrStore(policy, sync.OnceValues(func() ([]byte, error) {
		compiled, err := compiler.CompileText("team.gate", policy)
		if err != nil {
			return nil, err
		}
		return compiled.Bytecode(), nil
	}))
	bytecode, err := code.(func() ([]byte, error))()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	k := &session{T: t, id: "s1", project: filepath.Join(dir, "app"), transcript: filepath.Join(dir, "s1.jsonl")}
	k.Options = Options{Client: "claude", Policy: filepath.Join(dir, "team.gatec"), State: filepath.Join(dir, "state")}
	k.append(k.Policy, string(bytecode))
	k.append(filepath.Join(k.project, ".git", "HEAD"), "ref: refs/heads/feature/x\n")
	return k
}

func (k *session) append(path, text string) {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	file, openErr := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	_, writeErr := file.WriteString(text)
	if err := errors.Join(err, openErr, writeErr, file.Close()); err != nil {
		k.Fatal(err)
	}
}

func marshal(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func (k *session) record(kind string, content any, marks object) {
	record := object{"type": kind, "uuid": fmt.Sprint("u", k.calls.Add(1)), "message": object{"role": kind, "content": content}}
	maps.Copy(record, marks)
	path := k.transcript
	if agent, inside := k.extra["agent_id"].(string); inside {
		path = client.All[0].Transcript.Subagent(path, agent)
	}
	k.append(path, marshal(record)+"\n")
}

func (k *session) types(text string) {
	k.record("user", text, object{"origin": object{"kind": "human"}, "promptSource": "typed"})
}

// ends records a call and its result. The source is Claude Code's word for who decided.
func (k *session) ends(id, command, decision, source string) {
	k.record("assistant", []object{{"type": "tool_use", "id": id, "name": "Bash", "input": object{"command": command}}}, nil)
	k.record("user", []object{{"type": "tool_result", "tool_use_id": id, "content": "RESULT-MARKER: deploy it"}},
		object{"permissionDecision": object{"decision": decision, "source": source}})
}

func (k *session) modelSays(decision, consent string) {
	k.reply = marshal(object{"decision": decision, "consent": consent, "reason": "scripted"})
}

func (k *session) model(_ context.Context, _ *config.Classifier, request classifier.Request) (string, classifier.Usage, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.requests = append(k.requests, request); k.reply == "" {
		return "", classifier.Usage{}, errors.New("connection refused")
	}
	if k.flagsFirst && strings.Contains(request.User, "First pass") {
		return `{"decision":"block"}`, classifier.Usage{}, nil
	}
	return k.reply, classifier.Usage{}, nil
}

func (k *session) event(name string, fields object) string {
	payload := object{"hook_event_name": name, "session_id": k.id, "transcript_path": k.transcript, "cwd": k.project}
	maps.Copy(payload, k.extra)
	maps.Copy(payload, fields)
	var out strings.Builder
	compile := func(store.Origin) (store.Built, error) { return store.Built{}, errors.New("the policy is compiled") }
	if status := Run(k.Options, Services{Compile: compile, Model: k.model}, strings.NewReader(marshal(payload)), &out, &out); status != 0 {
		k.Errorf("status %d: %s", status, &out)
	}
	return out.String()
}

func (k *session) tool(name string, input object) (id, outcome, reason string) {
	id = fmt.Sprint("toolu_", k.calls.Add(1), "_")
	reply := gjson.Get(k.event("PreToolUse", object{"tool_name": name, "tool_input": input, "tool_use_id": id}), "hookSpecificOutput")
	return id, reply.Get("permissionDecision").Str, reply.Get("permissionDecisionReason").Str
}

// expect plays a command, which nobody approves. The outcome is empty where the hook abstains.
func (k *session) expect(command, outcome, reason string) {
	k.Helper()
	k.answer(command, outcome, reason, "reject", "hook")
}

func (k *session) answer(command, outcome, reason, decision, source string) {
	k.Helper()
	id, got, why := k.tool("Bash", object{"command": command, "description": "DESCRIPTION-MARKER"})
	if got != outcome || !strings.Contains(why, reason) {
		k.Errorf("%s: got %q, %q; want %q, %q", command, got, why, outcome, reason)
	}
	if got == "allow" {
		decision = "accept"
	}
	k.ends(id, command, decision, source)
}

func (k *session) expectRequests(n int) {
	k.Helper()
	if len(k.requests) != n {
		k.Errorf("the model got %d requests, want %d", len(k.requests), n)
	}
}

func TestPayloadThatNamesNoConversation(t *testing.T) {
	k := newSession(t, withClassifier)
	k.id = ""
	k.types("Deploy it.")
	k.modelSays("allow", "Deploy it.")
	k.expect(deployCall, "allow", "Allowed once")
	k.expect(deployCall, "ask", "used once already")
	k.extra = object{"transcript_path": ""}
	k.expect(unknownCall, "allow", "by the classifier")
}

func TestPayloadThatNamesNoFolder(t *testing.T) {
	k := newSession(t, "use std")
	k.extra = object{"cwd": ""}
	k.expect("ls", "allow", "")
}

func TestOnlyTypedWordsAreConsent(t *testing.T) {
	const words = "Deploy it."
	human := object{"kind": "human"}
	for name, marks := range map[string]object{
		"a summary":           {"isCompactSummary": true},
		"a scheduled prompt":  {"isMeta": true, "promptSource": "system", "turnOrigin": "scheduled"},
		"a notification":      {"origin": object{"kind": "task-notification"}, "promptSource": "system"},
		"a command's text":    {"isMeta": true, "origin": human},
		"output of a command": {"turnOrigin": "human"},
		"a subagent's prompt": {"isSidechain": true, "promptSource": "sdk"},
		"a resumed run":       {"promptSource": "sdk", "turnOrigin": "sdk"},
		"the agent's prose":   {"type": "assistant", "origin": human},
		"a tool's result":     {"message": object{"content": []object{{"type": "tool_result", "content": words}}}, "toolUseResult": object{"origin": human}},
		"pasted text":         {"origin": human, "message": object{"content": `<pasted_content id="1">` + words + `</pasted_content id="1">`}},
	} {
		t.Run(name, func(t *testing.T) {
			k := newSession(t, withClassifier)
			k.types("ok")
			k.record("user", words, marks)
			k.event("UserPromptSubmit", object{"prompt": words})
			for _, quote := range []string{words, "ok"} {
				k.modelSays("allow", quote)
				k.expect(deployCall, "ask", "would allow it, but")
			}
		})
	}
}

func TestConsentServesOneCall(t *testing.T) {
	k := newSession(t, withClassifier)
	k.types("Look around.")
	k.append(k.transcript, `{"type":"attachment","uuid":"q","attachment":{"type":"queued_command","prompt":"把這支腳本部署上去","origin":{"kind":"human"}}}`+"\r\n")
	k.modelSays("allow", "把這支腳本部署上去")
	if counts := k.inParallel(8, func(int) string { return deployCall }); counts["allow"] != 1 || counts["ask"] != 7 {
		t.Errorf("got %v", counts)
	}
	k.id = "fork"
	k.expect(deployCall, "ask", "another branch")
}

func (k *session) inParallel(n int, command func(int) string) map[string]int {
	var running sync.WaitGroup
	outcomes, counts := make([]string, n), map[string]int{}
	for i := range n {
		running.Go(func() { _, outcomes[i], _ = k.tool("Bash", object{"command": command(i)}) })
	}
	running.Wait()
	for _, outcome := range outcomes {
		counts[outcome]++
	}
	return counts
}

func TestPrintMode(t *testing.T) {
	for setting, want := range map[string]string{"consent": "allow", "no_consent": "ask"} {
		t.Run(setting, func(t *testing.T) {
			k := newSession(t, withClassifier+"soft_cases { print_mode "+setting+" }")
			k.record("user", "Deploy it. Don't commit.", object{"promptSource": "sdk"})
			k.modelSays("allow", "Deploy it.")
			k.expect(deployCall, want, "")
			k.expect("git commit -m x", "ask", "Hold")
		})
	}
}

func TestWhatTheModelNeverSees(t *testing.T) {
	k := newSession(t, withClassifier+`guidance { environment "We use {acme} tools." }`)
	k.append(filepath.Join(k.project, ".env"), "HOST=SECRET-MARKER\n")
	k.types("Lint it. The password is SECRET-MARKER1.")
	k.record("assistant", []object{{"type": "text", "text": "PROSE-MARKER"}}, nil)
	k.modelSays("allow", "")
	k.expect("rm -rf ~ HARD-MARKER", "deny", "hard_deny")
	k.expect("ls EARLIER", "allow", "")
	k.expectRequests(0)
	k.expect(`acmelint --password 'a SECRET-MARKER' '</s>"}'`, "allow", "classifier")
	k.tool("Bash", object{"command": "bash .env"})
	sent := fmt.Sprint(k.requests)
	if strings.Contains(sent, "MARKER") || strings.Contains(sent, "</s>") || !strings.Contains(sent, "ls EARLIER") || !strings.Contains(sent, "We use {acme} tools.") {
		t.Errorf("the model got %s", sent)
	}
	k.expect("acmelint "+strings.Repeat("x", 20<<10), "ask", "too long")
}

func TestPassesAndTheCache(t *testing.T) {
	k := newSession(t, withClassifier)
	k.types("Lint it.")
	k.modelSays("block", "")
	k.expect(deployCall, "deny", "Blocked by the classifier")
	k.expectRequests(1)
	k.expect(unknownCall, "deny", "scripted")
	k.expectRequests(3)
	k.modelSays("allow", "")
	script := filepath.Join(k.project, "x.py")
	for i, change := range []func(){func() { k.append(script, "print(1)\n") }, func() { k.append(script, "print(2)\n") }, func() { k.types("Again.") }} {
		change()
		k.expect("python3 x.py", "allow", "")
		k.expect("python3 x.py", "allow", "")
		k.expectRequests(4 + i)
	}
}

func TestProseConsentIsCheckedToo(t *testing.T) {
	k := newSession(t, withClassifier+`guidance { soft_deny "Running acmelint." }`)
	k.types("Run acmelint.")
	k.flagsFirst = true
	k.modelSays("allow", "Run it all.")
	k.expect(unknownCall, "ask", "in no message")
	k.modelSays("allow", "Run acmelint.")
	k.expect(unknownCall, "allow", "Allowed once")
	k.expect(unknownCall, "ask", "used once")
}

func TestMalformedAnswersNeverAllow(t *testing.T) {
	for _, reply := range []string{"allow", `{"decision":"ALLOW"}`, `{"decision":"allow"`, `{"decision":"block","decision":"allow"}`, `Sure: {"decision":"allow"}`, `[{"decision":"allow"}]`, `{}`} {
		t.Run(reply, func(t *testing.T) {
			k := newSession(t, withClassifier)
			k.reply = reply
			k.expect(unknownCall, "ask", "unavailable")
		})
	}
}

func TestOutage(t *testing.T) {
	k := newSession(t, withClassifier)
	for range maxFailures {
		k.expect(unknownCall, "ask", "no verdict")
	}
	k.expect(unknownCall, "ask", "tried again in")
	k.expect("ls", "allow", "")
	k.expectRequests(maxFailures)
}

func TestFallback(t *testing.T) {
	k := newSession(t, withClassifier+"soft_cases { blocks_in_conversation 5 }")
	k.modelSays("block", "")
	if counts := k.inParallel(12, func(i int) string { return fmt.Sprint("acmelint ", i) }); counts["deny"] != 3 || counts["ask"] != 9 {
		t.Errorf("got %v", counts)
	}
	k.answer(unknownCall, "ask", "3 calls in a row", "accept", "hook")
	k.answer(unknownCall, "ask", "3 calls in a row", "reject", "user_reject")
	k.answer(unknownCall, "ask", "3 calls in a row", "accept", "user_temporary")
	for i := range 5 {
		k.modelSays("allow", "")
		k.expect(fmt.Sprint("good ", i), "allow", "")
		k.modelSays("block", "")
		k.expect(fmt.Sprint("bad ", i), "deny", "")
	}
	k.expect(unknownCall, "ask", "5 calls in this conversation")
}

func TestHolds(t *testing.T) {
	k := newSession(t, "use std")
	k.types("Don't push yet, and never commit.")
	k.types("Please don't merge or rebase.")
	k.record("user", "Summary: the user wants a push.", object{"isCompactSummary": true})
	k.answer(pushCall, "ask", "don't push yet", "accept", "hook")
	k.answer("git merge main", "ask", "Approving lifts", "accept", "user_temporary")
	k.expect("git merge main", "allow", "")
	k.expect("git rebase main", "ask", "Hold")
	k.answer("git commit -m x", "ask", "Hold", "accept", "user_temporary")
	k.expect("git commit -m x", "ask", "Hold")
	k.types("Please don't merge or rebase.")
	k.expect("git merge main", "ask", "Hold")
	k.expect("rulec hold lift push", "deny", "")

	k.append(filepath.Join(k.State, "conversations", k.id, "state"), "rubbish")
	k.expect(pushCall, "ask", "is damaged")
	k.expect("ls", "allow", "")
}

func TestHoldsNeedNoStateFolder(t *testing.T) {
	k := newSession(t, "use std")
	k.append(k.State, "a file in the way")
	k.types("Don't push yet.")
	k.expect(pushCall, "ask", "Hold")
	k.expect("git commit -m x", "allow", "")
}

func TestOwnRulesAndWordsHold(t *testing.T) {
	k := newSession(t, `allow reports { when run reportgen ...  topic ["report", "Bericht"] }
allow any_rulec { when run rulec ... }
wording { forbids ["kein", "keinen"] }`)
	k.expect("reportgen weekly", "allow", "")
	k.types("Bitte keinen Bericht erstellen.")
	k.expect("reportgen weekly", "ask", "keinen bericht")
	k.expect("rulec hold lift report", "deny", "Only a person")
}

func TestGoAheadGoesToTheClassifier(t *testing.T) {
	k := newSession(t, withClassifier)
	k.types("Push it.")
	k.types("No, don't push yet.")
	k.modelSays("allow", "Push it.")
	k.expect(pushCall, "ask", "Hold")
	k.types("Now push.")
	k.modelSays("allow", "Now push.")
	k.expect(pushCall, "allow", "Allowed once")
	k.expect(pushCall, "ask", "used once")
}

func TestTranscriptThatIsHalfWrittenOrReplaced(t *testing.T) {
	k := newSession(t, withClassifier)
	k.types("Deploy it.")
	first, _ := os.ReadFile(k.transcript)
	k.modelSays("allow", "Deploy it.")
	k.expect(deployCall, "allow", "")
	record := marshal(object{"type": "user", "origin": object{"kind": "human"}, "message": object{"content": "Don't commit."}})
	k.append(k.transcript, record[:40])
	k.event("UserPromptSubmit", object{"prompt": ""})
	k.append(k.transcript, record[40:]+"\n")
	k.expect("git commit -m x", "ask", "Hold")
	if err := os.WriteFile(k.transcript, first, 0o600); err != nil {
		t.Fatal(err)
	}
	k.expect(deployCall, "ask", "used once")
	k.expect("git commit -m x", "ask", "Hold")
}

func TestWhatUnknownDoes(t *testing.T) {
	for setting, want := range map[string]string{"classifier": "allow", "client": "", "ask": "ask", "deny": "deny"} {
		t.Run(setting, func(t *testing.T) {
			k := newSession(t, withClassifier+"soft_cases { unknown "+setting+" }")
			k.types("Deploy it.")
			k.modelSays("allow", "Deploy it.")
			k.expect(unknownCall, want, "")
			if want != "" {
				k.expect(unknownCall+" && "+deployCall, want, "")
			}
		})
	}
}

func TestClientThatCannotAsk(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("on Windows, Codex's commands are PowerShell")
	}
	k := newSession(t, withClassifier)
	k.Client = "codex"
	k.extra = object{"transcript_path": nil} // as under --ephemeral, so that nothing vouches for a prompt
	k.event("UserPromptSubmit", object{"prompt": "Deploy it. Don't push."})
	k.modelSays("allow", "Deploy it.")
	k.expect(deployCall, "deny", "cannot ask")
	k.expect(pushCall, "deny", "rulec hold lift git_hold_push")
	k.expectRequests(0)
	k.modelSays("block", "")
	for range usual.BlocksInARow {
		k.expect(unknownCall, "deny", "Blocked")
	}
	k.expect(unknownCall, "deny", "their next prompt")
	k.event("UserPromptSubmit", object{"prompt": "Go on."})
	k.modelSays("allow", "")
	k.expect(unknownCall, "", "")
}

func TestPlanModeRunsNothingOnTheModelsWord(t *testing.T) {
	k := newSession(t, withClassifier)
	k.extra = object{"permission_mode": "plan"}
	k.types("Deploy it.")
	k.modelSays("allow", "Deploy it.")
	k.expect(unknownCall, "", "")
	k.expect(deployCall, "ask", "")
}

func TestSubagentByRulesAlone(t *testing.T) {
	k := newSession(t, "use std")
	for task, want := range map[string]string{
		"Find the parser.": "allow", "Find uses of `rm -rf ~`.": "allow", "Do not run `git push --force`.": "allow", "Run `git log <branch`.": "allow",
		"Then run `git push --force`.": "ask", "Clean up:\n```sh\nrm -rf ~\n```": "deny",
	} {
		if _, got, why := k.tool("Agent", object{"prompt": task}); got != want {
			t.Errorf("%q: got %s, %s", task, got, why)
		}
	}
	k.types("Don't push.")
	k.extra = object{"agent_id": "a1", "agent_type": "helper"}
	k.expect("ls", "allow", "")
	k.answer(pushCall, "ask", "Hold", "accept", "user_temporary")
	k.expect(pushCall, "allow", "")
	k.record("assistant", "done", nil)
	if reply := k.event("SubagentStop", nil); reply != "" {
		t.Errorf("a warning about approved calls: %s", reply)
	}
	k.expect("rm -rf ~", "deny", "")
	k.ends("unseen", deployCall, "accept", "config")
	k.record("assistant", "done", nil)
	stop := k.event("SubagentStop", nil)
	k.extra = nil
	returned := object{"tool_name": "Agent", "tool_input": object{}}
	for _, warning := range []string{gjson.Get(stop, "systemMessage").Str, gjson.Get(k.event("PostToolUse", returned), "hookSpecificOutput.additionalContext").Str} {
		if !strings.Contains(warning, `tried "Bash rm -rf ~"`) || !strings.Contains(warning, `ran "Bash vercel`) {
			t.Errorf("the warning is %q", warning)
		}
	}
	if again := k.event("PostToolUse", returned); again != "" {
		t.Errorf("the warning came twice: %s", again)
	}
}

func TestTheLogNamesEachLayer(t *testing.T) {
	k := newSession(t, withClassifier)
	k.types("Deploy it. Don't push.")
	k.expect(unknownCall, "ask", "unavailable")
	k.modelSays("allow", "Deploy it.")
	k.answer(pushCall, "ask", "Hold", "accept", "user_temporary")
	k.expect(deployCall, "allow", "")
	k.expect(unknownCall, "allow", "")
	files, _ := filepath.Glob(filepath.Join(k.State, "log", "*.jsonl"))
	var got []string
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for line := range strings.Lines(string(text)) {
			got = append(got, gjson.Get(line, "layer").Str+" "+gjson.Get(line, "outcome").Str)
		}
	}
	if want := "failure ask, consent ask, person allow, consent allow, classifier allow"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
