package compiler

import (
	"iter"
	"slices"

	"rulec/grammar"
	"rulec/internal/support/collect"
)

// MutantKind says what a mutant changes.
type MutantKind string

// The kinds of mutant.
const (
	ConditionMutant   MutantKind = "condition"   // one side of an `and` is dropped, or a test is negated
	AlternativeMutant MutantKind = "alternative" // a `when` line or one side of an `or` is dropped
	MemberMutant      MutantKind = "member"      // a member of a set or list, or one of several flags, is dropped
)

// Mutant is the policy with one small change to what its author wrote.
type Mutant struct {
	Kind  MutantKind
	Pos   grammar.Position
	Flips bool   // the text is negated, and not dropped
	Text  string // what is changed
	In    *grammar.Decl
	// Before and After are the policy's own rules that the change reaches.
	Before, After []*Rule
}

// Mutants lists the changes that still compile, of the wanted kinds and in what the wanted rules
// rest on. It rebuilds only the `when` lines that a change reaches.
func (a *Analysis) Mutants(kinds []MutantKind, wanted func(*Rule) bool) iter.Seq[Mutant] {
	return func(yield func(Mutant) bool) {
		m := mutator{Analysis: a, kinds: kinds, yield: yield, built: map[*grammar.Expr][]*Cond{}}
		reach := a.newReach()
		users := map[grammar.Position][]*Rule{}
		reached := map[grammar.Position][]*grammar.Expr{}
		rules := map[*grammar.Rule]*Rule{}
		for _, rule := range a.Rules {
			rules[rule.Decl] = rule
			if !rule.Source.Own() {
				continue
			}
			for _, when := range rule.Whens() {
				var named references
				named.expr(when)
				m.built[when], _ = a.Alternatives(rule, when)
				for _, pos := range reach.from(named) {
					reached[pos] = append(reached[pos], when)
					users[pos] = collect.AppendNew(users[pos], rule)
				}
			}
		}
		holders := map[grammar.Position][]*set{} // by a set's definition: that set, and those that take it in
		for _, scope := range a.c.sets.scopes {
			for name, def := range scope {
				for _, pos := range reach.from(references{{SetName, name, def.pos}}) {
					holders[pos] = append(holders[pos], def.value)
				}
			}
		}
		a.c.eachDecl(func(source *Source, d *grammar.Decl) {
			m.decl, m.rules, m.stale = d, nil, nil
			if d.Rule != nil {
				m.rules = []*Rule{rules[d.Rule]}
			} else if pos, ok := a.defines(d); ok {
				m.rules, m.whens, m.stale = users[pos], reached[pos], holders[pos]
			}
			if source.Own() && slices.ContainsFunc(m.rules, wanted) {
				m.declaration(d)
			}
		})
	}
}

// mutator changes the tree in place, and puts each change back before it makes the next.
type mutator struct {
	*Analysis
	kinds   []MutantKind
	yield   func(Mutant) bool
	stopped bool
	built   map[*grammar.Expr][]*Cond // each `when` line as it is written

	decl  *grammar.Decl
	rules []*Rule         // those that a change to decl reaches
	whens []*grammar.Expr // their lines that it reaches
	stale []*set          // the sets that it reaches
}

func (m *mutator) declaration(d *grammar.Decl) {
	switch {
	case d.Set != nil:
		m.list(d.Set.Members, 1)
		m.forgetSets()
	case d.Condition != nil:
		dropEach(m, AlternativeMutant, &d.Condition.When, 2, func(e *grammar.Expr) (grammar.Position, string) { return e.Pos, "when " + e.String() })
		for _, when := range d.Condition.When {
			m.expr(when)
		}
	default:
		m.whens = nil
		if len(m.rules[0].Whens()) > 1 {
			dropEach(m, AlternativeMutant, &d.Rule.Items, 2, func(item *grammar.RuleItem) (grammar.Position, string) {
				if item.When == nil {
					return item.Pos, ""
				}
				return item.When.Pos, "when " + item.When.String()
			})
		}
		for _, when := range m.rules[0].Whens() {
			m.whens = []*grammar.Expr{when}
			m.expr(when)
		}
	}
}

func (m *mutator) forgetSets() {
	for _, s := range m.stale {
		*s = set{name: s.name, lists: s.lists}
	}
}

// dropEach tries a list of at least `least` items without each one that describe has a text for.
func dropEach[T any](m *mutator, kind MutantKind, list *[]T, least int, describe func(T) (grammar.Position, string)) {
	whole := *list
	if len(whole) < least {
		return
	}
	for i, item := range whole {
		if pos, text := describe(item); text != "" {
			*list = slices.Delete(slices.Clone(whole), i, i+1)
			m.try(Mutant{Kind: kind, Pos: pos, Text: text})
		}
	}
	*list = whole
}

func (m *mutator) expr(e *grammar.Expr) {
	dropEach(m, AlternativeMutant, &e.Or, 2, func(c *grammar.Conjunction) (grammar.Position, string) { return c.And[0].Pos, c.String() })
	for _, conjunction := range e.Or {
		dropEach(m, ConditionMutant, &conjunction.And, 2, func(t *grammar.Term) (grammar.Position, string) { return t.Pos, t.String() })
		for i, term := range conjunction.And {
			conjunction.And[i] = term.Not
			if term.Not == nil {
				conjunction.And[i] = &grammar.Term{Pos: term.Pos, Not: term}
			}
			m.try(Mutant{Kind: ConditionMutant, Pos: term.Pos, Flips: true, Text: term.String()})
			conjunction.And[i] = term
			term = term.Innermost()
			if term.Group != nil {
				m.expr(term.Group)
			} else {
				m.test(term.Test)
			}
		}
	}
}

func (m *mutator) test(t *grammar.Test) {
	isFlag := func(arg *grammar.Arg) bool { return arg.Flag != "" || t.Subject.Text == "flag" }
	if (t.Subject.Text == "flag" || t.Subject.Text == "option") && len(t.Args) > 1 && isFlag(t.Args[1]) {
		dropEach(m, MemberMutant, &t.Args, 2, func(arg *grammar.Arg) (grammar.Position, string) {
			if !isFlag(arg) {
				return arg.Pos, ""
			}
			return arg.Pos, arg.String()
		})
	}
	for _, arg := range t.Args {
		if arg.Value != nil && arg.Value.List != nil {
			m.list(arg.Value.List, 2)
		}
	}
}

func (m *mutator) list(list *grammar.List, least int) {
	dropEach(m, MemberMutant, &list.Elements, least, func(e *grammar.Element) (grammar.Position, string) { return e.Pos, e.String() })
	for _, element := range list.Elements {
		if element.Value != nil && element.Value.List != nil {
			m.list(element.Value.List, 2)
		}
	}
}

// try rebuilds the rules from the tree as it now stands.
func (m *mutator) try(mutant Mutant) {
	if m.stopped || !slices.Contains(m.kinds, mutant.Kind) {
		return
	}
	m.forgetSets()
	mutant.In, mutant.Before = m.decl, m.rules
	for _, rule := range m.rules {
		changed := *rule
		changed.When = nil
		for _, when := range rule.Whens() {
			alternatives, ok := m.built[when], true
			if slices.Contains(m.whens, when) {
				alternatives, ok = m.Alternatives(rule, when)
			}
			if !ok {
				return
			}
			changed.When = append(changed.When, alternatives...)
		}
		mutant.After = append(mutant.After, &changed)
	}
	m.stopped = !m.yield(mutant)
}
