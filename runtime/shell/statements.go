package shell

import (
	"fmt"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// result is what a statement gives besides the walker's state, which is that after its success.
type result struct {
	out    stream
	failed *state // the state after its failure, where that differs
}

// settle forgets whether the statement succeeded.
func (w *walker) settle(r result) stream {
	if r.failed != nil {
		w.merge(r.failed)
	}
	return r.out
}

// failure returns the state in which a statement that has just been walked fails.
func (w *walker) failure(r result) state {
	if r.failed != nil {
		return *r.failed
	}
	return w.state
}

func (w *walker) list(stmts []*syntax.Stmt, in stream) stream { return w.settle(w.sequence(stmts, in)) }

func (w *walker) sequence(stmts []*syntax.Stmt, in stream) result {
	var last result
	for _, stmt := range stmts {
		before := w.settle(last)
		last = w.statement(stmt, in)
		last.out = before.then(last.out)
		in = in.consumed()
	}
	return last
}

// consumed returns an input of which an earlier command may have read a part.
func (s stream) consumed() stream {
	if s.text != pattern.Any {
		s.text = pattern.Any + "\n" + s.text
	}
	s.items = nil
	return s
}

func (w *walker) statement(stmt *syntax.Stmt, in stream) result {
	if !w.spend(stepWork) {
		return result{out: unknownOutput()}
	}
	w.stdin = in
	if stmt.Background || stmt.Coprocess || stmt.Disown {
		return result{out: w.subshell(func() stream { return w.redirected(stmt, in).out.blurred() })}
	}
	r := w.redirected(stmt, in)
	if stmt.Negated && r.failed != nil {
		succeeded := w.state
		w.state, r.failed = *r.failed, &succeeded
	}
	return r
}

func (w *walker) command(cmd syntax.Command, in stream) result {
	switch cmd := cmd.(type) {
	case nil:
		// With only redirects, zsh copies its input to its output.
		return result{out: unknownOutput(in.from...)}
	case *syntax.CallExpr:
		return w.simple(cmd, in)
	case *syntax.BinaryCmd:
		return w.binary(cmd, in)
	case *syntax.Block:
		return w.sequence(cmd.Stmts, in)
	case *syntax.Subshell:
		return result{out: w.subshell(func() stream { return w.list(cmd.Stmts, in) })}
	case *syntax.IfClause:
		return result{out: w.ifClause(cmd, in.consumed()).blurred()}
	case *syntax.CaseClause:
		return result{out: w.caseClause(cmd, in.consumed()).blurred()}
	case *syntax.WhileClause:
		return result{out: w.whileClause(cmd, in.consumed())}
	case *syntax.ForClause:
		return result{out: w.forClause(cmd, in.consumed())}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return w.statement(cmd.Stmt, in)
		}
	case *syntax.FuncDecl:
		w.define(cmd)
	case *syntax.DeclClause:
		return result{out: w.declaration(cmd)}
	case *syntax.TestClause:
		w.test(cmd.X)
	case *syntax.ArithmCmd:
		w.arithmetic(cmd.X)
	case *syntax.LetClause:
		for _, expr := range cmd.Exprs {
			w.arithmetic(expr)
		}
	case *syntax.CoprocClause:
		w.opaque("a coprocess")
		w.subshell(func() stream { return w.statement(cmd.Stmt, unknownOutput()).out })
	default:
		w.opaque(fmt.Sprintf("shell syntax that is not handled: %T", cmd))
	}
	return result{}
}

func (w *walker) binary(cmd *syntax.BinaryCmd, in stream) result {
	if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
		piped := w.subshell(func() stream { return w.statement(cmd.X, in).out })
		piped.redirected, piped.file = true, word{}
		// zsh runs the last command of a pipeline in the current shell, and bash does not.
		before := w.state
		out := w.settle(w.statement(cmd.Y, piped))
		w.merge(&before)
		return result{out: out}
	}
	left := w.statement(cmd.X, in)
	skipped := w.failure(left)
	if cmd.Op == syntax.OrStmt {
		skipped, w.state = w.state, skipped
	}
	right := w.statement(cmd.Y, in.consumed())
	failed := w.failure(right)
	if cmd.Op == syntax.OrStmt {
		w.merge(&skipped)
	} else {
		failed.merge(&skipped)
	}
	return result{out: left.out.then(right.out).blurred(), failed: &failed}
}

