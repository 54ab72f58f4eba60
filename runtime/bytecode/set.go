package bytecode

import (
	"iter"
	"regexp"
	"strings"

	"rulec/runtime/pattern"
)

// Form says how a member of a set is compared.
type Form uint8

// The forms. A path glob is relative to its anchor.
const (
	TextGlob Form = iota
	Regexp
	CurrentBranch
	UnderRoot
	UnderProject
	UnderHome
	UnderTemp
)

// Member is one pattern of a set.
type Member struct {
	Form Form
	Text pattern.Value // a compiled glob, or a regexp's source
}

// Exact reports whether the member matches one text only.
func (m Member) Exact() bool { return m.Form == TextGlob && m.Text.Known() }

func (m Member) String() string {
	switch m.Form {
	case Regexp:
		return "/" + string(m.Text) + "/"
	case CurrentBranch:
		return "{branch}"
	case UnderRoot:
		return "/" + strings.TrimPrefix(m.Text.Glob(), "/")
	}
	return [...]string{UnderProject: "{project}", UnderHome: "~", UnderTemp: "{tmp}"}[m.Form] + m.Text.Glob()
}

// SetSpec is a set to encode.
type SetSpec struct{ Members []Member }

// A set is (table of exact texts, list of the other members). Each of those is four words:
// its form, its text, its text in lower case, and the longest text that every match holds.
const memberSize = 4

func (e *encoder) set(spec *SetSpec) uint32 {
	if spec == nil {
		return 0
	}
	if ref, ok := e.sets[spec]; ok {
		return uint32(ref)
	}
	exact := map[string]uint32{}
	var others []uint32
	for _, m := range spec.Members {
		if m.Exact() {
			exact[string(m.Text)] = 0
			continue
		}
		others = append(others, uint32(m.Form), e.text(string(m.Text)), e.text(strings.ToLower(string(m.Text))), e.text(needle(m)))
	}
	ref := e.record(encodeTable(e, exact, func(zero uint32) uint32 { return zero }), e.list(others))
	e.sets[spec] = Ref(ref)
	return ref
}

func needle(m Member) string {
	longest := ""
	if m.Form == Regexp {
		return ""
	}
	for run := range strings.FieldsFuncSeq(string(m.Text), func(r rune) bool { return r < ' ' && pattern.IsHole(byte(r)) }) {
		if run = strings.TrimSuffix(run, "/"); len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

// Set is a view of a set of patterns.
type Set struct {
	f   *File
	ref Ref
}

// Exists tells a set, even an empty one, from none at all.
func (s Set) Exists() bool { return s.ref != 0 }

func (s Set) parts() (exact Ref, others words) {
	if s.ref == 0 {
		return 0, ""
	}
	record := s.f.record(s.ref, 2)
	return record.ref(0), s.f.list(record.ref(1))
}

// Members lists the set's patterns.
func (s Set) Members() iter.Seq[Member] {
	return func(yield func(Member) bool) {
		exact, others := s.parts()
		for _, key := range s.f.table(exact).keys() {
			if !yield(Member{TextGlob, pattern.Value(key)}) {
				return
			}
		}
		for i := 0; i < others.len(); i += memberSize {
			if !yield(Member{Form(others.at(i)), pattern.Value(s.f.text(others.ref(i + 1)))}) {
				return
			}
		}
	}
}

// Match compares plain text with the set.
func (s Set) Match(v pattern.Value) pattern.Truth { return s.MatchBranch(v, pattern.No) }

// MatchBranch is Match for a branch, given whether it is the current one.
func (s Set) MatchBranch(v pattern.Value, current pattern.Truth) pattern.Truth {
	exactRef, others := s.parts()
	best, known := pattern.No, v.Known()
	if exact := s.f.table(exactRef); known {
		if _, found := exact.get(string(v)); found {
			return pattern.Yes
		}
	} else {
		for i := 0; i < exact.n && best == pattern.No; i++ {
			key, _ := exact.at(i)
			best = pattern.Match(pattern.Value(key), v)
		}
	}
	for i := 0; i < others.len() && best != pattern.Yes; i += memberSize {
		switch Form(others.at(i)) {
		case Regexp:
			best = max(best, s.f.matchRegexp(others.ref(i+1), v))
		case CurrentBranch:
			best = max(best, current)
		default:
			best = max(best, pattern.Match(pattern.Value(s.f.text(others.ref(i+1))), v))
		}
	}
	return best
}

// matchRegexp compiles a regexp when it is first needed, which most calls never reach.
func (f *File) matchRegexp(ref Ref, v pattern.Value) pattern.Truth {
	if !v.Known() {
		return pattern.Maybe
	}
	cached, ok := f.regexps.Load(ref)
	if !ok {
		compiled, err := regexp.Compile(f.text(ref))
		if err != nil {
			panic(ErrDamaged)
		}
		cached, _ = f.regexps.LoadOrStore(ref, compiled)
	}
	compiled, _ := cached.(*regexp.Regexp)
	return pattern.Certain(compiled.MatchString(string(v)))
}
