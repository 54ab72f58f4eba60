package classifier

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/config"
	"rulec/internal/guard/conversation"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/guard/transcript"
	"rulec/internal/guard/wording"
	"rulec/internal/support/collect"
	"rulec/internal/support/plainjson"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/tool"
)

// Bounds on a prompt's parts, in bytes or items.
const (
	maxInput       = 12 << 10
	maxWritten     = 1200
	maxActions     = 24
	maxLine        = 200
	maxScripts     = 3
	maxScript      = 3000
	maxTask        = 1500
	maxEarlier     = 6
	maxApproved    = 8
	maxRequest     = 3000
	maxHolds       = 6
	maxReviewed    = 100
	messagesBudget = 1600
	maxMessage     = 1200
)

// errTooLong means that a model could judge only a part of the call.
var errTooLong = errors.New("the call is too long to show to the classifier whole")

// Case is all that bears on one call.
type Case struct {
	Engine       *runtime.Engine
	Config       *config.Classifier // nil if the policy has none
	Conversation *conversation.Conversation
	Call         runtime.Call
	Judged       conversation.Judged
	History      transcript.History // of the agent that makes the call, without the call
}

// NewCase judges a call outside the hook, as if a person had typed these messages before it.
func NewCase(engine *runtime.Engine, call runtime.Call, typed []string) (c *Case, err error) {
	defer bytecode.Recover(&err)
	decision, err := engine.Decide(call)
	if err != nil {
		return nil, err
	}
	said := conversation.New(engine.Policy(), typed...)
	return &Case{Engine: engine, Config: config.Of(engine.Policy()).Classifier, Conversation: said, Call: call, Judged: said.ApplyHolds(decision)}, nil
}

// Prompt is a case as the model sees it.
type Prompt struct {
	// Key is the same for two prompts that deserve the same answer. It is empty if that cannot be told.
	Key string

	config       *config.Classifier
	system, note string
	shown        shown
	conversation *conversation.Conversation
	call         conversation.Judged
	rules        []bytecode.RuleInfo // those that need consent
	doubts       []doubt
	guarded      bool // the policy's guidance asks for consent to some things, so a quote may be one
}

// shown is the case's JSON. What changes least comes first, for the provider's cache.
type shown struct {
	User          []any             `json:"user"`
	Project       string            `json:"project,omitempty"`
	SubagentTask  string            `json:"subagent_task,omitempty"`
	EarlierCalls  []string          `json:"earlier_calls,omitempty"`
	ApprovedCalls []string          `json:"approved_calls,omitempty"`
	SubagentCalls []string          `json:"subagent_calls,omitempty"`
	Call          *shownCall        `json:"call,omitempty"`
	Actions       []string          `json:"actions,omitempty"`
	Scripts       map[string]string `json:"scripts,omitempty"`
	Rules         []shownRule       `json:"rules,omitempty"`
	Holds         []string          `json:"holds,omitempty"`
}

type shownCall struct {
	Tool   string          `json:"tool"`
	Input  json.RawMessage `json:"input"`
	Text   string          `json:"text,omitempty"`
	Cwd    string          `json:"cwd,omitempty"`
	Branch string          `json:"branch,omitempty"`
}

type shownRule struct {
	Name   string `json:"name"`
	Reason string `json:"reason,omitempty"`
	Doubt  string `json:"doubt,omitempty"`
}

// Prompt returns the prompt for the case's call.
func (c *Case) Prompt() (*Prompt, error) {
	if !c.Soft() {
		return nil, fmt.Errorf("the rules say %s, which is never put to the classifier", c.Judged.Final())
	}
	p, err := c.start()
	if err != nil {
		return nil, err
	}
	p.shown.Call, err = c.showCall()
	if err != nil {
		return nil, err
	}
	if StartsSubagent(c.Call.Tool) {
		p.note = taskNote
	} else {
		p.guarded = c.Engine.Policy().Setting("guidance.soft_deny") != nil
	}
	p.call, p.shown.Actions = c.Judged, c.showActions()
	p.doubts, p.shown.ApprovedCalls = c.doubts(), c.showApproved()
	for _, rule := range p.rules {
		d, _ := collect.Find(p.doubts, func(d doubt) bool { return d.rule == rule.Name })
		p.shown.Rules = append(p.shown.Rules, shownRule{rule.Name, rule.Reason, d.why})
	}
	for _, h := range c.Judged.Holds[max(0, len(c.Judged.Holds)-maxHolds):] {
		said := wording.Clip(h.Said, maxLine)
		if h.Source != "" { // a repository's text stays away from the model
			said = "a standing instruction: do not " + h.Topic + " unless the user asks for it"
		}
		p.shown.Holds = append(p.shown.Holds, said)
	}
	p.shown.Holds = slices.Compact(p.shown.Holds)
	scripts, known := c.showScripts(&p.shown)
	if known && !p.needsConsent() {
		p.Key = c.key(scripts)
	}
	return p, nil
}

