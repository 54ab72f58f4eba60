package pack

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"rulec/grammar"
	"rulec/internal/guard/folders"
	"rulec/internal/support/atomicfile"
	"rulec/internal/support/bounded"
	"rulec/internal/support/plainjson"
)

// The names of what lies beside a policy that uses packs. The second is hidden, so that the policy's own
// folder does not take its files in.
const (
	LockFile     = "rulec.lock"
	VendorFolder = ".rulec-packs"
)

const lockVersion = 1

// Lock pins each pack of the policies in one folder.
type Lock struct {
	Version int            `json:"version"`
	Packs   map[string]Pin `json:"packs"` // by address
}

// Pin is one state of a pack.
type Pin struct {
	Commit string `json:"commit"`
	SHA256 string `json:"sha256"`
}

// ReadLock returns the lock in a folder, or an empty one.
func ReadLock(dir string) (*Lock, error) {
	file, lock := filepath.Join(dir, LockFile), &Lock{Packs: map[string]Pin{}}
	text, err := bounded.ReadFile(file, bounded.MaxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return lock, nil
	} else if err != nil {
		return nil, err
	}
	sound := json.Unmarshal([]byte(grammar.Normalize(string(text))), lock) == nil && lock.Packs != nil && lock.Version == lockVersion
	if lock.Version > lockVersion {
		return nil, fmt.Errorf("%s was written by a newer rulec", file)
	}
	for _, pin := range lock.Packs {
		sound = sound && IsCommit(pin.Commit) && isHex(pin.SHA256, sha256.Size)
	}
	if !sound {
		return nil, fmt.Errorf("%s is damaged, perhaps by a merge; restore it, or delete it and run `rulec update`", file)
	}
	return lock, nil
}

// IsCommit reports whether text is the whole name of a commit, by SHA-1 or SHA-256.
func IsCommit(text string) bool { return isHex(text, 20) || isHex(text, 32) }

func isHex(text string, size int) bool {
	decoded, err := hex.DecodeString(text)
	return err == nil && len(decoded) == size
}

// Write replaces the lock in a folder.
func (l *Lock) Write(dir string) error {
	file := filepath.Join(dir, LockFile)
	if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", file) // a repository's link could lead anywhere
	}
	return atomicfile.Write(file, plainjson.File(Lock{lockVersion, l.Packs}), 0o644)
}

// Vendored returns where the policy in dir keeps its own copy of a pack.
func Vendored(dir string, a Address) string {
	sum := sha256.Sum256([]byte(a.String()))
	return filepath.Join(dir, VendorFolder, fmt.Sprintf("%s-%x", a.Name(), sum[:4]))
}

// Fetched returns where the user keeps a pack, for all their clones and worktrees.
func (p Pin) Fetched() (string, error) {
	state, err := folders.State("")
	return filepath.Join(state, "packs", p.SHA256[:32]), err
}
