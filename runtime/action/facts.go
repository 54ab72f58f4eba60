package action

import (
	"slices"
	"strings"

	"rulec/runtime/pattern"
)

// The names of the facts about the account. Any other name is that of an environment, such as kube_context.
const (
	UserFact  = "user"
	GroupFact = "group"
)

// notKnown is how a statement spells a value that is not known.
const notKnown = "?"

// Fact is something about a call's surroundings that a rule has asked for.
type Fact struct {
	Name  string
	Value pattern.Value
	// Why says where an environment's value comes from, or why it is not known.
	Why string
	// Command is the one that touches the environment. It is nil for the account.
	Command *Command
}

// Statement returns the fact as Place.Stated takes it.
func (f Fact) Statement() string {
	if !f.Value.Known() {
		return f.Name + "=" + notKnown
	}
	return f.Name + "=" + string(f.Value)
}

// Account is who makes a call. A name that could not be found is pattern.Any.
type Account struct {
	User   pattern.Value
	Groups []pattern.Value
}

// StatedValues returns the values that the place states for a fact, once each.
func (p *Place) StatedValues(name string) (values []pattern.Value) {
	for _, statement := range p.Stated {
		text, found := strings.CutPrefix(statement, name+"=")
		value := pattern.Literal(text)
		if text == notKnown {
			value = pattern.Any
		}
		if found && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// Note records what a rule was told of an environment, in the place of any earlier answer.
func (c *Call) Note(fact Fact) {
	i := slices.IndexFunc(c.Facts, func(f Fact) bool { return f.Name == fact.Name && f.Command == fact.Command })
	if i < 0 {
		c.Facts = append(c.Facts, fact)
	} else {
		c.Facts[i] = fact
	}
}

// Account returns who makes the call, and notes that among its Facts.
func (c *Call) Account() *Account {
	if c.account == nil {
		account := c.Place.account()
		c.account, c.Facts = &account, append(c.Facts, Fact{Name: UserFact, Value: account.User})
		for _, group := range account.Groups {
			c.Facts = append(c.Facts, Fact{Name: GroupFact, Value: group})
		}
	}
	return c.account
}

func (p *Place) account() Account {
	account := Account{User: pattern.Any, Groups: []pattern.Value{pattern.Any}}
	if p.Anywhere {
		return account
	}
	if p.Account != nil {
		account = p.Account()
	}
	// A stated user is in the stated groups and no others.
	users, groups := p.StatedValues(UserFact), p.StatedValues(GroupFact)
	if len(users)+len(groups) > 0 {
		account.Groups = groups
	}
	if len(users) > 1 {
		account.User = pattern.Any
	} else if len(users) == 1 {
		account.User = users[0]
	}
	return account
}
