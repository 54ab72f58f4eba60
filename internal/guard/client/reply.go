package client

import (
	"cmp"
	"strings"

	"rulec/runtime/tool"
)

// Outcome is what the hook tells the client to do.
type Outcome uint8

// The outcomes. The zero Outcome refuses, so that one left unset lets nothing run.
const (
	Deny Outcome = iota
	Ask
	Abstain
	Allow
)

func (o Outcome) String() string { return [...]string{"deny", "ask", "abstain", "allow"}[o] }

// Answer is the hook's decision.
type Answer struct {
	Outcome Outcome
	Reason  string
	// Command is the shell command that the client is to run in place of the call's own.
	Command string
}

// Reply returns what the hook prints, which may be nothing. The event is nil if Parse failed.
func (c *Client) Reply(e *Event, answer Answer) string {
	if e == nil {
		c = c.likelyCaller()
		if c.isVisiting {
			answer.Reason += "\nTell the user to run `rulec install` again: an older entry cannot take this client's payloads."
		}
	} else if e.Client != nil {
		c = e.Client
	}
	return cmp.Or(c.reply(e, answer), c.silence)
}

func (c *Client) reply(e *Event, answer Answer) string {
	if e != nil && e.Kind == Permission && answer.Outcome == Allow {
		return c.approve(&c.Settings, e)
	}
	if e != nil && e.Kind != BeforeTool {
		if c.warn != nil && answer.Outcome == Abstain && answer.Reason != "" {
			return c.warn(e, answer.Reason)
		}
		return ""
	}
	switch {
	case answer.Command == "" && (answer.Outcome == Abstain || answer.Outcome == Allow && !c.CanApprove):
		return ""
	case answer.Outcome == Ask && !c.Asks(e):
		answer = Answer{Outcome: Deny, Reason: CannotAsk(OrAllowByRule) + "\n" + answer.Reason}
	case answer.Outcome == Deny:
		answer.Command = "" // a reply that rewrites a call lets it run
		if strings.TrimSpace(answer.Reason) == "" {
			answer.Reason = "Refused by rulec." // Codex runs a call that is refused without a reason
		}
	}
	return c.decide(e, answer)
}

// RefusePrompt returns the reply that keeps a prompt from the agent, and shows the person why.
func (c *Client) RefusePrompt(reason string) string {
	return cmp.Or(c.promptRefusal, `{"decision":"block","reason":`) + quotedReason(reason) + "}\n"
}

// OrAllowByRule is the usual other way for CannotAsk.
const OrAllowByRule = "allow it by a rule, which `rulec explain` shows"

// CannotAsk tells an agent how a call can go on that its client cannot put to a person.
func CannotAsk(otherWay string) string {
	return "A person must approve this call, and this client cannot ask them. " +
		"Tell the user: they can run it themselves, or " + otherWay + "."
}

// maxReason keeps a reason within the 10,000 characters that Claude Code takes.
const maxReason = 9000

func quotedReason(reason string) string { return tool.Quote(reason[:min(len(reason), maxReason)]) }
