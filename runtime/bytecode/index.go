package bytecode

import (
	"maps"
	"math/bits"
	"slices"

	"rulec/runtime/action"
)

// Key names a bucket of the index: the clauses that need one fact about an action.
// It is a hash that ignores ASCII case; buckets that collide merge, which only adds candidates.
type Key uint32

// KindKey is for the clauses that need nothing but the kind.
func KindKey(kind action.Kind) Key { return Key(2166136261).mix(byte(kind)) }

// Program narrows a kind's key to the commands of a program.
func (k Key) Program(name string) Key { return k.mix(1).text(name) }

// Part narrows a program's key to its first word, or a kind's key to its subject or a name in its path.
func (k Key) Part(text string) Key { return k.mix(2).text(text) }

// AnyPart is for all the clauses under some Part of k, which a value with holes must visit.
func (k Key) AnyPart() Key { return k.mix(3) }

func (k Key) mix(b byte) Key { return (k ^ Key(b|0x20)) * 16777619 }

func (k Key) text(s string) Key {
	for i := range len(s) {
		k = k.mix(s[i])
	}
	return k
}

func (e *encoder) offer(key Key, rule, code uint32) {
	bucket := e.buckets[uint32(key)]
	if n := len(bucket); n == 0 || bucket[n-2] != rule || bucket[n-1] != code {
		e.buckets[uint32(key)] = append(bucket, rule, code)
	}
}

// The index is an open-addressed list of (key, bucket), a power of two long and at most half
// full. A bucket is a list of (rule, code).
func (e *encoder) index() uint32 {
	size := uint32(1) << bits.Len(uint(2*len(e.buckets)))
	slots := make([]uint32, 2*size)
	for _, key := range slices.Sorted(maps.Keys(e.buckets)) {
		slot := firstSlot(Key(key), size)
		for slots[2*slot+1] != 0 {
			slot = (slot + 1) % size
		}
		slots[2*slot], slots[2*slot+1] = key, e.list(e.buckets[key])
	}
	return e.list(slots)
}

func firstSlot(key Key, size uint32) uint32 { return uint32(key^key>>15) & (size - 1) }

// Index is a view of the index.
type Index struct {
	f     *File
	slots int // offset of the first
	size  uint32
}

// Index returns the file's index.
func (f *File) Index() Index {
	ref := f.section(rootIndex)
	size := f.record(ref, 1).at(0) / 2
	if size == 0 || int(size) > len(f.body)/8 {
		panic(ErrDamaged)
	}
	return Index{f, int(ref) + 4, size}
}

// Bucket returns the clauses under a key.
func (x *Index) Bucket(key Key) Bucket {
	slot := firstSlot(key, x.size)
	for range x.size {
		entry := words(x.f.bytes(x.slots+8*int(slot), 8))
		if entry.at(0) == uint32(key) || entry.at(1) == 0 {
			return Bucket{x.f, x.f.list(entry.ref(1))}
		}
		slot = (slot + 1) & (x.size - 1)
	}
	panic(ErrDamaged)
}

// Bucket is a view of the clauses under one key.
type Bucket struct {
	f     *File
	words words
}

// Len returns the number of clauses.
func (b Bucket) Len() int { return b.words.len() / 2 }

// At returns a clause and its rule.
func (b Bucket) At(i int) (Rule, Code) {
	return Rule{b.f, b.words.ref(2 * i)}, Code{b.f, b.f.list(b.words.ref(2*i + 1))}
}
