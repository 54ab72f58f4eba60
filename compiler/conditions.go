package compiler

import (
	"slices"

	"rulec/grammar"
	"rulec/internal/support/collect"
	"rulec/runtime/bytecode"
)

// maxTests bounds a rule after its named conditions are written out.
const maxTests = 5000

// polarity says which way a condition pushes the verdict.
type polarity struct {
	// strict is set where being true loosens the verdict: in an allow, or under `not` in a deny.
	strict bool
	// grants is set where the condition names what an allow lets through.
	grants bool
}

func (p polarity) negated() polarity { return polarity{strict: !p.strict} }

func (p polarity) quantifier() bytecode.Quantifier {
	if p.strict {
		return bytecode.All
	}
	return bytecode.Any
}

// mark records the polarity in a test whose reading depends on it.
func (p polarity) mark(c *Cond) *Cond {
	if p.strict && c.Op.HasPolarity() {
		c.N = bytecode.Strict
	}
	return c
}

// builder turns the expressions of one rule into a Cond.
type builder struct {
	*describer
	active  []*grammar.Condition // the named conditions being written out
	tests   int
	scripts []bytecode.Member // the scripts that the rule allows
}

func (b *builder) expr(e *grammar.Expr, p polarity) *Cond {
	alternatives := make([]*Cond, len(e.Or))
	for i, conjunction := range e.Or {
		terms := collect.Map(conjunction.And, func(t *grammar.Term) *Cond { return b.term(t, p) })
		alternatives[i] = allOf(terms...)
	}
	return anyOf(alternatives...)
}

func (b *builder) term(t *grammar.Term, p polarity) *Cond {
	switch {
	case t.Not != nil:
		return not(b.term(t.Not, p.negated()))
	case t.From != nil:
		return apply(bytecode.OpFrom, b.term(t.From, polarity{strict: p.strict}))
	case t.Group != nil:
		return b.expr(t.Group, p)
	}
	b.tests++
	if b.tests > maxTests {
		if b.tests == maxTests+1 {
			b.errorf(PastLimit, t.Pos, "written out, this rule has more than the limit of %d tests", maxTests)
		}
		return never()
	}
	cond := b.test(t.Test, p)
	if cond.Pos.Line == 0 {
		cond.Pos = t.Pos
	}
	return cond
}

func (b *builder) named(condition *grammar.Condition, pos grammar.Position, p polarity) *Cond {
	if slices.Contains(b.active, condition) {
		b.errorf(BadCondition, pos, "condition `%s` refers to itself", condition.Name.Text)
		return never()
	}
	if len(condition.When) == 0 {
		b.errorf(BadCondition, condition.Name.Pos, "condition `%s` has no `when`", condition.Name.Text)
	}
	b.active = append(b.active, condition)
	alternatives := collect.Map(condition.When, func(when *grammar.Expr) *Cond { return b.expr(when, p) })
	b.active = b.active[:len(b.active)-1]
	return anyOf(alternatives...)
}
