package export

import (
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/settings/native"
	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
)

// An ask beats every allow, so `kubectl *` would take away the exception for staging. Where a call that no entry
// matches prompts anyway, such an ask gives way to narrower ones.

// exceptionsOf proposes the commands that a deny's shape leaves out by an option.
func exceptionsOf(s shape) (commands []string) {
	spared := collect.Map(compiler.Tests(bytecode.OpFlag, s.except...), func(t *compiler.Cond) argument { return argument{flag: t.Name} })
	for _, t := range compiler.Tests(bytecode.OpOption, s.except...) {
		for i := 0; t.Set != nil && i < len(t.Set.Members); i++ {
			spared = append(spared, argument{t.Name, t.Set.Members[i].Text})
		}
	}
	for _, a := range spared {
		exception := shape{head: s.head, anywhere: append(slices.Clone(s.anywhere), a)}
		if text := exception.literal(); text.Known() && text != "" {
			commands = append(append(commands, string(text)), usualWith(exception)...)
		}
	}
	return commands
}

// usualWith returns the usual commands that start as a shape does, with its options before and after their other words.
func usualWith(s shape) (commands []string) {
	if len(s.anywhere) == 0 {
		return nil
	}
	head, literal := s.headText(), string(s.literal())
	for _, t := range toolchains() {
		for _, command := range t.first {
			if rest, ok := strings.CutPrefix(command, head+" "); ok {
				commands = append(commands, literal+" "+rest, command+literal[len(head):])
			}
		}
	}
	return commands
}

// givesWay reports whether an ask is left out for the sake of an allow entry.
func (p *Plan) givesWay(rule *compiler.Rule, ask native.Entry) bool {
	for _, item := range p.Items {
		if item.Tier == native.Allow && ask.MatchesCommand(item.command) && !p.runsUnlisted(ask) {
			p.note(GaveWay, rule, "%s would stop `%s`", ask.Text, item.command)
			return true
		}
	}
	return false
}

// restrictAround asks for as much of a shape as spares the exceptions: its words with nothing between
// them, and the values that the rule's cases give to the options on which the exceptions turn.
func (p *Plan) restrictAround(rule *compiler.Rule, s shape) {
	p.restrictText(rule, p.exampleOf(s), true, string(s.literal())+" "+star)
	tests := compiler.Tests(bytecode.OpOption, s.except...)
	for _, other := range p.rules {
		if slices.Contains(other.Overrides, rule.Name) {
			tests = append(tests, compiler.Tests(bytecode.OpOption, other.When...)...)
		}
	}
	for _, c := range rule.Cases {
		for _, f := range p.decide(c.Call).Findings {
			if !c.Matches || f.Action.Kind != action.Run || !s.fits(f.Action.Command) {
				continue
			}
			for _, option := range f.Action.Command.Options {
				i := slices.IndexFunc(tests, func(t *compiler.Cond) bool { return option.Is(t.Name) })
				if i >= 0 && option.HasValue && option.Value.Known() {
					p.restrictSpellings(rule, shape{head: s.head, anywhere: []argument{{tests[i].Name, option.Value}}}, true)
				}
			}
		}
	}
}
