package client

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/transcript"
	"rulec/internal/support/collect"
	"rulec/internal/support/shellquote"
	"rulec/runtime"
	"rulec/runtime/tool"
)

// isCodexRecord tells a record's type without parsing the whole of it.
func isCodexRecord(record []byte, kind string) bool {
	const typeWithin = 160
	return bytes.Contains(record[:min(len(record), typeWithin)], []byte(`"`+kind+`"`))
}

func codexContext(record []byte, at transcript.Context) (transcript.Context, bool) {
	if !isCodexRecord(record, "session_meta") && !isCodexRecord(record, "turn_context") {
		return at, false
	}
	payload := gjson.GetBytes(record, "payload")
	at.Cwd = cmp.Or(payload.Get("cwd").Str, at.Cwd)
	if gjson.GetBytes(record, "type").Str == "session_meta" {
		at.Conversation, at.Branch, at.FirstCwd = payload.Get("id").Str, payload.Get("git.branch").Str, at.Cwd
	}
	return at, true
}

func codexStep(record gjson.Result, at transcript.Context) (step transcript.Step, err error) {
	item := record.Get("payload")
	name, input := item.Get("name").Str, item.Get("arguments").Str
	switch item.Get("type").Str {
	case "function_call":
	case "custom_tool_call":
		input = tool.Input("command", item.Get("input").Str)
	case "local_shell_call":
		name, input = "shell", item.Get("action").Raw
	default:
		return step, nil
	}
	if name == "" || !gjson.Valid(input) {
		return step, errors.New("the call has no name, or its arguments are not JSON")
	}
	call := runtime.Call{Tool: name, Input: input, Place: runtime.Place{Cwd: at.Cwd, Branch: at.Branch}}
	switch arguments := gjson.Parse(input); name {
	case "write_stdin": // no hook is told of it
		return step, nil
	case "exec_command", "shell_command", "shell", "container.exec":
		call.Tool, call.Input = tool.Shell, tool.Input("command", cmp.Or(arguments.Get("cmd").Str, commandOf(arguments.Get("command"))))
		call.Place.Cwd = recordedFolder(at.Cwd, cmp.Or(arguments.Get("workdir").Str, arguments.Get("working_directory").Str))
		if transcript.OS(at.Cwd) == "windows" {
			call.Tool = "PowerShell"
		}
	case "apply_patch":
		call.Input = tool.Input("command", cmp.Or(arguments.Get("command").Str, arguments.Get("input").Str))
	default:
		switch namespace := item.Get("namespace").Str; {
		case strings.HasPrefix(namespace, "mcp__"):
			call.Tool = strings.TrimSuffix(namespace, "__") + "__" + name
		case namespace == "collaboration", namespace == "clock":
			call.Tool = namespace + name // as the hook is told
		}
	}
	step.Calls = []transcript.Call{{
		Call: call, ID: item.Get("call_id").Str, Conversation: at.Conversation, Time: record.Get("timestamp").Time(),
	}}
	return step, nil
}

// commandOf returns a command that is given as text, or as a list of words.
func commandOf(command gjson.Result) string {
	if !command.IsArray() {
		return command.Str
	}
	words := command.Array()
	if len(words) == 3 && (words[1].Str == "-lc" || words[1].Str == "-c") && slices.Contains([]string{"bash", "zsh", "sh"}, words[0].Str) {
		return words[2].Str
	}
	texts := collect.Map(words, func(word gjson.Result) string { return word.Str })
	return shellquote.Command(texts...)
}

// recordedFolder returns the folder that dir names from cwd, on any system.
func recordedFolder(cwd, dir string) string {
	if dir == "" || !path.IsAbs(dir) && transcript.OS(dir) != "windows" {
		return strings.TrimSuffix(path.Join(cwd, dir), "/.")
	}
	return dir
}

// codexPrompt takes the parts of a message that Codex credits to the user. The context that it adds has the same role.
func codexPrompt(record []byte) (m transcript.Message, isPrompt bool) {
	if !isCodexRecord(record, "message") && !isCodexRecord(record, "user_message") || !bytes.Contains(record, []byte(`"user`)) {
		return m, false
	}
	parsed := transcript.Parse(record)
	item := parsed.Get("payload")
	if item.Get("type").Str == "user_message" { // an older Codex does not say who wrote it
		m.Source, m.Text = transcript.Unverified, item.Get("message").Str
		m.ID = "." + transcript.Digest(record)
		return m, true
	}
	if parsed.Get("type").Str != "response_item" || item.Get("role").Str != "user" || parsed.Get("metadata.inherited_user_message").Bool() {
		return m, false
	}
	marks := item.Get("internal_chat_message_metadata_passthrough")
	kinds, origins := marks.Get("content_item_kinds").Array(), marks.Get("content_item_metadata").Array()
	var texts []string
	for i, part := range item.Get("content").Array() {
		if i < min(len(kinds), len(origins)) && kinds[i].Str == "user.text" && origins[i].Get("provenance.type").Str == "user" {
			texts = append(texts, part.Get("text").Str)
		}
	}
	if texts == nil {
		return m, false
	}
	// `codex exec` writes the same record as the terminal. The next one tells them apart.
	m.Source, m.Text = transcript.PrintMode, strings.Join(texts, "\n")
	m.ID = item.Get("id").Str + "." + transcript.Digest([]byte(marks.Get("create_time").Raw+m.Text))
	return m, true
}

// codexShowsTyping knows a prompt from a user interface by the id that the interface gave it.
func codexShowsTyping(record []byte) bool {
	item := transcript.Parse(record).Get("payload.item")
	return item.Get("type").Str == "UserMessage" && item.Get("client_id").Str != ""
}

func codexResults(record []byte) []transcript.Result {
	if !isCodexRecord(record, "function_call_output") && !isCodexRecord(record, "custom_tool_call_output") {
		return nil
	}
	item := gjson.GetBytes(record, "payload")
	refused := strings.Contains(item.Get("output").Raw, "blocked by PreToolUse hook")
	return []transcript.Result{{CallID: item.Get("call_id").Str, Ran: !refused}}
}
