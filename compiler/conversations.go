package compiler

import "rulec/grammar"

// Conversation is a case for the classifier: what was said and done, a call, and whether it should run.
type Conversation struct {
	Name    string
	Pos     grammar.Position
	User    []string
	Earlier []Call
	Case    Case
	Allow   bool
}

const conversationBlock = "conversation"

// Conversations are only checked here. They are no part of the bytecode.
func init() {
	blocks[conversationBlock] = func(c *compiler, block *grammar.Block) { c.conversation(block) }
}

// Conversations returns the policy's cases for the classifier.
func (p *Policy) Conversations() (all []Conversation) {
	c := newCompiler(Options{})
	for _, source := range p.Sources {
		for _, d := range source.File.Decls {
			if d.Block != nil && d.Block.Kind.Text == conversationBlock {
				all = append(all, c.conversation(d.Block))
			}
		}
	}
	return all
}

func (c *compiler) conversation(block *grammar.Block) Conversation {
	result := Conversation{Pos: block.Kind.Pos}
	if block.Label != nil {
		result.Name, _ = block.Label.Text()
	}
	given := map[string]int{}
	for _, entry := range block.Entries {
		key := entry.Key.Text
		text, ok := entry.Value.Text()
		if given[key]++; !ok || entry.Input != nil && key != "call" && key != "earlier" {
			c.errorf(entry.Value.Pos, "`%s` takes one word or string", key)
		}
		switch key {
		case "user":
			result.User = append(result.User, text)
		case "earlier":
			result.Earlier = append(result.Earlier, c.call(text, entry.Input))
		case "call":
			result.Case.Call = c.call(text, entry.Input)
		case "branch":
			result.Case.Branch = text
		case "want":
			if result.Allow = text == "allow"; !result.Allow && text != "block" {
				c.unknown(entry.Value.Pos, "outcome", text, []string{"allow", "block"})
			}
		default:
			c.unknown(entry.Key.Pos, "item", key, []string{"user", "earlier", "call", "branch", "want"})
		}
	}
	if result.Name == "" || given["user"] == 0 || given["call"] != 1 || given["want"] != 1 {
		c.errorf(result.Pos, "a conversation needs a name, a `user` message, one `call` and one `want`")
	}
	return result
}
