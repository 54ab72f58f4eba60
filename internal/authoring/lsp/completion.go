package lsp

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
	"go.lsp.dev/protocol"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/authoring/draft"
	"rulec/runtime"
	"rulec/runtime/bytecode"
)

// Completion goes by the tokens before the cursor, since a line that is being typed seldom parses.
func (s *server) Completion(_ context.Context, p *protocol.CompletionParams) (protocol.CompletionResult, error) {
	path := s.pathOf(p.TextDocument.URI)
	current, err := s.policyOf(path)
	if err != nil {
		return nil, err
	}
	text := grammar.Normalize(s.texts[path])
	text = text[:offsetOf(text, p.Position)]
	before, typed, ok := splitTyped(text)
	if !ok {
		return protocol.CompletionItemSlice{}, nil
	}
	offers := map[string]protocol.CompletionItemKind{}
	for _, known := range []*policy{s.sound[current.root], current} {
		if known != nil {
			completer{known, typed, offers}.complete(before)
		}
	}
	replaced := protocol.Range{Start: positionAt(text, len(text)-len(typed)), End: positionAt(text, len(text))}
	items := protocol.CompletionItemSlice{}
	for _, label := range slices.Sorted(maps.Keys(offers)) {
		items = append(items, protocol.CompletionItem{Label: label, Kind: offers[label], TextEdit: &protocol.TextEdit{Range: replaced, NewText: label}})
	}
	return items, nil
}

// words are tokens as they are written. A line end is "\n".
type words []string

func (w words) first() string { return strings.Join(w[:min(1, len(w))], "") }
func (w words) last() string  { return strings.Join(w[max(0, len(w)-1):], "") }

// from returns the words from the last of those that starts accepts.
func (w words) from(starts func(string) bool) words {
	for i, word := range slices.Backward(w) {
		if starts(word) {
			return w[i:]
		}
	}
	return w
}

// inEnvironment reports whether the words end between the braces of an `environment`.
func (w words) inEnvironment() bool {
	inside := w.from(oneOf("{", "}"))
	before := w[:len(w)-len(inside)].from(oneOf("\n", "{"))
	return inside.first() == "{" && len(before) > 1 && before[1] == "environment"
}

func (c completer) environments() {
	c.offer(protocol.CompletionItemKindEnumMember, c.Environments()...)
}

func oneOf(choices ...string) func(string) bool {
	return func(word string) bool { return slices.Contains(choices, word) }
}

// splitTyped returns the declaration that text ends in, and the word that is being typed.
// It reports false in a comment, a string or a regexp.
func splitTyped(text string) (decl words, typed string, ok bool) {
	tokens, errs := grammar.Tokens("", text)
	if len(errs) > 0 && !strings.Contains(text[errs[len(errs)-1].Pos.Offset:], "\n") {
		return nil, "", false
	}
	depth := 0
	for _, t := range tokens {
		switch atCursor := t.Pos.Offset+len(t.Source) == len(text); {
		case t.Type == lexer.EOF:
		case atCursor && (t.Type == grammar.Word || t.Type == grammar.Flag):
			typed = t.Source
		case atCursor && t.Type != grammar.Punct && t.Type != grammar.Newline:
			return nil, "", false
		case t.Type == grammar.Comment:
		case t.Type == grammar.Newline && depth == 0 && decl.last() != ",":
			decl = nil
		default:
			decl = append(decl, t.Source)
			if oneOf("{", "[", "(")(t.Source) {
				depth++
			} else if oneOf("}", "]", ")")(t.Source) {
				depth = max(0, depth-1)
			}
		}
	}
	return decl, typed, true
}

type completer struct {
	*policy
	typed  string
	offers map[string]protocol.CompletionItemKind
}

func (c completer) offer(kind protocol.CompletionItemKind, labels ...string) {
	for _, label := range labels {
		c.offers[label] = kind
	}
}

