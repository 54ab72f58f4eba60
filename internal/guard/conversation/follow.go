package conversation

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"time"

	"rulec/internal/guard/transcript"
)

// maxUnsaved is how much of a transcript it is cheaper to read again than to save an offset.
const maxUnsaved = 32 << 10

// catchUp reads what the transcripts have gained.
func (c *Conversation) catchUp() error {
	if c.format == nil {
		return nil
	}
	var known []transcript.Message
	isNew := func(m transcript.Message, again bool) bool {
		if again && known == nil {
			known, _ = c.allMessages() // if they cannot be read, CheckFor finds no consent either
		}
		return !slices.ContainsFunc(known, func(old transcript.Message) bool { return old.ID == m.ID })
	}
	from, justAdded := c.transcript.Offset, false
	err := c.transcript.Advance(func(record []byte, again bool) {
		if len(c.questions) > 0 {
			c.settleAll(record)
		}
		if c.awaits() && bytes.Contains(record, []byte(c.format.CallMark)) {
			c.lastCall = append(c.lastCall[:0], record...)
		}
		if justAdded && c.format.ShowsTyping != nil && c.format.ShowsTyping(record) {
			c.fresh[len(c.fresh)-1].Source = transcript.Typed
		}
		justAdded = false
		m, isPrompt := c.format.Prompt(record)
		c.awaited = c.awaited && !isPrompt
		if m.Source != "" && isNew(m, again) {
			c.endCommand()
			count := c.count
			c.AddMessage(m)
			justAdded = c.count > count && c.fresh[len(c.fresh)-1].Source == transcript.PrintMode
		}
		if c.format.Indirect == nil {
			return
		}
		var said transcript.Said
		said, c.due = c.format.Indirect(record, c.transcript.Path, c.due)
		if said.Source != "" && isNew(said.Message, again) {
			c.addSaid(said)
		}
	})
	c.stale = c.stale || c.transcript.Offset-from > maxUnsaved || c.transcript.Offset < from
	for _, q := range slices.Clone(c.questions) {
		err = errors.Join(err, q.subagent.Advance(func(record []byte, _ bool) { c.settleAll(record) }))
		if i := slices.IndexFunc(c.questions, func(open question) bool { return open.CallID == q.CallID }); i >= 0 {
			c.questions[i].subagent = q.subagent
		}
	}
	return err
}

func (c *Conversation) settleAll(record []byte) {
	for _, r := range c.format.Results(record) {
		c.settle(r)
	}
}

func (c *Conversation) awaits() bool { return c.awaited || len(c.questions) > 0 || len(c.due) > 0 }

// Await waits a moment for a prompt or an answer that is due in the transcript, but no longer than
// until the transcript shows the call with this id.
func (c *Conversation) Await(callID string) error {
	for waited := time.Duration(0); waited < transcript.MaxLag; waited += transcript.LagStep {
		if c.transcript.Path == "" || !c.awaits() || callID != "" && bytes.Contains(c.lastCall, []byte(callID)) {
			break
		}
		time.Sleep(transcript.LagStep)
		if err := c.catchUp(); err != nil {
			return err
		}
	}
	return nil
}

// FirstBranch returns the branch on which the conversation began, or "" if nothing tells.
// The transcript comes first, since a fork or a resumed conversation is older than its state.
func (c *Conversation) FirstBranch() string {
	if c.format == nil {
		return c.branch
	}
	return cmp.Or(c.format.FirstBranch(c.transcript.Path), c.branch)
}
