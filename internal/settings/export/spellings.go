package export

import (
	"maps"
	"slices"
	"strings"

	"rulec/internal/authoring/probe"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// spellings returns the shape under each name of its options, and with aliases of its program and subcommands too.
func (p *Plan) spellings(s shape, aliases bool) []shape {
	all := []shape{s}
	respell := func(names []string, change func(*shape, string)) {
		var next []shape
		for _, earlier := range all {
			for _, name := range names {
				earlier.head, earlier.anywhere = slices.Clone(earlier.head), slices.Clone(earlier.anywhere)
				change(&earlier, name)
				next = append(next, earlier)
			}
		}
		all = next
	}
	if len(s.head) == 0 {
		return all
	}
	words, level := []string{}, p.policy.Programs
	var parent *bytecode.BodySpec
	for i, word := range s.head {
		words = append(words, string(word))
		if spec, ok := level[string(word)]; ok {
			if aliases {
				respell(p.aliasesIn(parent, level)[spec.Name], func(s *shape, name string) { s.head[i] = pattern.Value(name) })
			}
			parent, level = spec.Body, spec.Body.Commands
		}
	}
	described, _ := probe.Find(p.policy.Programs, words)
	for i, a := range s.anywhere {
		if option := described.Option(a.flag); option != nil {
			respell(option.Spellings, func(s *shape, name string) { s.anywhere[i].flag = name })
		}
	}
	return all
}

// aliasesIn returns all the names of each command by its first. The parent of the programs is nil.
func (p *Plan) aliasesIn(parent *bytecode.BodySpec, commands map[string]bytecode.CommandSpec) map[string][]string {
	if p.aliases[parent] == nil {
		p.aliases[parent] = map[string][]string{}
		for _, name := range slices.Sorted(maps.Keys(commands)) {
			first := commands[name].Name
			p.aliases[parent][first] = append(p.aliases[parent][first], name)
		}
	}
	return p.aliases[parent]
}

// globs returns the texts that hold the shape's arguments in any order. Brief ones need fewer
// entries, but also match longer flags and subcommands that start alike.
func (s shape) globs(brief bool) (globs []string) {
	head := s.headText()
	leads, orders := []string{head + " ", head + " " + star + " "}, [][]argument{s.anywhere}
	switch {
	case len(s.anywhere) == 0 && strings.HasSuffix(head, star):
		return []string{head}
	case len(s.anywhere) == 0:
		return []string{head, head + " " + star}
	case strings.HasSuffix(head, star):
		leads = leads[:1]
	case brief && len(s.head) > 1:
		leads = []string{head + star + " "}
	}
	if len(s.anywhere) == 2 {
		orders = append(orders, []argument{s.anywhere[1], s.anywhere[0]})
	}
	for _, order := range orders {
		texts := leads
		for i, a := range order {
			var longer []string
			for _, text := range texts {
				for _, ending := range a.endings(brief, i == len(order)-1) {
					longer = append(longer, text+ending)
				}
			}
			texts = longer
		}
		globs = append(globs, texts...)
	}
	return globs
}

// endings returns the ways in which an argument is written, up to the next one or the end.
func (a argument) endings(brief, last bool) (endings []string) {
	texts := []string{a.text(" ")}
	if a.word != "" && len(a.flag) > 2 {
		texts = append(texts, a.text("="))
	}
	for _, text := range texts {
		switch stretches := strings.HasSuffix(text, star); {
		case !last && stretches:
			endings = append(endings, text+" ")
		case !last:
			endings = append(endings, text+star+" ")
		case stretches:
			endings = append(endings, text)
		case brief && a.word == "" && a.flag != "--":
			endings = append(endings, text+star)
		default:
			endings = append(endings, text, text+" "+star)
		}
	}
	return endings
}

// shortGlobs returns one or two texts for a shape with one argument. They also match longer words that start alike.
func (s shape) shortGlobs() []string {
	if len(s.anywhere) != 1 || len(s.head) == 0 || s.anywhere[0].text("") == "--" {
		return s.globs(true)
	}
	head, a := strings.TrimSuffix(s.headText(), star), s.anywhere[0]
	tail := a.flag + star
	if a.word != "" {
		// A value that is itself a glob, such as '**/*.env', is told by its last plain part, however it is quoted.
		value := strings.TrimRight(string(a.word), "*."+star)
		tail += value[strings.LastIndex(value, "*")+1:] + star
		tail = strings.Replace(tail, star+"/", star, 1)
		if a.flag == "" {
			tail = strings.TrimSuffix(a.text(" "), star) + star
		}
	}
	switch {
	case len(s.head) > 1:
		return []string{head + star + " " + tail}
	case len(a.flag) > 2 || a.flag != "" && a.word != "":
		return []string{head + " " + star + tail}
	}
	return []string{head + " " + tail, head + " " + star + " " + tail}
}
