package compiler

import (
	"maps"
	"slices"

	"rulec/grammar"
	"rulec/internal/support/collect"
)

// resolver knows what each name stands for.
type resolver struct {
	*unit
	sets       namespace[*set]
	conditions namespace[*grammar.Condition]
	templates  namespace[*grammar.Body]
	programs   namespace[*program]
	rules      namespace[*Rule]
	profiles   map[string]*profile
	expanded   int // the patterns that braces and sets have given
}

func newResolver(u *unit) *resolver {
	return &resolver{
		profiles: map[string]*profile{}, unit: u, sets: newNamespace[*set](u, SetName), conditions: newNamespace[*grammar.Condition](u, ConditionName),
		templates: newNamespace[*grammar.Body](u, TemplateName), programs: newNamespace[*program](u, ProgramName),
		rules: newNamespace[*Rule](u, RuleName),
	}
}

// namespace holds the definitions of one kind. A file sees those of its own layer, then those of
// the layers above, then std's, so that a name added to std or above cannot break a policy.
// A pack's definitions have its name in front, and it sees only those and std's. Programs are shared by all.
type namespace[T any] struct {
	*unit
	kind   NameKind
	scopes [layerCount]map[string]definition[T]
}

type definition[T any] struct {
	pos   grammar.Position
	value T
}

func newNamespace[T any](u *unit, kind NameKind) namespace[T] {
	n := namespace[T]{unit: u, kind: kind}
	for layer := range n.scopes {
		n.scopes[layer] = map[string]definition[T]{}
	}
	return n
}

func (u *unit) inStd(pos grammar.Position) bool { return u.sources[pos.Filename].Standard }

func (n namespace[T]) define(pos grammar.Position, name string, value T) {
	source := n.sources[pos.Filename]
	scope, names := n.scopes[source.Layer], []string{name}
	if n.isPrivate(source) {
		names = collect.Map(source.Pack.Names, func(pack string) string { return pack + "/" + name })
	}
	for _, name := range names {
		if first, taken := scope[name]; taken {
			n.errorf(NameTaken, pos, "%s `%s` is already defined at %s:%d", n.kind, name, first.pos.Filename, first.pos.Line)
			return
		}
		scope[name] = definition[T]{pos, value}
	}
}

func (n namespace[T]) isPrivate(source *Source) bool {
	return source.Pack != nil && n.kind != ProgramName
}

// seenBy returns the definition of a name as a file sees it.
func (n namespace[T]) seenBy(source *Source, name string) (definition[T], bool) {
	if !n.isPrivate(source) {
		return n.lookUp(name, source.Layer)
	}
	if def, ok := n.scopes[source.Layer][source.prefix()+name]; ok {
		return def, true
	}
	return n.lookUp(name, Library)
}

// lookUp returns the definition of a name as a layer sees it.
func (n namespace[T]) lookUp(name string, from Layer) (definition[T], bool) {
	n.policy.link.fetch(n.kind, name)
	for _, scope := range slices.Backward(n.scopes[:from+1]) {
		if def, ok := scope[name]; ok {
			return def, true
		}
	}
	return definition[T]{}, false
}

// find looks a name up as the file at pos sees it.
func (n namespace[T]) find(pos grammar.Position, name string) (T, bool) {
	n.noteLookUp(pos, name)
	def, ok := n.seenBy(n.sources[pos.Filename], name)
	return def.value, ok
}

// noteLookUp records for std's directory that the text at pos rests on a name, whether that is defined or not.
func (n namespace[T]) noteLookUp(pos grammar.Position, name string) {
	if n.lookUps != nil && name != "" {
		n.lookUps[Reference{n.kind, name, pos}] = true
	}
}

// owner returns the highest layer that defines a name, std aside, or Library if there is none.
func (n namespace[T]) owner(name string) Layer {
	for layer := Managed; layer < layerCount; layer++ {
		if _, ok := n.scopes[layer][name]; ok {
			return layer
		}
	}
	return Library
}

// resolve is find, with an error for an unknown name.
func (n namespace[T]) resolve(pos grammar.Position, name string) (T, bool) {
	value, ok := n.find(pos, name)
	if !ok {
		n.unknown(pos, string(n.kind), name, n.names())
	}
	return value, ok
}

func (n namespace[T]) names() (names []string) {
	for _, scope := range slices.Backward(n.scopes[:]) {
		names = slices.AppendSeq(names, maps.Keys(scope))
	}
	return append(names, n.policy.link.names(n.kind)...)
}

func (u *unit) eachDecl(visit func(*Source, *grammar.Decl)) {
	for _, source := range u.policy.Sources {
		for _, decl := range source.File.Decls {
			visit(source, decl)
		}
	}
}

// declare enters every definition, and then what extends one, so that order never matters.
func (r *resolver) declare() {
	r.eachDecl(r.define)
	r.eachDecl(func(_ *Source, d *grammar.Decl) {
		switch {
		case d.Set != nil && d.Set.Extend:
			if extended, ok := r.sets.resolve(d.Set.Name.Pos, d.Set.Name.Text); ok {
				extended.lists = append(extended.lists, d.Set.Members)
			}
		case d.Program != nil && d.Program.Keyword == "extend":
			r.extendProgram(d.Program)
		}
	})
}

func (r *resolver) define(source *Source, d *grammar.Decl) {
	switch {
	case d.Set != nil && !d.Set.Extend:
		r.sets.define(d.Set.Name.Pos, d.Set.Name.Text, &set{name: d.Set.Name, kind: d.Set.Kind, lists: []*grammar.List{d.Set.Members}})
	case d.Condition != nil:
		if name := d.Condition.Name; slices.Contains(append(Subjects(), "not", "from", "any", "every", "no"), name.Text) && !yieldsToConditions(name.Text) {
			r.errorf(NameTaken, name.Pos, "`%s` is a word of the language; give the condition another name", name.Text)
		}
		r.conditions.define(d.Condition.Name.Pos, d.Condition.Name.Text, d.Condition)
	case d.Rule != nil:
		rule := &Rule{Source: source, Decl: d.Rule, Pos: d.Pos}
		r.policy.Rules = append(r.policy.Rules, rule)
		r.rules.define(d.Rule.Name.Pos, d.Rule.Name.Text, rule)
	case d.Program != nil && d.Program.Keyword != "extend":
		r.declareProgram(d.Program)
	case d.Block != nil && d.Block.Kind.Text == ProfileBlock:
		r.declareProfile(d.Block)
	}
}

// checkDefinitions finds the mistakes in definitions that no rule uses.
func (c *compiler) checkDefinitions() {
	c.eachDecl(func(source *Source, d *grammar.Decl) {
		switch {
		case source.Standard:
		case d.Set != nil:
			c.checkSetKind(d.Set)
			c.listTerms(d.Set.Members, false)
		case d.Condition != nil:
			b := builder{describer: c.describer}
			c.checkFlags(b.named(d.Condition, d.Pos, polarity{}), nil, nil)
		case d.Program != nil && d.Program.Keyword == "template":
			c.body([]*grammar.Body{d.Program.Body})
		}
	})
}