func (c completer) keywords(labels ...string) { c.offer(protocol.CompletionItemKindKeyword, labels...) }
func (c completer) sets()                     { c.offer(protocol.CompletionItemKindVariable, c.Names(compiler.SetName)...) }
func (c completer) programs()                 { c.offerWords(c.Names(compiler.ProgramName)) }

// offerWords offers programs or subcommands, quoted where they have to be.
func (c completer) offerWords(names []string) {
	for _, name := range names {
		c.offer(protocol.CompletionItemKindFunction, draft.Word(name))
	}
}

func (c completer) complete(decl words) {
	inBody := slices.Contains(decl, "{")
	switch first := decl.first(); {
	case len(decl) == 0:
		c.keywords(slices.Concat(grammar.Keywords, compiler.BlockKinds(), []string{grammar.ServerKeyword})...)
	case describesServer(decl):
		c.server(decl)
	case first == "use":
		c.offer(protocol.CompletionItemKindModule, compiler.Packs()...)
	case first == "extend" && len(decl) == 1:
		c.keywords("program", grammar.ServerKeyword)
		c.sets()
	case first == "set" && decl.last() == ":":
		c.keywords(compiler.SetKinds()...)
	case !inBody && slices.Contains(decl, "="):
		c.sets()
	case !inBody && slices.Contains(decl, "overrides"):
		c.softDenies()
		c.keywords("category")
	case !inBody && first == "allow" && decl.last() == "in":
		c.profiles()
	case !inBody && first == "allow" && decl.last() == "only":
		c.keywords("in")
	case !inBody && first == "allow" && len(decl) == 2:
		c.keywords("overrides", "only", "in", "unconfined")
	case !inBody && first == "extend":
		c.programs()
	case !inBody:
	case first == "tiers" && decl.from(oneOf("[", "]")).first() == "[":
		c.offer(protocol.CompletionItemKindReference, c.Names(compiler.RuleName)...)
		c.keywords("category")
	case first == "tiers":
		c.keywords("soft_deny", "ask", "hard_deny")
	case decl.inEnvironment():
		c.keywords(compiler.EnvironmentItems...)
	case oneOf("program", "programs", "template", "extend")(first):
		c.description(decl.from(oneOf("\n", "{", "}"))[1:])
	case slices.Contains(grammar.Keywords, first):
		c.rule(decl.from(oneOf(grammar.RuleKeywords...)))
	}
}

func (c completer) softDenies() {
	for _, rule := range c.Rules {
		if rule.Tier == bytecode.SoftDeny && !strings.Contains(rule.Name, "/") {
			c.offer(protocol.CompletionItemKindReference, rule.Name)
		}
	}
}

func (c completer) profiles() {
	c.offer(protocol.CompletionItemKindReference, slices.Collect(maps.Keys(c.Profiles))...)
}

func (c completer) description(item words) {
	switch key := item.first(); {
	case len(item) == 0:
		c.keywords(grammar.ItemKeywords...)
	case item.last() == "in":
		c.sets()
	case oneOf("environment", "switches", "redefines")(key):
		c.environments()
	case key == "like":
		c.offerWords(c.Names(compiler.TemplateName))
		c.programs()
	case !slices.Contains(item, ":"):
	case oneOf("traits", "flag", "flags")(key):
		c.offer(protocol.CompletionItemKindEnumMember, bytecode.SyntaxNames[:]...)
		c.offer(protocol.CompletionItemKindEnumMember, bytecode.BehaviorNames[:]...)
	default:
		c.offer(protocol.CompletionItemKindEnumMember, bytecode.RoleNames[:]...)
	}
}

