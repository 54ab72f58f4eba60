package client

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/sandbox"
	"rulec/runtime/tool"
)

// gemini is Gemini CLI. It names no mode, its `allow` approves nothing, and its `ask` hangs a run that has no terminal.
var gemini = Client{
	Name:  "gemini",
	Hooks: []Hook{{Name: "BeforeTool", Kind: BeforeTool}, {Name: "BeforeAgent", Kind: Prompt}},
	Tools: []Tool{
		{Name: "run_shell_command", As: tool.Shell},
		{Name: "read_file", As: "Read"},
		{Name: "write_file", As: "Write"},
		{Name: "replace", As: "Edit"},
		{Name: "glob", As: "Glob", Fields: []Field{{Name: "path", From: geminiFolder}}},
		{Name: "list_directory", As: "Glob", Fields: []Field{{Name: "pattern", Default: "*"}, {Name: "path", From: geminiFolder}}},
		{Name: "grep_search", As: "Grep", Fields: geminiGrep},
		{Name: "search_file_content", As: "Grep", Fields: geminiGrep},
		{Name: "google_web_search", As: "WebSearch"},
	},
	DecisionField: "decision", ReasonField: "reason",
	CanAsk: true,
	parse:  parseGemini, decide: decideGemini, asks: geminiHasTerminal, ownDeny: geminiMayDeny, bypasses: geminiBypasses,
	Rewriting: Rewriting{
		Layout: sandbox.Quoted, Only: geminiRuns, checkSettings: checkGeminiSettings,
		checkRun: func(*Event) error { return checkGeminiRun(os.DirFS("/proc"), os.Getppid()) },
	},
	Settings: Settings{
		Folder: ".gemini", HomeVariable: "GEMINI_CLI_HOME",
		Linux: "/etc/gemini-cli", Darwin: "/Library/Application Support/GeminiCli", Windows: `C:\ProgramData\gemini-cli`,
		File: "settings.json", ManagedFile: "settings.json", Comments: true, HookName: "rulec", TimeoutUnit: time.Millisecond,
		Locks:         []Lock{{"hooksConfig.enabled", true, "users and projects cannot switch all hooks off"}},
		ManagedAdvice: "No setting keeps a user from listing this hook in hooksConfig.disabled.",
		Advice:        "Gemini CLI runs hooks only in folders that it trusts.",
		Examine:       examineGemini,
	},
}

var (
	geminiFolder = []string{"dir_path", "path"}
	geminiGrep   = []Field{{Name: "path", From: geminiFolder}, {Name: "glob", From: []string{"include_pattern", "include"}}}
)

func decideGemini(e *Event, answer Answer) string {
	var members []string
	switch answer.Outcome {
	case Deny:
		members = append(members, `"decision":"deny","reason":`+quotedReason(answer.Reason))
	case Ask:
		members = append(members, `"decision":"ask","systemMessage":`+quotedReason(answer.Reason))
	}
	if answer.Command != "" {
		input := withCommand(e.Call.Input, answer.Command)
		members = append(members, `"hookSpecificOutput":{"hookEventName":"BeforeTool","tool_input":`+input+"}")
	}
	return "{" + strings.Join(members, ",") + "}\n"
}

func parseGemini(e *Event, fields tool.Object) error {
	e.Project, e.ownTool = e.Cwd, fields.Get("tool_name").Str
	if e.Kind == Prompt {
		readGeminiPrompt(e, fields.Get("timestamp").Time())
	}
	if server := fields.Get("mcp_context"); server.Get("server_name").Str != "" {
		e.Call.Tool = "mcp__" + server.Get("server_name").Str + "__" + server.Get("tool_name").Str
		e.Call.Input = fields.Get("tool_input").Raw
		return nil
	}
	if e.Call.Tool == fields.Get("tool_name").Str {
		return nil // it is none of the Tools
	}
	input, _ := tool.ReadObject(e.Call.Input) // it was read to rename the tool
	file, dir := input.Get("file_path").Str, cmp.Or(input.Get("dir_path").Str, input.Get("path").Str)
	if e.Call.Tool == tool.Shell && dir != "" {
		e.Cwd = below(e.Cwd, dir)
	}
	// For a relative name that is not there, Gemini CLI searches the project.
	relative := !filepath.IsAbs(file) && !strings.HasPrefix(file, "/")
	if e.Call.Tool == "Edit" && relative && input.Get("old_string").Str != "" && !exists(below(e.Cwd, file)) {
		return fmt.Errorf("there is no file %q; give its whole path", file)
	}
	for _, name := range [...]string{file, dir} {
		if respelt(name, e.Project) {
			return fmt.Errorf("Gemini CLI may take %q for another path; give the whole path, with no URL escapes", name) //nolint:staticcheck // a name
		}
	}
	return nil
}

// respelt reports whether Gemini CLI would, or rulec would, read a path as other than it is written.
func respelt(name, cwd string) bool {
	const hex = "0123456789abcdefABCDEF"
	for _, after := range strings.Split(name, "%")[1:] {
		if len(after) >= 2 && strings.Trim(after[:2], hex) == "" {
			return true
		}
	}
	first, _, _ := strings.Cut(filepath.ToSlash(name), "/")
	return strings.Contains(name, "\x00") || first == "file:" || first == "~" || name != strings.TrimSpace(name) ||
		strings.HasPrefix(first, "@") && (first == "@" || !exists(below(cwd, first)))
}

func examineGemini(f File) {
	if f.Get("hooksConfig.enabled").Type == gjson.False && (!f.HookIsManaged || f.Scope == Managed) {
		f.SwitchedOff("hooksConfig.enabled")
	}
	isOurs := func(name gjson.Result) bool { return strings.Contains(name.Str, "rulec") }
	if slices.ContainsFunc(f.Get("hooksConfig.disabled").Array(), isOurs) {
		f.Problem("remove it from that list", "lists the hook in hooksConfig.disabled")
	}
}
