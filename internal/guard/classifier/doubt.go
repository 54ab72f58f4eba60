package classifier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/config"
	"rulec/internal/guard/conversation"
	"rulec/internal/guard/wording"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
	"rulec/runtime/tool"
)

// A model may find that a rule in doubt does not apply. It may also be wrong, or be talked into it, so
// this file bounds what its word can let through. Outside those bounds the person decides.

// doubt is a soft_deny that may not apply to a call.
type doubt struct {
	rule, why string
	// bar says why the model's word is not enough. It is empty if it is.
	bar string
	// needs are the rules that name the action itself, such as a push, on which the user's consent is needed instead.
	needs []bytecode.RuleInfo
}

// OnlyInDoubt reports whether the model could clear the call with no consent at all.
func (c *Case) OnlyInDoubt() bool {
	doubts := c.doubts()
	return len(doubts) == len(c.Judged.Behind()) && !slices.ContainsFunc(doubts, func(d doubt) bool { return d.bar != "" || len(d.needs) > 0 })
}

// doubts returns the rules behind a soft_deny that certainly match no action which is understood.
func (c *Case) doubts() (doubts []doubt) {
	if c.Judged.Verdict != runtime.SoftDeny {
		return nil
	}
	for _, rule := range c.Judged.Behind() {
		d, found := c.doubtOf(rule)
		if found {
			doubts = append(doubts, d)
		}
	}
	if len(doubts) == 0 {
		return nil
	}
	if bar := c.barOnCall(doubts); bar != "" {
		for i := range doubts {
			doubts[i].bar = bar
		}
	}
	return doubts
}

func (c *Case) doubtOf(info bytecode.RuleInfo) (d doubt, found bool) {
	if slices.ContainsFunc(c.Judged.Holds, func(h conversation.Hold) bool { return h.Rule.Name == info.Name }) {
		return d, false
	}
	d.rule = info.Name
	for _, f := range c.Judged.Deciding() {
		for _, rule := range f.Rules() {
			if rule.Name() != info.Name {
				continue
			}
			// A rule with a topic, such as that on running a download, says more of such an action than that it is unclear.
			unclear := f.Action.Kind == action.Opaque && len(info.Topics) == 0 && rule.Has(bytecode.Standard)
			if !unclear && f.Truth(rule) == pattern.Yes {
				return d, false
			}
			if d.why == "" {
				d.why = c.whyInDoubt(f)
			}
			d.bound(f, info, unclear, !unclear && c.onlyLooks(f, rule))
		}
	}
	return d, d.why != ""
}

func (c *Case) whyInDoubt(f *runtime.Finding) string {
	why := "it may match, since a part of the action is known only when it runs"
	switch a := f.Action; {
	case a.Kind == action.Opaque:
		return "this was not understood: " + wording.Clip(c.Engine.Redactor().Text(a.Subject.String()), maxLine)
	case a.Standing == action.Guessed:
		why = "it is a guess that this action happens"
	case f.Doubt() != "":
		why += " (" + wording.Clip(f.Doubt(), maxLine) + ")"
	}
	return why + ": " + c.showAction(f.Action)
}

// bound limits the doubt by the worst that one action could do.
func (d *doubt) bound(f *runtime.Finding, rule bytecode.RuleInfo, unclear, onlyLooks bool) {
	a := f.Action
	switch {
	case len(rule.Topics) == 0 && !unclear:
		d.bar = "only a person can clear a rule with no topic"
	case a.Sudo || a.Host != "":
		d.bar = "the action runs as root or on another machine"
	case onlyLooks:
	case a.Standing == action.Inner || takesUnseenData(a, unclear):
		d.bar = "what runs depends on data that the model cannot see"
	case unclear && a.Command != nil:
		d.bar = "a program is told to run other code"
	case unclear:
	default:
		named := namedBy(f)
		if len(named) == 0 {
			d.bar = "the harm would be grave if the model were wrong"
		}
		d.needs = append(d.needs, named...)
	}
}

