package shell

import (
	"path"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// meetLinks covers, on a live call, the links in what is copied or moved, and those that it is copied over.
func (c *invocation) meetLinks(written, destination pattern.Value) {
	if !c.live() || c.isRemote(written) {
		return
	}
	source := c.call.Place.Clean(c.cwds[0], shortened(written))
	if pattern.Floats(source) {
		return // it is in doubt already
	}
	sources := []string{string(source)}
	if !source.Known() {
		sources, _ = c.glob(source)
	}
	carries := false
	for _, from := range sources {
		carries = carries || c.holdsLink(from)
		to := destination
		if !to.Known() {
			to = pattern.Value(path.Dir(string(to))+"/") + pattern.Literal(path.Base(from))
		}
		if to.Known() && c.Traits.Has(bytecode.Recursive) && !c.Traits.Has(bytecode.Moves) {
			c.writeThroughLinks(from, string(to))
		}
	}
	if carries { // from their new place, they may lead anywhere
		c.pendingLinks = append(c.pendingLinks, [2]pattern.Value{destination + anywhere, anywhere})
	}
}

// writeThroughLinks shows the denies where a folder's files land if the destination has links of their names.
func (c *invocation) writeThroughLinks(from, to string) {
	// One look at the destination spares most copies a test of each file.
	if !c.holdsLink(to) {
		return
	}
	for file := range c.call.Place.Disk.Walk(from, nil) {
		if copied := to + file[len(path.Clean(from)):]; c.isLink(copied) {
			write := c.action(action.Write, pattern.Literal(copied))
			write.Command, write.Content, write.Standing = c.command, pattern.Any, action.Guessed
			c.path(write)
		}
	}
}

func (w *walker) holdsLink(file string) bool {
	holds, seen := w.linked[file]
	if seen {
		return holds
	}
	holds = w.isLink(file)
	for range w.call.Place.Disk.Walk(file, &pattern.Skip{AllButLinks: true}) {
		holds = true
		break
	}
	if w.linked == nil {
		w.linked = map[string]bool{}
	}
	w.linked[file] = holds
	return holds
}

func (w *walker) isLink(file string) bool {
	disk := w.call.Place.Disk
	return disk.Resolve(file) != path.Join(disk.Resolve(path.Dir(file)), path.Base(file))
}
