package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// simple lowers a simple command: assignments, then words.
func (w *walker) simple(cmd *syntax.CallExpr, in stream) result {
	words, inZsh := w.fields(cmd.Args)
	if len(words) == 0 {
		for _, a := range cmd.Assigns {
			w.assignment(a, false)
		}
		return result{}
	}
	outer := w.variables
	for _, a := range cmd.Assigns {
		// `IFS= read` only changes how that one line is split, and its result is unknown anyway.
		if a.Name.Value == "IFS" && words[0].Value == "read" && a.Index == nil && a.Array == nil {
			w.scalar(a.Value)
		} else {
			w.assignment(a, true)
		}
	}
	var alternative *state
	if len(inZsh) > 0 && inZsh[0].Value == words[0].Value {
		before := w.state
		w.settle(w.dispatch(inZsh, in, true))
		after := w.state
		alternative, w.state = &after, before
	}
	r := w.dispatch(words, in, true)
	if alternative != nil {
		r = result{out: w.settle(r).blurred()}
		w.merge(alternative)
	}
	if len(cmd.Assigns) > 0 {
		if w.restore(outer, cmd.Assigns); r.failed != nil {
			r.failed.restore(outer, cmd.Assigns)
		}
	}
	return r
}

// restore undoes the assignments before a command. Some shells keep them after a builtin or function.
func (s *state) restore(outer []variable, assigns []*syntax.Assign) {
	before := state{variables: outer}
	for _, a := range assigns {
		if old := before.variable(a.Name.Value); old != nil {
			s.put(variable{old.name, word{Value: pattern.Any, From: old.From}, old.exported})
		} else if v := s.variable(a.Name.Value); v != nil {
			s.put(variable{name: v.name, word: word{Value: pattern.Any, From: v.From}})
		}
	}
}

// dispatch runs a function, a builtin or a program.
func (w *walker) dispatch(words []word, in stream, functions bool) result {
	name := words[0]
	if !name.Value.Known() || name.Splits {
		unknown := w.opaque("a command whose name is not known: "+name.Value.String(), action.Flow(joinWords(words).From, in.from...)...)
		w.guessArguments(unknown, words[1:])
		w.foreign = true
		return result{out: unknownOutput(unknown)}
	}
	if f := w.function(string(name.Value)); f != nil && functions {
		return result{out: w.callFunction(f, words[1:], in)}
	}
	if r, ok := w.builtin(string(name.Value), words[1:], in); ok {
		return r
	}
	before, cwds := w.state, w.cwds
	var out stream
	for i := range cwds {
		w.cwds = cwds[i : i+1]
		if next := w.external(words, in); i == 0 || next.text == out.text {
			next.from = action.Flow(out.from, next.from...)
			out = next
		} else {
			out = unknownOutput(action.Flow(out.from, next.from...)...)
		}
	}
	w.cwds = cwds
	if w.branch != before.branch {
		failed := w.state
		failed.merge(&before)
		return result{out: out, failed: &failed}
	}
	return result{out: out}
}

// wrapped runs the command that another program starts.
func (w *walker) wrapped(words []word, in stream) stream {
	if len(words) == 0 {
		return stream{}
	}
	return w.nested(func() stream { return w.settle(w.dispatch(words, in, false)) })
}

// newShell runs code in a shell that inherits only the exported variables.
func (w *walker) newShell(code word, params []word, in stream) stream {
	return w.subshell(func() stream {
		w.variables = slices.DeleteFunc(slices.Clone(w.variables), func(v variable) bool { return !v.exported })
		w.functions, w.stack = nil, nil
		w.setParams(params)
		pending := w.pending
		w.pending = nil
		out := w.nested(func() stream {
			defer w.finish()
			return w.source(code, in)
		})
		w.pending = pending
		return out
	})
}

// codeFrom records where known shell code came from, so that rules can see it.
func (w *walker) codeFrom(code word) {
	a := w.action(action.Code, code.Value)
	a.From, a.Standing = code.From, max(a.Standing, action.Incidental)
	w.call.Add(a)
}
