package shell

import (
	"fmt"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
	"rulec/runtime/internal/program"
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
		first := len(w.Call.Actions)
		last = w.statement(stmt, in)
		w.DropHarmless(first)
		last.out, in = before.Then(last.out), in.Consumed()
	}
	if len(stmts) > 1 {
		// Any of them may end the shell, or redirect the others.
		last.out = last.out.Uncertain()
	}
	return last
}

// lines walks the statements of a whole text. An error in an expansion skips the rest of its line.
func (w *walker) lines(stmts []*syntax.Stmt, in stream) (out stream) {
	first, start := len(w.jumps), 0
	for i, stmt := range stmts {
		if i+1 < len(stmts) && stmts[i+1].Pos().Line() == stmt.End().Line() {
			continue
		}
		out, in = out.Then(w.list(stmts[start:i+1], in)), in.Consumed()
		pending := len(w.jumps)
		w.land(&w.state, aborts, first)
		if start > 0 || len(w.jumps) < pending {
			out = out.Uncertain()
		}
		start = i + 1
	}
	return out
}

func (w *walker) statement(stmt *syntax.Stmt, in stream) result {
	if !w.Spend(program.StepWork) {
		return result{out: program.Unknown()}
	}
	if w.depth >= maxDepth {
		return result{out: program.Unknown(w.tooDeep())}
	}
	if w.inEval {
		w.jump(aborts)
	}
	w.exposeToTraps()
	w.depth++
	var r result
	w.stdin = in
	if stmt.Background || stmt.Coprocess || stmt.Disown {
		r.out = w.background(stmt, in.Consumed())
	} else {
		r = w.redirected(stmt, in)
	}
	if stmt.Negated && r.failed != nil {
		succeeded := w.state
		w.state, r.failed = *r.failed, &succeeded
	}
	w.depth--
	w.exposeToTraps()
	return r
}

func (w *walker) background(stmt *syntax.Stmt, in stream) stream {
	in.MayBeDevice = true // some shells give it /dev/null
	// Of a chain with && or ||, zsh runs all but the last pipeline in the current shell.
	if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && (chain.Op == syntax.AndStmt || chain.Op == syntax.OrStmt) {
		before := w.state
		left := w.statement(chain.X, in)
		succeeded, failed := w.state, w.failure(left)
		if chain.Op == syntax.OrStmt {
			w.state = failed
		}
		out := w.Subshell(func() stream { return w.statement(chain.Y, in).out })
		for _, reached := range [...]*state{&before, &succeeded, &failed} {
			w.merge(reached)
		}
		return left.out.Then(out).OriginOnly()
	}
	return w.Subshell(func() stream { return w.redirected(stmt, in).out.OriginOnly() })
}

func (w *walker) tooDeep() *action.Action {
	return w.PastLimit(fmt.Sprintf("commands chain or nest past the limit of %d", maxDepth))
}

func (w *walker) command(cmd syntax.Command, in stream) result {
	switch cmd := cmd.(type) {
	case nil:
		// With only redirects, zsh copies its input to its output.
		return result{out: program.Unknown(in.From...)}
	case *syntax.CallExpr:
		return w.simple(cmd, in, false)
	case *syntax.BinaryCmd:
		return w.binary(cmd, in)
	case *syntax.Block:
		return w.sequence(cmd.Stmts, in)
	case *syntax.Subshell:
		return result{out: w.Subshell(func() stream { return w.list(cmd.Stmts, in) })}
	case *syntax.IfClause:
		return result{out: w.ifClause(cmd, in.Consumed()).OriginOnly()}
	case *syntax.CaseClause:
		return result{out: w.caseClause(cmd, in.Consumed()).OriginOnly()}
	case *syntax.WhileClause:
		return result{out: w.whileClause(cmd, in.Consumed())}
	case *syntax.ForClause:
		return result{out: w.forClause(cmd, in.Consumed())}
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
		w.Opaque("a coprocess")
		w.Subshell(func() stream { return w.statement(cmd.Stmt, program.Unknown()).out })
	default:
		w.Opaque(fmt.Sprintf("shell syntax that is not handled: %T", cmd))
	}
	return result{}
}

func (w *walker) binary(cmd *syntax.BinaryCmd, in stream) result {
	if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
		piped := w.Subshell(func() stream { return w.statement(cmd.X, in).out })
		if cmd.Op == syntax.PipeAll {
			piped = program.Unknown(piped.From...)
		}
		piped.Redirected, piped.MayBeDevice, piped.File = true, false, nil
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
	right := w.statement(cmd.Y, in.Consumed())
	failed := w.failure(right)
	if cmd.Op == syntax.OrStmt {
		w.merge(&skipped)
	} else {
		w.widen(&failed, &skipped)
	}
	if left.out.Processes != nil && right.out.Text == "" {
		return result{out: left.out, failed: &failed} // as in `lsof -ti :3000 || true`
	}
	return result{out: left.out.Then(right.out).OriginOnly(), failed: &failed}
}

func (w *walker) ifClause(clause *syntax.IfClause, in stream) stream {
	if w.depth >= maxDepth {
		return program.Unknown(w.tooDeep())
	}
	w.depth++
	defer func() { w.depth-- }()
	if len(clause.Cond) == 0 {
		return w.list(clause.Then, in)
	}
	cond := w.sequence(clause.Cond, in)
	otherwise := w.failure(cond)
	out := cond.out.Then(w.list(clause.Then, in))
	taken := w.state
	w.state = otherwise
	if clause.Else != nil {
		out = out.Then(w.ifClause(clause.Else, in))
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
		w.merge(&entry) // a pattern is expanded only if no earlier one matched
		entry = w.state
		out = out.Then(w.list(item.Stmts, in))
		w.widen(&after, &w.state)
		if item.Op != syntax.Break {
			w.widen(&entry, &w.state)
		}
	}
	w.widen(&after, &entry)
	w.state = after
	return out
}
