package lint

import (
	"slices"
	"strings"

	"rulec/grammar"
)

// checkHoldsWithout finds `option -x not in S`, which reads as if there had to be a -x.
func (l *linter) checkHoldsWithout() {
	for _, when := range l.writtenLines() {
		l.findHoldsWithout(when, nil)
	}
}

// findHoldsWithout is also given the terms that must hold beside the expression.
func (l *linter) findHoldsWithout(e *grammar.Expr, beside []*grammar.Term) {
	for _, alternative := range e.Or {
		terms := slices.Concat(beside, alternative.And)
		for _, t := range alternative.And {
			if t.Group != nil {
				l.findHoldsWithout(t.Group, terms)
			}
			if !hasSubject(t, "option", "env", "field", "operand") || t.Test.Quantifier != "" {
				continue
			}
			names, negated := namesOf(t.Test)
			if !negated || slices.ContainsFunc(terms, func(other *grammar.Term) bool { return demands(other, t.Test) }) {
				continue
			}
			thing := strings.Join(slices.Concat([]string{t.Test.Subject.Text}, names), " ")
			demand := thing
			if t.Test.Subject.Text == "operand" {
				demand = thing + ` "*"`
			}
			l.warn(HoldsWithout, l.at(t.Pos, "this also holds when there is no `%s`; add `and %s` to require one, "+
				"or write `not %[1]s in …` if that is meant", thing, demand), nil, nil)
		}
	}
}

// namesOf returns the flags, name or number that a test is about, and whether `not` stands before its pattern.
func namesOf(t *grammar.Test) (names []string, negated bool) {
	for _, arg := range t.Args {
		switch v := arg.Value; {
		case arg.Flag != "":
			names = append(names, arg.Flag)
		case v == nil:
		case slices.Contains(grammar.Fillers, v.Word):
			negated = negated || v.Word == "not"
		case arg != t.Args[0]:
		case v.Word != "":
			names = append(names, v.Word)
		case v.String != nil && t.Subject.Text != "operand":
			names = append(names, grammar.Quote(*v.String))
		}
	}
	return names, negated
}

// demands reports whether a term holds only if what the test is about is given.
func demands(term *grammar.Term, test *grammar.Test) bool {
	if term.Not != nil { // not no operands
		return test.Subject.Text == "operand" && hasSubject(term.Not, "operands") && term.Not.Test.Quantifier == "no"
	}
	subjects := map[string][]string{"option": {"flag"}, "operand": {"operands"}}[test.Subject.Text]
	if !hasSubject(term, append(subjects, test.Subject.Text, "run", "by")...) {
		return false
	}
	names, negated := namesOf(term.Test)
	wanted, _ := namesOf(test)
	switch {
	case term.Test.Quantifier == "no", term.Test.Quantifier == "every", negated && term.Test.Quantifier == "":
		return false
	case test.Subject.Text == "operand":
		return hasSubject(term, "operand", "operands")
	}
	return slices.ContainsFunc(wanted, func(name string) bool { return slices.Contains(names, name) })
}
