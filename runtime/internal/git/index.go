package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash"
	"slices"
	"sort"
	"strings"
)

// entry is a tracked file.
type entry struct {
	name string
	head string // its times, mode, size, object and flags, as the index has them
	// assumed is set if git takes it to be unchanged without a look.
	assumed bool
}

// Where the fields of an entry's head start.
const (
	changedAt  = 0
	modifiedAt = 8
	modeAt     = 24
	sizeAt     = 36
	objectAt   = 40
)

// Bits of an entry's flags, and of its extended flags.
const (
	assumeUnchanged = 0x8000
	extended        = 0x4000
	skipWorktree    = 0x4000
)

// maxIndex is the size of the index of a few million files.
const maxIndex = 512 << 20

var errIndex = errors.New("git's index is damaged, or in a format that is not known")

func uint32At(text string, at int) uint32 { return binary.BigEndian.Uint32([]byte(text[at : at+4])) }
func uint16At(text string, at int) uint16 { return binary.BigEndian.Uint16([]byte(text[at : at+2])) }

func (e *entry) object() string { return e.head[objectAt : len(e.head)-2] }

// isFile is false for a link, a submodule and the folder of a sparse checkout.
func (e *entry) isFile() bool { return uint32At(e.head, modeAt)>>12 == 0o10 }

func (r *Repository) newHash() hash.Hash {
	if r.Config.Get("extensions.objectformat") == "sha256" {
		return sha256.New()
	}
	return sha1.New() //nolint:gosec // git names its objects so
}

