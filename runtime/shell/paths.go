package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

const (
	// firstPipe is the first descriptor that stands for a process substitution.
	firstPipe = 1000
	// maxPath is the longest path that any system takes. Only the ends of a longer one are looked at.
	maxPath = 4096
	// maxNamed is how many files a glob may name for them to be matched one by one.
	maxNamed = 64
	// maxListed is a number of names that a bounded look at one folder is sure to reach.
	maxListed = 1000
)

// path adds an action on a path, unless that only names a stream.
func (w *walker) path(a action.Action) []*action.Action {
	name := string(a.Subject)
	if name == "" || !w.spend(len(name)+len(a.Cwd)) {
		return nil
	}
	if device, ok := strings.CutPrefix(name, "/dev/"); ok && a.Kind != action.Delete && a.Kind != action.Script {
		if open, isStream := w.device(device, a.Kind); isStream {
			return open
		}
	}
	if len(name) > maxPath {
		a.Subject = pattern.Value(name[:maxPath/2]) + pattern.Any + pattern.Value(name[len(name)-maxPath/2:])
	}
	if files := w.filesNamed(&a); files != nil {
		var added []*action.Action
		for _, a.Subject = range files {
			added = append(added, w.call.AddPath(a)...)
		}
		return added
	}
	return w.call.AddPath(a)
}

// device reports whether a name under /dev is a stream, and returns what is open behind it.
// Linux opens a descriptor's file anew, so an input that is written to is no stream.
func (w *walker) device(name string, kind action.Kind) (open []*action.Action, isStream bool) {
	switch name {
	case "null", "stdout", "stderr", "tty", "fd/1", "fd/2":
		return nil, true
	case "stdin", "fd/0", "zero", "random", "urandom":
		return nil, kind != action.Write
	}
	number, isDescriptor := strings.CutPrefix(name, "fd/")
	n, err := strconv.Atoi(number)
	if !isDescriptor || err != nil {
		return nil, false
	}
	open = w.descriptors[number]
	reversed := func(a *action.Action) bool {
		return a.Kind == action.Read && kind == action.Write || a.Kind == action.Write && kind == action.Read
	}
	return open, n >= firstPipe || !slices.ContainsFunc(open, reversed)
}

// filesNamed returns the files that a read's glob names on a live call, or nil if they are not certain.
func (w *walker) filesNamed(a *action.Action) (files []pattern.Value) {
	disk := w.call.Place.Disk
	if disk == nil || a.Kind != action.Read || !a.Local() || a.Subject.Known() || strings.ContainsAny(string(a.Subject), string(pattern.Any+pattern.Name+pattern.Number)) {
		return nil
	}
	dir, last := path.Split(string(a.Subject))
	glob, folder := pattern.Value(last), w.call.Resolve(&a.Site, pattern.Value(dir))
	if w.call.Place.Folds() {
		glob = pattern.Value(strings.ToLower(last))
	}
	if !folder.Known() || folder == "/" || glob.Has(pattern.Deep) || len(w.call.Writers(folder)) > 0 || !w.canLook() || !w.spend(diskWork) {
		return nil
	}
	listed := 0
	for match := range disk.Glob(folder + "/" + pattern.Name) {
		file := w.call.Place.Clean("", pattern.Literal(match))
		name := pattern.Value(path.Base(string(file)))
		if pattern.Match(glob, name) != pattern.No && (name[0] != '.' || glob[0] == '.') {
			files = append(files, file)
		}
		if listed++; listed == maxListed || len(files) > maxNamed {
			return nil
		}
	}
	return files
}
