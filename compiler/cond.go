package compiler

import (
	"slices"

	"rulec/grammar"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
)

// Cond is a checked condition, with names and programs resolved. OpAnd, OpOr, OpNot and
// OpFrom have Kids; the others are the matcher's tests.
type Cond struct {
	bytecode.InstructionSpec
	Kids []*Cond
	Pos  grammar.Position // zero for what the compiler adds

	commands []command // of a `run` or `by`: what it names
	written  []term    // of a `subcommand`: the words to check
}

func test(op bytecode.Op) *Cond { return &Cond{InstructionSpec: bytecode.InstructionSpec{Op: op}} }

func testSet(op bytecode.Op, n int, set *bytecode.SetSpec) *Cond {
	return &Cond{InstructionSpec: bytecode.InstructionSpec{Op: op, N: n, Set: set}}
}

func isKind(kind action.Kind) *Cond { return testSet(bytecode.OpKind, int(kind), nil) }

// never stands where a condition has an error, or an empty set.
func never() *Cond { return testSet(bytecode.OpSubject, 0, &bytecode.SetSpec{}) }

func apply(op bytecode.Op, kid *Cond) *Cond {
	c := test(op)
	c.Kids = []*Cond{kid}
	return c
}

func not(kid *Cond) *Cond       { return apply(bytecode.OpNot, kid) }
func allOf(kids ...*Cond) *Cond { return join(bytecode.OpAnd, kids) }

func anyOf(kids ...*Cond) *Cond {
	if len(kids) == 0 {
		return never()
	}
	return join(bytecode.OpOr, kids)
}

// join leaves out nil kids.
func join(op bytecode.Op, kids []*Cond) *Cond {
	c := test(op)
	c.Kids = slices.DeleteFunc(slices.Clone(kids), func(kid *Cond) bool { return kid == nil })
	if len(c.Kids) == 1 {
		return c.Kids[0]
	}
	return c
}

// asserts reports whether the condition has a test of this op that is not under `not` or `from`.
func (c *Cond) asserts(op bytecode.Op) bool {
	if c.Op == bytecode.OpAnd || c.Op == bytecode.OpOr {
		return slices.ContainsFunc(c.Kids, func(kid *Cond) bool { return kid.asserts(op) })
	}
	return c.Op == op
}

// unless adds `and not CONTEXT` to each way of satisfying c that does not ask for that context.
func (c *Cond) unless(context bytecode.Op) *Cond {
	if !c.asserts(context) {
		return allOf(c, not(test(context)))
	}
	guarded := *c
	guarded.Kids = slices.Clone(c.Kids)
	for i, kid := range c.Kids {
		if c.Op == bytecode.OpOr || kid.asserts(context) {
			guarded.Kids[i] = kid.unless(context)
			if c.Op == bytecode.OpAnd {
				break
			}
		}
	}
	return &guarded
}
