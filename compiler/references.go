package compiler

import (
	"maps"
	"slices"

	"rulec/grammar"
)

// NameKind says in which namespace a name is looked up.
type NameKind string

// The namespaces.
const (
	SetName       NameKind = "set"
	ConditionName NameKind = "condition"
	RuleName      NameKind = "rule"
	ProgramName   NameKind = "program"
	TemplateName  NameKind = "template"
)

// Reference is a name as it is written somewhere.
type Reference struct {
	Kind NameKind
	Name string
	Pos  grammar.Position
}

// scope returns the namespace of a kind, whatever it holds.
func (a *Analysis) scope(kind NameKind) nameScope {
	switch kind {
	case SetName:
		return &a.c.sets
	case ConditionName:
		return &a.c.conditions
	case RuleName:
		return &a.c.rules
	case ProgramName:
		return &a.c.programs
	}
	return &a.c.templates
}

type nameScope interface {
	place(name string, from *Source) (grammar.Position, bool)
	names() []string
}

func (n namespace[T]) place(name string, from *Source) (grammar.Position, bool) {
	def, ok := n.seenBy(from, name)
	return def.pos, ok
}

// Definition returns where the name that a reference means is defined.
func (a *Analysis) Definition(r Reference) (grammar.Position, bool) {
	return a.scope(r.Kind).place(r.Name, a.c.sources[r.Pos.Filename])
}

// StandardDefinition returns where the part of std that the policy uses defines a name.
func (a *Analysis) StandardDefinition(kind NameKind, name string) (grammar.Position, bool) {
	return a.scope(kind).place(name, &Source{Layer: Library})
}

// Names lists the defined names of a kind, in order.
func (a *Analysis) Names(kind NameKind) []string {
	return slices.Compact(slices.Sorted(slices.Values(a.scope(kind).names())))
}

// Definitions returns the names that a declaration defines.
func Definitions(d *grammar.Decl) []Reference {
	var r references
	switch {
	case d.Set != nil && !d.Set.Extend:
		r.add(SetName, d.Set.Name.Text, d.Set.Name.Pos)
	case d.Condition != nil:
		r.add(ConditionName, d.Condition.Name.Text, d.Condition.Name.Pos)
	case d.Rule != nil:
		r.add(RuleName, d.Rule.Name.Text, d.Rule.Name.Pos)
	case d.Program != nil && d.Program.Keyword != "extend":
		kind := ProgramName
		if d.Program.Keyword == "template" {
			kind = TemplateName
		}
		for _, name := range d.Program.Names {
			r.value(kind, name)
		}
	}
	return r
}

// References returns what may be names in a declaration, other than those that it defines.
// Only those that have a Definition are.
func References(d *grammar.Decl) []Reference {
	var r references
	switch {
	case d.Set != nil:
		if d.Set.Extend {
			r.add(SetName, d.Set.Name.Text, d.Set.Name.Pos)
		}
		r.value(SetName, &grammar.Value{List: d.Set.Members})
	case d.Condition != nil:
		for _, when := range d.Condition.When {
			r.expr(when)
		}
	case d.Rule != nil:
		for _, selector := range d.Rule.Overrides {
			if selector.Name != "" {
				r.add(RuleName, selector.Name, selector.Pos)
			}
		}
		for _, item := range d.Rule.Items {
			r.expr(item.When)
			r.value(SetName, item.Value)
		}
	case d.Program != nil:
		for _, name := range d.Program.Names {
			if d.Program.Keyword == "extend" {
				r.value(ProgramName, name)
			}
		}
		r.body(d.Program.Body)
	case d.Server != nil:
		for _, item := range d.Server.Items {
			r.value(SetName, &grammar.Value{List: item.Named})
		}
	case d.Block != nil:
		for _, entry := range d.Block.Entries {
			switch isProfile := d.Block.Kind.Text == ProfileBlock; {
			case isProfile && entry.Key.Text == "unless":
				r.value(ConditionName, entry.Value)
			case isProfile && entry.Key.Text == "withholds", d.Block.Kind.Text == tiersBlock:
				r.value(RuleName, entry.Value)
			default:
				r.value(SetName, entry.Value)
			}
		}
	}
	return r
}

type references []Reference

func (r *references) add(kind NameKind, name string, pos grammar.Position) {
	*r = append(*r, Reference{kind, name, pos})
}

func (r *references) value(kind NameKind, v *grammar.Value) {
	switch {
	case v == nil:
	case v.List != nil:
		for _, element := range v.List.Elements {
			r.value(kind, element.Value)
		}
	case v.Word != "":
		r.add(kind, v.Word, v.Pos)
	case v.String != nil && kind != SetName:
		r.add(kind, *v.String, v.Pos)
	}
}

func (r *references) body(body *grammar.Body) {
	for _, item := range body.Items {
		for i, arg := range item.Args {
			if item.Key.Text == "like" {
				r.value(TemplateName, arg.Value)
				r.value(ProgramName, arg.Value)
			} else if i > 0 && word(item.Args[i-1]) == "in" {
				r.value(SetName, arg.Value)
			}
		}
		if n := len(item.Args); n > 1 && (word(item.Args[n-2]) == "given" || item.Key.Text == "doubt") {
			r.value(SetName, item.Args[n-1].Value)
		}
		if item.Body != nil {
			r.body(item.Body)
		}
	}
}

func (r *references) expr(e *grammar.Expr) {
	if e == nil {
		return
	}
	for _, conjunction := range e.Or {
		for _, term := range conjunction.And {
			term = term.Innermost()
			if term.Group != nil {
				r.expr(term.Group)
			} else {
				r.test(term.Test)
			}
		}
	}
}

func (r *references) test(t *grammar.Test) {
	subject := t.Subject.Text
	if len(t.Args) == 0 {
		r.add(ConditionName, subject, t.Subject.Pos)
	}
	for i, arg := range t.Args {
		switch isPhrase := subject == "run" || subject == "by"; {
		case word(arg) == "in":
		case i > 0 && word(t.Args[i-1]) == "in":
			r.value(SetName, arg.Value)
		case isPhrase && i == 0:
			r.value(ProgramName, arg.Value)
		case !isPhrase && i == len(t.Args)-1 && (i > 0 || subject != "env" && subject != "field" && subject != "environment"):
			r.value(SetName, arg.Value)
		}
	}
}

// reach finds the sets and named conditions on which some names rest, by where they are defined.
type reach struct {
	*Analysis
	direct map[grammar.Position][]Reference
}

func (a *Analysis) newReach() reach {
	r := reach{a, map[grammar.Position][]Reference{}}
	a.c.eachDecl(func(_ *Source, d *grammar.Decl) {
		if pos, ok := a.defines(d); ok {
			r.direct[pos] = append(r.direct[pos], References(d)...)
		}
	})
	return r
}

// defines returns the definition of the set or condition to which a declaration contributes.
func (a *Analysis) defines(d *grammar.Decl) (grammar.Position, bool) {
	switch {
	case d.Set != nil:
		return a.Definition(Reference{SetName, d.Set.Name.Text, d.Pos})
	case d.Condition != nil:
		return d.Condition.Name.Pos, true
	}
	return grammar.Position{}, false
}

func (r reach) from(todo references) []grammar.Position {
	found := map[grammar.Position]bool{}
	for i := 0; i < len(todo); i++ {
		if pos, ok := r.Definition(todo[i]); ok && todo[i].Kind != ProgramName && !found[pos] {
			found[pos], todo = true, append(todo, r.direct[pos]...)
		}
	}
	return slices.Collect(maps.Keys(found))
}
