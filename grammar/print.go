package grammar

import (
	"fmt"
	"strings"

	"rulec/internal/support/collect"
)

// The String methods show a condition on one line, for messages.

func joined[T fmt.Stringer](parts []T, between string) string {
	return strings.Join(collect.Map(parts, T.String), between)
}

func (e *Expr) String() string        { return joined(e.Or, " or ") }
func (c *Conjunction) String() string { return joined(c.And, " and ") }

func (t *Term) String() string {
	switch {
	case t.Not != nil:
		return "not " + t.Not.String()
	case t.From != nil:
		return "from " + t.From.String()
	case t.Group != nil:
		return "(" + t.Group.String() + ")"
	}
	return strings.TrimSpace(t.Test.Quantifier + " " + t.Test.Subject.Text + " " + joined(t.Test.Args, " "))
}

func (a *Arg) String() string {
	if a.Rest {
		return "..."
	}
	return (&Element{Flag: a.Flag, Value: a.Value}).String()
}

func (e *Element) String() string {
	switch v := e.Value; {
	case v == nil:
		return e.Flag
	case v.List != nil:
		return "[" + joined(v.List.Elements, ", ") + "]"
	case v.String != nil:
		return Quote(*v.String)
	}
	return e.Value.Word + e.Value.Regexp
}

func (s *Selector) String() string {
	switch {
	case s.Category != nil:
		return "category " + Quote(*s.Category)
	case s.Glob != nil:
		return Quote(*s.Glob)
	}
	return s.Name
}
