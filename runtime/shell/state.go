package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// state is what is known of the shell at one point. Its slices are never changed in place,
// so a copy of it is a snapshot.
type state struct {
	cwds      []pattern.Value   // the folders that it may be in
	oldCwds   []pattern.Value   // where `cd -` leads; nil if unknown
	stack     [][]pattern.Value // of pushd
	variables []variable
	functions []*function
	params    []word // $1, $2…
	hasParams bool   // params is known
	branch    pattern.Value
	switched  bool
	foreign   bool // code that was not seen has run in this shell
	scrubbed  bool // HOME or TMPDIR may be missing from the environment
	dead      bool // this point is not reached
}

type variable struct {
	name string
	word
	exported bool
}

type function struct {
	name           string
	body           *syntax.Stmt // nil if it is not certain that, or how, it is defined
	code           word         // of a trap
	site           action.Site
	called, active bool
}

const (
	// maxCwds is how many possible folders are followed before the folder counts as unknown.
	maxCwds  = 4
	anywhere = "/" + pattern.Deep
)

func (s *state) variable(name string) *variable {
	for i := range s.variables {
		if s.variables[i].name == name {
			return &s.variables[i]
		}
	}
	return nil
}

func (s *state) put(v variable) {
	s.variables = append(slices.DeleteFunc(slices.Clone(s.variables), func(old variable) bool { return old.name == v.name }), v)
}

func (s *state) function(name string) *function {
	for _, f := range slices.Backward(s.functions) {
		if f.name == name {
			return f
		}
	}
	return nil
}

func same[T any](a, b []T) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// merge widens s to cover other as well, and reports whether that changed it.
func (s *state) merge(other *state) (changed bool) {
	switch {
	case other.dead && !s.dead:
		return false
	case s.dead && !other.dead:
		*s = *other
		return true
	}
	before := *s
	s.cwds = mergeCwds(s.cwds, other.cwds)
	if !slices.Equal(s.oldCwds, other.oldCwds) {
		s.oldCwds = nil
	}
	if !same(s.stack, other.stack) {
		s.stack = nil
	}
	if !same(s.params, other.params) || !other.hasParams {
		s.hasParams = false
	}
	if s.branch != other.branch {
		s.branch = pattern.Any
	}
	s.switched, s.foreign, s.scrubbed = s.switched || other.switched, s.foreign || other.foreign, s.scrubbed || other.scrubbed
	if !same(s.functions, other.functions) {
		s.mergeFunctions(other)
	}
	if !same(s.variables, other.variables) {
		changed = s.mergeVariables(other)
	}
	return changed || !same(s.cwds, before.cwds) || !same(s.functions, before.functions) ||
		len(s.oldCwds) != len(before.oldCwds) || len(s.stack) != len(before.stack) ||
		s.hasParams != before.hasParams || s.branch != before.branch || s.foreign != before.foreign || s.scrubbed != before.scrubbed
}

func mergeCwds(cwds, more []pattern.Value) []pattern.Value {
	for _, cwd := range more {
		if !slices.Contains(cwds, cwd) && !slices.Contains(cwds, anywhere) {
			if len(cwds) == maxCwds {
				cwd = anywhere
			}
			cwds = append(slices.Clip(cwds), cwd)
		}
	}
	return cwds
}

func (s *state) mergeFunctions(other *state) {
	for _, f := range slices.Concat(s.functions, other.functions) {
		if mine := s.function(f.name); mine != other.function(f.name) && (mine == nil || mine.body != nil) {
			s.functions = append(slices.Clip(s.functions), &function{name: f.name})
		}
	}
}

func (s *state) mergeVariables(other *state) (changed bool) {
	for _, v := range slices.Concat(s.variables, other.variables) {
		mine, theirs := s.variable(v.name), other.variable(v.name)
		merged := variable{name: v.name, word: word{Value: pattern.Any, From: v.From}, exported: v.exported}
		if mine != nil && theirs != nil {
			merged.From, merged.exported = action.Flow(mine.From, theirs.From...), mine.exported || theirs.exported
			if mine.Value == theirs.Value {
				merged.Value = mine.Value
			} else if mine.Value.Numeric() && theirs.Value.Numeric() {
				merged.Value = pattern.Number
			}
		}
		// New origins alone are no change, or a loop would never settle.
		differs := mine == nil || mine.Value != merged.Value || mine.exported != merged.exported
		if changed = changed || differs; differs || len(mine.From) != len(merged.From) {
			s.put(merged)
		}
	}
	return changed
}
