package draft

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/support/collect"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/redact"
)

// ErrAllowed means that a call needs no rule.
var ErrAllowed = errors.New("it is allowed already")

var errCredential = errors.New("the rule would repeat a credential; pass that in a variable")

// longestText bounds the code or command that a rule spells out, since nobody would read more.
const longestText = 4000

// Allow returns the rules that allow calls of one kind with this one, or an error that says what stands in the way.
// Actions with different denies get rules of their own, so that no exception reaches further than its action.
// The rules hold no credential.
func Allow(engine *runtime.Engine, call runtime.Call) ([]Rule, error) {
	call = WithoutSecrets(engine, call)
	d, err := engine.Decide(call)
	if err != nil {
		return nil, err
	}
	if d.Verdict == runtime.Allow {
		return nil, ErrAllowed
	}
	if d.Verdict > runtime.SoftDeny {
		rule := d.Rules()[0].Info()
		return nil, fmt.Errorf("nothing overrides the %s rule %s (%s:%d)", rule.Tier, rule.Name, rule.File, rule.Line)
	}
	var rules []Rule
	for _, q := range unsettled(d) {
		if text := engine.Redactor().Action(q.action); strings.Contains(text, redact.Mark) && !strings.Contains(q.action.String(), secret) {
			return nil, errCredential
		}
		dr := drafter{decision: d, Action: q.action, denied: len(q.denies) > 0}
		dr.neighbours = hasNeighbours(engine, d, q.action, q.denies)
		f, err := dr.form()
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(rules, func(r Rule) bool { return slices.Equal(r.Overrides, q.denies) })
		if i < 0 {
			i, rules = len(rules), append(rules, Rule{Tier: bytecode.Allow, Name: dr.name(), Overrides: q.denies})
		}
		if !slices.Contains(rules[i].Whens, f.when) {
			example, fits := dr.example(engine, call, f)
			rules[i].add(f, example, fits)
		}
	}
	return Named(rules, func(string) bool { return false }), nil
}

// add takes in a condition. A rule needs a case of each kind, so it keeps one that may not fit until it has a better.
func (r *Rule) add(f form, example compiler.Case, fits bool) {
	if fits && !r.proven {
		r.Matches = nil
	}
	if fits || len(r.Whens) == 0 {
		r.Matches = append(r.Matches, caseText(example))
	}
	r.Whens, r.proven = append(r.Whens, f.when), r.proven || fits
	r.Ignores = []string{`"true"`}
	if len(r.Whens) == 1 && f.closed && example.Command == f.command && !strings.Contains(f.when, "-force") {
		example.Command += " --force"
		r.Ignores = []string{caseText(example)}
	}
}

// Named gives each rule a name of its own that is not taken.
func Named(rules []Rule, taken func(name string) bool) []Rule {
	for i := range rules {
		stem := rules[i].Name
		isUsed := func(earlier Rule) bool { return earlier.Name == rules[i].Name }
		for n := 2; taken(rules[i].Name) || slices.ContainsFunc(rules[:i], isUsed); n++ {
			rules[i].Name = fmt.Sprint(stem, "_", n)
		}
	}
	return rules
}

// WithoutSecrets returns a call with a plain word in the place of each credential, and of each mark of the redactor.
func WithoutSecrets(engine *runtime.Engine, call runtime.Call) runtime.Call {
	call.Command = strings.ReplaceAll(engine.Redactor().Text(call.Command), redact.Mark, secret)
	if call.Tool != "" {
		call.Input = strings.ReplaceAll(decisionlog.Whole(engine.Redactor(), call.Input), redact.Mark, secret)
	}
	return call
}

// Text returns the rules of Allow for a call that has been decided, as they are written in a policy.
func Text(engine *runtime.Engine, d *runtime.Decision) (string, error) {
	call := runtime.Call{Command: d.Call.Command, Place: d.Call.Place}
	if d.Call.Input != "" && len(d.Call.Actions) > 0 && d.Call.Actions[0].Kind == action.Tool {
		call = runtime.Call{Tool: string(d.Call.Actions[0].Subject), Input: d.Call.Input, Place: d.Call.Place}
	}
	rules, err := Allow(engine, call)
	if err != nil {
		return "", err
	}
	return Source(rules)
}

// Source returns rules as formatted text.
func Source(rules []Rule) (string, error) {
	return grammar.Format("draft"+compiler.Extension, strings.Join(collect.Map(rules, Rule.String), "\n"))
}

// question is an action that needs an allow, with the soft denies that this must override.
type question struct {
	action *action.Action
	denies []string
}

