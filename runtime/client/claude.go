package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"

	"github.com/tidwall/gjson"
)

// Claude is Claude Code's hook protocol.
type Claude struct{}

// fields reads the top level of a payload. Reflection would cost more than the rest of the hook.
func fields(payload string) (func(key string) gjson.Result, error) {
	root := gjson.Parse(payload)
	if !json.Valid([]byte(payload)) || !root.IsObject() {
		return nil, errors.New("the hook's payload is not a JSON object")
	}
	all := make(map[string]gjson.Result, 16)
	for key, value := range root.ForEach {
		all[key.Str] = value
	}
	return func(key string) gjson.Result { return all[key] }, nil
}

// Parse implements Client.
func (Claude) Parse(payload string) (*Event, error) {
	field, err := fields(payload)
	if err != nil {
		return nil, err
	}
	e := &Event{
		Name: field("hook_event_name").Str, ModeName: field("permission_mode").Str, CanAsk: true,
		Conversation: field("session_id").Str, Transcript: field("transcript_path").Str,
		Cwd: field("cwd").Str, Project: os.Getenv("CLAUDE_PROJECT_DIR"),
		Agent: field("agent_id").Str, AgentType: field("agent_type").Str, AgentTranscript: field("agent_transcript_path").Str,
		CallID: field("tool_use_id").Str, Prompt: field("prompt").Str,
	}
	e.Call.Tool, e.Call.Input = field("tool_name").Str, field("tool_input").Raw
	if e.Agent != "" {
		e.AgentType = cmp.Or(e.AgentType, "subagent")
	}
	switch e.ModeName {
	case "plan":
		e.Mode = Plans
	case "default", "acceptEdits", "auto", "dontAsk", "":
	default:
		// A mode that is new to rulec may run whatever the hook lets pass.
		e.Mode = Bypasses
	}
	switch e.Name {
	case "":
		return nil, errors.New("the hook's payload has no hook_event_name")
	case "PreToolUse":
		if e.Kind = BeforeTool; e.Call.Tool == "" {
			return nil, errors.New("the hook's payload has no tool_name")
		}
	case "PostToolUse", "PostToolUseFailure":
		e.Kind = AfterTool
	case "UserPromptSubmit":
		e.Kind = Prompt
	case "SubagentStart":
		e.Kind = SubagentStart
	case "SubagentStop":
		e.Kind = SubagentStop
	}
	return e, nil
}

// maxReason keeps a reason within the 10,000 characters that Claude Code takes.
const maxReason = 9000

// Reply implements Client.
func (Claude) Reply(event *Event, answer Answer) string {
	if answer.Outcome == Abstain || event != nil && event.Kind != BeforeTool {
		return ""
	}
	reply := []byte(`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"` + answer.Outcome.String() + `","permissionDecisionReason":`)
	return string(gjson.AppendJSONString(reply, answer.Reason[:min(len(answer.Reason), maxReason)])) + "}}\n"
}
