package client

import (
	"errors"
	"fmt"
	"os"
	goruntime "runtime"
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime"
	"rulec/runtime/tool"
)

// Kind is the moment at which a hook is called.
type Kind uint8

// The kinds of event.
const (
	Other      Kind = iota // one that rulec has no use for
	BeforeTool             // a call is about to run
	AfterTool              // it has run, well or not
	Prompt                 // a prompt was submitted, by a person or not
	SubagentStop
	Permission // the client is about to ask the person about a call that the hook has let pass
)

// Mode is what the client does with a call on which the hook says nothing.
type Mode uint8

// The modes.
const (
	Checks   Mode = iota // it applies its own permission flow
	Plans                // the same, and nothing is meant to change
	Bypasses             // it runs the call
)

// Event is a hook's payload, in the same terms for every client.
type Event struct {
	// Client sent the event. It may be a guest of the one that the hook was installed in, and
	// what it can do may differ from one event to the next.
	Client *Client
	Kind   Kind
	// Name and ModeName are the client's own words for Kind and Mode.
	Name, ModeName string
	Mode           Mode

	Conversation, Transcript string
	Cwd, Project             string
	// Agent and AgentType are set inside a subagent.
	Agent, AgentType, AgentTranscript string

	CallID string
	// Call has no Place yet.
	Call   runtime.Call
	Prompt string
	// TypedID names a prompt that a person is known to have typed, in a client whose transcript does not tell.
	TypedID string

	// Occasion is set by a client that may give one call or prompt to several of rulec's entries, and is
	// the same for all of them. Entry tells those apart.
	Occasion, Entry string
	// AsksLater says that the reply cannot ask a person, but that to a later event of this call can.
	AsksLater bool
	// FindCallID, if set, looks for an ID that the payload lacks. It may have to wait.
	FindCallID func() string
	// KeepsFolder says that the shell may still be where an earlier call left it, and not in Cwd.
	KeepsFolder bool

	turn    string // the client's id of it, where its settings go by turn
	ownTool string // the client's name for it, where its own entries are read
	canAsk  *bool  // nil until Asks has looked
	// unconfinable says why the payload rules out a sandbox.
	unconfinable error
}

// Parse reads a hook's payload. An event that comes with an error can be logged, but not judged.
func (c *Client) Parse(payload string) (*Event, error) {
	// PowerShell puts a byte order mark before what it pipes.
	fields, err := tool.ReadObject(strings.TrimPrefix(payload, "\ufeff"))
	if err != nil {
		return nil, fmt.Errorf("the hook's payload %w", err)
	}
	c = c.caller(fields)
	if c.respell != nil {
		fields = c.respell(fields)
	}
	text := func(name string) string { return fields.Get(name).Str }
	e := &Event{
		Client: c,
		Name:   text("hook_event_name"), ModeName: text("permission_mode"),
		Conversation: text("session_id"), Transcript: text("transcript_path"), Cwd: text("cwd"),
		Agent: text("agent_id"), AgentType: text("agent_type"), AgentTranscript: text("agent_transcript_path"),
		CallID: text("tool_use_id"), Prompt: text("prompt"), Project: os.Getenv(c.ProjectVariable),
	}
	e.Kind, e.Mode = c.kindOf(e.Name), modeNamed(e.ModeName)
	e.Call.Tool, e.Call.Input = text("tool_name"), fields.Get("tool_input").Raw
	if e.Agent != "" && e.AgentType == "" {
		e.AgentType = "subagent"
	}
	switch {
	case e.Name == "":
		return nil, errors.New("the hook's payload has no hook_event_name")
	case e.Kind == Other && announcesCall(e.Name, fields):
		return nil, fmt.Errorf("%w: its event is %s", ErrOtherClient, e.Name)
	case e.Kind == BeforeTool && e.Call.Tool == "":
		return e, errors.New("the hook's payload has no tool_name")
	}
	// Only a client that renames tools needs their input now. The engine reports one that is no object.
	if len(c.Tools) > 0 {
		err = rename(c.Tools, &e.Call)
	}
	if c.parse != nil {
		err = errors.Join(err, c.parse(e, fields))
	}
	if e.Call.Tool == tool.Shell && goruntime.GOOS == "windows" && !c.GitBash {
		e.Call.Tool = "PowerShell"
	}
	return e, err
}

func (c *Client) kindOf(event string) Kind {
	hook, _ := collect.Find(c.Hooks, func(hook Hook) bool { return hook.Name == event })
	return hook.Kind // Other, if there is none
}

// announcesCall reports whether an event that the client is not known to have comes before a call.
func announcesCall(event string, fields tool.Object) bool {
	if slices.ContainsFunc(All, func(other *Client) bool { return other.kindOf(event) == BeforeTool }) {
		return true
	}
	event = strings.ToLower(event)
	return (strings.HasPrefix(event, "pre") || strings.HasPrefix(event, "before")) &&
		slices.ContainsFunc([]string{"tool_name", "toolName", "command", "file_path"}, func(name string) bool { return fields.Get(name).Exists() })
}

// ErrOtherClient means that a call came from another client than --client names, which would
// not understand the reply.
var ErrOtherClient = errors.New("the payload is from another client than --client names")

func modeNamed(name string) Mode {
	switch name {
	case "plan":
		return Plans
	case "default", "acceptEdits", "auto", "dontAsk", "":
		return Checks
	}
	return Bypasses // a mode that is new to rulec may run whatever the hook lets pass
}
