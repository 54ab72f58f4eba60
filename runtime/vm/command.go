package vm

import (
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// testCommand evaluates an instruction that looks at the action's command.
func (m *Matcher) testCommand(in bytecode.Instruction, a *action.Action) pattern.Truth {
	c, n := a.Command, in.N()
	switch in.Op() {
	case bytecode.OpProgram:
		if twin := twinOf(a); twin != "" {
			return max(m.match(in, pattern.Value(c.Program)), m.match(in, pattern.Value(twin)))
		}
		return m.match(in, pattern.Value(c.Program))
	case bytecode.OpUnaltered:
		return pattern.Certain(c.Genuine() || namesVariables(c, in.Name()))
	case bytecode.OpUnderstood:
		return pattern.Certain(c.Understood() && namesDangers(in, c))
	case bytecode.OpOperandCount:
		return hasOperands(c, n)
	case bytecode.OpWordAt:
		return m.wordAt(in, c, n)
	case bytecode.OpOperandAt:
		return m.wordAt(in, c, c.Depth+n)
	case bytecode.OpArgAt:
		if n >= len(c.Args) {
			return pattern.No
		}
		return m.match(in, c.Args[n])
	case bytecode.OpArgCount:
		return unlessLoose(c, len(c.Args) == n)
	case bytecode.OpDepth:
		return unlessLoose(c, c.Depth == n)
	case bytecode.OpFlag:
		return c.Counts(in.Name(), in.N() == bytecode.Strict)
	case bytecode.OpOption:
		return m.optionValues(in, c)
	case bytecode.OpOperand:
		return m.words(in, c, c.Depth)
	case bytecode.OpSubcommand:
		if c.Depth == 0 {
			return pattern.No
		}
		return m.match(in, c.Words[c.Depth-1])
	case bytecode.OpSubcommands:
		return m.subcommands(in, c)
	case bytecode.OpWord:
		return m.words(in, c, 0)
	case bytecode.OpArgument:
		return m.values(in, c.Args, nil)
	case bytecode.OpNoOperands:
		return noOperands(c, n == bytecode.Strict)
	case bytecode.OpNoOptions:
		return unlessLoose(c, len(c.Options) == 0)
	case bytecode.OpOnlyOptions:
		return onlyOptions(c, in.Name())
	case bytecode.OpHelp:
		return pattern.Certain(c.Help)
	case bytecode.OpEnv:
		return m.exported(in, c)
	case bytecode.OpEnvironment:
		return m.environment(in, a)
	case bytecode.OpTarget:
		return m.targets(in, a)
	case bytecode.OpSQL:
		return m.present(in, c.SQL)
	case bytecode.OpPiped:
		return pattern.Certain(c.Piped)
	}
	panic(bytecode.ErrDamaged)
}

// namesDangers reports whether an allow names each dangerous option that binds it, in any spelling.
func namesDangers(in bytecode.Instruction, c *action.Command) bool {
	for _, danger := range c.Dangers {
		named := func(o action.Option) bool {
			return o.Is(danger.Spelling) && slices.ContainsFunc(strings.Fields(in.Name()), o.Is)
		}
		if (!danger.Standard || in.N() == bytecode.Strict) && !slices.ContainsFunc(c.Options, named) {
			return false
		}
	}
	return true
}

// hasOperands reports whether there are at least n operands.
func hasOperands(c *action.Command, n int) pattern.Truth {
	switch {
	case c.Sure-c.Depth >= n:
		return pattern.Yes
	case c.Loose, c.Globbed, len(c.Operands())+len(c.Skipped) >= n:
		return pattern.Maybe
	}
	return pattern.No
}

func (m *Matcher) subcommands(in bytecode.Instruction, c *action.Command) pattern.Truth {
	if c.Depth == 0 {
		return pattern.No
	}
	joined := c.Words[0]
	for _, word := range c.Words[1:c.Depth] {
		joined += " " + word
	}
	return m.match(in, joined)
}

// unlessLoose reports an absence, which a word of unknown value puts in doubt.
func unlessLoose(c *action.Command, absent bool) pattern.Truth {
	if absent && c.Loose {
		return pattern.Maybe
	}
	return pattern.Certain(absent)
}

// noOperands is in doubt where each seeming operand may be an option, an option's value or nothing.
func noOperands(c *action.Command, strict bool) pattern.Truth {
	switch {
	case len(c.Words) == c.Depth && c.Skipped == nil:
		return pattern.Yes
	case len(c.Words) == c.Depth, len(c.Words) == c.Depth+len(c.MayBeValues) && !strict:
		return pattern.Maybe
	case c.Sure > c.Depth || c.Understood():
		return pattern.No
	}
	return pattern.Maybe
}

func (m *Matcher) wordAt(in bytecode.Instruction, c *action.Command, n int) pattern.Truth {
	truth := pattern.No
	if n < len(c.Words) {
		truth = m.match(in, c.Words[n])
	}
	if n < c.Sure {
		return truth
	}
	if in.Quantifier() != bytecode.Any {
		truth = min(truth, pattern.Maybe)
	}
	// Any of the unsure words may really stand at n.
	for _, unsure := range [...][]pattern.Value{c.Words[c.Sure:], c.Skipped} {
		for _, word := range unsure {
			truth = max(truth, min(m.match(in, word), pattern.Maybe))
		}
	}
	return truth
}

// words tests a command's words from the first on. That some may be options' values can only make the verdict stricter.
func (m *Matcher) words(in bytecode.Instruction, c *action.Command, first int) pattern.Truth {
	with := m.values(in, c.Words[first:], c.Skipped)
	if len(c.MayBeValues) == 0 {
		return with
	}
	without := tally{quantifier: in.Quantifier()}
	for i := first; i < len(c.Words); i++ {
		if _, mayBeValue := slices.BinarySearch(c.MayBeValues, i); !mayBeValue {
			without.add(m.match(in, c.Words[i]))
		}
	}
	if in.N() == bytecode.Strict {
		return min(with, max(without.result(), pattern.Maybe))
	}
	return max(with, min(without.result(), pattern.Maybe))
}

// values tests a list, and others that may belong to it.
func (m *Matcher) values(in bytecode.Instruction, list, others []pattern.Value) pattern.Truth {
	t := tally{quantifier: in.Quantifier()}
	for _, v := range list {
		t.add(m.match(in, v))
	}
	without := t.result()
	for _, v := range others {
		t.add(m.match(in, v))
		if t.result() != without {
			return pattern.Maybe
		}
	}
	return without
}

func (m *Matcher) optionValues(in bytecode.Instruction, c *action.Command) pattern.Truth {
	t, name, strict := tally{quantifier: in.Quantifier()}, in.Name(), in.N() == bytecode.Strict
	for i := range c.Options {
		switch o := &c.Options[i]; {
		case !o.Is(name):
		case in.Quantifier() == bytecode.Every: // which holds without the option too
			t.add(max(o.Counts(!strict).Not(), m.match(in, o.Value)))
		default:
			t.add(min(o.Counts(strict), m.match(in, o.Value)))
		}
	}
	if c.Loose {
		t.add(pattern.Maybe)
	}
	return t.result()
}

func (m *Matcher) exported(in bytecode.Instruction, c *action.Command) pattern.Truth {
	t, name := tally{quantifier: in.Quantifier()}, pattern.Value(in.Name())
	for _, setting := range c.Env {
		if pattern.Match(name, pattern.Value(setting.Name)) == pattern.Yes {
			t.add(m.optional(in, setting.Value))
		}
	}
	return t.result()
}

func (m *Matcher) targets(in bytecode.Instruction, a *action.Action) pattern.Truth {
	t := tally{quantifier: in.Quantifier()}
	for _, target := range a.Command.Targets {
		t.add(in.Set().MatchText(&m.sketch, target, isCurrent(a, target)))
	}
	if a.Command.Loose {
		t.add(pattern.Maybe)
	}
	return t.result()
}
