package hook

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// The payloads of Cursor and VS Code are written from their manuals and Cursor's SDK. Neither client has been run.

// send gives a payload, with no more fields, to the entry of a client.
func (k *session) send(entry string, payloads ...object) string {
	k.Helper()
	payload := object{}
	for _, fields := range payloads {
		maps.Copy(payload, fields)
	}
	options := k.Options
	options.Client = entry
	var out strings.Builder
	if status := Run(options, Services{Model: k.model}, strings.NewReader(marshal(payload)), &out, &out); status != 0 {
		k.Errorf("status %d: %s", status, &out)
	}
	return out.String()
}

func (k *session) expectReply(reply, field, want, reason string) {
	k.Helper()
	if gjson.Get(reply, field).Str != want || !strings.Contains(reply, reason) {
		k.Errorf("got %q; want %q, %q", reply, want, reason)
	}
}

func (k *session) logged(text string) int {
	files, _ := filepath.Glob(filepath.Join(k.State, "log", "*.jsonl"))
	count := 0
	for _, file := range files {
		data, _ := os.ReadFile(file)
		count += strings.Count(string(data), text)
	}
	return count
}

func (k *session) cursor(event string) object {
	return object{
		"hook_event_name": event, "conversation_id": k.id, "generation_id": "g1", "cursor_version": "3.0.0",
		"workspace_roots": []string{k.project}, "transcript_path": nil,
	}
}

func (k *session) cursorTool(entry, name string, input object) string {
	return k.send(entry, k.cursor("preToolUse"), object{"tool_name": name, "tool_input": input, "tool_use_id": "t"})
}

// cursorShell plays both events of a shell call, and returns the reply that decides it.
func (k *session) cursorShell(command string) string {
	k.Helper()
	first := k.cursorTool("cursor", "Shell", object{"command": command, "cwd": ""})
	if gjson.Get(first, "permission").Str == "deny" {
		return first
	}
	k.expectReply(first, "permission", "", "{}")
	return k.send("cursor", k.cursor("beforeShellExecution"), object{"command": command, "cwd": "", "sandbox": false})
}

func TestCursor(t *testing.T) {
	k := newSession(t, "use std\nallow queries { when tool \"mcp__db__query\" }")
	for _, c := range [][3]string{
		{"git status", "", "{}"}, {"rm -rf /", "deny", "wipe_system"}, {"rm -rf /", "deny", "wipe_system"},
		{deployCall, "ask", "cloud_deploy"}, {deployCall, "ask", "cloud_deploy"}, {unknownCall, "ask", ""},
	} {
		k.expectReply(k.cursorShell(c[0]), "permission", c[1], c[2])
	}
	if n := k.logged(`"client":"cursor"`); n != 6 {
		t.Errorf("6 calls have %d entries in the log", n)
	}
	for name, input := range map[string]object{
		"Read": {"file_path": ".env"}, "Write": {"file_path": ".cursor/hooks.json", "content": "{}"}, "Delete": {"file_path": ".cursor/hooks.json"},
		"Grep": {"pattern": "x", "file_path": ".env"}, "WriteShellStdin": {"shell_id": 1, "chars_length": 9},
		"FetchMcpResource": {"server": "a", "uri": "b", "download_path": ".rulec/a.gate"},
	} {
		k.expectReply(k.cursorTool("cursor", name, input), "permission", "deny", "")
	}
	for _, name := range []string{"Read", "Write", "List", "Grep", "ReadLints"} {
		k.expectReply(k.cursorTool("cursor", name, object{"file_path": "src"}), "permission", "", "{}")
	}
	k.expectReply(k.cursorTool("cursor", "MCP:query", object{}), "permission", "", "{}")
	for server, want := range map[string]string{"db": "", "other": "deny"} {
		call := object{"tool_name": "query", "tool_input": `{"id": 1}`, "mcp_server_name": server}
		k.expectReply(k.send("cursor", k.cursor("beforeMCPExecution"), call), "permission", want, "{")
	}
	k.expectReply(k.send("cursor", k.cursor("beforeSubmitPrompt"), object{"prompt": "Don't push."}), "permission", "", "{}")
	k.expectReply(k.cursorShell(pushCall), "permission", "ask", "git_hold_push")
}

