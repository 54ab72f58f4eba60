package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path"
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/internal/support/parallel"
	"rulec/runtime/action"
)

// folder is one that a traversal has yet to list.
type folder struct {
	path, real string // as it is reached, and with the links on the way resolved
	ignores    ignores
	ignored    bool // it is entered only for the tracked files in it
}

// traversal lists folders breadth first: the project's own, and then those of dependencies.
type traversal struct {
	disk  *Disk
	skims func(name string) bool
	// visit is given each folder, and enters those in it that it wants. It returns false to end the traversal.
	visit           func(at folder, entries []action.Entry) bool
	queue, deferred []folder
	coverage        action.Coverage
	ended           bool
}

func (t *traversal) enter(next folder) {
	if t.skims != nil && t.skims(path.Base(next.path)) {
		t.deferred = append(t.deferred, next)
	} else {
		t.queue = append(t.queue, next)
	}
}

func (t *traversal) run() action.Coverage {
	t.coverage = action.Complete
	t.drain(cmp.Or(t.disk.ownBound, maxOwn), action.CutShort)
	t.skims = nil
	// Each gets a share, so that a large one does not hide a small one.
	left := maxSkimmed
	for i, next := range t.deferred {
		t.queue = []folder{next}
		left -= t.drain(max(minSkimmed, left/(len(t.deferred)-i)), action.Skimmed)
	}
	return t.coverage
}

// drain lists the queue's folders until a bound, past which the coverage is at most short.
func (t *traversal) drain(bound int, short action.Coverage) (spent int) {
	for len(t.queue) > 0 && !t.ended {
		level := t.queue
		t.queue = nil
		for next := range t.disk.listAhead(level, bound-spent) {
			if spent >= bound {
				t.coverage = min(t.coverage, short)
				return spent
			}
			entries, coverage := t.disk.readDir(next.path, bound-spent)
			t.coverage = min(t.coverage, max(coverage, short))
			spent += len(entries) + 1
			t.ended = !t.visit(next, entries)
			if t.ended {
				break
			}
		}
	}
	return spent
}

// listAhead yields each folder. Where there are many, other threads list the next ones meanwhile.
func (d *Disk) listAhead(folders []folder, bound int) iter.Seq[folder] {
	const atOnce = 16 // enough to outweigh handing them to another thread
	unlisted := func(f folder) bool {
		_, seen := d.folders[f.path]
		return !seen
	}
	if len(folders) <= atOnce || bound <= maxSkimmed || !slices.ContainsFunc(folders, unlisted) {
		return slices.Values(folders)
	}
	type listing struct {
		folder
		entries  []action.Entry
		coverage action.Coverage
	}
	listAll := func(some []folder) []listing {
		return collect.Map(some, func(f folder) listing {
			entries, coverage := list(f.path, maxEntries)
			return listing{f, entries, coverage}
		})
	}
	return func(yield func(folder) bool) {
		for listings := range parallel.Map(slices.Chunk(folders, atOnce), listAll) {
			for _, l := range listings {
				if l.coverage == action.Complete {
					collect.Put(&d.folders, l.path, l.entries)
				}
				if !yield(l.folder) {
					return
				}
			}
		}
	}
}

// Names implements action.Disk.
func (d *Disk) Names(dir string) []action.Entry {
	entries, _ := d.readDir(dir, maxEntries)
	return entries
}

// readDir lists a folder in order of name. It may stop after bound entries.
func (d *Disk) readDir(dir string, bound int) ([]action.Entry, action.Coverage) {
	entries, seen := d.folders[dir]
	coverage := action.Complete
	if !seen {
		entries, coverage = list(dir, bound)
	}
	if !seen && coverage == action.Complete {
		collect.Put(&d.folders, dir, entries)
	}
	d.listed += len(entries) + 1
	if d.bounded && d.listed > maxListed {
		panic(fmt.Errorf("it needs a look at more than the limit of %d files; split it into several calls", maxListed))
	}
	return entries, coverage
}

func list(dir string, bound int) ([]action.Entry, action.Coverage) {
	// The dot makes opening anything but a folder fail.
	file, err := Open(Native(dir) + "/.")
	switch {
	case IsAbsent(err):
		return nil, action.Complete
	case os.IsPermission(err): // nor can the call list it
		return nil, action.Skimmed
	case err != nil:
		if info, err := os.Stat(Native(dir)); err != nil || !info.IsDir() {
			return nil, action.Skimmed // such as a loop of links
		}
		return nil, action.CutShort
	}
	defer file.Close()
	found, err := file.ReadDir(bound + 1)
	entries := make([]action.Entry, len(found))
	for i, entry := range found {
		entries[i] = action.Entry{Name: entry.Name(), Folder: entry.IsDir(), Link: mayBeLink(entry.Type())}
	}
	slices.SortFunc(entries, func(a, b action.Entry) int { return strings.Compare(a.Name, b.Name) })
	if len(entries) > bound || err != nil && !errors.Is(err, io.EOF) && !IsAbsent(err) {
		return entries, action.CutShort
	}
	return entries, action.Complete
}

// has reports whether a folder holds a name. It costs no system call once the folder is listed.
func (d *Disk) has(dir, name string) bool {
	entries, listed := d.folders[dir]
	if !listed {
		return !d.link(dir + "/" + name).missing
	}
	_, found := slices.BinarySearchFunc(entries, name, compareName)
	return found
}

// isPlainFile reports whether a listing has shown a path to be neither a folder nor a link.
func (d *Disk) isPlainFile(file string) bool {
	slash := strings.LastIndexByte(file, '/')
	entries := d.folders[file[:max(0, slash)]]
	i, found := slices.BinarySearchFunc(entries, file[slash+1:], compareName)
	return found && !entries[i].Folder && !entries[i].Link
}

func compareName(entry action.Entry, name string) int { return strings.Compare(entry.Name, name) }
