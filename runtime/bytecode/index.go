package bytecode

import "rulec/runtime/action"

// The index offers an action only the clauses that could match it. It has a scope for each
// program, and a general one. A scope holds a shelf for each kind of action, and a shelf holds buckets.

// The words of a shelf. A part is a command's first word, or in the general scope the subject or a name in its path.
const (
	shelfAlways  = iota // bucket of the clauses that need no part
	shelfByPart         // table of buckets
	shelfAnyPart        // bucket of all the clauses in that table
	shelfSize
)

// Offer is a place in the index.
type Offer struct {
	Program string // empty for the general scope
	Kind    action.Kind
	Part    string // that the action must have, if any
	// Start is the first instruction whose outcome the program and the kind leave open.
	Start int
}

type scopeSpec struct {
	shelves [action.KindCount]shelfSpec
	ref     uint32 // once it is encoded
}

type shelfSpec struct {
	always, anyPart []offered
	byPart          map[string][]offered
}

type offered struct {
	rule   uint32
	clause *Clause
	start  int
}

// gatherOffers sorts the clauses of rules, whose records are at refs, by program.
func gatherOffers(rules []*RuleSpec, refs []uint32) map[string]*scopeSpec {
	scopes := map[string]*scopeSpec{}
	for i, rule := range rules {
		for j := range rule.Clauses {
			for _, offer := range rule.Clauses[j].Offers {
				if scopes[offer.Program] == nil {
					scopes[offer.Program] = new(scopeSpec)
				}
				scopes[offer.Program].shelves[offer.Kind].add(offer, offered{refs[i], &rule.Clauses[j], offer.Start})
			}
		}
	}
	return scopes
}

func (s *shelfSpec) add(offer Offer, o offered) {
	if offer.Part == "" {
		s.always = append(s.always, o)
		return
	}
	if s.byPart == nil {
		s.byPart = map[string][]offered{}
	}
	s.byPart[offer.Part] = append(s.byPart[offer.Part], o)
	if n := len(s.anyPart); n == 0 || s.anyPart[n-1] != o {
		s.anyPart = append(s.anyPart, o)
	}
}

func (e *encoder) scope(scope *scopeSpec) uint32 {
	if scope == nil {
		return 0
	}
	if scope.ref == 0 {
		var shelves []uint32
		for _, s := range &scope.shelves {
			shelves = append(shelves, e.record(e.bucket(s.always), encodeTable(e, s.byPart, e.bucket), e.bucket(s.anyPart)))
		}
		scope.ref = e.record(shelves...)
	}
	return scope.ref
}

// Index is a view of the index.
type Index struct {
	f               *File
	general, scopes Ref
}

// Index returns the file's index.
func (f *File) Index() Index { return Index{f, f.section(rootIndex), f.section(rootScopes)} }

// General returns the clauses on a kind of action that name no program.
func (x Index) General(kind action.Kind) Shelf { return x.shelf(x.general, kind) }

// Program returns the clauses on a kind of action that need it to be a program's.
func (x Index) Program(name string, kind action.Kind) Shelf {
	scope, _ := x.f.lookUp(x.scopes, name)
	return x.shelf(scope, kind)
}

func (x Index) shelf(scope Ref, kind action.Kind) Shelf {
	if scope == 0 {
		return Shelf{x.f, emptyShelf}
	}
	return Shelf{x.f, x.f.record(Ref(x.f.word(scope+4*Ref(kind))), shelfSize)}
}

var emptyShelf = words(make([]byte, 4*shelfSize))

// Shelf is a view of the clauses for one scope and kind.
type Shelf struct {
	f     *File
	words words
}

// Always returns the clauses that need no part.
func (s Shelf) Always() Bucket { return s.f.bucket(s.words.ref(shelfAlways)) }

// HasParts reports whether any clause needs a part.
func (s Shelf) HasParts() bool { return s.words.at(shelfByPart) != 0 }

// Needing returns the clauses that need this part.
func (s Shelf) Needing(part string) Bucket {
	bucket, _ := s.f.lookUp(s.words.ref(shelfByPart), part)
	return s.f.bucket(bucket)
}

// NeedingAny returns the clauses that need some part, which a value with holes must visit.
func (s Shelf) NeedingAny() Bucket { return s.f.bucket(s.words.ref(shelfAnyPart)) }
