// Package transcript reads the record that a client keeps of a conversation: JSON lines, only ever
// appended to. Each client gives a Format, which serves the hook, the classifier and history alike.
package transcript

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"rulec/runtime"
)

// Format is how one client writes its transcripts. A record counts only if it is positively
// marked, so a format that is not understood gives no consent.
type Format struct {
	// Folders hold the transcripts, below the folder of the user's settings.
	Folders []string
	// CallType and UserType are the `type` of the records that hold calls, and of those that hold what the user said.
	CallType, UserType string
	// Step reads what an agent did in one record.
	Step func(record gjson.Result, at Context) (Step, error)
	// Context, if set, reports whether a record changes the context of the later ones, and to what.
	Context func(record []byte, at Context) (Context, bool)

	// The rest is set only if the transcript tells who wrote each prompt, so that the hook can rely on it.

	// Prompt reports whether a record is a prompt. The message has no Source unless a person, or
	// a script in their place, wrote it.
	Prompt  func(record []byte) (m Message, isPrompt bool)
	Results func(record []byte) []Result
	// ShowsTyping, if set, reports whether the record after a prompt shows that it was typed, and not given by a script.
	ShowsTyping func(record []byte) bool
	// Indirect, if set, reads a person's answers and slash commands. Due is what it returned for the record before.
	Indirect func(record []byte, path string, due []string) (said Said, stillDue []string)
	// CallMark is text that every record of a call holds, and BranchField names the git branch in a record.
	CallMark, BranchField string
	// Subagent returns the path of a subagent's transcript, where the payload does not give it.
	Subagent func(parent, agent string) string
}

// Context is what earlier records say of the calls that follow, in a format whose calls do not say it.
type Context struct{ Conversation, FirstCwd, Cwd, Branch string }

// Source says how far a message can be trusted to be a person's.
type Source string

// The sources.
const (
	Typed      Source = "typed"
	PrintMode  Source = "print" // given to the client by a script or an SDK
	Unverified Source = "unverified"
)

// Message is a prompt.
type Message struct {
	Number int // its position in the conversation, from 1
	Source Source
	ID     string // the client's id, a dot and a digest; the same in a fork of the conversation
	Text   string
}

// Step is what one record says of an agent's work.
type Step struct {
	Calls []Call
	Task  string // given to a subagent
	// ByAgent says that the agent wrote the record, and Last that it then stopped.
	ByAgent, Last bool
}

// Call is a tool call as the client would have given it to the hook. Its Place has only what is recorded.
type Call struct {
	runtime.Call
	ID, Conversation string
	Time             time.Time // zero if it is not recorded
	// Ran is false for a call that was refused or is still open.
	Ran, Refused, ByPerson bool
}

// At returns the call, to be judged in its own folder of a place.
func (c Call) At(place runtime.Place) runtime.Call {
	place.Cwd = cmp.Or(c.Place.Cwd, place.Cwd)
	return runtime.Call{Tool: c.Tool, Input: c.Input, Place: place}
}

// Result is how a call ended, without its output.
type Result struct {
	CallID        string
	Ran, ByPerson bool
}

// Parse returns a record, which is empty if the line is damaged.
func Parse(line []byte) gjson.Result {
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	if !gjson.ValidBytes(line) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(line)
}

// OS returns the system on which a recorded folder lies, as in GOOS.
func OS(folder string) string {
	switch {
	case len(folder) > 1 && folder[1] == ':':
		return "windows"
	case strings.HasPrefix(folder, "/Users/"):
		return "darwin"
	}
	return "linux"
}
