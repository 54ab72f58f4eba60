package bytecode

import "rulec/runtime/action"

// The index offers an action only the clauses that could match it. It has a scope for each
// program, and a general one. A scope holds a shelf for each kind of action, and a shelf holds
// buckets: lists of (needed facts, first instruction<<16), rule and code.

// A shelf is the bucket of the clauses that need nothing more, and two words for each Detail:
// a table of buckets, and a bucket of all the clauses in that table.
const shelfSize = 1 + 2*detailCount

// Detail is a way in which an action can have a text that a clause needs.
type Detail uint8

const (
	// Part is a command's first word, or in the general scope the subject or a name in its path.
	Part Detail = iota
	// Mention is any argument of a command, or in the general scope a field of a tool.
	Mention
	detailCount = iota
)

const bucketEntrySize = 3

// Offer is a place in the index.
type Offer struct {
	Program string // empty for the general scope
	Kind    action.Kind
	Detail  Detail
	Text    string // what else the action must have, if anything
	// Start is the first instruction whose outcome the program and the kind leave open.
	Start int
}

type scopeSpec struct {
	shelves [action.KindCount]shelfSpec
	ref     uint32 // once it is encoded
}

type shelfSpec struct {
	always  []offered
	details [detailCount]struct {
		byText map[string][]offered
		all    []offered
	}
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
	if offer.Text == "" {
		s.always = append(s.always, o)
		return
	}
	d := &s.details[offer.Detail]
	if d.byText == nil {
		d.byText = map[string][]offered{}
	}
	d.byText[offer.Text] = append(d.byText[offer.Text], o)
	if n := len(d.all); n == 0 || d.all[n-1] != o {
		d.all = append(d.all, o)
	}
}

func (e *encoder) scope(scope *scopeSpec) uint32 {
	if scope == nil {
		return 0
	}
	if scope.ref == 0 {
		var shelves []uint32
		for _, s := range &scope.shelves {
			shelf := []uint32{e.bucket(s.always)}
			for _, d := range s.details {
				shelf = append(shelf, encodeTable(e, d.byText, e.bucket), e.bucket(d.all))
			}
			shelves = append(shelves, e.record(shelf...))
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
	return once(e.clauses, c, func(c *Clause) uint32 { return e.code(c.Code) })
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

// Always returns the clauses that need no detail.
func (s Shelf) Always() Bucket { return Bucket{s.f, s.f.list(s.words.ref(0))} }

// Has reports whether any clause needs a detail of this sort.
func (s Shelf) Has(detail Detail) bool { return s.words.at(1+2*int(detail)) != 0 }

// Needing returns the clauses that need this text.
func (s Shelf) Needing(detail Detail, text string) Bucket {
	bucket, _ := s.f.lookUp(s.words.ref(1+2*int(detail)), text)
	return Bucket{s.f, s.f.list(bucket)}
}

// NeedingAny returns the clauses that need some text, which a value with holes must visit.
func (s Shelf) NeedingAny(detail Detail) Bucket {
	return Bucket{s.f, s.f.list(s.words.ref(2 + 2*int(detail)))}
}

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
