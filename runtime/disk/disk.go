// Package disk is the view of this machine that a live call gets: links, globs, small files and git.
package disk

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
)

const (
	// maxEntries bounds the listing of a folder that is expected to be small.
	maxEntries = 4000
	// maxOwn bounds one look at a project's own files.
	maxOwn = 250_000
	// maxSkimmed is what the dependency folders of one look share, though each gets at least minSkimmed.
	maxSkimmed, minSkimmed = 8000, 200
	// maxListed bounds all the looks of a hook's call. Past it Disk panics, which the engine returns as an error.
	maxListed = 8 * maxOwn
	// maxFileSize bounds a script or manifest that is read.
	maxFileSize = 1 << 20
	// maxLinks is the number of links after which kernels give up too.
	maxLinks = 40
	// maxDepth bounds the folders in which the top of a checkout, or an ignore file, is looked for.
	maxDepth = 100
)

// Disk implements action.Disk. It remembers what it has read, so it serves one call,
// or several that are judged at the same moment.
type Disk struct {
	links    map[string]link
	heads    map[head]content
	folders  map[string][]action.Entry // those that were listed whole
	lists    map[listPlace]*listState
	last     struct{ dir, branch string }
	checkout struct{ dir, top, gitDir string }
	listed   int
	bounded  bool
	ownBound int // in place of maxOwn, for tests
}

// Native turns a clean path into one that the operating system takes.
func Native(clean string) string {
	if runtime.GOOS == "windows" && len(clean) >= 2 && (len(clean) == 2 || clean[2] == '/') {
		return clean[1:2] + ":" + filepath.FromSlash(path.Join("/", clean[2:]))
	}
	return clean
}

// link is what a name holds: the target of a link, or "" for anything else.
type link struct {
	target  string
	missing bool
}

func (d *Disk) link(name string) link {
	found, seen := d.links[name]
	if !seen {
		target, err := readLink(name) // any other error means that it is no link
		found = link{target, IsAbsent(err) || failedWith(err, syscall.ENAMETOOLONG)}
		collect.Put(&d.links, name, found)
	}
	return found
}

// mayBeLink also holds for a junction, which Go reports as irregular and as no folder.
func mayBeLink(kind fs.FileMode) bool { return kind == fs.ModeSymlink || kind == fs.ModeIrregular }

// IsAbsent reports whether an error from package os says that a path is not there.
func IsAbsent(err error) bool { return os.IsNotExist(err) || failedWith(err, syscall.ENOTDIR) }

// failedWith spares the hook the method tables that errors.Is builds on its first use.
func failedWith(err error, errno syscall.Errno) bool {
	failure, ok := err.(*fs.PathError) //nolint:errorlint // package os wraps just once
	return ok && failure.Err == errno  //nolint:errorlint
}

// Open opens a file for reading, and never waits on a pipe. That also saves four of os.Open's system calls.
func Open(name string) (*os.File, error) { return os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) }

// Resolve implements action.Disk. Unlike filepath.EvalSymlinks, it follows links to files that do not exist yet.
func (d *Disk) Resolve(name string) string {
	done, followed := "/", 0
	var missing []string // the names after done, of which the first is not there
	for name != "" {
		var next string
		next, name, _ = strings.Cut(name, "/")
		switch {
		case next == "" || next == ".":
		case next == ".." && len(missing) > 0:
			missing = missing[:len(missing)-1]
		case next == "..":
			done = path.Dir(done)
		case len(missing) > 0:
			missing = append(missing, next)
		default:
			candidate := strings.TrimSuffix(done, "/") + "/" + next
			switch found := d.link(candidate); {
			case found.missing:
				missing = append(missing, next)
			// The links in /proc and /dev/fd would be this process's own.
			case found.target != "" && followed < maxLinks && done != "/proc" && done != "/dev":
				followed, name = followed+1, found.target+"/"+name
				if strings.HasPrefix(found.target, "/") {
					done = "/"
				}
			default:
				done = candidate
			}
		}
	}
	return path.Join(done, strings.Join(missing, "/"))
}

// Follow implements action.Disk.
func (d *Disk) Follow(name string) (real string, exists bool) {
	found := d.link(name)
	if found.target != "" {
		return d.Resolve(name), true
	}
	return name, !found.missing
}

// Variable implements action.Disk.
func (*Disk) Variable(name string) string { return Folder(os.Getenv(name)) }
