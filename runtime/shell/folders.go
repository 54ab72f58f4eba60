package shell

import (
	"slices"
	"strings"

	"rulec/runtime/pattern"
)

// changeFolder follows cd, pushd and popd, any of which may fail.
func (w *walker) changeFolder(name string, args []word) result {
	w.builtinAction(name, args)
	failed := w.state
	physical := false
	for len(args) > 0 && (args[0].Value == "-P" || args[0].Value == "-L") {
		physical, args = physical || args[0].Value == "-P", args[1:]
	}
	args = dropDashes(args)
	stack := w.stack
	w.stack = nil // with zsh's auto_pushd, any change of folder moves it
	var next []pattern.Value
	switch {
	case name == "popd" && len(args) == 0 && len(stack) > 0:
		next, w.stack = stack[len(stack)-1], stack[:len(stack)-1]
	case name == "popd" || len(args) > 1 || len(args) == 0 && name == "pushd":
	case len(args) == 0:
		next = w.folders(w.lookup("HOME").Value, false)
	case args[0].Value == "-":
		next = w.oldCwds
	case args[0].Splits || strings.IndexAny(string(args[0].Value), "-+") == 0:
	default:
		if next = w.folders(args[0].Value, physical); name == "pushd" && len(stack) < maxUnrolled {
			w.stack = append(slices.Clip(stack), w.cwds)
		}
	}
	if next == nil {
		next = []pattern.Value{anywhere}
	}
	w.oldCwds = w.cwds
	w.moveTo(next)
	var out stream
	if name != "cd" || len(args) > 0 && args[0].Value == "-" {
		out.text = pattern.Any
	}
	return result{out: out, failed: &failed}
}

// folders returns where a change to dir leads from each current folder.
func (w *walker) folders(dir pattern.Value, physical bool) (next []pattern.Value) {
	dir = shortened(dir)
	for _, cwd := range w.cwds {
		logical := w.call.Place.Clean(cwd, dir)
		if shortened(logical) != logical || !w.spend(len(logical)*(1+w.links*maxNames/16)) {
			return nil
		}
		site := w.site
		site.Cwd = cwd
		// The shell goes by the path as written, and by its links when that fails or under -P.
		// A later `cd ..` starts from the path as written too.
		if next = mergeCwds(next, []pattern.Value{w.call.Resolve(&site, logical), logical}); physical || dir.Has("..") {
			next = mergeCwds(next, []pattern.Value{w.call.Resolve(&site, dir)})
		}
	}
	return next
}

// moveTo changes folder. The new one may be another repository's, on another branch.
func (w *walker) moveTo(cwds []pattern.Value) {
	was := w.call.BranchAt(w.cwds[0])
	branch := w.call.BranchAt(cwds[0])
	for _, cwd := range cwds[1:] {
		if w.call.BranchAt(cwd) != branch {
			branch = pattern.Any
		}
	}
	switch w.cwds = cwds; {
	case !w.site.Local() || w.switched && (branch != was || !was.Known()):
		w.branch = pattern.Any
	case !w.switched:
		w.branch = branch
	}
}
