package store

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"rulec/internal/atomicfile"
	"rulec/runtime"
	"rulec/runtime/bytecode"
)

// A cache file is a manifest, a NUL, and bytecode. The manifest's first line holds the hash of
// std and the policy's path. Each other line is a fingerprint, a tab and a quoted path.

func openSources(path, cacheDir string, compile Compiler) (*runtime.Engine, error) {
	if _, err := os.Stat(path); err != nil && compile == nil && !strings.HasPrefix(path, Std+"/") {
		return nil, err
	} else if err == nil {
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	heading := runtime.Std().Policy().Hash() + " " + strconv.Quote(path) + "\n"
	cached := filepath.Join(cacheDir, strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(path))), 16)+".cache")
	if policy := openCached(cached, heading); policy != nil {
		return runtime.New(policy), nil
	}
	if compile == nil {
		return nil, ErrNeedsCompiler
	}
	built, err := compile(path)
	if err != nil {
		return nil, err
	}
	// Without a cache each call compiles again, which is slow but right.
	if manifest, ok := built.manifest(heading); ok && os.MkdirAll(cacheDir, 0o700) == nil {
		_ = atomicfile.Write(cached, slices.Concat([]byte(manifest), []byte{0}, built.Bytecode), 0o600)
	}
	return runtime.Load(built.Bytecode)
}

// openCached returns nil if the cache is missing, stale or damaged.
func openCached(cached, heading string) *bytecode.File {
	data, err := mapFile(cached)
	if err != nil {
		return nil
	}
	manifest, compiled, _ := bytes.Cut(data, []byte{0})
	entries, ok := strings.CutPrefix(string(manifest), heading)
	if !ok {
		return nil
	}
	for line := range strings.Lines(entries) {
		recorded, quoted, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if path, err := strconv.Unquote(quoted); err != nil || fingerprint(path) != recorded {
			return nil
		}
	}
	policy, _ := bytecode.Open(compiled) // nil on an error
	return policy
}

// manifest reports false if a source changed while it was being compiled.
func (b *Built) manifest(heading string) (string, bool) {
	for _, path := range slices.Concat(slices.Sorted(maps.Keys(b.Sources)), b.Folders) {
		heading += fingerprint(path) + "\t" + strconv.Quote(path) + "\n"
		if text, isSource := b.Sources[path]; isSource {
			if now, err := os.ReadFile(path); err != nil || string(now) != text {
				return "", false
			}
		}
	}
	return heading, true
}

// readWhole is the size up to which a source is compared by content, since an edit may leave size and time as they were.
const readWhole = 64 << 10

func fingerprint(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "missing"
	}
	var content []byte
	switch {
	case info.IsDir():
		entries, _ := os.ReadDir(path) // one that cannot be listed differs from any that can
		for _, entry := range entries {
			if entry.IsDir() || strings.EqualFold(filepath.Ext(entry.Name()), ".gate") {
				content = append(append(content, entry.Name()...), 0)
			}
		}
	case info.Size() > readWhole || !info.Mode().IsRegular():
		return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
	default:
		content, _ = os.ReadFile(path)
	}
	return strconv.Itoa(len(content)) + " " + strconv.FormatUint(uint64(crc32.ChecksumIEEE(content)), 16)
}
