// Package undo keeps copies of the files that calls destroy, and puts them back.
//
// The store is a folder that only its owner can enter. Version 1 holds:
//
//	objects/HASH    a file's content, named by its SHA-256
//	calls/TIME-ID   one call: a line of JSON for the call, and one for each path
//	stamps/PROJECT  the hashes of files that have not changed since they were read
//	lock            shared by those who keep or restore, and held alone to expire
//
// Everything is written under a temporary name and then renamed, and a call's record comes after all its
// objects. So a record that can be listed is complete, whenever a process was killed.
package undo

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"rulec/internal/guard/folders"
)

// Version is that of the store's layout and records. It names the folder that holds them.
const Version = 1

// Store is the copies of one user.
type Store struct{ dir string }

// Folder returns the folder that holds every version of the store, for a state folder that may be "".
func Folder(state string) (string, error) {
	state, err := folders.State(state)
	return filepath.Join(state, "undo"), err
}

// Open returns the store in a state folder, which may be "". It makes nothing yet.
func Open(state string) (*Store, error) {
	dir, err := Folder(state)
	return &Store{filepath.Join(dir, fmt.Sprint("v", Version))}, err
}

// Call is the record of one call.
type Call struct {
	Version int       `json:"v"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Project string    `json:"project"`
	// Text shows the call, with its secrets hidden.
	Text string `json:"text"`
	// Undoes is set on the record that an undo makes, to the ID of the call that it undid.
	Undoes string `json:"undoes,omitempty"`
	// Partly says that this undo restored only some of that call's paths.
	Partly bool `json:"partly,omitempty"`

	file string
	// written has, for each path that an undo of a later call has put back, when that content was first written.
	written map[Name]time.Time
}

// Kind says what was at a path.
type Kind string

// The kinds.
const (
	File   Kind = "file"
	Link   Kind = "link"
	Dir    Kind = "folder"
	Absent Kind = "absent"
	// MovedTo is an absent path to which the call moves files. An undo removes only their copies there.
	MovedTo Kind = "moved_to"
)

// Path is what was at one path before a call.
type Path struct {
	Path   Name        `json:"path"`
	Kind   Kind        `json:"kind"`
	Mode   fs.FileMode `json:"mode,omitempty"`
	Size   int64       `json:"size,omitempty"`
	Hash   string      `json:"sha256,omitempty"`
	Target Name        `json:"target,omitempty"`
	// Modified is when it had last been written, in nanoseconds.
	Modified int64 `json:"modified,omitempty"`
	// InCase says that the call was not known to touch it.
	InCase bool `json:"in_case,omitempty"`
}

func (s *Store) object(hash string) string { return filepath.Join(s.dir, "objects", hash) }

// has reports whether there is an object of the right size. A loss of power can leave one that is cut short.
func (s *Store) has(hash string, size int64) bool {
	if hash == "" {
		return false
	}
	info, err := os.Lstat(s.object(hash))
	return err == nil && info.Size() == size
}

func (s *Store) callsFolder() string { return filepath.Join(s.dir, "calls") }

// temporaryMark starts the name of a file that is not complete.
const temporaryMark = "."

// create starts a file that rename will complete.
func create(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, temporaryMark)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(dir, 0o700) == nil {
		return os.CreateTemp(dir, temporaryMark)
	}
	return file, err
}

// complete closes a file from create and gives it its name, or removes it if writing failed.
func complete(file *os.File, name string, err error) error {
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to report
	}
	return err
}

func writeWhole(name string, data []byte) error {
	file, err := create(filepath.Dir(name))
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return complete(file, name, err)
}

func hashOf(r io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, r)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Calls returns the records for which wanted holds, the latest first.
func (s *Store) Calls(wanted func(*Call) bool) (calls []*Call, err error) {
	entries, err := os.ReadDir(s.callsFolder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range slices.Backward(entries) {
		if strings.HasPrefix(entry.Name(), temporaryMark) {
			continue
		}
		// One that cannot be read has just expired, or was cut off by a loss of power.
		call := &Call{file: filepath.Join(s.callsFolder(), entry.Name())}
		if call.read(nil) == nil && wanted(call) {
			calls = append(calls, call)
		}
	}
	return calls, err
}

// Paths returns what the call's record holds, each folder before what is in it.
func (c *Call) Paths() (paths []Path, err error) {
	err = c.read(&paths)
	slices.SortStableFunc(paths, func(a, b Path) int { return strings.Compare(string(a.Path), string(b.Path)) })
	return paths, err
}

func (c *Call) read(paths *[]Path) error {
	file, err := os.Open(c.file)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := json.NewDecoder(bufio.NewReader(file))
	if err := decoder.Decode(c); err != nil {
		return err
	}
	if paths != nil && c.Version != Version {
		return fmt.Errorf("the call %s was recorded in format %d, and this rulec reads only format %d", c.ID, c.Version, Version)
	}
	for paths != nil && decoder.More() {
		var path Path
		if err := decoder.Decode(&path); err != nil {
			return c.damaged(err)
		}
		if !path.valid() {
			return c.damaged(fmt.Errorf("its entry for %q makes no sense", path.Path))
		}
		*paths = append(*paths, path)
	}
	return nil
}

func (c *Call) damaged(cause error) error {
	return fmt.Errorf("the record of the call %s is damaged: %w", c.ID, cause)
}

// valid keeps a record from naming anything but an object as a file's copy.
func (p *Path) valid() bool {
	name := string(p.Path)
	if !filepath.IsAbs(name) || filepath.Clean(name) != name {
		return false
	}
	hash, err := hex.DecodeString(p.Hash)
	return p.Kind == File && err == nil && len(hash) == sha256.Size || slices.Contains([]Kind{Link, Dir, Absent, MovedTo}, p.Kind)
}

// Later returns the folder of a store in a later format that lies beside this one, or "".
func (s *Store) Later() string {
	entries, _ := os.ReadDir(filepath.Dir(s.dir)) // there may be no store at all
	for _, entry := range entries {
		if version, err := strconv.Atoi(strings.TrimPrefix(entry.Name(), "v")); err == nil && version > Version {
			return filepath.Join(filepath.Dir(s.dir), entry.Name())
		}
	}
	return ""
}

// Record returns the file of the call's record.
func (c *Call) Record() string { return c.file }

// NoteEnd marks a record with the time at which a confined command of its call has ended.
// What changes after the last such time was not that call's doing.
func NoteEnd(record string) {
	now := time.Now()
	_ = os.Chtimes(record, now, now) // without it, an undo considers later changes too
}

// ended returns that time, which is zero if none was noted.
func (c *Call) ended() time.Time {
	info, err := os.Stat(c.file)
	if err != nil || !info.ModTime().After(c.Time) {
		return time.Time{}
	}
	return info.ModTime()
}
