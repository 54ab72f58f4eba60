package client

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/sandbox"
	"rulec/internal/guard/transcript"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/tool"
)

// copilot is GitHub Copilot CLI. It names no mode, and may run calls unasked.
var copilot = Client{
	Name:  "copilot",
	Hooks: []Hook{{Name: copilotTool, Kind: BeforeTool}, {Name: copilotPrompted, Kind: Prompt}},
	Tools: copilotTools, CanAsk: true, CanApprove: true,
	ProjectVariable: copilotProject, DecisionField: "permissionDecision", ReasonField: "permissionDecisionReason",
	respell: respellCopilot, parse: parseCopilot, decide: decideCopilot,
	Guest:     Guest{Hosts: []string{"claude"}, sent: sentByCopilot},
	Rewriting: Rewriting{Layout: sandbox.InPlace, Only: copilotRuns, checkSettings: checkCopilotSandbox, checkRun: checkCopilotRun},
	Transcript: transcript.Format{
		Folders: []string{copilotSessions}, CallType: copilotCallType, UserType: "user.message",
		CallMark: `"` + copilotCallType + `"`, BranchField: "data.context.branch",
		Step: copilotStep, Context: copilotContext, Prompt: copilotPrompt, Results: copilotResults,
		Subagent: func(_, _ string) string { return "" }, // it writes to its parent's
	},
	Settings: Settings{
		Folder: copilotFolder, FolderVariable: copilotVariable, ProjectFolder: ".github",
		Signs: []string{".vscode*/extensions/github.copilot*"},
		Linux: "/etc/github-copilot", Darwin: "/etc/github-copilot", Windows: `C:\ProgramData\GitHub\Copilot`,
		File: "hooks/rulec.json", ManagedFile: "policy.d/50-rulec.json", Flat: true, Comments: true, TimeoutUnit: time.Second,
		OtherFiles:    []string{"settings.json", "hooks/*.json", "copilot/settings.json", "copilot/settings.local.json"},
		UserAdvice:    "Copilot in VS Code runs this hook too. A repository's settings can switch it off; a --managed install holds.",
		ProjectAdvice: "Copilot CLI runs it only in folders that it trusts. Copilot's cloud agent runs it too, and refuses every call without rulec.",
		ManagedAdvice: "Copilot CLI passes over the file unless root owns it.",
		Examine:       examineCopilot,
	},
}

const (
	copilotTool, copilotPrompted   = "preToolUse", "userPromptSubmitted"
	copilotFolder, copilotVariable = ".copilot", "COPILOT_HOME"
	copilotProject                 = "COPILOT_PROJECT_DIR"
)

// copilotTools has each tool under its own name, and under the one that Claude Code's hook is given.
var copilotTools = []Tool{
	{Name: "powershell", As: "PowerShell"},
	{Name: "bash", As: tool.Shell},
	{Name: "view", As: "Read", Fields: []Field{copilotFile}},
	{Name: "Read", As: "Read", Fields: []Field{copilotFile}},
	{Name: "create", As: "Write", Fields: copilotCreate},
	{Name: "Write", As: "Write", Fields: copilotCreate},
	{Name: "edit", As: "Edit", Fields: copilotEdit},
	{Name: "Edit", As: "Edit", Fields: copilotEdit, adapt: copilotEditor},
	{Name: "str_replace_editor", As: "Edit", Fields: copilotEdit, adapt: copilotEditor},
	{Name: "apply_patch", As: "apply_patch", Fields: []Field{{Name: "command", From: []string{"input", "patch"}}}},
	{Name: "grep", As: "Grep"},
	{Name: "rg", As: "Grep"},
	{Name: "glob", As: "Glob"},
	{Name: "web_fetch", As: "WebFetch"},
	{Name: "web_search", As: "WebSearch", Common: true},
	{Name: "task", As: "Agent", adapt: copilotTask},
	{Name: "Agent", As: "Agent", adapt: copilotTask},
	{Name: "manage_schedule", As: "CronCreate"},
	{Name: "sql", As: "session_store_sql", Common: true}, // of the session's own notes; elsewhere, a tool of this name may reach any database
	{Name: "update_todo", As: "TodoWrite"},
	{Name: "read_bash", As: "BashOutput"},
	{Name: "read_powershell", As: "BashOutput"},
	{Name: "list_bash", As: "TaskList"},
	{Name: "list_powershell", As: "TaskList"},
	{Name: "stop_bash", As: "KillShell"},
	{Name: "stop_powershell", As: "KillShell"},
	{Name: "AskUserQuestion", As: "ask_user"},
}

var (
	copilotFile   = Field{Name: "file_path", From: []string{"path"}}
	copilotCreate = []Field{copilotFile, {Name: "content", From: []string{"file_text"}}}
	copilotEdit   = []Field{copilotFile, {Name: "new_string", From: []string{"new_str", "file_text"}}}
)

