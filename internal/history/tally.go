package history

import (
	"cmp"
	"maps"
	"slices"
)

// Tally counts keys in bounded memory. When it is full, it forgets the rarer half. So the counts
// of frequent keys hold, and any other may be too low.
type Tally[K comparable] struct {
	limit   int
	seen    int
	entries map[K]*Counted[K]
	// Overflowed says that some keys were forgotten.
	Overflowed bool
}

// Counted is a key and how often it came.
type Counted[K comparable] struct {
	Key   K   `json:"name"`
	Count int `json:"calls"`
	first int
}

// NewTally returns a tally of at most limit keys.
func NewTally[K comparable](limit int) *Tally[K] {
	return &Tally[K]{limit: limit, entries: map[K]*Counted[K]{}}
}

// Add counts a key once more.
func (t *Tally[K]) Add(key K) {
	if entry := t.entries[key]; entry != nil {
		entry.Count++
		return
	}
	if len(t.entries) == t.limit {
		for _, rare := range t.Top(t.limit)[t.limit/2:] {
			delete(t.entries, rare.Key)
		}
		t.Overflowed = true
	}
	t.seen++
	t.entries[key] = &Counted[K]{key, 1, t.seen}
}

// Top returns the n most frequent keys. Of two that are as frequent, the one that came first leads.
func (t *Tally[K]) Top(n int) []Counted[K] {
	sorted := slices.SortedFunc(maps.Values(t.entries), func(a, b *Counted[K]) int { return cmp.Or(b.Count-a.Count, a.first-b.first) })
	top := make([]Counted[K], min(n, len(sorted)))
	for i := range top {
		top[i] = *sorted[i]
	}
	return top
}