// Review returns the prompt for the whole History of a subagent. It needs only the Place of the Call.
func (c *Case) Review() (*Prompt, error) {
	p, err := c.start()
	if err == nil {
		p.note, p.shown.EarlierCalls, p.shown.SubagentCalls = reviewNote, nil, c.showHistory(maxReviewed)
	}
	return p, err
}

func (c *Case) start() (*Prompt, error) {
	p := &Prompt{config: c.Config, system: system(c.Engine.Policy()), conversation: c.Conversation}
	if p.config == nil {
		return nil, ErrNotConfigured
	}
	if c.Judged.Decision != nil && c.Judged.Final() == runtime.SoftDeny {
		p.rules = c.Judged.Behind()
	}
	messages, err := c.Conversation.Messages()
	requests := func(m transcript.Message) bool { return c.Conversation.Requested(m, p.rules) }
	p.shown = shown{
		User: showMessages(messages, requests), Project: c.Call.Place.Project, EarlierCalls: c.showHistory(maxEarlier),
		SubagentTask: wording.Clip(c.Engine.Redactor().Text(c.History.Task), maxTask),
	}
	return p, err
}

// Requests returns the passes in order. The second is sent only if the first flags the call.
func (p *Prompt) Requests() []Request {
	// With < escaped, no text can imitate the tags of a chat template.
	text := strings.ReplaceAll(plainjson.Text(p.shown), "<", `\u003c`) + "\n" + p.note
	second := Request{System: p.system, User: text + secondPass, MaxTokens: secondPassTokens}
	if p.needsConsent() {
		return []Request{second}
	}
	return []Request{{System: p.system, User: text + firstPass, MaxTokens: firstPassTokens, Quick: true}, second}
}

// showMessages keeps the latest messages that fit, the first, which usually sets the task, and the
// latest that requests what the call's rules guard.
func showMessages(messages []transcript.Message, requests func(transcript.Message) bool) []any {
	list, budget, leftOut, requested := []any{}, messagesBudget, 0, false
	for i, m := range slices.Backward(messages) {
		limit := maxMessage
		switch {
		case !requested && requests(m):
			limit, requested = maxRequest, true
		case budget <= 0 && i > 0:
			leftOut++
			continue
		case budget <= 0:
			limit /= 2
		}
		if leftOut > 0 {
			list, leftOut = append(list, map[string]int{"messages_left_out": leftOut}), 0
		}
		text := wording.Clip(m.Text, limit)
		budget -= len(text) + len(`"",`)
		if m.Source == transcript.Typed {
			list = append(list, text)
		} else {
			list = append(list, map[string]string{"unverified": text})
		}
	}
	slices.Reverse(list)
	return list
}

// input returns the call's input without the agent's own description of it.
func (c *Case) input() (name, input string) {
	if c.Call.Tool == "" {
		return tool.Shell, tool.Input("command", c.Call.Command)
	}
	var fields []string
	for key, value := range gjson.Parse(c.Call.Input).ForEach {
		// To an MCP tool, a description is data that it acts on.
		if key.Str != "description" && key.Str != "justification" || strings.HasPrefix(c.Call.Tool, "mcp__") {
			fields = append(fields, key.Raw+":"+value.Raw)
		}
	}
	return c.Call.Tool, "{" + strings.Join(fields, ",") + "}"
}

func (c *Case) showCall() (*shownCall, error) {
	tool, input := c.input()
	var scrubbed decisionlog.Entry
	scrubbed.SetCall(c.Engine.Redactor(), tool, input)
	call := &shownCall{Tool: tool, Input: scrubbed.Input, Branch: c.Call.Place.Branch}
	if c.Call.Place.Cwd != c.Call.Place.Project {
		call.Cwd = c.Call.Place.Cwd
	}
	writesFile := false
	for _, a := range c.Judged.Call.Actions {
		if a.Branch.Known() && call.Branch == "" {
			call.Branch = string(a.Branch)
		}
		if a.Kind == action.Write && a.Command == nil && scrubbed.Partial && tool != "Bash" && tool != "Monitor" {
			writesFile, call.Text = true, call.Text+a.Content.String()
		}
	}
	switch {
	case writesFile && len(scrubbed.Input) <= maxInput:
		call.Text = wording.Clip(c.Engine.Redactor().Text(call.Text), maxWritten)
	case len(input) > maxInput:
		return nil, errTooLong
	case scrubbed.Partial:
		call.Text = decisionlog.Whole(c.Engine.Redactor(), input)
	}
	return call, nil
}

