package shell

import (
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
)

// state is what is known of the shell at one point. Its slices are never changed in place,
// so a copy of it is a snapshot.
type state struct {
	program.Position
	oldCwds    []pattern.Value   // where `cd -` leads; nil if unknown
	stack      [][]pattern.Value // of pushd
	variables  variables
	hidden     variables // what the current function's `local` variables hide
	functions  []*function
	params     []word // $1, $2…
	hasParams  bool   // params is known
	foreign    bool   // code that was not seen has run in this shell
	exportsAll bool   // `set -a` may hold, so that what is set from now on reaches programs in ways that are not followed
	hasLoaded  bool   // a file of variables may have been sourced; it makes a loop take another pass
	scrubbed   bool   // one of placeVariables may be missing from the environment
	pruned     bool   // a wrapper has taken variables out of the environment, for the one command that it starts
	dead       bool   // this point is not reached
}

type variable struct {
	name string
	word
	attributes
}

// attributes are those that a variable may have.
type attributes uint8

const (
	exported attributes = 1 << iota
	inDoubt             // it may also not be exported
	array               // no program gets it
	readOnly
	integer // zsh evaluates what is assigned to it
)

// or returns the attributes of a variable that has either a or b.
func (a attributes) or(b attributes) attributes {
	if (a^b)&exported != 0 {
		return a | b | inDoubt
	}
	return a | b
}

// variables are sorted by name.
type variables []variable

func (vs variables) search(name string) (int, bool) {
	return slices.BinarySearchFunc(vs, name, func(v variable, name string) int { return strings.Compare(v.name, name) })
}

func (vs variables) get(name string) *variable {
	if at, found := vs.search(name); found {
		return &vs[at]
	}
	return nil
}

func (vs variables) with(v variable) variables {
	at, found := vs.search(v.name)
	if found {
		return slices.Concat(vs[:at], variables{v}, vs[at+1:])
	}
	return slices.Concat(vs[:at], variables{v}, vs[at:])
}

func (s *state) variable(name string) *variable { return s.variables.get(name) }

func (s *state) put(v variable) {
	s.variables = s.variables.with(v)
	s.foreign = s.foreign || s.exportsAll
}

func (s *state) function(name string) *function {
	f, _ := collect.Find(s.functions, func(f *function) bool { return f.name == name })
	return f
}

func (s *state) putFunction(f *function) {
	s.foreign = s.foreign || s.exportsAll
	s.functions = append(slices.DeleteFunc(slices.Clone(s.functions), func(old *function) bool { return old.name == f.name }), f)
}

func same[T any](a, b []T) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// widen makes s cover other as well, charges for that, and reports whether it changed s.
func (w *walker) widen(s, other *state) bool {
	if !same(s.variables, other.variables) || !same(s.functions, other.functions) {
		functions := len(s.functions) + len(other.functions)
		w.Spend(program.VariableWork*(len(s.variables)+len(other.variables)) + functions*functions)
	}
	return s.cover(other)
}

// merge makes the current state cover other as well.
func (w *walker) merge(other *state) { w.widen(&w.state, other) }

func (s *state) cover(other *state) bool {
	switch {
	case other.dead && !s.dead:
		return false
	case s.dead && !other.dead:
		*s = *other
		return true
	}
	before := *s
	moved := s.Cover(&other.Position)
	if !slices.Equal(s.oldCwds, other.oldCwds) {
		s.oldCwds = nil
	}
	if !same(s.stack, other.stack) {
		s.stack = nil
	}
	if !same(s.params, other.params) || !other.hasParams {
		s.hasParams = false
	}
	s.foreign, s.scrubbed = s.foreign || other.foreign, s.scrubbed || other.scrubbed
	s.exportsAll, s.hasLoaded = s.exportsAll || other.exportsAll, s.hasLoaded || other.hasLoaded
	if !same(s.functions, other.functions) {
		s.coverFunctions(other)
	}
	changed := s.variables.cover(other.variables)
	return s.hidden.cover(other.hidden) || changed || moved || !same(s.functions, before.functions) ||
		len(s.oldCwds) != len(before.oldCwds) || len(s.stack) != len(before.stack) || s.hasParams != before.hasParams ||
		s.foreign != before.foreign || s.scrubbed != before.scrubbed || s.exportsAll != before.exportsAll || s.hasLoaded != before.hasLoaded
}

func (s *state) coverFunctions(other *state) {
	for _, f := range slices.Concat(s.functions, other.functions) {
		if mine := s.function(f.name); mine != other.function(f.name) && (mine == nil || mine.body != nil) {
			s.putFunction(&function{name: f.name})
		}
	}
}

// cover makes vs cover other as well. New origins alone are no change, or a loop would never settle.
func (vs *variables) cover(other variables) (changed bool) {
	mine := *vs
	if same(mine, other) {
		return false
	}
	merged := make(variables, 0, max(len(mine), len(other)))
	for len(mine) > 0 || len(other) > 0 {
		var v variable
		switch {
		case len(other) == 0 || len(mine) > 0 && mine[0].name < other[0].name:
			v, mine = mine[0], mine[1:]
			changed = changed || v.Value != pattern.Any || v.attributes != v.or(0) || v.Processes != nil
			v.Value, v.attributes, v.Processes = pattern.Any, v.or(0), nil
		case len(mine) == 0 || other[0].name < mine[0].name:
			v, other = other[0], other[1:]
			changed, v.Value, v.attributes, v.Processes = true, pattern.Any, v.or(0), nil
		default:
			v = mine[0]
			v.Value, v.attributes = either(v.Value, other[0].Value), v.or(other[0].attributes)
			if !same(v.From, other[0].From) {
				v.From = action.Flow(v.From, other[0].From...)
			}
			if v.Processes != other[0].Processes {
				v.Processes = nil
			}
			changed = changed || v.Processes != mine[0].Processes || v.Value != mine[0].Value || v.attributes != mine[0].attributes
			mine, other = mine[1:], other[1:]
		}
		merged = append(merged, v)
	}
	*vs = merged
	return changed
}

// either returns a value that stands for both a and b.
func either(a, b pattern.Value) pattern.Value {
	switch {
	case a == b:
		return a
	case a.Numeric() && b.Numeric() && (a.Has(program.NumberOrNothing) || b.Has(program.NumberOrNothing)):
		return program.NumberOrNothing
	case a.Numeric() && b.Numeric():
		return pattern.Number
	}
	return pattern.Any
}
