package shell

import (
	"slices"
	"strings"

	"rulec/runtime/pattern"
)

// checkBuiltinForm covers what printf and test do as builtins: they name variables, whose subscripts are evaluated.
func (c *invocation) checkBuiltinForm() {
	args := c.args
	switch c.command.Program {
	case "printf":
		c.checkPrintf()
	case "test", "[":
		for i, arg := range args {
			if arg.Splits {
				c.command.Doubt("an unquoted value in a test may be -v and a subscript")
			}
			evaluates := pattern.Match("-v", arg.Value) != pattern.No || arg.Value == "-R" || arg.Value == "-t"
			if evaluates && i+1 < len(args) && (args[i+1].Value.Has("[") || args[i+1].Value.Has(pattern.Any)) {
				c.variableName(args[i+1])
			}
		}
	}
}

func (c *invocation) checkPrintf() {
	args := c.args
	if len(args) == 0 {
		return
	}
	if name, ok := strings.CutPrefix(string(args[0].Value), "-v"); ok {
		if name == "" && len(args) > 1 {
			name = string(args[1].Value)
		}
		if name, ok := c.variableName(word{Value: pattern.Value(name)}); ok {
			c.assign(name, word{Value: pattern.Any, From: joinWords(args).From}, false)
		}
		c.command.Doubt("printf -v sets a variable")
		return
	}
	if args = dropDashes(args); len(args) == 0 {
		return
	}
	if format := args[0]; !format.Value.Inert() && (len(args) > 1 || format.Splits) {
		c.command.Doubt("the format of printf is not known")
		return
	}
	// zsh evaluates the argument of a numeric conversion, and %n assigns to its argument.
	conversions := conversionsOf(string(args[0].Value))
	shifted := slices.ContainsFunc(args, func(arg word) bool { return arg.Many || arg.Splits })
	for i, arg := range args[1:] {
		switch {
		case strings.ContainsAny(conversions, "n$"):
			c.opaque("printf with a conversion that sets a variable or picks its argument")
		case strings.Trim(conversions, "sbqc") == "":
		case shifted || !strings.Contains("sbqc", conversions[i%len(conversions):][:1]):
			c.number(arg)
		}
	}
}

// conversionsOf returns a letter for each argument that a format takes.
func conversionsOf(format string) string {
	var letters []byte
	for i := 0; i < len(format); i++ {
		if format[i] != '%' {
			continue
		}
		for i++; i < len(format) && strings.IndexByte("0123456789+-#.' *$lhLqjzt", format[i]) >= 0 && format[i] != 'q'; i++ {
			if format[i] == '*' || format[i] == '$' {
				letters = append(letters, format[i])
			}
		}
		if i < len(format) && format[i] != '%' {
			letters = append(letters, format[i])
		}
	}
	return string(letters)
}
