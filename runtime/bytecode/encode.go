package bytecode

import (
	"crypto/sha256"
	"hash/crc32"
	"maps"
	"slices"
)

// Spec is a checked policy, ready to encode.
type Spec struct {
	Rules    []*RuleSpec
	Programs map[string]CommandSpec // by each of their names
	Settings map[string][]string
	Sets     map[string]*SetSpec // settings that hold patterns
}

// Encode lays a policy out as a file. The same Spec always gives the same bytes.
func Encode(spec *Spec) []byte {
	e := &encoder{
		body: make([]byte, 4), stored: map[string]Ref{},
		sets: map[*SetSpec]Ref{}, bodies: map[*BodySpec]Ref{}, buckets: map[uint32][]uint32{},
	}
	var root [rootSize]uint32
	root[rootPrograms] = encodeTable(e, spec.Programs, e.command)
	var rules, holds []uint32
	for _, rule := range spec.Rules {
		ref := e.rule(rule)
		if rules = append(rules, ref); rule.Tier == Hold {
			holds = append(holds, ref)
		}
	}
	root[rootRules], root[rootHolds], root[rootIndex] = e.list(rules), e.list(holds), e.index()
	root[rootSettings] = encodeTable(e, spec.Settings, e.texts)
	root[rootSets] = encodeTable(e, spec.Sets, e.set)
	rootRef := e.record(root[:]...)
	return seal(e.body, rootRef)
}

// seal puts the header and the checksums before a body.
func seal(body []byte, root uint32) []byte {
	hash := sha256.Sum256(body)
	file := appendWords([]byte(magic), Version, uint32(len(body)), root)
	file = append(file, hash[:headerSize-4-hashStart]...)
	file = appendWords(file, crc32.ChecksumIEEE(file))
	for block := range slices.Chunk(body, blockSize) {
		file = appendWords(file, crc32.ChecksumIEEE(block))
	}
	return append(file, body...)
}

type encoder struct {
	body    []byte
	stored  map[string]Ref
	sets    map[*SetSpec]Ref
	bodies  map[*BodySpec]Ref
	buckets map[uint32][]uint32 // by key: pairs of rule and code
}

func (e *encoder) store(record []byte) uint32 {
	ref, ok := e.stored[string(record)]
	if !ok {
		ref = Ref(len(e.body))
		e.stored[string(record)] = ref
		e.body = append(e.body, record...)
	}
	return uint32(ref)
}

func (e *encoder) record(values ...uint32) uint32 { return e.store(appendWords(nil, values...)) }

func (e *encoder) text(s string) uint32 {
	if s == "" {
		return 0
	}
	return e.store(append(appendWords(nil, uint32(len(s))), s...))
}

func (e *encoder) list(items []uint32) uint32 {
	if len(items) == 0 {
		return 0
	}
	return e.store(appendWords(appendWords(nil, uint32(len(items))), items...))
}

func (e *encoder) texts(items []string) uint32 { return encodeList(e, items, e.text) }

func encodeList[T any](e *encoder, items []T, encode func(T) uint32) uint32 {
	refs := make([]uint32, len(items))
	for i, item := range items {
		refs[i] = encode(item)
	}
	return e.list(refs)
}

// encodeTable keeps the keys beside the entries, so that a search touches few pages.
func encodeTable[T any](e *encoder, entries map[string]T, encode func(T) uint32) uint32 {
	if len(entries) == 0 {
		return 0
	}
	keys := slices.Sorted(maps.Keys(entries))
	values := make([]uint32, len(keys))
	identity := []byte("table")
	for i, key := range keys {
		values[i] = encode(entries[key])
		identity = append(appendWords(identity, values[i], uint32(len(key))), key...)
	}
	if ref, ok := e.stored[string(identity)]; ok {
		return uint32(ref)
	}
	ref := len(e.body)
	e.stored[string(identity)] = Ref(ref)
	e.body = appendWords(e.body, uint32(3*len(keys)))
	offset := len(e.body) + 12*len(keys)
	for i, key := range keys {
		e.body = appendWords(e.body, uint32(offset), uint32(len(key)), values[i])
		offset += len(key)
	}
	for _, key := range keys {
		e.body = append(e.body, key...)
	}
	return uint32(ref)
}
