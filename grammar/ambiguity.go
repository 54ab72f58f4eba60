package grammar

import (
	"fmt"
	"slices"
	"sort"
	"strings"
)

// ambiguities finds the places that parse, but where a keyword may have been meant as a plain word, or the
// other way round. They are syntax errors, so that formatting cannot settle them in silence.
type ambiguities struct {
	tokens []Token
	errors []Error
}

func (a *ambiguities) errorf(pos Position, format string, args ...any) {
	a.errors = append(a.errors, Error{pos, fmt.Sprintf(format, args...)})
}

// index returns the number of the token at pos.
func (a *ambiguities) index(pos Position) int {
	return sort.Search(len(a.tokens), func(i int) bool { return a.tokens[i].Pos.Offset >= pos.Offset })
}

func (a *ambiguities) before(pos Position) Token { return a.tokens[a.index(pos)-1] }

func (a *ambiguities) startsLine(pos Position) bool { return a.before(pos).Type == Newline }

// gap returns the bytes between the token at pos and the one before it.
func (a *ambiguities) gap(pos Position) int {
	before := a.before(pos)
	return pos.Offset - before.Pos.Offset - len(before.Source)
}

// runsOn reports whether only one blank goes before pos. Format puts two between the items of a line.
func (a *ambiguities) runsOn(pos Position) bool { return !a.startsLine(pos) && a.gap(pos) <= 1 }

func (a *ambiguities) decl(d *Decl) {
	switch {
	case d.Rule != nil:
		a.rule(d.Rule)
	case d.Condition != nil:
		for _, when := range d.Condition.When {
			a.comments(when)
		}
	case d.Program != nil:
		for _, name := range d.Program.Names {
			if slices.Contains(Keywords, name.Word) && a.startsLine(name.Pos) {
				a.errorf(name.Pos, "the `%s` above has no braces; write `{}` after its names, or quote this name",
					d.Program.Keyword)
			}
		}
		a.description(d.Program.Body)
	}
}

func (a *ambiguities) rule(rule *Rule) {
	for i, item := range rule.Items {
		switch {
		case item.When != nil:
			a.comments(item.When)
		case item.Case != nil:
			a.caseWords(item.Case)
		case i > 0 && !a.startsLine(item.Pos) && a.mayContinue(rule.Tier, rule.Items[i-1], item):
			a.errorf(item.Pos, "`%s` here is an item of the rule, and no part of what goes before it; "+
				"write %[1]q if you mean the word, or move the item to a line of its own", item.Key.Text)
		}
	}
}

// mayContinue reports whether an attribute reads as more words of the item before it on its line.
func (a *ambiguities) mayContinue(tier string, before, item *RuleItem) bool {
	key := item.Key.Text
	isMark := slices.Contains(Marks, key)
	if before.Case != nil {
		return isMark && len(before.Case.Details) == 0 && a.before(item.Pos).Type == Word
	}
	test := lastTest(before.When)
	switch {
	case test == nil:
		return false
	case isMark:
		return test.Open()
	case !test.isPhrase() || !test.Open() || item.Value == nil || !slices.Contains(RuleKeywords, key):
		return false
	case item.Value.String == nil:
		// A list is how a topic is written, and only an allow grows wider if it was meant for operands.
		return tier == "allow" && a.runsOn(item.Pos)
	case strings.Contains(*item.Value.String, " "):
		return false
	case key == "topic", tier == "allow" && (key == "category" || key == "instead"):
		return true
	}
	// In a rule that is written on one line, an attribute has nowhere else to stand.
	return a.startsLine(before.Pos) && a.runsOn(item.Pos)
}

// lastTest returns the test that ends a condition, or nil if a bracket ends it.
func lastTest(e *Expr) *Test {
	if e == nil {
		return nil
	}
	terms := e.Or[len(e.Or)-1].And
	return terms[len(terms)-1].Innermost().Test
}

// Innermost returns what stands under any `not` and `from`.
func (t *Term) Innermost() *Term {
	switch {
	case t.Not != nil:
		return t.Not.Innermost()
	case t.From != nil:
		return t.From.Innermost()
	}
	return t
}

func (t *Test) isPhrase() bool { return t.Subject.Text == "run" || t.Subject.Text == "by" }

// Open reports whether a test that is complete could also take one more word.
func (t *Test) Open() bool {
	last := &Arg{}
	if len(t.Args) > 0 {
		last = t.Args[len(t.Args)-1]
	}
	switch t.Subject.Text {
	case "run", "by":
		return !last.Rest
	case "flag", "option":
		return last.Value == nil
	case "env", "field", "environment":
		return len(t.Args) <= 1
	case "script", "code", "read", "list", "write", "delete", "fetch", "send", "variable", "tool", "opaque",
		"host", "container", "subagent", "sql":
		return len(t.Args) == 0
	}
	return false
}

// comments finds a word such as `repo#12`, of which a comment takes the end and the rest of the line.
func (a *ambiguities) comments(e *Expr) {
	for _, conjunction := range e.Or {
		for _, term := range conjunction.And {
			term = term.Innermost()
			if term.Group != nil {
				a.comments(term.Group)
			} else if args := term.Test.Args; term.Test.isPhrase() && len(args) > 0 {
				i := a.index(args[len(args)-1].Pos)
				if next := a.tokens[i+1]; a.tokens[i].Type == Word && next.Type == Comment && a.gap(next.Pos) == 0 {
					a.errorf(next.Pos, "`#` starts a comment; quote a word that holds it, or put a blank before it")
				}
			}
		}
	}
}

// caseWords finds a case that lacks a value, and so takes the item on the next line for it.
func (a *ambiguities) caseWords(c *Case) {
	places := []Position{c.Call.Pos}
	for _, detail := range c.Details {
		places = append(places, detail.Value.Pos)
	}
	for _, pos := range places {
		if t := a.tokens[a.index(pos)]; t.Type == Word && endsTest(t.Value) && a.startsLine(pos) {
			a.errorf(pos, "the case above is not finished, and would take `%s` for its value", t.Value)
		}
	}
}

// description looks at the items that list bare names.
func (a *ambiguities) description(body *Body) {
	for i, item := range body.Items {
		if item.Body != nil {
			a.description(item.Body)
		}
		if item.Key.Text != "command" && item.Key.Text != "commands" {
			continue
		}
		for j := 1; j < len(item.Args); j++ {
			if item.Args[j-1].isWord("installed") && item.Args[j].isWord("in") {
				a.errorf(item.Args[j-1].Pos, "`installed in` here names two subcommands; "+
					"move it to a line of its own, or quote the names")
			}
		}
		if item.Body != nil || i+1 == len(body.Items) {
			continue
		}
		// The other items cannot be read as names, or leave a name undescribed, which allows nothing.
		if next := body.Items[i+1].Key; (next.Text == "like" || next.Text == "prints") && a.runsOn(next.Pos) {
			a.errorf(next.Pos, "`%s` here starts an item, and names no subcommand; "+
				"write %[1]q if you mean the name, or move the item to a line of its own", next.Text)
		}
	}
}

func (a *Arg) isWord(word string) bool { return a.Value != nil && a.Value.Word == word }
