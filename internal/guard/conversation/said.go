package conversation

import (
	"slices"

	"rulec/internal/guard/transcript"
	"rulec/internal/guard/wording"
)

// addSaid adds what the person said by choosing an answer, or by calling a command.
func (c *Conversation) addSaid(said transcript.Said) {
	switch said.Source {
	case transcript.OwnCommand, transcript.ProjectCommand:
		own, _ := c.ownWords(said.Text)
		for _, l := range c.limitsIn(own, said.Command) {
			l.message = c.count
			c.limits = addLimit(c.limits, l)
		}
		c.keep(said.Message, own)
		return
	}
	if said.Command != "" {
		c.endCommand()
		c.awaited = false
	}
	if slices.ContainsFunc(said.Questions, wording.Of(c.policy).Inverts) {
		said.Source = transcript.Unverified // "Deploy" may be the answer to "What should I skip?"
	}
	c.AddMessage(said.Message)
}

// endCommand drops the limits of a slash command, which last until the next prompt.
func (c *Conversation) endCommand() {
	c.limits = slices.DeleteFunc(c.limits, func(l limit) bool { return l.message > 0 })
}

// speaksForUser reports whether a message is the text of a command that counts as the words of whoever called it.
func (c *Conversation) speaksForUser(source transcript.Source) bool {
	return source == transcript.OwnCommand ||
		source == transcript.ProjectCommand && slices.Contains(c.policy.Setting("soft_cases.project_commands"), "consent")
}
