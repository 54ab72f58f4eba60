package bytecode

import (
	"iter"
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

// A set is (table of exact texts, list of the other members). These are the words of a member.
const (
	memberForm = iota // and floats in the second byte
	memberText
	memberLower // a path glob in lower case, or a regexp's clues
	memberFirst // the key of a path glob's first name, if that is fixed
	memberPairs // four words: a glob's letterPairs
	memberSize  = memberPairs + 4
)

const floats = 1 << 8

// letterPairs is a Bloom filter of the neighbouring letters in a text. A glob can match a
// known text only if its pairs are among the text's, which settles most members of a large
// set without reading them.
type letterPairs [2]uint64

func pairsOf(v pattern.Value) (pairs letterPairs) {
	for i := 1; i < len(v); i++ {
		// Outside ASCII, changing case changes other bits too. A `/**` may match nothing at all.
		if a, b := v[i-1], v[i]; a|b < 0x80 && a >= ' ' && b >= ' ' && b != '/' {
			bit := (uint(a|0x20)*37 + uint(b|0x20)) % 128
			pairs[bit/64] |= 1 << (bit % 64)
		}
	}
	return pairs
}

// admit reports whether a member's pairs are all among these.
func (p *letterPairs) admit(member words) bool {
	m := member[4*memberPairs : 4*memberSize]
	return (uint64(m.at(0))|uint64(m.at(1))<<32)&^p[0]|(uint64(m.at(2))|uint64(m.at(3))<<32)&^p[1] == 0
}

func (e *encoder) member(m Member) []uint32 {
	record := make([]uint32, memberSize)
	record[memberForm], record[memberText] = uint32(m.Form), e.text(string(m.Text))
	if m.Form == Regexp {
		record[memberLower] = e.text(encodeClues(string(m.Text)))
		return record
	}
	if m.Form >= UnderRoot {
		record[memberLower], record[memberFirst] = e.text(strings.ToLower(string(m.Text))), uint32(firstName(m.Text))
	}
	if pattern.Floats(m.Text) {
		record[memberForm] |= floats
	}
	pairs := pairsOf(m.Text)
	copy(record[memberPairs:], []uint32{uint32(pairs[0]), uint32(pairs[0] >> 32), uint32(pairs[1]), uint32(pairs[1] >> 32)})
	return record
}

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
		others = append(others, e.member(m)...)
	}
	ref := e.record(encodeTable(e, exact, func(zero uint32) uint32 { return zero }), e.list(others))
	e.sets[spec] = Ref(ref)
	return ref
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
			if !yield(Member{Form(others.at(i)), pattern.Value(s.f.text(others.ref(i + memberText)))}) {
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
	filtered := known && others.len() > fewMembers*memberSize && len(v) <= maxFiltered
	var pairs letterPairs
	if filtered {
		pairs = pairsOf(v)
	}
	for ; others != "" && best != pattern.Yes; others = others[4*memberSize:] {
		switch form := Form(others.at(memberForm)); {
		case filtered && !pairs.admit(others):
		case form == Regexp:
			best = max(best, s.f.matchRegexp(others.ref(memberText), others.ref(memberLower), v))
		case form == CurrentBranch:
			best = max(best, current)
		default:
			best = max(best, pattern.Match(pattern.Value(s.f.text(others.ref(memberText))), v))
		}
	}
	return best
}

// Filtering pays for more than a few members, and for a text too short to hold every pair.
const (
	fewMembers  = 2
	maxFiltered = 256
)
