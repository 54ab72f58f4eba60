package client

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/sandbox"
	"rulec/internal/guard/transcript"
	"rulec/runtime"
	"rulec/runtime/tool"
)

// claude is Claude Code.
var claude = Client{
	Name: "claude",
	Hooks: []Hook{
		{Name: "PreToolUse", Kind: BeforeTool},
		{Name: claudeSkillCommand, Kind: BeforeTool},
		{Name: "PostToolUse", Kind: AfterTool, Matcher: "Agent|Task"}, // only to pass on what a subagent did
		{Name: "PostToolUseFailure", Kind: AfterTool, Matcher: "Agent|Task"},
		{Name: "UserPromptSubmit", Kind: Prompt},
		{Name: "SubagentStop", Kind: SubagentStop},
	},
	CanAsk: true, CanApprove: true, GitBash: true,
	ProjectVariable: "CLAUDE_PROJECT_DIR", ProcessVariable: "CLAUDE_PID",
	DecisionField: claudeDecision, ReasonField: claudeDecision + "Reason",
	parse: parseClaude, decide: permissionDecision, warn: warnClaude,
	asks:      func(e *Event) bool { return e.Name != claudeSkillCommand },
	Rewriting: Rewriting{Layout: sandbox.InPlace, checkSettings: checkClaudeSettings, checkRun: checkClaudeRun},
	Transcript: transcript.Format{
		Folders: []string{"projects"}, CallType: "assistant", UserType: "user", CallMark: `"tool_use"`, BranchField: "gitBranch",
		Step: claudeStep, Prompt: claudePrompt, Indirect: claudeSaid, Results: claudeResults, Subagent: claudeSubagent,
	},
	Settings: Settings{
		Folder: ".claude", FolderVariable: "CLAUDE_CONFIG_DIR", Allowlist: true,
		Linux: "/etc/claude-code", Darwin: "/Library/Application Support/ClaudeCode", Windows: `C:\Program Files\ClaudeCode`,
		File: "settings.json", ManagedFile: "managed-settings.d/50-rulec.json", LocalFile: "settings.local.json",
		RemoteFile:        "remote-settings.json",
		OtherManagedFiles: []string{"managed-settings.d/*.json", "managed-settings.json"},
		TimeoutUnit:       time.Second, OnFailure: "block", OnlyManagedHooks: true,
		Locks: []Lock{
			{"allowManagedHooksOnly", true, noOtherHooks},
			{"disableSkillShellExecution", true, "a skill's inline commands, which an older Claude Code shows to no hook, do not run"},
		},
		UserAdvice: "A repository's settings can switch a user's hook off; a --managed install holds.",
		ManagedAdvice: "Server-managed settings, an MDM profile or a policyHelper take the place of this file, unless they say to merge. " +
			"Where you have one, put the hook into it.",
		Examine: examineClaude, HigherSources: claudeSources,
	},
}

const claudeDecision = "hookSpecificOutput.permissionDecision"

// claudeSkillCommand is the event for a skill's inline command. A hook can only refuse one: to ask or to rewrite refuses too.
const claudeSkillCommand = "PreSkillShellCommand"

func parseClaude(e *Event, _ tool.Object) error {
	if e.Agent == "" {
		e.AgentType = "" // under --agent, the main thread has a type too
	}
	return nil
}

func checkClaudeRun(e *Event) error {
	if e.Name == claudeSkillCommand {
		return &sandbox.Unavailable{Why: "a hook cannot change a skill's inline command", Remedy: "have the skill run it as an ordinary call"}
	}
	return nil
}

func permissionDecision(e *Event, answer Answer) string {
	event := "PreToolUse"
	if e != nil && e.Name == claudeSkillCommand {
		event = e.Name
	}
	reply := `{"hookSpecificOutput":{"hookEventName":"` + event + `"`
	if answer.Outcome != Abstain {
		reply += `,"permissionDecision":"` + answer.Outcome.String() + `","permissionDecisionReason":` + quotedReason(answer.Reason)
	}
	if answer.Command != "" {
		reply += `,"updatedInput":` + withCommand(e.Call.Input, answer.Command)
	}
	return reply + "}}\n"
}

// warnClaude shows a warning to the person when a subagent stops, and to the agent at its next event.
func warnClaude(e *Event, warning string) string {
	if e.Kind == SubagentStop {
		return `{"systemMessage":` + quotedReason(warning) + "}\n"
	}
	return `{"hookSpecificOutput":{"hookEventName":` + tool.Quote(e.Name) + `,"additionalContext":` + quotedReason(warning) + "}}\n"
}

func claudeStep(record gjson.Result, _ transcript.Context) (step transcript.Step, err error) {
	field := record.Map()
	content, inSubagent := field["message"].Get("content"), field["isSidechain"].Bool()
	if field["type"].Str == "user" && inSubagent && field["parentUuid"].Str == "" {
		step.Task = content.Str
	}
	if field["type"].Str != "assistant" {
		return step, nil
	}
	place := runtime.Place{Cwd: field["cwd"].Str, Branch: field["gitBranch"].Str}
	if place.Branch == "HEAD" {
		place.Branch = ""
	}
	if inSubagent {
		place.Subagent = cmp.Or(field["attributionAgent"].Str, "subagent")
	}
	for _, block := range content.ForEach {
		if block.Get("type").Str == "tool_use" {
			step.Calls = append(step.Calls, transcript.Call{
				Call: runtime.Call{Tool: cmp.Or(block.Get("name").Str, "unnamed"), Input: block.Get("input").Raw, Place: place},
				ID:   block.Get("id").Str, Conversation: field["sessionId"].Str, Time: field["timestamp"].Time(),
			})
		}
	}
	step.ByAgent, step.Last = true, len(step.Calls) == 0 && field["message"].Get("stop_reason").Str != "tool_use"
	return step, nil
}

