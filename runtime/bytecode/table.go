package bytecode

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"
)

// A table maps strings to references. It is a head, open-addressed slots, and the entries in
// order of key, each a reference and a string. A slot is its entry's offset in the table.
const (
	tableSlots   = iota // their number, a power of two
	tableLongest        // the length of the longest key
	tableEnd
	tableHead
)

// hash is FNV-1a, with its high bits, which mix better, folded into the low ones.
func hash(key string) uint32 {
	h := uint32(2166136261)
	for i := range len(key) {
		h = (h ^ uint32(key[i])) * 16777619
	}
	return h ^ h>>15
}

type tableEntry struct {
	key   string
	value uint32
}

func byKey(a, b tableEntry) int { return strings.Compare(a.key, b.key) }

// table takes entries in order of key.
func (e *encoder) table(entries []tableEntry) uint32 {
	if len(entries) == 0 {
		return 0
	}
	slots, longest := uint32(1)<<bits.Len(uint(len(entries)*3/2)), 0
	size := 4 * (tableHead + int(slots))
	for _, entry := range entries {
		size += 8 + len(entry.key)
	}
	table := make([]byte, 4*(tableHead+slots), size)
	word := func(i uint32) []byte { return table[4*i:] }
	for _, entry := range entries {
		slot := hash(entry.key) % slots
		for binary.LittleEndian.Uint32(word(tableHead+slot)) != 0 {
			slot = (slot + 1) % slots
		}
		binary.LittleEndian.PutUint32(word(tableHead+slot), uint32(len(table)))
		table = append(appendWords(table, entry.value, uint32(len(entry.key))), entry.key...)
		longest = max(longest, len(entry.key))
	}
	copy(table, appendWords(nil, slots, uint32(longest), uint32(len(table))))
	return e.store(table)
}

func (f *File) entry(at int) (key string, value Ref) {
	head := f.record(Ref(at), 2)
	return f.bytes(at+8, int(head.at(1))), head.ref(0)
}

// lookUp returns the value of a key in a table.
func (f *File) lookUp(table Ref, key string) (Ref, bool) {
	if table == 0 {
		return 0, false
	}
	head := f.record(table, tableHead)
	if len(key) > int(head.at(tableLongest)) {
		return 0, false
	}
	slots, slot := head.at(tableSlots), hash(key)
	for range slots {
		at := f.word(table + Ref(4*(tableHead+slot&(slots-1))))
		if at == 0 {
			return 0, false
		}
		if found, value := f.entry(int(table) + int(at)); found == key {
			return value, true
		}
		slot++
	}
	panic(ErrDamaged)
}

// roomIn returns a bound on the number of a table's entries.
func (f *File) roomIn(table Ref) int {
	if table == 0 {
		return 0
	}
	return int(f.record(table, tableHead).at(tableSlots))
}

// entries lists a table in order of key.
func (f *File) entries(table Ref) iter.Seq2[string, Ref] {
	return func(yield func(string, Ref) bool) {
		if table == 0 {
			return
		}
		head := f.record(table, tableHead)
		for at := 4 * (tableHead + int(head.at(tableSlots))); at < int(head.at(tableEnd)); {
			key, value := f.entry(int(table) + at)
			at += 8 + len(key)
			if !yield(key, value) {
				return
			}
		}
	}
}

// keys lists those of a table of the root, in order.
func (f *File) keys(section int) (keys []string) {
	for key := range f.entries(f.section(section)) {
		keys = append(keys, key)
	}
	return keys
}
