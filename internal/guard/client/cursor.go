package client

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"rulec/runtime"
	"rulec/runtime/disk"
	"rulec/runtime/tool"
)

// Cursor tells of each call on preToolUse. A shell call and an MCP call then come again, on events that can
// do more: only the first can ask a person, and only the second names the server.
const (
	cursorTool  = "preToolUse"
	cursorShell = "beforeShellExecution"
	cursorMCP   = "beforeMCPExecution"
)

// cursor is Cursor's agent, as the hook runner in its SDK has it. It names no mode, and may run calls unasked.
var cursor = Client{
	Name: "cursor",
	Hooks: []Hook{
		{Name: cursorTool, Kind: BeforeTool}, {Name: cursorShell, Kind: BeforeTool}, {Name: cursorMCP, Kind: BeforeTool},
		{Name: "beforeSubmitPrompt", Kind: Prompt},
	},
	Tools: []Tool{
		{Name: "Shell", As: tool.Shell},
		{Name: "Delete", As: "apply_patch", adapt: cursorDelete},
		{Name: "List", As: "Glob", Fields: []Field{{Name: "pattern", Default: "*"}, {Name: "path", From: cursorPath}}},
		{Name: "ReadLints", As: "Glob", Fields: []Field{{Name: "pattern", Default: "*"}, {Name: "path", From: cursorPath}}},
		{Name: "Grep", As: "Grep", Fields: []Field{{Name: "path", From: cursorPath}}},
		{Name: "Fetch", As: "WebFetch"},
		{Name: "ListMcpResources", As: "ListMcpResourcesTool"},
		{Name: "FetchMcpResource", As: "FetchMcpResource", adapt: cursorDownload},
	},
	CanAsk: true, asks: cursorAsks,
	ProjectVariable: "CURSOR_PROJECT_DIR", DecisionField: "permission", ReasonField: "user_message",
	respell: respellCursor, parse: parseCursor, decide: decideCursor, silence: "{}\n", promptRefusal: `{"continue":false,"user_message":`,
	Guest: Guest{
		Hosts: []string{"claude"}, AppendsPayload: true, variable: "CURSOR_PROJECT_DIR",
		sent: func(fields tool.Object) bool {
			return fields.Get("cursor_version").Exists() || fields.Get("workspace_roots").Exists()
		},
	},
	Settings: Settings{
		Folder: ".cursor", Programs: []string{"cursor-agent"},
		Linux: "/etc/cursor", Darwin: "/Library/Application Support/Cursor", Windows: `C:\ProgramData\Cursor`,
		File: "hooks.json", ManagedFile: "hooks.json", Flat: true, FailClosed: true, TimeoutUnit: time.Second,
		Advice: "rulec has been tested against Cursor's documented payloads, and not in Cursor itself.",
	},
}

var cursorPath = []string{"file_path", "path"}

func cursorDelete(call *runtime.Call, input tool.Object) error {
	header, err := patchHeader("Delete", cmp.Or(input.Get("file_path").Str, input.Get("path").Str))
	call.Input = tool.Input("command", header)
	return err
}

// cursorDownload makes a write of a resource that is saved, so that a protected file stays so.
func cursorDownload(call *runtime.Call, input tool.Object) error {
	if file := input.Get("download_path").Str; file != "" {
		call.Tool, call.Input = "Write", tool.WithField(call.Input, "file_path", file)
	}
	return nil
}

func respellCursor(fields tool.Object) tool.Object {
	switch input := fields.Get("tool_input"); fields.Get("hook_event_name").Str {
	case cursorShell:
		fields.Set("tool_name", `"Shell"`)
		fields.Set("tool_input", tool.WithField(tool.Input("command", fields.Get("command").Str), "cwd", fields.Get("cwd").Str))
	case cursorMCP:
		fields.Set("tool_name", tool.Quote("mcp__"+cmp.Or(fields.Get("mcp_server_name").Str, unnamedServer)+"__"+fields.Get("tool_name").Str))
		fields.Set("tool_input", cmp.Or(input.Str, input.Raw))
	}
	return withAliases(fields, [2]string{"session_id", "conversation_id"})
}

// unnamedServer stands for an MCP server of which a client does not tell.
const unnamedServer = "unnamed"

func parseCursor(e *Event, fields tool.Object) error {
	input, _ := tool.ReadObject(e.Call.Input) // the engine reports one that is no object
	// A user's hook is started in the folder of its settings, and a call's cwd may be empty.
	e.Project = cmp.Or(e.Project, fields.Get("workspace_roots").Get("0").Str)
	e.Mode, e.Entry = Bypasses, e.Name
	subject := e.CallID
	switch name, isMCP := strings.CutPrefix(e.Call.Tool, "MCP:"); {
	case e.Call.Tool == tool.Shell:
		e.Cwd = cmp.Or(input.Get("cwd").Str, input.Get("working_directory").Str, e.Cwd)
		subject = "" // the two events are not sure to share an ID
		e.AsksLater = e.Name == cursorTool && cursorFollowsUp(e.Client, cursorShell)
		e.KeepsFolder = true
	case isMCP && cursorFollowsUp(e.Client, cursorMCP):
		e.Kind = Other
	case isMCP:
		e.Call.Tool = "mcp__" + unnamedServer + "__" + name
	}
	e.Cwd = below(e.Project, e.Cwd)
	if turn := fields.Get("generation_id").Str; turn != "" {
		e.Occasion = turn + " " + subject
	}
	return checkPaths(&e.Call)
}

func cursorAsks(e *Event) bool { return e.AsksLater || e.Name == cursorShell }

// cursorFollowsUp reports whether rulec will hear of a call again, on an event that only its entries in
// Cursor's own settings have. A project's settings do not count, since Cursor may not have loaded them.
func cursorFollowsUp(c *Client, event string) bool {
	if !c.isVisiting {
		return true
	}
	home, _ := os.UserHomeDir() // without one, only the managed file is found
	for _, folder := range [...]string{c.Settings.managedFolder(), c.Settings.UserFolder(home, os.Getenv)} {
		text, _ := new(disk.Disk).ReadFile(filepath.Join(folder, c.Settings.File))
		if !filepath.IsAbs(folder) || !gjson.Valid(text) || gjson.Get(text, "version").Int() < 1 {
			continue
		}
		for _, handler := range gjson.Get(text, "hooks."+event).Array() {
			if strings.Contains(handler.Get("command").Str, " --client "+c.Name) && !handler.Get("matcher").Exists() {
				return true
			}
		}
	}
	return false
}

func decideCursor(e *Event, answer Answer) string {
	if e != nil && e.AsksLater && answer.Outcome == Ask {
		return ""
	}
	if e != nil && e.Client.isVisiting && !cursorAsks(e) && e.Call.Tool == tool.Shell {
		answer.Reason += "\nThis is Claude Code's hook, which Cursor runs too. After `rulec install cursor`, rulec can ask in Cursor."
	}
	// The model reads user_message in the SDK, and agent_message by the manual.
	reason := quotedReason(answer.Reason)
	return `{"permission":"` + answer.Outcome.String() + `","user_message":` + reason + `,"agent_message":` + reason + "}\n"
}
