package shell

import (
	"path"
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// printed returns what a command prints, where that can be known without running it.
// A program that passes lines on sets items.
func (c *invocation) printed(items *[]pattern.Value) pattern.Value {
	command, args := c.command, c.args
	if command.Altered != "" || command.Loose || command.Unclear != "" {
		return pattern.Any
	}
	switch command.Program {
	case "echo":
		return echoed(args)
	case "printf":
		return formatted(dropDashes(args))
	case "cat":
		if len(args) == 0 {
			*items = c.in.items
			return c.in.text
		}
	case "basename", "dirname":
		if len(args) == 1 && args[0].Value.Known() && len(command.Options) == 0 && args[0].Value != "" && !args[0].Value.Has("..") {
			cut := map[string]func(string) string{"basename": path.Base, "dirname": path.Dir}[command.Program]
			return pattern.Value(cut(path.Clean(string(args[0].Value)))) + "\n"
		}
	}
	for output := range c.Leaf.Prints() {
		switch {
		case !c.prints(&output):
		case output.Kind == bytecode.Fixed:
			form := c.anchored(output.Member)
			if !form.Known() && !form.Has(pattern.Any) {
				*items = []pattern.Value{form}
			}
			return form + "\n"
		case c.in.text == pattern.Number+"\n":
			return c.in.text
		case output.Kind == bytecode.Lines:
			*items = c.in.items
		}
	}
	return pattern.Any
}

func (c *invocation) prints(output *bytecode.Output) bool {
	command := c.command
	if output.Kind != bytecode.Fixed && len(c.Bindings) > 0 {
		return false // it has other input than its own
	}
	if output.Kind == bytecode.Lines {
		return !slices.ContainsFunc(command.Options, func(o action.Option) bool { return !keepsLines(&o, output.Given) })
	}
	if !output.HasGiven {
		return len(command.Operands()) == 0 && !slices.ContainsFunc(command.Options, func(o action.Option) bool { return o.HasValue })
	}
	return pattern.Match(pattern.Value(output.Given), joinWords(c.args[min(command.Depth, len(c.args)):]).Value) == pattern.Yes
}

// keepsLines reports whether an option is among the listed spellings, or is a count such as head's -5.
func keepsLines(option *action.Option, listed string) bool {
	for spelling := range strings.FieldsSeq(listed) {
		if option.Is(spelling) {
			return true
		}
	}
	return pattern.Value(option.Spellings[1:]).Numeric() && strings.Contains(listed, "-n ")
}

func (c *invocation) anchored(m bytecode.Member) pattern.Value {
	switch m.Form {
	case bytecode.UnderProject:
		for _, root := range slices.Backward(c.call.Roots.Project) {
			if _, inside := pattern.Within(c.cwds[0], root); inside && c.site.Local() {
				return pattern.Value(root) + m.Text
			}
		}
		return "/" + pattern.Any
	case bytecode.CurrentBranch:
		return c.branch
	case bytecode.UnderHome:
		return c.call.Home() + m.Text
	case bytecode.UnderTemp:
		return "/tmp" + m.Text
	}
	return m.Text
}

func echoed(args []word) pattern.Value {
	end := pattern.Value("\n")
	if len(args) > 0 && args[0].Value == "-n" {
		args, end = args[1:], ""
	}
	text := joinWords(args).Value
	// Shells differ on echo's options and escapes.
	if before, _, escapes := strings.Cut(string(text), `\`); escapes || strings.HasPrefix(before, "-") {
		return pattern.Any + "\n" + decodeEscapes(strings.TrimPrefix(string(text), "-e ")) + pattern.Any
	}
	return text + end
}

// formatted follows a printf whose format has nothing but text and %s.
func formatted(args []word) pattern.Value {
	if len(args) == 0 || !args[0].Value.Known() || strings.HasPrefix(string(args[0].Value), "-") ||
		slices.ContainsFunc(args, func(arg word) bool { return arg.Many }) {
		return pattern.Any
	}
	pieces := strings.Split(string(args[0].Value), "%s")
	var out strings.Builder
	for args = args[1:]; out.Len() <= MaxSize; {
		for i, piece := range pieces {
			if strings.Contains(piece, "%") {
				return pattern.Any
			}
			if i > 0 && len(args) > 0 {
				out.WriteString(string(args[0].Value))
				args = args[1:]
			}
			out.WriteString(string(decodeEscapes(piece)))
		}
		if len(args) == 0 || len(pieces) == 1 {
			return pattern.Value(out.String())
		}
	}
	return pattern.Any
}