// unsettled takes what was found inside a script or task for a question about that script or task.
func unsettled(d *runtime.Decision) (questions []question) {
	for _, f := range d.Findings {
		if f.Verdict == runtime.Allow {
			continue
		}
		a := f.Action
		for a.Standing >= action.Inner && a.Parent != nil {
			a = a.Parent
		}
		if askedOfTool(d, a) {
			a = d.Call.Actions[0]
		}
		i := slices.IndexFunc(questions, func(q question) bool { return q.action == a })
		if i < 0 {
			i, questions = len(questions), append(questions, question{action: a})
		}
		overriding := Rule{Overrides: questions[i].denies}
		overriding.Override(&f)
		questions[i].denies = slices.Sorted(slices.Values(overriding.Overrides))
	}
	return questions
}

// askedOfTool reports whether the rule for an action belongs on the MCP tool from which it follows.
// Either the tool needs a rule anyway, or the action is a request, and a rule on its host would allow far more.
func askedOfTool(d *runtime.Decision, a *action.Action) bool {
	if a.Derivation == action.NotDerived {
		return false
	}
	return d.Call.Actions[0].Standing == action.Plain || a.Derivation == action.Restated && a.Kind != action.Run
}

// drafter writes the condition for one action.
type drafter struct {
	decision   *runtime.Decision
	Action     *action.Action
	denied     bool // the rule overrides a deny, and so keeps closer to the call
	neighbours bool // the files beside a path are like it
}

// form is a condition, with a call made up to fit it if there is a simple one.
type form struct {
	when                 string
	command, tool, input string
	closed               bool // the condition accepts no further argument
}

func (dr *drafter) form() (f form, err error) {
	a := dr.Action
	switch {
	case a.Kind == action.Opaque:
		err = fmt.Errorf("part of it is not understood (%q)", a.Subject.String())
	case !a.Host.Known() || !a.Container.Known():
		err = errors.New("the host or container is not known")
	case a.Kind == action.Run:
		f, err = dr.run()
	case a.Kind.OnPath():
		f, err = dr.file()
	case a.Kind == action.Fetch, a.Kind == action.Send:
		f, err = dr.request()
	case a.Kind == action.Tool:
		f, err = dr.tool()
	case !a.Subject.Known():
		f, err = dr.verbatim(a.Kind.String() + dr.by())
	default:
		f.when, err = a.Kind.String()+" "+Pattern(a.Subject)+dr.by(), spellable(string(a.Subject))
	}
	inEnvironments, unknown := environments(dr.decision, a)
	if err == nil && dr.denied && unknown != "" {
		err = fmt.Errorf("its %s is not known, so an exception would hold in every one", unknown)
	}
	f.when += site(a) + inEnvironments
	return f, err
}

// verbatim keeps a condition to the very text of the call, for a value that is known only once it runs.
func (dr *drafter) verbatim(when string) (form, error) {
	text := dr.decision.Call.Command
	if text == "" {
		return form{}, fmt.Errorf("the subject of its %s is not known", dr.Action.Kind)
	}
	return form{when: when + " and field command " + Pattern(text)}, spellable(text)
}

// spellable says why a rule cannot hold a text as it stands.
func spellable(text string) error {
	switch {
	case strings.Contains(text, secret), len(credentialsIn(text)) > 0:
		return errCredential
	case len(text) > longestText:
		return errors.New("a rule would have to repeat all of its text; put that in a script")
	}
	return nil
}

// by keeps a condition to the program that caused the action, if one did.
func (dr *drafter) by() string {
	if c := dr.Action.Command; c != nil && c.Program != "" {
		return " and by " + Word(c.Program)
	}
	return ""
}

// name makes a rule's name of the first words of its action.
func (dr *drafter) name() string {
	const most = 4
	a := dr.Action
	words := []string{a.Kind.String(), a.Subject.String()}
	switch {
	case a.Kind == action.Run && a.Command.Described:
		for _, word := range a.Command.Words[:a.Command.Depth] {
			words = append(words, word.String())
		}
	case a.Kind.OnPath():
		words[1] = words[1][strings.LastIndexByte(words[1], '/')+1:]
	case a.Kind == action.Code && a.Command != nil:
		words[1] = a.Command.Program
	case a.Kind == action.Tool:
		words[1] = words[1][strings.LastIndex(words[1], "__")+1:]
	}
	words = slices.DeleteFunc(Parts(words...), func(word string) bool { return !nameWord().MatchString(word) })
	return strings.Join(words[:min(len(words), most)], "_")
}

var nameWord = Lazily(`^[a-z][a-z0-9]{0,15}$`)