func TestCursorRunsClaudesHook(t *testing.T) {
	k := newSession(t, "use std")
	k.expectReply(k.cursorTool("claude", "Shell", object{"command": "rm -rf /"}), "permission", "deny", "wipe_system")
	k.expectReply(k.cursorTool("claude", "Shell", object{"command": "ls"}), "permission", "", "{}")
	k.expectReply(k.cursorTool("claude", "Read", object{"path": "a.txt", "file_path": ".env"}), "permission", "deny", "read_secret")
}

const nestedDecision = "hookSpecificOutput.permissionDecision"

func (k *session) vscode(entry, id, name string, input object) string {
	return k.send(entry, object{
		"hook_event_name": "PreToolUse", "session_id": k.id, "timestamp": "2027-01-01T10:00:00.000Z", "cwd": k.project,
		"tool_name": name, "tool_input": input, "tool_use_id": id,
	})
}

func TestVSCode(t *testing.T) {
	k := newSession(t, "use std")
	edit := func(file string) object { return object{"filePath": file, "oldString": "a", "newString": "b"} }
	for _, c := range []struct {
		tool  string
		input object
		want  string
	}{
		{"run_in_terminal", object{"command": "rm -rf /"}, "deny"},
		{"run_in_terminal", object{"command": "git status"}, ""},
		{"run_in_terminal", object{"command": unknownCall}, "ask"},
		{"read_file", object{"filePath": k.project + "/.env", "file_path": "a.txt"}, "ask"},
		{"read_file", object{"filePath": "file://" + k.project + "/.env"}, "deny"},
		{"read_file", object{"filePath": k.project + "/a.txt"}, ""},
		{"create_file", object{"filePath": ".github/hooks/a.json", "content": "{}"}, "deny"},
		{"replace_string_in_file", edit("a.txt"), ""},
		{"multi_replace_string_in_file", object{"replacements": []object{edit("a.txt"), edit("b.txt")}}, ""},
		{"multi_replace_string_in_file", object{"replacements": []object{edit("a.txt"), edit(".rulec/a.gate")}}, "deny"},
		{"grep_search", object{"query": "x", "includePattern": "src/**/*.go"}, ""},
		{"grep_search", object{"query": "x", "includePattern": ".env"}, "ask"},
		{"fetch_webpage", object{"urls": []string{"https://docs.python.org/3/", "/etc/shadow"}}, "deny"},
		{"install_extension", object{"id": "a.b"}, "ask"},
	} {
		for _, entry := range []string{"claude", "copilot"} {
			k.expectReply(k.vscode(entry, entry, c.tool, c.input), nestedDecision, c.want, "")
		}
	}
	if k.logged(`"client":"vscode"`) == 0 || k.logged(`"client":"claude"`) > 0 {
		t.Error("the log must name the client that called")
	}
}

func TestCallThatTwoEntriesSee(t *testing.T) {
	k := newSession(t, "use std")
	play := func(entry, id, command, want string) {
		t.Helper()
		k.expectReply(k.vscode(entry, id, "run_in_terminal", object{"command": command}), nestedDecision, want, "")
	}
	for range 2 { // a model may use an ID again
		play("claude", "1", deployCall, "ask")
		play("copilot", "1", deployCall, "")
		play("copilot", "2", "rm -rf /", "deny")
		play("claude", "2", "rm -rf /", "deny")
	}
	play("claude", "3", "ls", "")
	play("copilot", "3", "rm -rf /", "deny")
	if n := k.logged("cloud_deploy\"]"); n != 2 {
		t.Errorf("2 calls have %d entries in the log", n)
	}
}

func TestTerminalStaysWhereItWasLeft(t *testing.T) {
	k := newSession(t, "use std\nhard_deny records { when read \"{project}/data/**\" }")
	k.append(filepath.Join(k.project, "data", "a.csv"), "x")
	for _, c := range [][2]string{
		{"cat a.csv", ""}, {"(cd data)", ""}, {"cat a.csv", ""}, {"cd data", ""}, {"echo hello", ""}, {"cat a.csv", "deny"},
		{"cd " + k.project + " && cat a.csv", ""}, {"cat a.csv", ""},
	} {
		k.expectReply(k.vscode("copilot", c[0], "run_in_terminal", object{"command": c[0]}), nestedDecision, c[1], "")
	}
}
