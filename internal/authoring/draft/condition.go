package draft

import (
	"fmt"
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// Fit is how closely a condition keeps to a command.
type Fit uint8

// The fits. None rules out further options, unless the command has none.
const (
	Exact   Fit = iota // it names every argument, even if it then fails to compile or to match
	Open               // as Exact, but it accepts further arguments
	Nearest            // as Exact, but without what no rule can test
)

// Condition returns the `when` that allows an action of a decision, or what stands in the way.
func Condition(d *runtime.Decision, a *action.Action, fit Fit) (when, obstacle string) {
	switch c := a.Command; {
	case a.Kind == action.Opaque:
		return "", fmt.Sprintf("part of it is not understood (%q)", a.Subject.String())
	case a.Kind == action.Run && c.Loose:
		return "", "the value of an argument of " + c.Program + " is not known"
	case a.Kind == action.Run && !c.Genuine() && c.Altered.Cause != action.UnsafeVariable:
		return "", c.Program + " may not be the program that it seems: " + c.Altered.Text
	case !a.Host.Known() || !a.Container.Known():
		return "", "the host or container is not known"
	case a.Kind == action.Run:
		when = Run(d, c, fit)
	case a.Kind.OnPath() && !pattern.Floats(a.Subject):
		when = a.Kind.String() + " " + anchoredPath(d.Call, a.Subject)
	case !a.Subject.Inert():
		return "", fmt.Sprintf("the subject of its %s is not known", a.Kind)
	case a.Kind == action.Code && c != nil:
		when = "code " + Pattern(a.Subject) + " and by " + Word(c.Program)
	default:
		when = a.Kind.String() + " " + Pattern(a.Subject)
	}
	inEnvironments, _ := environments(d, a)
	return when + site(a) + inEnvironments, ""
}

// site returns the tests without which an allow matches only local, unprivileged actions.
func site(a *action.Action) (when string) {
	if a.Host != "" {
		when += " and host " + Pattern(a.Host)
	}
	if a.Container != "" {
		when += " and container " + Pattern(a.Container)
	}
	if a.Sudo {
		when += " and sudo"
	}
	return when
}

func anchoredPath(call *action.Call, file pattern.Value) string {
	anchor, rest := Anchor(call, file)
	return `"` + anchor + Pattern(rest)[1:]
}

// Anchor splits a path into "{project}", "~" or "", and the rest.
func Anchor(call *action.Call, file pattern.Value) (string, pattern.Value) {
	for _, form := range [...]bytecode.Form{bytecode.UnderProject, bytecode.UnderHome} {
		anchor := bytecode.Member{Form: form}
		for _, root := range anchor.Roots(call) {
			if rest, inside := pattern.Within(file, root); inside {
				return anchor.String(), rest
			}
		}
	}
	return "", file
}

// Run returns the condition on a command's words. If its description does not cover it, that accepts any options.
func Run(d *runtime.Decision, c *action.Command, fit Fit) string {
	when, words := "run "+Word(c.Program), c.Args
	if c.Described {
		words = c.Words[:c.Depth]
	}
	for _, word := range words {
		if !c.Described && IsFlag(string(word)) {
			when += " " + string(word)
		} else {
			when += " " + Word(word)
		}
	}
	if !c.Described && fit == Open || c.Described && !c.Understood() {
		when += " ..."
	}
	if !c.Described {
		return when
	}
	operands := c.Operands()
	if fit == Nearest {
		operands = operands[:min(len(operands), max(0, c.Sure-c.Depth))]
	}
	for i, operand := range operands {
		when += fmt.Sprintf(" and operand %d %s", i+1, Pattern(operand))
	}
	if !c.Understood() {
		return when
	}
	levels := d.Levels(c)
	if mayGoOn := len(levels) <= c.Depth || levels[c.Depth].HasSubcommands(); mayGoOn && (fit != Open || len(operands) > 0) {
		when += " and no subcommand"
	}
	switch {
	case fit == Open:
	case len(c.Operands()) == 0:
		when += " and no operands"
	case len(operands) == len(c.Operands()):
		when += fmt.Sprintf(` and not operand %d "*"`, len(operands)+1)
	}
	if fit != Open && len(c.Options) == 0 {
		when += " and no options"
	}
	return when + sameOptions(levels, c, fit)
}

// sameOptions asks for each option that was given, with its values.
func sameOptions(levels []bytecode.Command, c *action.Command, fit Fit) string {
	var tests []string
	for _, option := range c.Options {
		spelling, _, _ := strings.Cut(strings.TrimSpace(option.Spellings), " ")
		described := slices.ContainsFunc(levels, func(level bytecode.Command) bool {
			_, ok := level.Option(spelling)
			return ok
		})
		var values []string
		for _, other := range c.Options {
			if other.Spellings == option.Spellings {
				values = collect.AppendNew(values, Pattern(other.Value))
			}
		}
		switch {
		case fit == Nearest && (!described || option.Given != pattern.Yes || !IsFlag(spelling)):
		case option.HasValue:
			tests = collect.AppendNew(tests, " and option "+spelling+" "+oneOf(values))
		case IsFlag(spelling):
			tests = collect.AppendNew(tests, " and flag "+spelling)
		}
	}
	return strings.Join(tests, "")
}
