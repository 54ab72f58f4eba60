package disk

import (
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"

	"rulec/runtime/pattern"
)

// folder is one that a walk has yet to list.
type folder struct {
	path, real string // as the walk reaches it, and with the links that it followed resolved
	ignores    ignores
}

// Walk implements action.Disk.
func (d *Disk) Walk(dir string, skip *pattern.Skip) iter.Seq[string] {
	var own pattern.Skip
	if skip != nil {
		own = *skip
	}
	// Ignore files have a say on dot files too, so those are not left out by name alone.
	byName := own
	byName.Hidden = false
	return func(yield func(string) bool) {
		dir := strings.TrimSuffix(dir, "/")
		queue, budget := []folder{{path: dir, real: dir}}, maxEntries
		heedsIgnores := own.Hidden || own.Ignored
		if heedsIgnores {
			queue[0].ignores = d.ignoresAbove(dir)
		}
		for ; len(queue) > 0 && budget > 0; queue = queue[1:] {
			at := queue[0]
			entries, _ := d.readDir(at.path, &budget)
			if heedsIgnores {
				at.ignores = d.enter(at.ignores, at.path, func(name string) bool { return holds(entries, name) })
			}
			for _, entry := range entries {
				name, file, isDir := pattern.Literal(entry.Name()), at.path+"/"+entry.Name(), entry.IsDir()
				real := file
				if at.real != at.path {
					real = at.real + "/" + entry.Name()
				}
				if own.FollowsLinks && mayBeLink(entry.Type()) {
					info, err := os.Stat(Native(file))
					real, isDir = d.Resolve(real), err == nil && info.IsDir()
				}
				switch {
				case byName.Leaves(name, isDir), isDir && name == ".git":
				case heedsIgnores && !own.Includes(name) && at.ignores.leave(file, isDir, &own):
				case isDir:
					queue = append(queue, folder{file, real, at.ignores})
				case own.AllButLinks && !mayBeLink(entry.Type()):
				case !yield(file), real != file && !yield(real):
					return
				}
			}
		}
	}
}

// holds reports whether entries, which are in order, have this name.
func holds(entries []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
	return found
}