func (w *walker) ifClause(clause *syntax.IfClause, in stream) stream {
	if len(clause.Cond) == 0 {
		return w.list(clause.Then, in)
	}
	cond := w.sequence(clause.Cond, in)
	otherwise := w.failure(cond)
	out := cond.out.then(w.list(clause.Then, in))
	taken := w.state
	if w.state = otherwise; clause.Else != nil {
		out = out.then(w.ifClause(clause.Else, in))
	}
	w.merge(&taken)
	return out
}

func (w *walker) caseClause(clause *syntax.CaseClause, in stream) (out stream) {
	w.scalar(clause.Word)
	entry, after := w.state, w.state
	for _, item := range clause.Items {
		w.state = entry
		for _, glob := range item.Patterns {
			w.scalar(glob)
		}
		entry = w.state
		out = out.then(w.list(item.Stmts, in))
		if after.merge(&w.state); item.Op != syntax.Break {
			entry.merge(&w.state)
		}
	}
	after.merge(&entry)
	w.state = after
	return out
}

func (w *walker) whileClause(clause *syntax.WhileClause, in stream) stream {
	return w.repeat(func() stream {
		out := w.list(clause.Cond, in)
		*w.loop = append(*w.loop, w.state)
		return out.then(w.list(clause.Do, in))
	})
}

// maxUnrolled is how many words of a `for` loop are followed one by one.
const maxUnrolled = 32

func (w *walker) forClause(clause *syntax.ForClause, in stream) (out stream) {
	loop, overWords := clause.Loop.(*syntax.WordIter)
	if !overWords {
		counter, _ := clause.Loop.(*syntax.CStyleLoop)
		w.arithmetic(counter.Init)
		return w.repeat(func() stream {
			w.arithmetic(counter.Cond)
			out := w.list(clause.Do, in)
			w.arithmetic(counter.Post)
			return out
		})
	}
	items := w.positional()
	if loop.InPos.IsValid() {
		items = w.fieldsInEitherShell(loop.Items)
	}
	if len(items) == 0 || len(items) > maxUnrolled || clause.Select {
		items = []word{summarize(items)}
	}
	for _, item := range items {
		pass := func() stream {
			w.assign(loop.Name.Value, word{Value: item.Value, From: item.From}, false)
			return w.list(clause.Do, in)
		}
		if item.Splits {
			item.Value = pattern.Any
		}
		if item.Many || item.Splits {
			out = out.then(w.repeat(pass))
		} else {
			out = out.then(w.iteration(pass))
		}
	}
	return out.blurred()
}

// summarize returns one word that stands for all of words.
func summarize(words []word) word {
	all := word{Value: pattern.Number, Many: true}
	for _, item := range words {
		if all.From = action.Flow(all.From, item.From...); !item.Value.Numeric() {
			all.Value = pattern.Any
		}
	}
	return all
}

// iteration walks a loop's body once, and ends in any state in which the body may be left.
func (w *walker) iteration(body func() stream) stream {
	outer := w.loop
	var exits []state
	w.loop = &exits
	out := body()
	w.loop = outer
	for i := range exits {
		w.merge(&exits[i])
	}
	return out
}

// repeat walks a body that runs any number of times, until more passes would teach nothing new.
func (w *walker) repeat(body func() stream) (out stream) {
	// Each pass can only make values less known, so few are needed.
	const maxPasses = 6
	for pass := 1; ; pass++ {
		entry := w.state
		out = out.then(w.iteration(body))
		changed := entry.merge(&w.state)
		if w.state = entry; !changed || !w.spend(stepWork) {
			return out.blurred()
		}
		if pass == maxPasses {
			return unknownOutput(w.opaque("a loop whose effect cannot be followed"))
		}
	}
}
