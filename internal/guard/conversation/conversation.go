// Package conversation knows what a person has said and answered in one conversation with an
// agent: the messages that they typed, the topics that they forbade, and the consent that is used up.
// It needs no model. Package transcript reads the records, and package wording the sentences.
package conversation

import (
	"slices"
	"strings"

	"rulec/internal/guard/transcript"
	"rulec/internal/guard/wording"
	"rulec/internal/support/collect"
	"rulec/runtime"
	"rulec/runtime/bytecode"
)

// maxMessage bounds a message that is kept. One that had to be cut cannot be consent.
const maxMessage = 32 << 10

// prohibition is a sentence that may forbid something. Which topics it holds depends on the policy.
type prohibition struct {
	id      int
	message int // the Number of the last message that it overrules
	text    string
	lifted  []string // names of rules
}

// Conversation is the state of one conversation. It is not safe for concurrent use; Store.Update
// is how processes share it.
type Conversation struct {
	Project string
	// BlocksInARow and Blocks count the classifier's refusals since a person last approved.
	BlocksInARow, Blocks int
	// Warnings about subagents wait here for the parent.
	Warnings []string
	// Answered holds what the person answered in the part of the transcript that was just read.
	Answered []Answer

	policy       *bytecode.File
	format       *transcript.Format // nil if no transcript is read
	printConsent bool               // a prompt in print mode can be consent
	transcript   transcript.Cursor
	count        int  // of messages
	awaited      bool // a prompt was submitted that the transcript does not show yet
	lastID       int
	prohibitions []prohibition
	spent        map[string]int // by topic, the last message whose consent is used up
	questions    []question
	verdicts     []cached
	consented    []string // ids of calls
	branch       string   // the current one when it was first saved
	limits       []limit
	watched      []string // the files that are looked at again before a call that can be held
	stamp        string   // of those files and the policy, when the limits were read
	outdated     bool     // some limits may no longer stand in the files
	due          []string // the notes of Format.Indirect

	lastCall []byte               // the latest record of a tool call, while something is awaited
	used     []int                // the messages whose consent was spent since the last save
	folder   string               // empty if the conversation is only in memory
	fresh    []transcript.Message // not yet in the folder
	stale    bool                 // saving would spare the next call some work
}

// New returns a conversation, held in memory, in which a person has typed these messages.
func New(policy *bytecode.File, typed ...string) *Conversation {
	c := &Conversation{policy: policy}
	for _, text := range typed {
		c.AddMessage(transcript.Message{Source: transcript.Typed, Text: text})
	}
	return c
}

// AddMessage adds a message as the client gives it.
func (c *Conversation) AddMessage(m transcript.Message) {
	own, pasted := c.ownWords(m.Text)
	if own == "" {
		return
	}
	c.noteProhibitions(own+"\n"+pasted, c.count+1)
	c.keep(m, own)
}

// keep gives a message its number, and the text that is the person's own.
func (c *Conversation) keep(m transcript.Message, own string) {
	c.count++
	m.Number, m.Text = c.count, own
	if len(own) > maxMessage {
		m.Source, m.Text = transcript.Unverified, wording.Clip(own, maxMessage)
	}
	c.fresh, c.stale = append(c.fresh, m), true
}

// Expect takes the prohibitions of a prompt that the transcript will show later, if a person typed it.
func (c *Conversation) Expect(prompt string) {
	if own, pasted := c.ownWords(prompt); own != "" {
		c.noteProhibitions(own+"\n"+pasted, c.count+1)
		c.awaited = true
	}
}

func (c *Conversation) noteProhibitions(text string, message int) {
	for _, said := range wording.Of(c.policy).Prohibitions(text) {
		c.prohibit(said, message)
	}
}

// prohibit renews a prohibition that was said before, even if it was lifted.
func (c *Conversation) prohibit(text string, message int) {
	c.lastID++
	c.prohibitions = slices.DeleteFunc(c.prohibitions, func(p prohibition) bool { return p.text == text })
	c.prohibitions = append(c.prohibitions, prohibition{id: c.lastID, message: message, text: text})
}

// maxPasted bounds the pasted text in which prohibitions count. More than this is a log or a file.
const maxPasted = 16 << 10

// ownWords parts a prompt into what the person wrote and what they pasted, both redacted.
func (c *Conversation) ownWords(prompt string) (own, pasted string) {
	own, pasted = transcript.OwnWords(prompt)
	if len(pasted) > maxPasted {
		pasted = ""
	}
	redactor := runtime.New(c.policy).Redactor()
	return redactor.Text(strings.TrimSpace(own)), redactor.Text(pasted)
}

// Turn changes whenever the person says something.
func (c *Conversation) Turn() int { return c.count + c.lastID }

// cached is the classifier's answer on a call that may come again.
type cached struct {
	key     string
	allowed bool
	reason  string
}

// maxRemembered bounds each list of past calls, so that the state stays small.
const maxRemembered = 64

func remember[T any](list []T, item T) []T {
	return append(list[max(0, len(list)+1-maxRemembered):], item)
}

// Remember keeps the classifier's answer on a call.
func (c *Conversation) Remember(key string, allowed bool, reason string) {
	c.verdicts = remember(slices.DeleteFunc(c.verdicts, func(v cached) bool { return v.key == key }), cached{key, allowed, reason})
}

// Recall returns what Remember kept.
func (c *Conversation) Recall(key string) (allowed bool, reason string, found bool) {
	v, found := collect.Find(c.verdicts, func(v cached) bool { return v.key == key })
	return v.allowed, v.reason, found
}

// Warn keeps a warning about a subagent for its parent.
func (c *Conversation) Warn(warning string) { c.Warnings = remember(c.Warnings, warning) }