func claudePrompt(record []byte) (m transcript.Message, isPrompt bool) {
	if !bytes.Contains(record, []byte(`origin"`)) && !bytes.Contains(record, []byte(`promptSource"`)) {
		return m, false
	}
	field := transcript.Parse(record).Map()
	origin, content := field["origin"], field["message"].Get("content")
	if attachment := field["attachment"]; field["type"].Str == "attachment" && attachment.Get("type").Str == "queued_command" {
		origin, content = attachment.Get("origin"), attachment.Get("prompt")
	} else if field["type"].Str != "user" || !origin.Exists() && !field["promptSource"].Exists() {
		return m, false
	}
	switch turn := field["turnOrigin"].Str; {
	case field["isMeta"].Bool() || field["isSidechain"].Bool() || field["isCompactSummary"].Bool() || field["toolUseResult"].Exists():
		return m, true
	case origin.Get("kind").Str == "human":
		m.Source = transcript.Typed
	case !origin.Exists() && field["promptSource"].Str == "sdk" && (turn == "" || turn == "sdk"):
		m.Source = transcript.PrintMode
	default:
		return m, true
	}
	texts := []string{content.Str}
	for _, block := range content.Array() {
		if block.Get("type").Str == "text" {
			texts = append(texts, block.Get("text").Str)
		}
	}
	m.Text = strings.Join(texts, "\n")
	m.ID = field["uuid"].Str + "." + transcript.Digest([]byte(field["timestamp"].Str+m.Text))
	return m, true
}

func claudeResults(record []byte) (results []transcript.Result) {
	if !bytes.Contains(record, []byte(`tool_use_id"`)) {
		return nil
	}
	field := transcript.Parse(record).Map()
	decision := field["permissionDecision"]
	for _, block := range field["message"].Get("content").Array() {
		if field["type"].Str == "user" && block.Get("type").Str == "tool_result" {
			results = append(results, transcript.Result{
				CallID:   block.Get("tool_use_id").Str,
				Ran:      decision.Get("decision").Str != "reject" && !field["toolDenialKind"].Exists(),
				ByPerson: strings.HasPrefix(decision.Get("source").Str, "user_"),
			})
		}
	}
	return results
}

func claudeSubagent(parent, agent string) string {
	return filepath.Join(strings.TrimSuffix(parent, ".jsonl"), "subagents", "agent-"+filepath.Base(agent)+".jsonl")
}

// steeringVariables keep a hook's command from running as written.
var steeringVariables = []string{
	"CLAUDE_CODE_SHELL_PREFIX", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CONFIG_DIR",
	"BASH_ENV", "ENV", "LD_PRELOAD", "DYLD_INSERT_LIBRARIES",
}

func examineClaude(f File) {
	if f.Get("disableAllHooks").Bool() && (!f.HookIsManaged || f.Scope == Managed) {
		f.SwitchedOff("disableAllHooks")
	}
	if f.Get("allowManagedHooksOnly").Bool() && !f.HookIsManaged && f.Scope == Managed {
		f.SwitchedOff("allowManagedHooksOnly")
	}
	if asks := f.Get("permissions.ask").Array(); len(asks) > 0 {
		f.Problem("remove them, as `rulec import` and then `rulec import --prune` do; "+
			"if rulec exported them, run `rulec export claude --with-hook --write` on that file",
			fmt.Sprintf("has entries in permissions.ask, such as %q; they prompt even when rulec allows the call, "+
				"or has checked the user's consent", asks[0].String()))
	}
	if f.HookIsManaged {
		return
	}
	for name := range f.Get("env").ForEach {
		if slices.Contains(steeringVariables, name.Str) {
			f.Problem("remove it, or run `rulec install claude --managed`", "sets "+name.Str+", which can steer the hook or keep it from running")
		}
	}
	if key := invalidValue(f); key != "" && f.HasHook {
		f.Problem("correct the value", "has an invalid "+key+", so Claude Code drops the whole file, the hook included")
	}
}

// invalidValue knows the commonest slips in Claude Code's settings, not its whole schema.
func invalidValue(s File) string {
	for _, key := range []string{"permissions.allow", "permissions.ask", "permissions.deny", "permissions.additionalDirectories"} {
		if value := s.Get(key); value.Exists() && !value.IsArray() {
			return key
		}
	}
	modes := []string{"default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"}
	if mode := s.Get("permissions.defaultMode"); mode.Exists() && !slices.Contains(modes, mode.Str) {
		return "permissions.defaultMode"
	}
	for _, handler := range s.Handlers {
		if value := handler.Get("onFailure"); value.Exists() && value.Str != "block" && value.Str != "continue" {
			return "onFailure"
		}
		if value := handler.Get("timeout"); value.Exists() && value.Type != gjson.Number {
			return "timeout"
		}
	}
	return ""
}
