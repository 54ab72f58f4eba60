package shell

import (
	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
)

func (w *walker) whileClause(clause *syntax.WhileClause, in stream) stream {
	first := len(w.jumps)
	out := w.repeat(func() stream {
		out := w.list(clause.Cond, in)
		w.jump(breaks)
		return out.Then(w.list(clause.Do, in))
	})
	w.land(&w.state, breaks, first)
	return out
}

func (w *walker) forClause(clause *syntax.ForClause, in stream) (out stream) {
	first := len(w.jumps)
	switch loop := clause.Loop.(type) {
	case *syntax.CStyleLoop:
		w.arithmetic(loop.Init)
		out = w.repeat(func() stream {
			w.arithmetic(loop.Cond)
			w.jump(breaks)
			out := w.iteration(func() stream { return w.list(clause.Do, in) })
			w.arithmetic(loop.Post)
			return out
		})
	case *syntax.WordIter:
		out = w.forWords(clause, loop, in)
	}
	w.land(&w.state, breaks, first)
	return out
}

func (w *walker) forWords(clause *syntax.ForClause, loop *syntax.WordIter, in stream) stream {
	if clause.Select {
		w.assign("REPLY", word{Value: pattern.Any, From: in.From}, false)
	}
	if !loop.InPos.IsValid() {
		return w.forEach(clause, loop.Name.Value, w.positional(), in)
	}
	items, others := w.fields(loop.Items, false)
	before := w.state
	out := w.forEach(clause, loop.Name.Value, items, in)
	if others != nil && len(others) == 0 {
		w.merge(&before) // with no words, there is no pass
	} else if others != nil {
		afterFirst := w.state
		w.state = before
		out = out.Then(w.forEach(clause, loop.Name.Value, others, in))
		w.merge(&afterFirst)
	}
	return out
}

func (w *walker) forEach(clause *syntax.ForClause, name string, items []word, in stream) (out stream) {
	if len(items) == 0 || len(items) > program.MaxUnrolled || clause.Select {
		items = []word{summarize(items)}
	}
	for _, item := range items {
		if item.Splits || clause.Select {
			item.Value = pattern.Any
		}
		if item.Many && item.Value == program.NumberOrNothing {
			item.Value = pattern.Number // with no number, there is no pass
		}
		pass := func() stream {
			w.assign(name, item, false)
			return w.list(clause.Do, in)
		}
		if item.Many || item.Splits {
			out = out.Then(w.repeat(pass))
		} else {
			out = out.Then(w.iteration(pass))
		}
	}
	return out.OriginOnly()
}

// summarize returns one word that stands for all of words.
func summarize(words []word) word {
	all := word{Value: pattern.Number, Many: true}
	for _, item := range words {
		all.Value, all.From = either(all.Value, item.Value), action.Flow(all.From, item.From...)
	}
	return all
}

// iteration walks a loop's body once, and ends in any state in which the next pass may start.
func (w *walker) iteration(body func() stream) stream {
	first := len(w.jumps)
	out := body()
	w.land(&w.state, continues, first)
	return out
}

// repeat walks a body that runs any number of times, until more passes would teach nothing new.
func (w *walker) repeat(body func() stream) (out stream) {
	// Each pass can only make values less known, so few are needed.
	const maxPasses = 8
	for pass := 1; ; pass++ {
		entry := w.state
		out = out.Then(w.iteration(body))
		changed := w.widen(&entry, &w.state)
		w.state = entry
		if !changed || !w.Spend(program.StepWork) {
			return out.OriginOnly()
		}
		if pass == maxPasses {
			return program.Unknown(w.Opaque("a loop whose effect cannot be followed"))
		}
	}
}
