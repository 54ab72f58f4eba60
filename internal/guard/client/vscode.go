package client

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"rulec/runtime"
	"rulec/runtime/tool"
)

// vscode is Copilot's agent in VS Code, as its manual has it. It runs the hooks of Claude Code and of Copilot CLI,
// and reads the replies of the first. It names no mode, and may run calls unasked. rulec approves nothing there,
// since that would pass over the user's own rules for the terminal and for sensitive files.
var vscode = Client{
	Name:  "vscode",
	Hooks: []Hook{{Name: "PreToolUse", Kind: BeforeTool}, {Name: "UserPromptSubmit", Kind: Prompt}},
	Tools: []Tool{
		{Name: "run_in_terminal", As: tool.Shell},
		{Name: "send_to_terminal", As: tool.Shell},
		{Name: "read_file", As: "Read", Fields: []Field{camelFile}},
		{Name: "view_image", As: "view_image", Fields: []Field{{Name: "path", From: []string{"filePath"}}}},
		{Name: "create_file", As: "Write", Fields: []Field{camelFile}},
		{Name: "create_directory", As: "Write", Fields: []Field{{Name: "file_path", From: []string{"dirPath"}}}},
		{Name: "replace_string_in_file", As: "Edit", Fields: camelEdit},
		{Name: "insert_edit_into_file", As: "Edit", Fields: []Field{camelFile, {Name: "new_string", From: []string{"code"}}}},
		{Name: "edit_notebook_file", As: "Edit", Fields: []Field{camelFile, {Name: "new_string", From: []string{"newCode"}}}},
		{Name: "multi_replace_string_in_file", As: "apply_patch", adapt: vscodeReplacements},
		{Name: "apply_patch", As: "apply_patch", Fields: []Field{{Name: "command", From: []string{"input"}}}},
		{Name: "list_dir", As: "Glob", Fields: []Field{{Name: "pattern", Default: "*"}}},
		{Name: "file_search", As: "Glob", Fields: []Field{{Name: "pattern", From: []string{"query"}}, {Name: "path"}}},
		{Name: "grep_search", As: "Grep", Fields: []Field{{Name: "path"}, {Name: "glob"}}, adapt: vscodeSearch},
		{Name: "semantic_search", As: "Grep", Fields: []Field{{Name: "path"}, {Name: "glob"}}},
		{Name: "fetch_webpage", As: "web_fetch", adapt: vscodeFetch},
		{Name: "runSubagent", As: "Agent"},
		{Name: "manage_todo_list", As: "TodoWrite"},
		{Name: "get_terminal_output", As: "BashOutput"},
		{Name: "await_terminal", As: "BashOutput"},
		{Name: "get_task_output", As: "BashOutput"},
		{Name: "kill_terminal", As: "KillShell"},
	},
	CanAsk: true, DecisionField: claudeDecision, ReasonField: claudeDecision + "Reason",
	respell: respellVSCode, parse: parseVSCode, decide: permissionDecision, promptRefusal: `{"continue":false,"stopReason":`,
	Guest: Guest{Hosts: []string{"claude", "copilot"}, sent: sentByVSCode},
}

var (
	camelFile = Field{Name: "file_path", From: []string{"filePath"}}
	camelEdit = []Field{camelFile, {Name: "new_string", From: []string{"newString"}}}
)

// inClaudesStyle reports whether a payload has one of Claude Code's names for its event, but is another's.
// Claude Code gives no time, and always its mode. Gemini CLI gives a time, and its names begin otherwise.
func inClaudesStyle(fields tool.Object) bool {
	name := cmp.Or(fields.Get("hook_event_name").Str, fields.Get("hookEventName").Str)
	return fields.Get("timestamp").Exists() && !fields.Get("permission_mode").Exists() &&
		name != "" && name[0] <= 'Z' && !strings.HasPrefix(name, "Before") && !strings.HasPrefix(name, "After")
}

func sentByVSCode(fields tool.Object) bool { return inClaudesStyle(fields) && !sentByCopilot(fields) }

// respellVSCode adds the names that VS Code's source has to those of its manual.
func respellVSCode(fields tool.Object) tool.Object {
	return withAliases(fields, [2]string{"hook_event_name", "hookEventName"}, [2]string{"session_id", "sessionId"})
}

func parseVSCode(e *Event, fields tool.Object) error {
	e.Mode, e.Project, e.KeepsFolder = Bypasses, e.Cwd, e.Call.Tool == tool.Shell
	e.Occasion = cmp.Or(e.CallID, fields.Get("timestamp").String())
	return checkPaths(&e.Call)
}

func vscodeReplacements(call *runtime.Call, input tool.Object) error {
	var patch strings.Builder
	for _, replacement := range input.Get("replacements").Array() {
		fields, _ := tool.ReadObject(replacement.Raw) // anything else names no file
		header, err := patchHeader("Update", fields.Get("filePath").Str)
		if err != nil {
			return err
		}
		patch.WriteString(header + "+" + strings.ReplaceAll(fields.Get("newString").Str, "\n", "\n+") + "\n")
	}
	call.Input = tool.Input("command", patch.String())
	return nil
}

// vscodeSearch reads includePattern, which is a file, a folder or a glob of paths.
func vscodeSearch(call *runtime.Call, input tool.Object) error {
	include := input.Get("includePattern").Str
	folder := include
	if wild := strings.IndexAny(include, "*?[{,"); wild >= 0 {
		folder = include[:strings.LastIndexAny(include[:wild], `/\`)+1]
		if strings.ContainsAny(include, "{,") && !filepath.IsAbs(folder) {
			folder = "" // an alternative may lie elsewhere
		}
		call.Input = tool.WithField(call.Input, "glob", include)
	}
	call.Input = tool.WithField(call.Input, "path", folder)
	if input.Get("includeIgnoredFiles").Bool() {
		call.Input = tool.WithValue(call.Input, "no_ignore", "true")
	}
	return nil
}

// vscodeFetch refuses what is no web address, for which VS Code reads a file.
func vscodeFetch(call *runtime.Call, input tool.Object) error {
	urls := texts(input.Get("urls"))
	call.Input = tool.Input("prompt", strings.Join(urls, " "))
	for _, url := range urls {
		if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
			return fmt.Errorf("%q is no web address; give it in full, or read a file with read_file", url)
		}
	}
	return nil
}
