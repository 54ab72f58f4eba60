// Package logic reasons about checked conditions: whether one can hold, and whether one implies another.
//
// It thinks of actions whose values are all known, and errs on one side only: what it calls
// impossible is so, while what it cannot settle counts as possible.
package logic

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rulec/compiler"
	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// Formula is a condition in a normal form. Two that are written alike, in any order, are equal.
type Formula struct {
	*node
	negated bool
}

// Not negates f.
func (f Formula) Not() Formula { return Formula{f.node, !f.negated} }

// node is a conjunction of its kids or, if it has a variable, the claim that some value of that is in a set.
type node struct {
	id   int
	kids []Formula
	claim
}

type claim struct {
	Variable
	set     *set    // nil for any value
	outside bool    // the value is not in the set
	source  Formula // of OpFrom
}

// Variable is something about an action that has one value, several or none.
type Variable struct {
	Op   bytecode.Op
	N    int
	Name string
}

// Solver makes formulas and answers questions on them. It is not safe for concurrent use.
type Solver struct {
	count        int
	conjunctions map[string]*node
	claims       map[claim]*node
	converted    map[*compiler.Cond]Formula
	trees        compiler.Trees
	sets
}

// NewSolver returns a solver that knows no formula yet.
func NewSolver() *Solver {
	return &Solver{
		conjunctions: map[string]*node{}, claims: map[claim]*node{}, converted: map[*compiler.Cond]Formula{},
		trees: compiler.Trees{}, sets: newSets(),
	}
}

// And returns the formula that holds when all the kids do.
func (s *Solver) And(kids ...Formula) Formula {
	var flat []Formula
	for _, kid := range kids {
		if kid.Op == 0 && !kid.negated {
			flat = append(flat, kid.kids...)
		} else {
			flat = append(flat, kid)
		}
	}
	slices.SortStableFunc(flat, func(a, b Formula) int { return cmp.Compare(a.id, b.id) })
	flat = slices.Compact(flat)
	if len(flat) == 1 {
		return flat[0]
	}
	var key []byte
	for _, kid := range flat {
		key = strconv.AppendBool(strconv.AppendInt(key, int64(kid.id), 10), kid.negated)
	}
	if s.conjunctions[string(key)] == nil {
		s.count++
		s.conjunctions[string(key)] = &node{id: s.count, kids: flat}
	}
	return Formula{node: s.conjunctions[string(key)]}
}

// Or returns the formula that holds when any of the kids does.
func (s *Solver) Or(kids ...Formula) Formula {
	return s.And(collect.Map(kids, Formula.Not)...).Not()
}

func (s *Solver) claim(c claim) Formula {
	if s.claims[c] == nil {
		s.count++
		s.claims[c] = &node{id: s.count, claim: c}
	}
	return Formula{node: s.claims[c]}
}

// Any returns the formula that holds when one of the conditions does.
func (s *Solver) Any(conds ...*compiler.Cond) Formula {
	kids := make([]Formula, len(conds))
	for i, cond := range conds {
		if s.converted[cond].node == nil {
			s.converted[cond] = s.convert(cond, nil)
		}
		kids[i] = s.converted[cond]
	}
	return s.Or(kids...)
}

// Kind returns the formula that holds for the actions of these kinds.
func (s *Solver) Kind(kinds ...action.Kind) Formula {
	return s.is(Variable{Op: bytecode.OpKind}, collect.Map(kinds, action.Kind.String)...)
}

func (s *Solver) is(v Variable, texts ...string) Formula {
	members := collect.Map(texts, func(text string) bytecode.Member { return bytecode.Member{Text: pattern.Value(text)} })
	return s.claim(claim{Variable: v, set: s.intern(members)})
}

// convert takes the descriptions of the commands that are named beside c.
func (s *Solver) convert(c *compiler.Cond, commands [][]*bytecode.BodySpec) Formula {
	switch c.Op {
	case bytecode.OpNot:
		return s.convert(c.Kids[0], commands).Not()
	case bytecode.OpFrom:
		return s.claim(claim{Variable: Variable{Op: c.Op}, source: s.convert(c.Kids[0], nil)})
	case bytecode.OpAnd, bytecode.OpOr:
		if named := c.Descriptions(); named != nil {
			commands = named
		}
		kids := collect.Map(c.Kids, func(kid *compiler.Cond) Formula { return s.convert(kid, commands) })
		if c.Op == bytecode.OpOr {
			return s.Or(kids...)
		}
		return s.And(kids...)
	}
	return s.test(c, commands)
}