// copilotEditor reads the tool that some models get in place of view, create and edit.
// Claude Code's hook is told of edit under the same name, and that takes no notice of a command.
func copilotEditor(call *runtime.Call, input tool.Object) error {
	if input.Get("command").Str == "view" && !input.Get("old_str").Exists() && !input.Get("new_str").Exists() {
		call.Tool = "Read"
	}
	return nil
}

// copilotTask leaves out `mode`, which says whether to wait. Rules would take it for a mode of permissions.
func copilotTask(call *runtime.Call, _ tool.Object) error {
	call.Input = without(call.Input, "mode")
	return nil
}

// sentByCopilot knows the payload that Claude Code's hook gets. Unlike that of VS Code, it has no ID for a call.
func sentByCopilot(fields tool.Object) bool {
	if !inClaudesStyle(fields) || fields.Get("tool_use_id").Exists() || !fields.Get("hook_event_name").Exists() {
		return false
	}
	return os.Getenv(copilotProject) != "" || fields.Get("tool_name").Exists() && !fields.Get("transcript_path").Exists()
}

// respellCopilot gives both of its kinds of payload one shape. Its own does not name the event.
func respellCopilot(fields tool.Object) tool.Object {
	fields = withAliases(fields, [2]string{"session_id", "sessionId"}, [2]string{"tool_name", "toolName"}, [2]string{"tool_input", "toolArgs"},
		[2]string{"agent_id", "agentId"}, [2]string{"agent_type", "agentType"}, [2]string{"parent_agent_id", "parentAgentId"})
	switch event := fields.Get("hook_event_name").Str; {
	case event == "UserPromptSubmit", event == "" && fields.Get("prompt").Exists() && !fields.Get("tool_name").Exists():
		fields.Set("hook_event_name", tool.Quote(copilotPrompted))
	case event == "PreToolUse", event == "":
		fields.Set("hook_event_name", tool.Quote(copilotTool))
	}
	name, input := copilotCall(fields.Get("tool_name").Str, fields.Get("tool_input"))
	fields.Set("tool_name", tool.Quote(name))
	fields.Set("tool_input", input)
	return fields
}

// copilotCall returns a call's arguments as an object. A patch comes as bare text, and arguments may come as JSON in a string.
func copilotCall(name string, arguments gjson.Result) (known, input string) {
	for arguments.Type == gjson.String && gjson.Valid(arguments.Str) {
		arguments = gjson.Parse(arguments.Str)
	}
	if arguments.Type == gjson.String && (name == "apply_patch" || name == "Edit") {
		return "apply_patch", tool.Input("input", arguments.Str)
	}
	return name, cmp.Or(arguments.Raw, "{}")
}

func parseCopilot(e *Event, fields tool.Object) error {
	e.Mode, e.Entry = Bypasses, os.Getenv("COPILOT_HOOK_DIR")
	when := fields.Get("timestamp")
	if when.Type == gjson.String {
		when = gjson.Result{Type: gjson.Number, Num: float64(when.Time().UnixMilli())}
	}
	if when.Exists() {
		e.Occasion = strconv.FormatInt(when.Int(), 10)
	}
	if e.Kind == Other || e.Kind == Prompt && e.Agent != "" {
		e.Kind = Other // a subagent's task is not the user's words
		return nil
	}
	if parent := fields.Get("parent_agent_id").Str; parent != "" {
		e.Conversation = copilotConversation(parent)
		if e.Conversation == "" {
			return fmt.Errorf("no session in %s has this subagent, so what the user forbade is not known", copilotPath(copilotSessions))
		}
	}
	if e.Conversation != "" {
		e.Transcript = copilotTranscript(e.Conversation)
	}
	if e.Kind == Prompt {
		return nil
	}
	file := e.Transcript
	e.FindCallID = func() string { return copilotCallID(file, when.Int(), fields.Get("tool_input").Raw) }
	completeCopilotCall(&e.Call, e.Cwd)
	if name := e.Call.Tool; strings.Contains(name, "-") {
		e.Call.Tool = cmp.Or(mcpTool(name, "-", copilotServers(cmp.Or(e.Project, e.Cwd))), "mcp__"+strings.Replace(name, "-", "__", 1))
	}
	return checkPaths(&e.Call)
}

// completeCopilotCall reads the `paths` of a search. Copilot splits one at its blanks if it finds the pieces.
func completeCopilotCall(call *runtime.Call, cwd string) {
	if call.Tool != "Grep" && call.Tool != "Glob" {
		return
	}
	input, _ := tool.ReadObject(call.Input) // the engine reports one that is no object
	paths := texts(input.Get("paths"))
	if len(paths) == 0 && input.Get("paths").Exists() {
		paths = []string{"."}
	}
	paths = append(paths, texts(input.Get("path"))...)
	for _, whole := range slices.Clone(paths) {
		for piece := range strings.FieldsSeq(whole) {
			piece = strings.Trim(piece, `"',`)
			if piece != whole && piece != "" && exists(below(cwd, piece)) {
				paths = append(paths, piece)
			}
		}
	}
	searchIn(call, paths)
}

