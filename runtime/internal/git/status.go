package git

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"rulec/runtime/disk"
)

// Limits on one look at a checkout.
const (
	// maxEntries bounds the files and folders that are listed. What is ignored is not listed.
	maxEntries = 1_000_000
	// maxHashed bounds the bytes that are compared with the index. Past it, a file whose times differ counts as modified.
	maxHashed = 256 << 20
)

// Selection says which files a look is about.
type Selection struct {
	Paths Pathspec
	// Modified, Untracked and Ignored each take in those files. An Untracked file is one that is not ignored.
	Modified, Untracked, Ignored bool
	// EditIgnores, if set, returns the text that an ignore file will have by the time that git reads it.
	EditIgnores func(file, text string) string
	// Leaves, if set, picks the ignored files and folders that are left out all the same.
	Leaves func(file string, folder bool) bool
	// Meets, if set, is told of each untracked folder that is a repository of its own.
	Meets func(dir string)

	// others is set by Unsaved, and gathers the other repositories. Links and assumed files then count too.
	others *[]string
}

// stat is what git notices of a file. Times are in nanoseconds; changed is zero where the system has none.
type stat struct {
	regular                 bool
	size, modified, changed int64
}

// Changes returns the selected files that are on the disk, and whose content the index does not have, in order.
// Links and other repositories are left out, since git takes in none of their content.
// With an error, there may be more.
func (r *Repository) Changes(s Selection) ([]string, error) {
	if err := r.readIndex(); err != nil {
		return nil, err
	}
	var modified []string
	var group sync.WaitGroup
	if s.Modified && len(r.index) > 0 {
		index, _ := lstat(r.Dir + "/index")
		var hashed atomic.Int64
		differs := func(e *entry, found stat, ok bool) bool {
			return ok && r.differs(e, found, &s, index.modified, &hashed)
		}
		wanted := func(e *entry) bool { return (!e.assumed || s.others != nil) && s.Paths.Match(e.name) }
		group.Go(func() { modified = r.pickOnDisk(wanted, differs) })
	}
	w := walk{ignorer: r.ignorer(s.EditIgnores), Selection: s}
	var err error
	if s.Untracked || s.Ignored {
		err = w.folder("", w.outermost(), false)
	}
	group.Wait()
	files := append(w.files, modified...)
	slices.Sort(files)
	return slices.Compact(files), err
}

// Selects reports whether a file would be among the Changes once it had been written.
func (r *Repository) Selects(s Selection, file string) (bool, error) {
	if !s.Paths.Match(file) {
		return false, nil
	}
	tracked, err := r.Tracked(file)
	switch {
	case tracked:
		return s.Modified, err
	case r.ignorer(s.EditIgnores).ignored(file, false):
		return s.Ignored, err
	}
	return s.Untracked, err
}

// pickOnDisk looks at the file of each wanted entry, and returns the names of those that it picks, in order.
// Most of the time goes to system calls, which several threads make side by side.
func (r *Repository) pickOnDisk(wanted func(*entry) bool, picks func(e *entry, found stat, ok bool) bool) []string {
	const entriesPerThread = 2000
	threads := min(runtime.GOMAXPROCS(0), 1+len(r.index)/entriesPerThread)
	picked := make([][]string, threads)
	look, done := lstatIn(r.Top)
	defer done()
	var group sync.WaitGroup
	for thread := range threads {
		part := r.index[thread*len(r.index)/threads : (thread+1)*len(r.index)/threads]
		group.Go(func() {
			for i := range part {
				e := &part[i]
				if !wanted(e) {
					continue
				}
				if found, ok := look(e.name); picks(e, found, ok) {
					picked[thread] = append(picked[thread], e.name)
				}
			}
		})
	}
	group.Wait()
	return slices.Concat(picked...)
}

// differs reports whether what was found on the disk counts as a modification of an entry.
func (r *Repository) differs(e *entry, found stat, s *Selection, indexed int64, hashed *atomic.Int64) bool {
	if !found.regular {
		return s.others != nil && !e.matches(found)
	}
	// A file that was written in the same instant as the index may have changed again unnoticed.
	if e.isFile() && e.matches(found) && found.modified < indexed {
		return false
	}
	size := uint32At(e.head, sizeAt)
	return size != 0 && size != uint32(found.size) || hashed.Add(found.size) > maxHashed || !r.hasContent(e, found.size)
}

func (e *entry) matches(found stat) bool {
	sameTime := func(at int, time int64) bool {
		nanoseconds := uint32At(e.head, at+4)
		return uint32At(e.head, at) == uint32(time/1e9) && (nanoseconds == 0 || nanoseconds == uint32(time%1e9))
	}
	return uint32At(e.head, sizeAt) == uint32(found.size) && sameTime(modifiedAt, found.modified) &&
		(found.changed == 0 || sameTime(changedAt, found.changed))
}

func (r *Repository) hasContent(e *entry, size int64) bool {
	hash := r.newHash()
	fmt.Fprintf(hash, "blob %d\x00", size)
	if size > 0 {
		file, err := disk.Open(disk.Native(r.Top + "/" + e.name))
		if err != nil {
			return false
		}
		defer file.Close()
		if _, err := io.CopyN(hash, file, size); err != nil {
			return false
		}
	}
	return string(hash.Sum(nil)) == e.object()
}

// walk finds the files that are not tracked.
type walk struct {
	ignorer
	Selection
	files  []string
	listed int
}

// folder lists dir, which is empty or ends in a slash.
func (w *walk) folder(dir string, in ignores, ignored bool) error {
	entries, err := readDir(w.Top + "/" + dir)
	w.listed += len(entries)
	if w.listed > maxEntries {
		err = cmp.Or(err, fmt.Errorf("the number of files %w", ErrTooLarge))
	}
	if err != nil {
		return err
	}
	hasIgnores := w.EditIgnores != nil
	for _, entry := range entries {
		if entry.Name() == ".git" && dir != "" && w.isOtherRepository(dir) {
			if w.Meets != nil && !has(w.index, strings.TrimSuffix(dir, "/")) {
				w.Meets(w.Top + "/" + strings.TrimSuffix(dir, "/"))
			}
			if w.others != nil {
				*w.others = append(*w.others, strings.TrimSuffix(dir, "/"))
			}
			return nil
		}
		hasIgnores = hasIgnores || entry.Name() == ".gitignore"
	}
	if hasIgnores {
		in = w.enter(in, dir)
	}
	tracked := w.below(dir)
	for _, entry := range entries {
		file, isDir := dir+entry.Name(), entry.IsDir()
		switch {
		case entry.Name() == ".git", isDir && !w.Paths.reaches(file):
			continue
		case !isDir && (!entry.Type().IsRegular() && w.others == nil || has(tracked, file) || !w.Paths.Match(file)):
			continue
		}
		ignored := ignored || w.names(in, file, isDir)
		switch {
		case ignored && (!w.Ignored || w.Leaves != nil && w.Leaves(file, isDir)):
		case isDir:
			if err := w.folder(file+"/", in, ignored); err != nil {
				return err
			}
		case ignored || w.Untracked:
			w.files = append(w.files, file)
		}
	}
	return nil
}

// isOtherRepository reports whether git stops at a folder that has a .git. It goes on if it tracks files there.
func (w *walk) isOtherRepository(dir string) bool {
	if w.tracksBelow(dir) {
		return false
	}
	_, gitDir := new(disk.Disk).Checkout(w.Top + "/" + strings.TrimSuffix(dir, "/"))
	return gitDir != "" && HasHead(gitDir)
}