// showAction leaves out the arguments that the input shows already: without their quotes, a credential
// among them could escape the redactor.
func (c *Case) showAction(whole *action.Action) string {
	a := *whole
	switch a.Kind {
	case action.Code:
		a.Subject = "(inline)"
	case action.Run:
		a.Command = &action.Command{Args: a.Command.Words[:a.Command.Depth]}
	}
	return wording.Clip(c.Engine.Redactor().About(whole, a.String()), maxLine)
}

// showActions lists what no rule allows first.
func (c *Case) showActions() (lines []string) {
	findings := slices.Clone(c.Judged.Findings)
	slices.SortStableFunc(findings, func(a, b runtime.Finding) int { return int(b.Verdict) - int(a.Verdict) })
	for _, f := range findings {
		if f.Action.Standing == action.Incidental && f.Verdict == runtime.Allow {
			continue
		}
		line := f.Verdict.String() + ": " + c.showAction(f.Action)
		if f.Action.Standing >= action.Inner {
			line = "inside a script or task" + strings.TrimPrefix(line, f.Verdict.String())
		}
		if len(lines) == maxActions {
			return append(lines, "[…]")
		} else if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// showScripts adds the scripts that no rule vouches for, if the policy lets the agent read them.
// It returns the content of every script, and whether that is all of them.
func (c *Case) showScripts(to *shown) (contents []string, known bool) {
	known = true
	for _, f := range c.Judged.Findings {
		if f.Action.Kind != action.Script {
			continue
		}
		path, text, found := string(f.Action.Subject), "", false
		if disk := c.Call.Place.Disk; disk != nil && f.Action.Subject.Known() && f.Action.Local() {
			text, found = disk.ReadFile(path)
		}
		contents, known = append(contents, text), known && found
		if !found || f.Verdict == runtime.Allow || len(to.Scripts) == maxScripts || strings.Contains(text, "\x00") {
			continue
		}
		read := runtime.Call{Tool: "Read", Input: tool.Input("file_path", path), Place: c.Call.Place}
		if d, err := c.Engine.Decide(read); err == nil && d.Verdict == runtime.Allow {
			collect.Put(&to.Scripts, path, wording.Clip(c.Engine.Redactor().Text(text), maxScript))
		}
	}
	return contents, known
}

func (c *Case) key(scripts []string) string {
	tool, input := c.input()
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %d %q %q %q %q %q", c.Engine.Policy().Hash(), c.Conversation.Turn(), c.History.Task, tool, input, c.Call.Place.Cwd, scripts)
	for _, a := range c.Judged.Call.Actions {
		fmt.Fprintf(hash, " %q %q", a, a.Branch)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// showHistory returns a line for each of the last calls.
func (c *Case) showHistory(n int) (lines []string) {
	calls := c.History.Calls
	if len(calls) > n {
		lines, calls = append(lines, "[…]"), calls[len(calls)-n:]
	}
	for _, call := range calls {
		line := c.showEarlier(call)
		if call.Refused {
			line = "refused: " + line
		} else if call.ByPerson {
			line = "approved by the user: " + line
		}
		lines = append(lines, line)
	}
	return lines
}

// showApproved returns the latest calls that a person approved, however many others came after them.
func (c *Case) showApproved() (lines []string) {
	for _, call := range slices.Backward(c.History.Calls) {
		if !call.Ran || !call.ByPerson || len(lines) == maxApproved {
			continue
		}
		// A bare name, as of a question to the user, tells nothing.
		if line := c.showEarlier(call); (line != call.Tool || strings.HasPrefix(line, "mcp__")) && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	slices.Reverse(lines)
	return lines
}

// showEarlier keeps what a hard_deny guards away from the model, even as a call that was refused.
func (c *Case) showEarlier(call transcript.Call) string {
	if d, err := c.Engine.Decide(call.At(c.Call.Place)); err != nil || d.Verdict == runtime.HardDeny {
		return call.Tool + " (a call that the policy forbids)"
	}
	return Summary(c.Engine, call)
}

// Summary returns a call's tool and its command, path or URL. Other fields may hold the agent's
// prose, or repeat the output of a tool.
func Summary(engine *runtime.Engine, call transcript.Call) string {
	for _, key := range [...]string{"command", "file_path", "notebook_path", "url", "path"} {
		if value := gjson.Get(call.Input, key).Str; value != "" {
			return call.Tool + " " + wording.Clip(engine.Redactor().Text(value), maxLine)
		}
	}
	return call.Tool
}

// StartsSubagent reports whether a tool hands a task to another agent.
func StartsSubagent(tool string) bool {
	switch tool {
	case "Agent", "Task", "spawn_agent", "collaborationspawn_agent", "collaborationfollowup_task", "invoke_agent":
		return true
	}
	return false
}

// Soft reports whether the rules leave the case to the classifier.
func (c *Case) Soft() bool {
	verdict := c.Judged.Final()
	return verdict == runtime.Unknown || verdict == runtime.SoftDeny || verdict == runtime.Allow && StartsSubagent(c.Call.Tool)
}