func (c completer) rule(item words) {
	code := slices.DeleteFunc(slices.Clone(item), oneOf("\n"))
	continues := oneOf("and", "or", "not", "(", "[", ",")(code.last())
	switch {
	case item.last() == "\n" && !continues, item.last() == "{" && !oneOf("matches", "ignores")(item[0]):
		c.keywords(grammar.RuleKeywords...)
	case item[0] == "when":
		c.condition(code)
	case item.last() == "gives":
		for _, verdict := range runtime.Verdicts {
			c.offer(protocol.CompletionItemKindEnumMember, verdict.String())
		}
	case item.last() == "sandbox":
		c.profiles()
		c.keywords("none")
	case item.last() == "with":
		c.environments()
		c.keywords("user", "group")
	case item.last() == "undo":
		c.keywords("kept", "lost")
	case oneOf("matches", "ignores")(item[0]) && len(item) > 1:
		c.keywords("in", "on", "as", "listing", "with", "sandbox", "undo", "gives")
	}
}

var joinsTests = oneOf("when", "and", "or", "(", ")")

func (c completer) condition(when words) {
	test := when.from(joinsTests)[1:]
	for len(test) > 0 && oneOf("not", "from", "any", "every")(test[0]) {
		test = test[1:]
	}
	subject, phrase := test.first(), oneOf("run", "by")
	list := test.from(oneOf("[", "]"))
	inList := len(list) > 0 && list[0] == "["
	if inList {
		test = test[:len(test)-len(list)]
	}
	switch {
	case when.last() == ")":
		c.keywords("and", "or")
	case subject == "":
		c.keywords(append(compiler.Subjects(), "not", "from", "any", "every", "no")...)
		c.offer(protocol.CompletionItemKindVariable, c.Names(compiler.ConditionName)...)
	case test.last() == "in", inList && !phrase(subject):
		c.sets()
	case subject == "environment" && len(test) == 1:
		c.environments()
	case subject == "no" && len(test) == 1:
		c.keywords("operands", "options", "subcommand")
	case phrase(subject) && len(test) == 1:
		c.programs()
	case subject == "flag", subject == "option" && (len(test) == 1 || strings.HasPrefix(c.typed, "-")), strings.HasPrefix(c.typed, "-"):
		c.options(when.from(phrase), subject == "option")
	default:
		c.keywords("and", "or", "in")
		if phrase(subject) {
			_, deepest := c.commands(test)
			for _, body := range deepest {
				c.offerWords(slices.Collect(maps.Keys(body.Commands)))
			}
		}
	}
}

// commands follows a `run` through the descriptions. It returns all that it passes, and those at which it ends.
func (c completer) commands(phrase words) (passed, deepest []*bytecode.BodySpec) {
	programs := map[string]bytecode.CommandSpec{}
	for _, word := range phrase[1:] {
		if spec, ok := c.Program(strings.Trim(word, `"`)); ok {
			programs[strings.Trim(word, `"`)] = spec
		}
	}
	deepest = []*bytecode.BodySpec{{Commands: programs}}
	for rest := phrase[1:]; len(rest) > 0 && !joinsTests(rest[0]); {
		names := rest[:1]
		if end := slices.Index(rest, "]"); rest[0] == "[" && end > 0 {
			names = rest[:end+1]
		}
		var next []*bytecode.BodySpec
		for _, body := range deepest {
			for _, name := range names {
				if spec, ok := body.Commands[strings.Trim(name, `"`)]; ok {
					next = append(next, spec.Body)
				}
			}
		}
		rest = rest[len(names):]
		if len(next) > 0 || passed == nil {
			passed, deepest = append(passed, next...), next
		}
	}
	if passed == nil {
		return nil, nil
	}
	return passed, deepest
}

func (c completer) options(phrase words, withValue bool) {
	bodies, deepest := c.commands(phrase)
	for _, body := range deepest {
		bodies = append(bodies, compiler.Trees{}.Of(body).Bodies...)
	}
	for _, body := range bodies {
		for spelling, option := range body.Options {
			if strings.HasPrefix(spelling, "-") && (!withValue || option.Takes != bytecode.NoValue) {
				c.offer(protocol.CompletionItemKindProperty, spelling)
			}
		}
	}
}