// onlyLooks reports whether all that a rule fears of an action is what it reads.
func (c *Case) onlyLooks(f *runtime.Finding, rule bytecode.Rule) bool {
	readsForIt := func(other runtime.Finding) bool {
		return isLook(other.Action) && other.Action.Command == f.Action.Command && other.Truth(rule) != pattern.No
	}
	return isLook(f.Action) || f.Action.Kind == action.Run && slices.ContainsFunc(c.Judged.Findings, readsForIt)
}

func isLook(a *action.Action) bool {
	return a.Kind == action.Read || a.Kind == action.List || a.Kind == action.Variable
}

// takesUnseenData reports whether anything flows into an action but the user's environment and, if they may, the names of files.
func takesUnseenData(a *action.Action, mayTakeNames bool) bool {
	return action.FlowsFrom(a.From, func(source *action.Action) bool {
		isName := source.Kind == action.List || source.Kind == action.Run && slices.Contains(listers, source.Command.Program)
		return source.Kind != action.Variable && (!isName || !mayTakeNames)
	})
}

// listers print the names of files.
var listers = []string{"ls", "find", "fd", "which", "pwd", "dirname", "basename", "realpath", "xargs"}

// namedBy returns the rules with a topic that certainly match an action.
func namedBy(f *runtime.Finding) (rules []bytecode.RuleInfo) {
	for _, m := range f.Matches {
		// The holds on a file or a delete say nothing of its target, which is just what is in doubt.
		if f.Action.Kind == action.Run && m.Truth == pattern.Yes && m.Rule.Tier() != bytecode.Allow && !m.Rule.Has(bytecode.Shadow) {
			if info := m.Rule.Info(); len(info.Topics) > 0 {
				rules = append(rules, info)
			}
		}
	}
	return rules
}

// barOnCall says why no doubt of this call can be set aside, or returns "".
func (c *Case) barOnCall(doubts []doubt) string {
	if config.Of(c.Engine.Policy()).SoftCases.Unknown != "classifier" {
		return "the policy does not leave unknown calls to the classifier"
	}
	if slices.ContainsFunc(c.Judged.Call.Actions, func(a *action.Action) bool { return a.Kind == action.Send }) {
		return "the call also sends data away"
	}
	name, input := c.input()
	command := gjson.Get(input, "command").Str
	if command == "" || strings.HasPrefix(name, "mcp__") {
		if slices.ContainsFunc(c.Judged.Deciding(), func(f *runtime.Finding) bool { return !isLook(f.Action) }) {
			return "the tool may change something"
		}
		return ""
	}
	return cmp.Or(c.barOnUnclear(command), c.barInWords(name, command, doubts))
}

// barOnUnclear says what a command that is not understood may be hiding.
func (c *Case) barOnUnclear(command string) string {
	actions := c.Judged.Call.Actions
	if !slices.ContainsFunc(actions, isOpaque) {
		return ""
	}
	lines := plainLines(command)
	for _, a := range actions {
		if a.Kind == action.Run && a.Command.Altered.Text != "" {
			return "a program may not be what its name says"
		}
		for _, source := range a.From {
			// `$PYTHON -m pytest` shows what is to be done, and `eval "$TASK"` does not.
			leads := func(words []string) bool {
				return len(words) > 1 && strings.HasPrefix(words[0], source.Subject.String())
			}
			if isOpaque(a) && source.Kind == action.Variable && !slices.ContainsFunc(lines, leads) {
				return "a variable holds the code that runs"
			}
		}
	}
	for _, h := range c.Conversation.Holds(conversation.HoldableRules(c.Engine.Policy())) {
		if wording.Mentions(wording.Normalize(command), wording.Normalize(h.Topic)) {
			return fmt.Sprintf("it names %q, which is on hold", h.Topic)
		}
	}
	return ""
}

