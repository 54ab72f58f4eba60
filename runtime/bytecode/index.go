package bytecode

import "rulec/runtime/action"

// The index offers an action only the clauses that could match it. It has a scope for each
// program, and a general one. A scope holds a shelf for each kind of action, and a shelf holds
// buckets: lists of (needed facts, first instruction<<16), rule and code.

// The words of a shelf.
const (
	shelfAlways  = iota
	shelfParts   // table of buckets
	shelfAnyPart // all the clauses in that table, which a value with holes must visit
	shelfSize
)

const bucketEntrySize = 3

// Offer is a place in the index.
type Offer struct {
	Program string // empty for the general scope
	Kind    action.Kind
	// Part is what else the action must have, if anything: for a program the first word, and
	// otherwise the subject or one name in its path.
	Part string
	// Start is the first instruction whose outcome the program and the kind leave open.
	Start int
}

type scopeSpec struct {
	shelves [action.KindCount]shelfSpec
	ref     uint32 // once it is encoded
}

type shelfSpec struct {
	always, anyPart []offered
	parts           map[string][]offered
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
				scopes[offer.Program].shelves[offer.Kind].add(offer.Part, offered{refs[i], &rule.Clauses[j], offer.Start})
			}
		}
	}
	return scopes
}

func (s *shelfSpec) add(part string, o offered) {
	if part == "" {
		s.always = append(s.always, o)
		return
	}
	if s.parts == nil {
		s.parts = map[string][]offered{}
	}
	s.parts[part] = append(s.parts[part], o)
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
			shelves = append(shelves, e.bucket(s.always), encodeTable(e, s.parts, e.bucket), e.bucket(s.anyPart))
		}
		scope.ref = e.record(shelves...)
	}
	return scope.ref
}

func (e *encoder) bucket(clauses []offered) uint32 {
	entries := make([]uint32, 0, bucketEntrySize*len(clauses))
	for _, o := range clauses {
		entries = append(entries, uint32(o.clause.Needs)|uint32(o.start)<<16, o.rule, e.clause(o.clause))
	}
	return e.list(entries)
}

func (e *encoder) clause(c *Clause) uint32 {
	if e.clauses[c] == 0 {
		e.clauses[c] = e.code(c.Code)
	}
	return e.clauses[c]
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
		return Shelf{f: x.f}
	}
	record := x.f.record(scope+4*shelfSize*Ref(kind), shelfSize)
	return Shelf{x.f, record.ref(shelfAlways), record.ref(shelfParts), record.ref(shelfAnyPart)}
}

// Shelf is a view of the clauses for one scope and kind.
type Shelf struct {
	f                      *File
	always, parts, anyPart Ref
}

// Always returns the clauses that need no part.
func (s Shelf) Always() Bucket { return Bucket{s.f, s.f.list(s.always)} }

// HasParts reports whether any clause needs one.
func (s Shelf) HasParts() bool { return s.parts != 0 }

// Part returns the clauses that need this one.
func (s Shelf) Part(text string) Bucket {
	bucket, _ := s.f.lookUp(s.parts, text)
	return Bucket{s.f, s.f.list(bucket)}
}

// AnyPart returns the clauses that need some part.
func (s Shelf) AnyPart() Bucket { return Bucket{s.f, s.f.list(s.anyPart)} }

// Bucket is a view of a list of clauses.
type Bucket struct {
	f     *File
	words words
}

// Len returns their number.
func (b Bucket) Len() int { return b.words.len() / bucketEntrySize }

// Needs returns the facts without which a clause cannot match.
func (b Bucket) Needs(i int) Facts { return Facts(b.words.at(bucketEntrySize * i)) }

// At returns a clause's rule, and its code without the tests that this bucket settles.
func (b Bucket) At(i int) (Rule, Code) {
	entry := b.words[4*bucketEntrySize*i:][:4*bucketEntrySize]
	code := Code{b.f, b.f.list(entry.ref(2))}
	return Rule{b.f, entry.ref(1)}, code.Slice(int(entry.at(0)>>16), code.Len())
}
