package store

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rulec/internal/guard/folders"
	"rulec/internal/support/atomicfile"
	"rulec/runtime"
	"rulec/runtime/bytecode"
	"rulec/runtime/disk"
)

// A seal is an administrator's policy, compiled into the managed folder, where users cannot write. It is laid
// out as a cache file, but knows its inputs by their content, since a package or an MDM gives files new stamps.
// While it is stale, each call compiles the policy afresh: the user's cache never stands in for it.
const sealFormat = "rulec seal 1 "

// SealState says whether the hook can use a seal.
type SealState int

// The states.
const (
	Unsealed SealState = iota
	Stale
	Sealed
)

// sealFile returns the seal of the origin's managed layer, or of its Path.
func (o Origin) sealFile() string {
	if o.Path == "" {
		return filepath.Join(o.Managed, ".sealed")
	}
	return filepath.Join(folders.Managed(), ".sealed-"+hexChecksum([]byte(o.Path)))
}

func hexChecksum(data []byte) string { return strconv.FormatUint(uint64(crc32.ChecksumIEEE(data)), 16) }

func sealHeading() string { return sealFormat + runtime.Std().Policy().Hash() + "\n" }

// Seal returns the file that seals an origin, and its content. The origin and the result name the
// machine's own paths, and the inputs of built lie below root. Without bytecode, it seals that there is no policy.
func Seal(root string, origin Origin, built Built) (file string, content []byte) {
	manifest := []byte(sealHeading())
	for _, input := range slices.Compact(slices.Sorted(slices.Values(built.Inputs))) {
		path := input
		if below, ok := strings.CutPrefix(input, root); ok && root != "" {
			path = filepath.VolumeName(folders.Managed()) + below
		}
		manifest = append(manifest, digestOf(input)+"\t"+strconv.Quote(path)+"\n"...)
	}
	return Below(root, origin.sealFile()), slices.Concat(manifest, []byte{0}, built.Bytecode)
}

// WriteShared writes a file that every user must be able to read, whatever the umask.
func WriteShared(file string, content []byte) error {
	if err := MakeShared(filepath.Dir(file)); err != nil {
		return err
	}
	return atomicfile.Write(file, content, 0o644)
}

// MakeShared is WriteShared for a folder, and for those above it that are missing.
func MakeShared(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := MakeShared(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.Chmod(dir, 0o755)
}

// Below returns where a whole path lies in a package or an image, or the path itself if root is "".
func Below(root, path string) string {
	if root == "" {
		return path
	}
	return filepath.Join(root, path[len(filepath.VolumeName(path)):])
}

// digestOf notices a change to an administrator's file or folder. It need not resist forgery.
func digestOf(path string) string {
	file, err := disk.Open(path)
	if disk.IsAbsent(err) {
		return "absent"
	} else if err != nil {
		return "unreadable"
	}
	defer file.Close()
	var content bytes.Buffer
	if _, err := content.ReadFrom(file); err == nil {
		return hexChecksum(content.Bytes())
	}
	entries, err := file.ReadDir(-1)
	if err != nil {
		return "unreadable"
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if folders.IsSource(name) || folders.IsMisnamedSource(name) || entry.Type()&(fs.ModeDir|fs.ModeSymlink) != 0 && name[0] != '.' {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return "folder " + hexChecksum([]byte(strings.Join(names, "/")))
}

// OpenSeal returns the administrator's compiled policy, which is nil unless it is Sealed and has sources.
func OpenSeal(origin Origin) (*bytecode.File, SealState) {
	if origin.Managed == "" && !filepath.IsAbs(origin.Path) {
		return nil, Unsealed
	}
	data, err := contentOf(origin.sealFile())
	if disk.IsAbsent(err) {
		return nil, Unsealed
	}
	manifest, compiled, whole := bytes.Cut(data, []byte{0})
	if !whole || !isCurrent(string(manifest), sealHeading(), digestOf) {
		return nil, Stale
	}
	if len(compiled) == 0 {
		return nil, Sealed
	}
	policy, err := openLazily(compiled)
	if err != nil {
		return nil, Stale
	}
	return policy, Sealed
}

// openGuarded is openSources that takes an administrator's policy from its seal, if it has one.
func openGuarded(origin Origin, compile Compiler) (*runtime.Engine, error) {
	sealed, state := OpenSeal(origin)
	switch {
	case state == Stale && compile == nil:
		return nil, ErrNeedsCompiler
	case state == Stale:
		built, err := compile(origin)
		if err != nil {
			return nil, err
		}
		return runtime.Load(built.Bytecode)
	case state == Sealed && sealed == nil && origin.Path == "":
		origin.Managed = "" // it holds no policy
		return Open(origin, compile)
	case sealed == nil:
		return openSources(origin, compile)
	case origin.Path != "", origin == Origin{Managed: origin.Managed, State: origin.State}:
		return runtime.New(sealed), nil
	}
	engine, err := openSources(origin, compile)
	if err != nil {
		return nil, err
	}
	return engine.Under(sealed)
}
