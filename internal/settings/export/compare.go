package export

import (
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/probe"
	"rulec/internal/settings/native"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
)

// compare plays calls to the model of the client and to the engine, and reports where they differ.
func (p *Plan) compare() {
	matcher := native.NewMatcher(p.Permissions())
	p.findBlocked(matcher)
	items := map[*compiler.Rule][]Item{}
	for _, item := range p.Items {
		items[item.Rule] = append(items[item.Rule], item)
	}
	for _, rule := range p.rules {
		own := items[rule]
		switch {
		case p.options.WithHook && rule.Tier != bytecode.HardDeny:
		case rule.Tier == bytecode.Allow:
			p.reportAllow(rule, own)
		case len(own) == 0 && p.noted(Unneeded, rule):
		case len(own) == 0:
			p.note(Inexpressible, rule, "")
		case p.explains(rule):
			p.findMissed(rule, matcher)
		}
		if rule.Expires != "" && len(own) > 0 {
			p.note(Expiring, rule, "%s", rule.Expires)
		}
		if slices.ContainsFunc(own, func(item Item) bool { return item.wide }) {
			p.note(Blocks, rule, "")
		}
	}
}

// explains reports whether to look for examples of how a rule and its entries differ.
func (p *Plan) explains(rule *compiler.Rule) bool { return p.options.Thorough || !standard(rule) }

func (p *Plan) findBlocked(matcher *native.Matcher) {
	var calls []runtime.Call
	for _, rule := range p.policy.Rules {
		for _, c := range rule.Cases {
			if p.explains(rule) {
				calls = append(calls, probe.Call(c))
			}
		}
	}
	tried := map[compiler.Call]bool{}
	for _, call := range p.tries {
		if !tried[call] {
			calls, tried[call] = append(calls, callAt(call, p.places[0])), true
		}
	}
	// A call for help is the least useful example.
	asksForHelp := func(call runtime.Call) int { return strings.Count(call.Command, " --help") }
	slices.SortStableFunc(calls, func(a, b runtime.Call) int { return asksForHelp(a) - asksForHelp(b) })
	told := map[*native.Entry]bool{}
	sources := map[string][]*compiler.Rule{}
	for _, item := range p.Items {
		if item.Tier != native.Allow {
			sources[item.Text] = append(sources[item.Text], item.Rule)
		}
	}
	for _, call := range calls {
		if p.Checked(p.Engine.Decide(call)).Verdict != runtime.Allow {
			continue
		}
		if answer := matcher.Decide(call); answer.Outcome >= native.Asked && !told[answer.Entry] {
			told[answer.Entry] = true
			written := compiler.Call{Command: call.Command, Tool: call.Tool, Input: call.Input}
			p.note(Blocks, sources[answer.Entry.Text][0], "%s stops %s", answer.Entry.Text, shown(written))
		}
	}
	for _, item := range p.Items {
		if item.Rule == nil {
			p.note(Guards, nil, "%s", item.Text)
		}
	}
}

func (p *Plan) findMissed(rule *compiler.Rule, matcher *native.Matcher) {
	for _, c := range rule.Cases {
		call := probe.Call(c)
		if c.Matches && p.Checked(p.Engine.Decide(call)).Verdict > runtime.Unknown && matcher.Decide(call).Outcome < native.Asked {
			p.note(Missed, rule, "%s", shown(c.Call))
		}
	}
}

func (p *Plan) reportAllow(rule *compiler.Rule, own []Item) {
	switch {
	case len(own) > 0 || p.noted(LeftOut, rule):
	case !p.asked(rule):
		p.note(LeftOut, rule, "")
	case len(forms(rule, action.Script)) > 0 && len(forms(rule, action.Run)) == 0:
		p.note(LeftOut, rule, "no file in the project is certain to match its `script`")
	default:
		p.note(Inexpressible, rule, "")
	}
}

// wider returns a call that an entry of the user's own admits and the policy withholds, or "".
func (p *Plan) wider(entry native.Entry) string {
	if call, found := p.withheld(entry, func(compiler.Call) bool { return true }); found {
		return shown(call)
	}
	return ""
}
