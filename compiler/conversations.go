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

func init() {
	blocks["conversation"] = func(c *compiler, block *grammar.Block) {
		c.policy.Conversations = append(c.policy.Conversations, c.conversation(block))
	}
}

func (u *unit) conversation(block *grammar.Block) Conversation {
	result := Conversation{Pos: block.Kind.Pos}
	if block.Label != nil {
		result.Name, _ = block.Label.Text()
	}
	given := map[string]int{}
	for _, entry := range block.Entries {
		key := entry.Key.Text
		text, ok := entry.Value.Text()
		given[key]++
		if !ok || entry.Input != nil && key != "call" && key != "earlier" {
			u.errorf(BadCase, entry.Value.Pos, "`%s` takes one word or string", key)
		}
		switch key {
		case "user":
			result.User = append(result.User, text)
		case "earlier":
			result.Earlier = append(result.Earlier, u.call(text, entry.Input))
		case "call":
			result.Case.Call = u.call(text, entry.Input)
		case "branch":
			result.Case.Branch = text
		case "want":
			result.Allow = text == "allow"
			if !result.Allow && text != "block" {
				u.unknown(entry.Value.Pos, "outcome", text, []string{"allow", "block"})
			}
		default:
			u.unknown(entry.Key.Pos, "item", key, []string{"user", "earlier", "call", "branch", "want"})
		}
	}
	if result.Name == "" || given["user"] == 0 || given["call"] != 1 || given["want"] != 1 {
		u.errorf(BadCase, result.Pos, "a conversation needs a name, a `user` message, one `call` and one `want`")
	}
	return result
}