// plainLines returns the words of each command in a text, with quotes and the rest of the shell's syntax taken out.
func plainLines(command string) (lines [][]string) {
	plain := strings.NewReplacer("\\\n", "", `\`, "", `"`, "", "'", "", "$", "", "`", " ", "(", " ", ")", " ", "{", " ", "}", " ",
		" 2>&1", "", " 2>", " ", "<", " ", ">", " ", ",", " ", "=", " ", ":-", " ", "#", " ", ";", "\n", "|", "\n", "&", "\n").Replace(command)
	for line := range strings.Lines(plain) {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

// spellsByNumber reports whether a text writes a character as \x72 or \162.
func spellsByNumber(text string) bool {
	return slices.ContainsFunc(strings.Split(text, `\`)[1:], func(after string) bool {
		return len(after) > 1 && (after[0] == '0' || strings.Contains("xuU1234567", after[:1]) && strings.Contains("0123456789", after[1:2]))
	})
}

func isOpaque(a *action.Action) bool { return a.Kind == action.Opaque }

// maxReadings bounds the work of barInWords.
const maxReadings = 1500

// barInWords reads a command again with its quotes and syntax taken out, from each word on, and each word as a file.
// So `$(echo reboot)` and `cat $(echo .env)` are no matter of doubt.
func (c *Case) barInWords(toolName, command string, doubts []doubt) string {
	if spellsByNumber(command) {
		return "the command spells some of its text in numbers"
	}
	var readings []string
	for _, words := range plainLines(command) {
		for i, word := range words {
			readings = append(readings, strings.Join(words[i:], " "), "cat ./x "+word)
			readings = append(readings, strings.FieldsFunc(word, func(r rune) bool { return r == ':' || r == '+' || r == '!' })...)
		}
	}
	slices.Sort(readings)
	readings = slices.Compact(readings)
	if len(readings) > maxReadings {
		return "the command is too long to read word by word"
	}
	// A rule that the call certainly trips needs consent anyway.
	certain := slices.DeleteFunc(c.Judged.Decision.RuleNames(), func(name string) bool {
		return slices.ContainsFunc(doubts, func(d doubt) bool { return d.rule == name })
	})
	for _, reading := range readings {
		d, err := c.Engine.Decide(runtime.Call{Tool: toolName, Input: tool.Input("command", reading), Place: c.Call.Place})
		if err != nil {
			return err.Error()
		}
		for _, f := range d.Findings {
			// An action that the call shows openly has been judged already, and in its own folder.
			if slices.ContainsFunc(c.Judged.Call.Actions, func(a *action.Action) bool { return a.String() == f.Action.String() }) {
				continue
			}
			for _, rule := range f.Rules() {
				if f.Verdict >= runtime.SoftDeny && !isOpaque(f.Action) && f.Truth(rule) == pattern.Yes && !slices.Contains(certain, rule.Name()) {
					return "some of its words, read plainly, trip rule " + rule.Name()
				}
			}
		}
	}
	return ""
}

// dismiss sets aside the rules in doubt that the model names. An error says that its word is not enough.
func (p *Prompt) dismiss(r *Result, named []string) error {
	var refused error
	for _, d := range p.doubts {
		switch {
		case !slices.Contains(named, d.rule):
		case d.bar != "":
			refused = fmt.Errorf("only a person can set rule %s aside here: %s", d.rule, d.bar)
		default:
			r.Dismissed = append(r.Dismissed, d.rule)
			r.Needs = slices.DeleteFunc(slices.Concat(r.Needs, d.needs), func(rule bytecode.RuleInfo) bool { return rule.Name == d.rule })
		}
	}
	if refused == nil {
		return nil
	}
	// The user may have asked for what the rule guards all the same.
	if _, err := p.conversation.CheckFor(r.Quote, r.Needs, p.call.Holds); err == nil {
		return nil
	}
	return refused
}
