package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/pattern"
)

// frame is a function's call in progress.
type frame struct {
	hidden  []variable // the outer variables that `local` hides; Value is Any for one that was not set
	returns []state
}

func (w *walker) define(decl *syntax.FuncDecl) {
	f := &function{body: decl.Body, site: w.site}
	if decl.Name != nil {
		f.name = decl.Name.Value
	}
	if decl.Name == nil || !syntax.ValidName(strings.NewReplacer("-", "_", ":", "_", ".", "_").Replace(f.name)) || runsUncalled(f.name) {
		w.opaque("a function that the shell may call by itself")
	}
	w.functions = append(slices.Clip(w.functions), f)
	w.pending = append(w.pending, f)
}

func runsUncalled(name string) bool {
	return strings.HasPrefix(name, "TRAP") || strings.HasPrefix(name, "command_not_found_handle") ||
		slices.Contains([]string{"chpwd", "precmd", "preexec", "periodic", "zshexit", "zshaddhistory", "zsh_directory_name"}, name)
}

func (w *walker) callFunction(f *function, args []word, in stream) stream {
	if f.body == nil {
		return unknownOutput(w.opaque("a call of " + f.name + ", which may or may not be a function"))
	}
	if f.active {
		return unknownOutput(w.opaque("a function that calls itself"))
	}
	f.called, f.active = true, true
	params, hasParams, outer := w.params, w.hasParams, w.frame
	w.frame = &frame{}
	w.setParams(args)
	out := w.nested(func() stream { return w.settle(w.statement(f.body, in)) })
	for i := range w.frame.returns {
		w.merge(&w.frame.returns[i])
	}
	for _, v := range slices.Backward(w.frame.hidden) {
		w.put(v)
	}
	if len(w.frame.returns) > 0 {
		out = out.blurred()
	}
	f.active, w.params, w.hasParams, w.frame = false, params, hasParams, outer
	return out
}

// finish lowers the traps, and the functions that were never seen to be called.
func (w *walker) finish() {
	for i := 0; i < len(w.pending) && w.spend(stepWork); i++ {
		f := w.pending[i]
		w.subshell(func() stream {
			w.site, w.dead = f.site, false
			switch {
			case f.body == nil:
				return w.nested(func() stream { return w.source(f.code, unknownOutput()) })
			case !f.called:
				return w.callFunction(f, []word{{Value: pattern.Any, Splits: true}}, unknownOutput())
			}
			return stream{}
		})
	}
}