// copilotPath returns a path in the user's folder.
func copilotPath(names ...string) string {
	home, _ := os.UserHomeDir() // without one nothing is found
	settings := Settings{Folder: copilotFolder, FolderVariable: copilotVariable}
	return filepath.Join(settings.UserFolder(home, os.Getenv), filepath.Join(names...))
}

// copilotServers returns the names of the MCP servers, which may hold the hyphen that ends them in a tool's name.
func copilotServers(project string) []string {
	servers := []string{"github-mcp-server"}
	for _, file := range [...]string{copilotPath("mcp-config.json"), filepath.Join(project, ".mcp.json"), filepath.Join(project, ".github", "mcp.json")} {
		for name := range readJSON(file).Get("mcpServers").ForEach {
			servers = append(servers, name.Str)
		}
	}
	return servers
}

func decideCopilot(e *Event, answer Answer) string {
	if answer.Outcome == Allow && !approvesInCopilot(e) {
		answer.Outcome = Abstain
	}
	var fields []string
	if answer.Outcome != Abstain {
		fields = append(fields, `"permissionDecision":"`+answer.Outcome.String()+`","permissionDecisionReason":`+quotedReason(answer.Reason))
	}
	if answer.Command != "" {
		fields = append(fields, `"modifiedArgs":`+withCommand(e.Call.Input, answer.Command))
	}
	if len(fields) == 0 {
		return ""
	}
	return "{" + strings.Join(fields, ",") + "}\n"
}

// approvesInCopilot reports whether an approval is safe, and of use. It passes over Copilot's own denies too,
// so none is given where there may be one. Fetches are left to its lists of URLs.
func approvesInCopilot(e *Event) bool {
	kind, isKnown := tool.Becomes(e.Call.Tool)
	return (isKnown && kind != action.Fetch || strings.HasPrefix(e.Call.Tool, "mcp__")) && !mayDeny(copilotArguments(), cmp.Or(e.Project, e.Cwd))
}

// copilotArguments returns the command line of the Copilot that runs the hook, which is empty if it is not known.
func copilotArguments() []string {
	_, args := clientProcess(os.DirFS("/proc"), os.Getppid())
	if !slices.ContainsFunc(args[:min(len(args), 3)], func(arg string) bool { return strings.Contains(arg, "copilot") }) {
		return nil
	}
	return args
}

func mayDeny(args []string, project string) bool {
	// A program that drives Copilot gives it denies that no file or argument shows.
	limits := func(arg string) bool {
		return strings.HasPrefix(arg, "--deny-") || slices.Contains([]string{"--acp", "--server", "--headless", "--stdio"}, arg)
	}
	if len(args) == 0 || slices.ContainsFunc(args, limits) {
		return true
	}
	return slices.ContainsFunc(copilotSettings(project), func(file string) bool {
		settings := readJSON(file)
		return settings.Get("deniedUrls.0").Exists() || settings.Get("permissions.deny.0").Exists() || settings.Get("permissions.ask.0").Exists()
	})
}

func copilotSettings(project string) []string {
	inProject := filepath.Join(project, ".github", "copilot")
	return []string{
		"/etc/github-copilot/managed-settings.json", filepath.Join(inProject, "settings.local.json"),
		filepath.Join(inProject, "settings.json"), copilotPath("settings.json"), copilotPath("config.json"),
	}
}

const copilotRuns = "on Linux, with its own sandbox off, and with no deny of its own"

func checkCopilotSandbox(_ *Settings, _, project string) error {
	for _, file := range copilotSettings(project) {
		if readJSON(file).Get("sandbox.enabled").Bool() {
			return sandbox.NestedIn(file)
		}
	}
	return nil
}

// checkCopilotRun allows a rewrite only with an approval, since the user's own approvals do not cover the launcher.
func checkCopilotRun(e *Event) error {
	switch args := copilotArguments(); {
	case slices.Contains(args, "--sandbox"):
		return sandbox.NestedIn("Copilot's --sandbox")
	case mayDeny(args, cmp.Or(e.Project, e.Cwd)):
		return &sandbox.Unavailable{Why: "Copilot's calls are confined only " + copilotRuns, Remedy: "move its denies into rulec's policy"}
	}
	return nil
}

func examineCopilot(f File) {
	// In a file of hooks, which has a version, the key stops only those of that file.
	if f.Get("disableAllHooks").Bool() && !f.HookIsManaged && (f.HasHook || !f.Get("version").Exists()) {
		f.SwitchedOff("disableAllHooks")
	}
}
