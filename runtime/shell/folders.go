package shell

import (
	"slices"
	"strings"

	"rulec/runtime/internal/program"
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
		next = w.folders(w.Expand("HOME").Value, false)
	case args[0].Value == "-":
		next = w.oldCwds
	case args[0].Splits || strings.IndexAny(string(args[0].Value), "-+") == 0:
	default:
		next = w.folders(args[0].Value, physical)
		if name == "pushd" && len(stack) < program.MaxUnrolled {
			w.stack = append(slices.Clip(stack), w.Cwds)
		}
	}
	if next == nil {
		next = []pattern.Value{program.Anywhere}
	}
	w.oldCwds = w.Cwds
	w.MoveTo(next)
	var out stream
	if name != "cd" || len(args) > 0 && args[0].Value == "-" {
		out.Text = pattern.Any
	}
	return result{out: out, failed: &failed}
}

// folders returns where a change to dir leads from each current folder.
func (w *walker) folders(dir pattern.Value, physical bool) (next []pattern.Value) {
	dir = program.Shortened(dir)
	for _, cwd := range w.Cwds {
		logical := w.Call.Place.Clean(cwd, dir)
		if program.Shortened(logical) != logical || !w.Spend(len(logical)*(1+w.Links*program.MaxNames/16)) {
			return nil
		}
		site := w.Site
		site.Cwd = cwd
		// The shell goes by the path as written, and by its links when that fails or under -P.
		// A later `cd ..` starts from the path as written too.
		next = program.MergeCwds(next, []pattern.Value{w.Call.Resolve(&site, logical), logical})
		if physical || dir.Has("..") {
			next = program.MergeCwds(next, []pattern.Value{w.Call.Resolve(&site, dir)})
		}
	}
	return next
}