// readIndex fills in r.index, in order of name.
func (r *Repository) readIndex() error {
	if r.index != nil || r.Dir == "" {
		return nil
	}
	size := r.newHash().Size()
	entries, extensions, err := parseIndex(r.Dir+"/index", size)
	link := extensions["link"]
	r.cachedTrees = extensions["TREE"]
	if err != nil || len(link) <= size {
		r.index = entries
		return err
	}
	// A split index holds only the changes to a shared one.
	shared, _, err := parseIndex(r.Dir+"/sharedindex."+hex.EncodeToString([]byte(link[:size])), size)
	if err != nil {
		return err
	}
	deleted, rest := cutBitmap(link[size:], len(shared))
	replaced, _ := cutBitmap(rest, len(shared))
	if len(replaced) > len(entries) {
		return errIndex
	}
	for i, at := range replaced {
		entries[i].name = shared[at].name
		shared[at] = entries[i]
	}
	for _, at := range deleted {
		shared[at].name = ""
	}
	r.index = slices.DeleteFunc(append(shared, entries[len(replaced):]...), func(e entry) bool { return e.name == "" })
	slices.SortFunc(r.index, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	return nil
}

// parseIndex reads versions 2 to 4.
func parseIndex(file string, hashSize int) (entries []entry, extensions map[string]string, err error) {
	const headerSize, extensionHeader = 12, 8
	text, err := readFile(file, maxIndex)
	if text == "" || err != nil {
		return nil, nil, err
	}
	if len(text) < headerSize || text[:4] != "DIRC" || uint32At(text, 4) < 2 || uint32At(text, 4) > 4 {
		return nil, nil, errIndex
	}
	compressed, count, headSize := uint32At(text, 4) == 4, int(uint32At(text, 8)), objectAt+hashSize+2
	text = text[headerSize:]
	entries = make([]entry, 0, min(count, len(text)/headSize))
	for previous := ""; len(entries) < count; {
		if len(text) < headSize+2 {
			return nil, nil, errIndex
		}
		flags, at := uint16At(text, headSize-2), headSize
		e := entry{head: text[:headSize], assumed: flags&assumeUnchanged != 0}
		if flags&extended != 0 {
			e.assumed = e.assumed || uint16At(text, at)&skipWorktree != 0
			at += 2
		}
		dropped := len(previous)
		if compressed {
			number, length := offsetNumber(text[at:])
			dropped = number
			at += length
		}
		length := strings.IndexByte(text[at:], 0)
		if length < 0 || dropped < 0 || dropped > len(previous) {
			return nil, nil, errIndex
		}
		e.name = previous[:len(previous)-dropped] + text[at:at+length]
		at += length + 1
		if !compressed {
			at = (at + 7) &^ 7
		}
		entries, previous, text = append(entries, e), e.name, text[min(at, len(text)):]
	}
	extensions = map[string]string{}
	for len(text) >= extensionHeader+hashSize {
		end := min(len(text), extensionHeader+int(uint32At(text, 4)))
		extensions[text[:4]] = text[extensionHeader:end]
		text = text[end:]
	}
	return entries, extensions, nil
}

// offsetNumber reads git's encoding of a distance, and returns its length too. It is -1 if it does not end.
func offsetNumber(text string) (number, length int) {
	for i := range min(len(text), 8) {
		number = number<<7 | int(text[i]&0x7f)
		if text[i] < 0x80 {
			return number, i + 1
		}
		number++
	}
	return -1, 0
}

// cutBitmap returns the bits below limit that are set in an EWAH bitmap.
func cutBitmap(text string, limit int) (set []int, rest string) {
	const frame = 12 // the counts of bits and words before, and a position after
	if len(text) < frame || int(uint32At(text, 4)) > (len(text)-frame)/8 {
		return nil, ""
	}
	end := 8 + 8*int(uint32At(text, 4))
	bit, literals := 0, 0
	for at := 8; at < end; at += 8 {
		word := binary.BigEndian.Uint64([]byte(text[at : at+8]))
		length, isSet := 64, func(i int) bool { return word>>i&1 == 1 }
		if literals == 0 {
			// A run of equal bits, and then how many words stand for themselves.
			length, isSet = 64*int(uint32(word>>1)), func(int) bool { return word&1 == 1 }
			literals = int(word >> 33)
		} else {
			literals--
		}
		for i := 0; i < length && bit < limit; i++ {
			if isSet(i) {
				set = append(set, bit)
			}
			bit++
		}
	}
	return set, text[end+4:]
}

// search returns where a name is among entries, or would be.
func search(entries []entry, name string) (at int, found bool) {
	return sort.Find(len(entries), func(i int) int { return strings.Compare(name, entries[i].name) })
}

func has(entries []entry, name string) bool {
	_, found := search(entries, name)
	return found
}

func (r *Repository) entry(file string) *entry {
	at, found := search(r.index, file)
	if !found {
		return nil
	}
	return &r.index[at]
}

// Tracked reports whether the index has a file.
func (r *Repository) Tracked(file string) (bool, error) {
	err := r.readIndex()
	if r.entry(file) != nil {
		return true, err
	}
	// Paths are known only in lower case where the disk ignores case.
	sameName := func(e entry) bool { return strings.EqualFold(e.name, file) }
	return r.Config.Bool("core.ignorecase") && slices.ContainsFunc(r.index, sameName), err
}

// MayTrack is false only if the index has no such file, or for a folder, no file below it.
func (r *Repository) MayTrack(file string, folder bool) bool {
	if !folder {
		tracked, err := r.Tracked(file)
		return tracked || err != nil
	}
	if r.readIndex() != nil {
		return true
	}
	dir := file + "/"
	if r.Config.Bool("core.ignorecase") {
		return slices.ContainsFunc(r.index, func(e entry) bool { return len(e.name) >= len(dir) && strings.EqualFold(e.name[:len(dir)], dir) })
	}
	return r.tracksBelow(dir)
}

func (r *Repository) tracksBelow(dir string) bool { return len(r.below(dir)) > 0 }

// below returns the entries below dir, which is empty or ends in a slash.
func (r *Repository) below(dir string) []entry {
	first, _ := search(r.index, dir)
	rest := r.index[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].name, dir) })]
}
