package compiler

import (
	"slices"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// Assumption is what is known of an action before its subject is.
type Assumption struct {
	Kind action.Kind
	// Test decides each test other than that of the kind. If it is nil, they may all hold.
	Test func(*Cond) pattern.Truth
}

// Fold says whether a condition holds for all, some or none of the actions that fit the assumption.
func (a Assumption) Fold(c *Cond) pattern.Truth {
	switch c.Op {
	case bytecode.OpAnd:
		truth := pattern.Yes
		for _, kid := range c.Kids {
			truth = min(truth, a.Fold(kid))
		}
		return truth
	case bytecode.OpOr:
		truth := pattern.No
		for _, kid := range c.Kids {
			truth = max(truth, a.Fold(kid))
		}
		return truth
	case bytecode.OpNot:
		return a.Fold(c.Kids[0]).Not()
	case bytecode.OpKind:
		return pattern.Certain(action.Kind(c.N) == a.Kind)
	}
	if a.Test == nil {
		return pattern.Maybe
	}
	return a.Test(c)
}

// Projection is what a condition says of paths or hosts alone.
type Projection struct {
	// Members are patterns of which the subject matches one whenever the condition holds, unless Unbounded is set.
	Members []bytecode.Member
	// Lists name the ignore files of which one may list the subject instead.
	Lists []string
	// Unbounded says that the condition may also hold for subjects that no pattern names.
	Unbounded bool
}

// ProjectionOf projects conditions, of which one must hold, for a kind of action done by code that no rule can read.
func ProjectionOf(kind action.Kind, alternatives ...*Cond) Projection {
	return Assumption{kind, forUnreadCode}.Project(alternatives...)
}

// forUnreadCode decides a test where no program is known, and no data can be followed.
func forUnreadCode(c *Cond) pattern.Truth {
	switch c.Op {
	case bytecode.OpKnown:
		return pattern.Yes
	case bytecode.OpPath, bytecode.OpListedBy, bytecode.OpSubject, bytecode.OpCwd, bytecode.OpBranch, bytecode.OpSubagent,
		bytecode.OpUser, bytecode.OpGroup:
		return pattern.Maybe
	}
	return pattern.No
}

// Project returns the projection of conditions, of which one must hold.
func (a Assumption) Project(alternatives ...*Cond) (p Projection) {
	for _, c := range alternatives {
		switch {
		case a.Fold(c) == pattern.No:
		case c.Op == bytecode.OpPath, c.Op == bytecode.OpSubject:
			p.add(Projection{Members: c.Set.Members})
		case c.Op == bytecode.OpListedBy:
			for _, member := range c.Set.Members {
				p.Lists = append(p.Lists, string(member.Text))
			}
		case c.Op == bytecode.OpOr:
			p.add(a.Project(c.Kids...))
		case c.Op == bytecode.OpAnd:
			p.add(a.narrowest(c.Kids))
		default:
			p.Unbounded = true
		}
	}
	return p
}

func (p *Projection) add(other Projection) {
	p.Members = append(p.Members, other.Members...)
	p.Lists = append(p.Lists, other.Lists...)
	p.Unbounded = p.Unbounded || other.Unbounded
}

// narrowest projects a conjunction. Any bounded part covers it, so it takes the first that names less than a whole anchor.
func (a Assumption) narrowest(kids []*Cond) Projection {
	best := Projection{Unbounded: true}
	for _, kid := range kids {
		switch p := a.Project(kid); {
		case p.Unbounded && best.Unbounded:
			best.add(p)
		case p.Unbounded:
		case best.Unbounded, slices.ContainsFunc(best.Members, isWholeAnchor):
			best = p
		}
	}
	return best
}

// isWholeAnchor reports whether a pattern is one such as "{project}/**".
func isWholeAnchor(m bytecode.Member) bool { return m.Text == "/"+pattern.Deep }

// Tests lists the tests of one op anywhere in these conditions, also under `not` and `from`.
func Tests(op bytecode.Op, conds ...*Cond) (found []*Cond) {
	for _, c := range conds {
		if c.Op == op {
			found = append(found, c)
		}
		found = append(found, Tests(op, c.Kids...)...)
	}
	return found
}
