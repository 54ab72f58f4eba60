// Package vm matches actions against compiled rules. bytecode.Op describes the machine.
package vm

import (
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// Match is a rule that matches an action, or may.
type Match struct {
	Rule  bytecode.Rule
	Truth pattern.Truth
}

// Matcher matches the actions of one call. It is not safe for concurrent use.
type Matcher struct {
	index bytecode.Index
	call  *action.Call
}

// New returns a Matcher for a call.
func New(policy *bytecode.File, call *action.Call) Matcher { return Matcher{policy.Index(), call} }

// Append adds to matches each rule that matches a or may, once. It visits only the
// clauses that the index offers for what is known of a.
func (m *Matcher) Append(matches []Match, a *action.Action) []Match {
	s := search{Matcher: m, action: a, matches: matches, first: len(matches)}
	kind := bytecode.KindKey(a.Kind)
	s.visit(kind)
	if c := a.Command; c != nil {
		program := kind.Program(c.Program)
		s.visit(program)
		switch {
		case c.Sure > 0 && c.Words[0].Known():
			s.visit(program.Part(string(c.Words[0])))
		case len(c.Words) > 0:
			s.visit(program.AnyPart())
		}
	}
	switch {
	case a.Kind == action.Run:
	case a.Recursive || !a.Subject.Known():
		s.visit(kind.AnyPart())
	case a.Kind.OnPath():
		for name := range strings.SplitSeq(string(a.Subject[1:]), "/") {
			s.visit(kind.Part(name))
		}
	default:
		s.visit(kind.Part(string(a.Subject)))
	}
	return s.matches
}

type search struct {
	*Matcher
	action  *action.Action
	matches []Match
	first   int // where this action's matches start
	// places indexes them once they are many, as when an unknown path may match thousands of rules.
	places map[bytecode.Rule]int
}

const fewMatches = 32

func (s *search) visit(key bytecode.Key) {
	bucket := s.index.Bucket(key)
	for i := range bucket.Len() {
		rule, code := bucket.At(i)
		if truth := s.Run(code, s.action); truth != pattern.No && !rule.Expired(s.call.Place.Now) {
			s.record(rule, truth)
		}
	}
}

func (s *search) record(rule bytecode.Rule, truth pattern.Truth) {
	few := s.matches[s.first:min(len(s.matches), s.first+fewMatches)]
	at, found := s.places[rule]
	if i := slices.IndexFunc(few, func(m Match) bool { return m.Rule == rule }); i >= 0 {
		at, found = s.first+i, true
	}
	if found {
		s.matches[at].Truth = max(s.matches[at].Truth, truth)
		return
	}
	if len(few) == fewMatches {
		if s.places == nil {
			s.places = map[bytecode.Rule]int{}
		}
		s.places[rule] = len(s.matches)
	}
	s.matches = append(s.matches, Match{rule, truth})
}

// Run executes one clause on an action.
func (m *Matcher) Run(code bytecode.Code, a *action.Action) pattern.Truth {
	// The stack holds a truth in each pair of bits, with its top in the lowest.
	var stack uint64
	const top = 3
	for pc, end := 0, code.Len(); pc < end; pc++ {
		switch op, n := code.Head(pc); op {
		case bytecode.OpAnd:
			stack = stack>>2&^top | min(stack&top, stack>>2&top)
		case bytecode.OpOr:
			stack = stack>>2&^top | max(stack&top, stack>>2&top)
		case bytecode.OpNot:
			stack = stack&^top | uint64(pattern.Truth(stack&top).Not())
		case bytecode.OpSkipIfNo:
			if pattern.Truth(stack&top) == pattern.No {
				pc += n
			}
		case bytecode.OpSkipIfYes:
			if pattern.Truth(stack&top) == pattern.Yes {
				pc += n
			}
		case bytecode.OpFrom:
			var seen action.Visited
			seen.Add(a)
			stack = stack<<2 | uint64(m.from(code.Slice(pc+1, pc+1+n), a, &seen))
			pc += n
		case bytecode.OpKind:
			stack = stack<<2 | uint64(pattern.Certain(a.Kind == action.Kind(n)))
		default:
			in := code.At(pc)
			stack = stack<<2 | uint64(m.test(&in, a))
		}
	}
	return pattern.Truth(stack & top)
}

// from runs code on every action whose data reaches a, directly or not.
func (m *Matcher) from(code bytecode.Code, a *action.Action, seen *action.Visited) pattern.Truth {
	best := pattern.No
	for _, source := range a.From {
		if best != pattern.Yes && seen.Add(source) {
			truth := m.Run(code, source)
			if source.Standing == action.Guessed {
				truth = min(truth, pattern.Maybe)
			}
			best = max(best, truth, m.from(code, source, seen))
		}
	}
	return best
}
