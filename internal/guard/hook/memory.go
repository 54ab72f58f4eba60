package hook

import (
	"cmp"
	"slices"
	"strings"

	"rulec/internal/guard/client"
	"rulec/internal/guard/conversation"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/guard/folders"
	"rulec/internal/guard/transcript"
)

// What the hook remembers of a conversation between its runs.

// readsTranscript reports whether the client's transcript tells who wrote each prompt.
func (f *flow) readsTranscript() bool { return f.agent.Transcript.Prompt != nil }

// hearsAnswers reports whether the hook learns what the person answers to its questions.
func (f *flow) hearsAnswers() bool { return f.agent.CanAsk && f.readsTranscript() }

func (f *flow) store() conversation.Store {
	s := conversation.Store{Policy: f.engine.Policy(), Project: cmp.Or(f.event.Call.Place.Project, f.event.Cwd)}
	s.PrintModeConsent = f.config.SoftCases.PrintModeConsent
	// With no state folder, holds still come from the transcript.
	if state, err := folders.State(f.State); err == nil {
		// A payload that names no conversation belongs with those of the same transcript, or else project.
		s.State, s.ID = state, cmp.Or(f.event.Conversation, f.event.Transcript, s.Project)
	}
	if f.hasConversation() {
		s.Branch = f.currentBranch
	}
	if f.readsTranscript() {
		s.Format, s.Transcript = &f.agent.Transcript, f.event.Transcript
	}
	return s
}

func (f *flow) subagentTranscript() string {
	if !f.readsTranscript() {
		return ""
	}
	if f.event.AgentTranscript != "" || f.event.Transcript == "" || f.event.Agent == "" {
		return f.event.AgentTranscript
	}
	return f.agent.Transcript.Subagent(f.event.Transcript, f.event.Agent)
}

func (f *flow) update(change func(*conversation.Conversation)) error {
	store := f.store()
	store.Instructions = f.instructions()
	c, err := store.Update(change)
	if err == nil {
		f.Answered = append(f.Answered, c.Answered...)
	}
	return err
}

// prompt records what a prompt forbids. It gives consent only if the event shows that a person typed it.
func (f *flow) prompt() {
	err := f.update(func(c *conversation.Conversation) {
		if f.readsTranscript() && f.event.Transcript != "" {
			c.Expect(f.event.Prompt)
		} else {
			c.AddMessage(f.submitted(c))
		}
		if !f.hearsAnswers() { // no approval will ever end the fallback there
			c.BlocksInARow, c.Blocks = 0, 0
		}
		c.RereadFiles(f.instructions())
		f.deliverWarnings(c)
	})
	if err == nil || f.store().MarkUnsaved(f.event.Prompt) == nil || f.store().Transcript != "" {
		return
	}
	f.refusesPrompt = true
	f.settle(decisionlog.ByFailure, client.Deny, "This prompt forbids something, and that could not be saved, so it was not sent: "+err.Error(),
		"Make room in that folder, or make it writable, and send the prompt again.")
}

// submitted returns the event's prompt. What was typed once counts once, whoever sends it again.
func (f *flow) submitted(c *conversation.Conversation) transcript.Message {
	m := transcript.Message{Source: transcript.Unverified, Text: f.event.Prompt}
	if f.event.TypedID == "" {
		return m
	}
	earlier, err := c.Messages()
	if err == nil && !slices.ContainsFunc(earlier, func(old transcript.Message) bool { return old.ID == f.event.TypedID }) {
		m.Source, m.ID = transcript.Typed, f.event.TypedID
	}
	return m
}

// deliverWarnings tells the agent what was found in its subagents. They are kept until the main agent has them.
func (f *flow) deliverWarnings(c *conversation.Conversation) {
	f.Answer = client.Answer{Outcome: client.Abstain, Reason: strings.Join(c.Warnings, "\n")}
	if f.event.Agent == "" {
		c.Warnings = nil
	}
}
