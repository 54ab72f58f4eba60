package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"rulec/internal/guard/folders"
)

// A mount needs something to lie on. So while a command runs, an empty folder stands wherever an absent path
// is protected. Git does not show it. Removing it would end the protection for every command that relies on
// it, so each holds a lease, and a placeholder goes when no lease names it.

// lease is one command's claim on placeholders. Its file is locked for as long as the launcher lives.
type lease struct {
	Paths []string
	// Namespace is set when the launcher has ended before the last of the command's processes.
	Namespace string

	folder string
	file   *flock.Flock
}

func leasesIn(folder string) string { return filepath.Join(folder, "leases") }

func lockLeases(folder string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(folder, "lock"))
	return lock, lock.Lock()
}

// reserve makes the placeholders that a plan needs. It drops a limit whose folder nobody can write in.
func reserve(plan *Plan, folder string) (*lease, error) {
	l := &lease{folder: folder}
	for _, limit := range plan.Limits {
		if limit.Absent {
			l.Paths = append(l.Paths, limit.Path)
		}
	}
	if len(l.Paths) == 0 {
		return l, nil
	}
	lock, err := lockLeases(folder)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := os.MkdirAll(leasesIn(folder), 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(leasesIn(folder), "")
	if err != nil {
		return nil, err
	}
	l.file = flock.New(file.Name())
	if err := errors.Join(file.Close(), l.file.Lock(), l.write()); err != nil {
		return nil, err
	}
	for _, path := range l.Paths {
		if err := os.Mkdir(path, folders.PlaceholderMode); err != nil && !errors.Is(err, fs.ErrExist) {
			return l, fmt.Errorf("a protected path could not be held: %w", err)
		}
	}
	return l, nil
}

func (l *lease) write() error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return os.WriteFile(l.file.Path(), data, 0o600)
}

// outlive keeps the lease, even past the launcher's death, while a process is left in a mount namespace.
func (l *lease) outlive(namespace string) {
	if l.file != nil {
		l.Namespace = namespace
		_ = l.write() // without it, the lease only ends with the launcher
	}
}

// release ends the lease, unless processes are left that rely on it.
func (l *lease) release(processesLeft bool) {
	if l == nil || l.file == nil {
		return
	}
	if !processesLeft && l.Namespace != "" {
		l.outlive("")
	}
	_ = l.file.Close()
	Sweep(l.folder)
}

// Sweep removes the placeholders that no running command relies on. It costs one system call when there are none.
func Sweep(folder string) {
	dir := leasesIn(folder)
	if _, err := os.Lstat(dir); err != nil {
		return
	}
	lock, err := lockLeases(folder)
	if err != nil {
		return // the next sweep tries again
	}
	defer lock.Close()
	entries, _ := os.ReadDir(dir)
	var live, dead, ended []string
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		if l, holds := readLease(file); holds {
			live = append(live, l.Paths...)
		} else {
			dead, ended = append(dead, l.Paths...), append(ended, file)
		}
	}
	for _, path := range dead {
		if !slices.Contains(live, path) {
			removePlaceholder(path)
		}
	}
	for _, file := range append(ended, dir) {
		_ = os.Remove(file) // the folder goes only with the last lease
	}
}

func readLease(file string) (l lease, holds bool) {
	data, _ := os.ReadFile(file)
	_ = json.Unmarshal(data, &l) // one that was never written names nothing
	lock := flock.New(file)
	defer lock.Close()
	free, err := lock.TryLock()
	return l, err != nil || !free || l.Namespace != "" && inUse(l.Namespace)
}

// removePlaceholder leaves a folder that somebody has put a file in, as an ordinary one.
func removePlaceholder(path string) {
	info, err := os.Lstat(path)
	if err == nil && info.IsDir() && info.Mode()&fs.ModeSticky != 0 && os.Remove(path) != nil {
		_ = os.Chmod(path, info.Mode().Perm())
	}
}

// inUse reports whether some process is in a mount namespace.
func inUse(namespace string) bool {
	for _, entry := range list("/proc") {
		if name := entry.Name(); name[0] <= '9' {
			if target, _ := os.Readlink("/proc/" + name + "/ns/mnt"); target == namespace {
				return true
			}
		}
	}
	return false
}
