package bytecode

import (
	"math"
	"slices"
)

// A bucket is a list of entries: clauses, and groups of them. Many clauses that make the same test on
// different sets form a group, whose code makes that test once, on the union. A test that fails on a
// union fails on each of its sets, so the group's own bucket can then be passed over.
const (
	entryHead   = iota // the facts that it needs, isGroup, and its first instruction<<16
	entryTarget        // the rule, or the group's bucket
	entryCode
	entrySize
)

const isGroup = 1 << 15

const (
	// minGroup is the number of clauses from which a group saves time.
	minGroup = 32
	// maxKeyMembers keeps a large set that many rules share from being copied into each union.
	maxKeyMembers = 64
)

// group is the clauses of a bucket that make one test.
type group struct {
	test    InstructionSpec // without a set
	members []keyed
}

// keyed is a clause, and the set on which it makes its group's test.
type keyed struct {
	offered
	set *SetSpec
}

func (e *encoder) bucket(clauses []offered) uint32 {
	var entries []uint32
	if len(clauses) < minGroup {
		for _, o := range clauses {
			entries = e.offer(entries, o)
		}
		return e.list(entries)
	}
	for _, g := range gatherGroups(clauses) {
		entries = e.group(entries, g, max(minGroup, int(math.Sqrt(float64(len(g.members))))))
	}
	return e.list(entries)
}

func (e *encoder) offer(entries []uint32, o offered) []uint32 {
	return append(entries, uint32(o.clause.Needs)|uint32(o.start)<<16, o.rule, e.clause(o.clause))
}

func (e *encoder) offerEach(entries []uint32, members []keyed) []uint32 {
	for _, member := range members {
		entries = e.offer(entries, member.offered)
	}
	return entries
}

func (e *encoder) clause(c *Clause) uint32 {
	return once(e.clauses, c, func(c *Clause) uint32 { return e.code(c.Code) })
}

// group adds a group's entry, or those of its clauses if they are few. A large one is divided into
// groups of this size, so that an action that passes its test does not meet every clause.
func (e *encoder) group(entries []uint32, g group, size int) []uint32 {
	if len(g.members) < minGroup || g.test.Op == 0 {
		return e.offerEach(entries, g.members)
	}
	var inside []uint32
	if len(g.members) > size {
		for part := range slices.Chunk(g.members, size) {
			inside = e.group(inside, group{g.test, part}, size)
		}
	} else {
		inside = e.offerEach(nil, g.members)
	}
	return append(entries, isGroup, e.list(inside), e.code([]Step{{InstructionSpec: g.onUnion(), Pass: 1, Fail: 2}}))
}

func (g group) onUnion() InstructionSpec {
	test, seen := g.test, map[Member]bool{}
	test.Set = new(SetSpec)
	for _, clause := range g.members {
		for _, member := range clause.set.Members {
			if !seen[member] {
				seen[member], test.Set.Members = true, append(test.Set.Members, member)
			}
		}
	}
	return test
}

// gatherGroups sorts clauses by the key that each shares with the fewest others. Those with no key form a group with no test.
func gatherGroups(clauses []offered) (groups []group) {
	type use struct {
		test   InstructionSpec
		member Member
	}
	uses := map[use]int{}
	for _, o := range clauses {
		for test, set := range o.clause.keys {
			for _, member := range set.Members {
				uses[use{test, member}]++
			}
		}
	}
	places := map[InstructionSpec]int{}
	for _, o := range clauses {
		best, member, fewest := InstructionSpec{}, keyed{offered: o}, math.MaxInt
		for test, set := range o.clause.keys {
			shared := 0
			for _, m := range set.Members {
				shared = max(shared, uses[use{test, m}])
			}
			if shared < fewest {
				best, member.set, fewest = test, set, shared
			}
		}
		place, ok := places[best]
		if !ok {
			place, places[best], groups = len(groups), len(groups), append(groups, group{test: best})
		}
		groups[place].members = append(groups[place].members, member)
	}
	return groups
}

// keys lists the clause's keys on small sets, each apart from its set.
func (c *Clause) keys(yield func(InstructionSpec, *SetSpec) bool) {
	for _, test := range c.Keys {
		set := test.Set
		if test.Set = nil; len(set.Members) <= maxKeyMembers && !yield(test, set) {
			return
		}
	}
}

// Bucket is a view of a list of clauses and groups.
type Bucket struct {
	f     *File
	ref   Ref
	words words
}

func (f *File) bucket(ref Ref) Bucket { return Bucket{f, ref, f.list(ref)} }

// Len returns their number.
func (b Bucket) Len() int { return b.words.len() / entrySize }

// Needs returns the facts without which an entry cannot match.
func (b Bucket) Needs(i int) Facts { return Facts(b.words.at(entrySize*i+entryHead) &^ isGroup) }

// At returns an entry's code, without the tests that this bucket settles, and its rule unless it is a group.
func (b Bucket) At(i int) (Rule, Code) {
	entry := b.words[4*entrySize*i:][:4*entrySize]
	code := Code{b.f, b.f.list(entry.ref(entryCode))}
	return Rule{b.f, entry.ref(entryTarget)}, code.Slice(int(entry.at(entryHead)>>16), code.Len())
}

// Group returns the bucket of an entry that is a group.
func (b Bucket) Group(i int) (Bucket, bool) {
	if b.words.at(entrySize*i+entryHead)&isGroup == 0 {
		return Bucket{}, false
	}
	inside := b.words.ref(entrySize*i + entryTarget)
	if inside >= b.ref { // it is written first, which rules out a loop
		panic(ErrDamaged)
	}
	return b.f.bucket(inside), true
}
