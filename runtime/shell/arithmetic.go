package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/pattern"
)

// arithmetic follows an expression. Shells evaluate the values in one as expressions in turn,
// and so run what a subscript in them holds: only numbers are safe.
func (w *walker) arithmetic(expr syntax.ArithmExpr) {
	switch expr := expr.(type) {
	case nil:
	case *syntax.Word:
		w.number(w.scalar(expr))
	case *syntax.ParenArithm:
		w.arithmetic(expr.X)
	case *syntax.UnaryArithm:
		if w.arithmetic(expr.X); expr.Op == syntax.Inc || expr.Op == syntax.Dec {
			w.assignNumber(expr.X, true)
		}
	case *syntax.BinaryArithm:
		if expr.Op != syntax.Assgn {
			w.arithmetic(expr.X)
		}
		before := w.state
		w.arithmetic(expr.Y)
		switch op := expr.Op.String(); {
		case op == "&&" || op == "||" || op == "?" || op == ":":
			w.merge(&before)
		case strings.HasSuffix(op, "=") && op != "==" && op != "!=" && op != "<=" && op != ">=":
			w.assignNumber(expr.X, false)
		}
	default:
		w.opaque("arithmetic that is not handled")
	}
}

func (w *walker) assignNumber(target syntax.ArithmExpr, checked bool) {
	if name, ok := target.(*syntax.Word); ok && syntax.ValidName(name.Lit()) {
		w.assign(name.Lit(), word{Value: pattern.Number}, false)
		return
	}
	if w.opaque("arithmetic that assigns to a computed name"); !checked {
		w.arithmetic(target)
	}
}

// number checks a value that a shell will evaluate.
func (w *walker) number(value word) {
	if syntax.ValidName(string(value.Value)) {
		value = w.lookup(string(value.Value))
	}
	if text := string(value.Value); strings.Trim(text, "0123456789+-*/%#. \t\n"+string(pattern.Number)) != "" {
		w.opaque("arithmetic on a value that is not certainly a number", value.From...)
		if strings.ContainsAny(text, "(`") {
			w.nested(func() stream { w.salvagePieces(text); return stream{} })
		}
	}
}

// test follows the expression of `[[ … ]]`.
func (w *walker) test(expr syntax.TestExpr) {
	switch expr := expr.(type) {
	case *syntax.Word:
		w.scalar(expr)
	case *syntax.ParenTest:
		w.test(expr.X)
	case *syntax.UnaryTest:
		name, isWord := expr.X.(*syntax.Word)
		switch {
		case isWord && (expr.Op == syntax.TsVarSet || expr.Op == syntax.TsRefVar):
			w.variableName(w.scalar(name))
		case isWord && expr.Op == syntax.TsFdTerm:
			w.number(w.scalar(name))
		default:
			w.test(expr.X)
		}
	case *syntax.BinaryTest:
		before := w.state
		for _, side := range [...]syntax.TestExpr{expr.X, expr.Y} {
			operand, isWord := side.(*syntax.Word)
			switch {
			case isWord && expr.Op >= syntax.TsEql && expr.Op <= syntax.TsGtr:
				w.number(w.scalar(operand))
			case isWord && expr.Op == syntax.TsReMatch:
				w.checkRegexp(operand)
			default:
				w.test(side)
			}
		}
		w.merge(&before)
	}
}

func (w *walker) checkRegexp(operand *syntax.Word) {
	for _, part := range operand.Parts {
		if lit, ok := part.(*syntax.Lit); ok && (strings.ContainsAny(lit.Value, "`;&") || strings.Contains(lit.Value, "$(") ||
			strings.Contains(lit.Value, "<(") || strings.Contains(lit.Value, ">(")) {
			w.opaque("a regexp that shells read differently")
			w.salvagePieces(lit.Value)
		}
	}
	matched := w.scalar(operand)
	for _, name := range [...]string{"BASH_REMATCH", "MATCH", "match"} {
		all := word{Value: pattern.Any, From: matched.From}
		if earlier := w.variable(name); earlier != nil {
			all.From = append(all.From[:len(all.From):len(all.From)], earlier.From...)
		}
		w.put(variable{name: name, word: all})
	}
}