func (s *Solver) test(c *compiler.Cond, commands [][]*bytecode.BodySpec) Formula {
	v := Variable{c.Op, c.N, c.Name}
	var implied []Formula
	switch c.Op {
	case bytecode.OpKind:
		return s.Kind(action.Kind(c.N))
	case bytecode.OpDepth, bytecode.OpArgCount:
		return s.is(Variable{Op: c.Op}, fmt.Sprint(c.N))
	case bytecode.OpNoOperands:
		return s.claim(claim{Variable: Variable{Op: bytecode.OpOperand}}).Not()
	case bytecode.OpNoOptions:
		return s.claim(claim{Variable: Variable{Op: bytecode.OpOption}}).Not()
	case bytecode.OpFlag, bytecode.OpOption:
		v = Variable{Op: bytecode.OpOption, Name: s.usualSpelling(c.Name, commands)}
	case bytecode.OpOperand, bytecode.OpWord:
		v = Variable{Op: c.Op}
	case bytecode.OpArgAt:
		if m := c.Set.Members; len(m) == 1 && m[0].Exact() && strings.HasPrefix(string(m[0].Text), "-") {
			implied = append(implied, s.claim(claim{Variable: Variable{Op: bytecode.OpOption, Name: string(m[0].Text)}}))
		}
	case bytecode.OpRecursive, bytecode.OpGlob:
		implied = append(implied, s.Kind(action.Script, action.Read, action.List, action.Write, action.Delete))
	case bytecode.OpContent:
		implied = append(implied, s.Kind(action.Write))
	case bytecode.OpSHA256:
		implied = append(implied, s.Kind(action.Script))
	case bytecode.OpURL, bytecode.OpMethod:
		implied = append(implied, s.Kind(action.Fetch, action.Send))
	}
	some := claim{Variable: v, set: s.of(c.Set)}
	if v.single() || c.Quantifier == bytecode.Any {
		return s.And(append(implied, s.claim(some))...)
	}
	if c.Quantifier == bytecode.All {
		implied = append(implied, s.claim(claim{Variable: v}))
	}
	some.outside = true
	if some.set != nil {
		implied = append(implied, s.claim(some).Not())
	}
	return s.And(implied...)
}

// usualSpelling returns one name for an option, if its spellings are the same in all the commands.
func (s *Solver) usualSpelling(name string, commands [][]*bytecode.BodySpec) string {
	var spellings []string
	for _, levels := range commands {
		if levels == nil {
			return name
		}
		found := slices.Concat(s.trees.Of(levels[len(levels)-1]).Options(name), compiler.OptionsIn(levels, name))
		for _, option := range found {
			if spellings != nil && !slices.Equal(spellings, option.Spellings) {
				return name
			}
			spellings = option.Spellings
		}
	}
	// A long spelling is the least likely to mean something else in one of the commands.
	return slices.MaxFunc(append(slices.Clip(spellings), name), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
}

// single reports whether an action has at most one value of v.
func (v Variable) single() bool {
	switch v.Op {
	case bytecode.OpOperand, bytecode.OpWord, bytecode.OpArgument, bytecode.OpOption,
		bytecode.OpEnv, bytecode.OpField, bytecode.OpTarget, bytecode.OpListedBy, bytecode.OpFrom, bytecode.OpRepository,
		bytecode.OpProcess, bytecode.OpPort, bytecode.OpGroup:
		return false
	}
	return true
}

// among reports whether each value of v is a value of other.
func (v Variable) among(other Variable) bool {
	switch {
	case v == other:
		return true
	case other.Op == bytecode.OpOption:
		return v.Op == other.Op && other.Name == ""
	case other.Op == bytecode.OpOperand:
		return v.Op == bytecode.OpOperandAt
	case other.Op == bytecode.OpArgument:
		return v.Op == bytecode.OpArgAt
	case other.Op == bytecode.OpWord:
		return v.Op == bytecode.OpOperandAt || v.Op == bytecode.OpOperand || v.Op == bytecode.OpWordAt || v.Op == bytecode.OpSubcommand
	}
	return false
}
