package importer

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/draft"
	"rulec/internal/authoring/lint"
	"rulec/internal/authoring/probe"
	"rulec/internal/settings/native"
	"rulec/internal/support/collect"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// allowCommand writes a condition for each action of the entry's command that std does not allow.
func (im *importer) allowCommand(it *item) (obstacle string) {
	text, open := strings.TrimSpace(string(it.Glob)), it.Open
	if head, ok := strings.CutSuffix(text, star); ok && strings.HasSuffix(head, "=") {
		open = true
	} else if ok && !strings.HasSuffix(head, "/") && (pattern.Value(head).Known() || strings.HasSuffix(head, " ")) {
		text, open = strings.TrimSpace(head), true
	}
	// A star inside a word stays a star in the rule, but there it cannot leave its word or its folder.
	text = strings.ReplaceAll(text, star, marker)
	typed := text
	text = withoutExe(text)
	it.hasExe = text != typed
	line := native.Split(text)
	switch first, _, _ := strings.Cut(text, " "); {
	case text == "" || strings.HasPrefix(first, marker):
		return "it allows every program"
	case it.DeadStar():
		return "it does next to nothing, since before `:*` a star is only a star"
	case it.Fragment():
		return "it is a piece of a loop or heredoc; rulec judges the commands inside those"
	case line.Invalid:
		return "it is not a whole command"
	case strings.Contains(text+" ", " "+marker+" "):
		return "a star among its words stands for any options too"
	case open && (im.runsAnything(text) || im.runsAnything(withoutFolder(text))):
		return anyCode
	}
	d := im.std.Command(text)
	if open && slices.ContainsFunc(d.Findings, lacksValue) {
		text += " " + marker
		d = im.std.Command(text)
	}
	var whens []string
	byPath := im.runsByPath(line, d)
	for i := range d.Findings {
		f := &d.Findings[i]
		a := f.Action
		switch {
		case f.Verdict > runtime.SoftDeny:
			return "nothing overrides " + f.Rules()[0].Name() + " of std"
		case a.Kind == action.Opaque:
			return fmt.Sprintf("part of it is not understood (%s)", a.Subject)
		case f.Verdict == runtime.Allow && (!open || a.Kind != action.Run || a.Standing != action.Plain || im.coversAll(d, a.Command, text)):
			continue
		}
		when, obstacle := im.allowing(it, d, f, text, open)
		if obstacle != "" {
			return obstacle
		}
		if confined := it.typedAs(text, open); byPath && !strings.Contains(when, confined) {
			when += confined
		}
		when = strings.ReplaceAll(when, marker, "*")
		whens = collect.AppendNew(whens, when)
	}
	it.examples = []compiler.Call{{Command: strings.ReplaceAll(text, marker, probe.Filler)}}
	if len(whens) == 0 {
		im.covered = append(im.covered, it)
		return ""
	}
	if witness := lint.AnyCodeAfter(withoutFolder(text)); byPath && open && witness != "" {
		im.remark(it, "kept for that path only, but it still runs any code, as `%s` does; narrow the rule", witness)
	}
	it.group = strings.ReplaceAll(it.group, marker, "")
	it.translations = []translation{{whens: whens}}
	return ""
}

// lacksValue reports whether a command ends with an option whose value the entry leaves open.
func lacksValue(f runtime.Finding) bool {
	c := f.Action.Command
	return f.Action.Kind == action.Run && c.Genuine() && c.Unclear.Cause == action.MissingValue
}

// runsAnything reports whether the next word after a command is code, or names some.
func (im *importer) runsAnything(text string) bool {
	return slices.ContainsFunc([]string{" ", " 5 "}, func(between string) bool {
		return probe.RunsPayload(im.std.Command(text + between + probe.Payload))
	})
}

// coversAll reports whether std, which allows a command, also allows it with other words.
func (im *importer) coversAll(d *runtime.Decision, c *action.Command, text string) bool {
	if levels := d.Levels(c); len(levels) > c.Depth {
		if len(c.Operands()) == 0 && levels[c.Depth].HasSubcommands() {
			return false
		} else if levels[c.Depth].Operands().Len() == 0 {
			return true
		}
	}
	return !slices.ContainsFunc(im.std.Command(text+" "+probe.Filler).Findings, func(f runtime.Finding) bool {
		return f.Action.Kind == action.Run && f.Verdict == runtime.Unknown
	})
}

// allowing returns the condition for one action, and notes the rules of std that it must override.
func (im *importer) allowing(it *item, d *runtime.Decision, f *runtime.Finding, text string, open bool) (when, obstacle string) {
	a := f.Action
	if a.Command != nil && it.group == "commands" {
		it.group = a.Command.Program
	}
	if a.Kind == action.Run {
		when, obstacle = im.running(it, d, *a, open)
	} else {
		when, obstacle = draft.Condition(d, a, draft.Exact)
	}
	if a.Kind == action.Script {
		it.group = "scripts"
	} else if a.Command != nil && a.Kind != action.Run && a.Kind != action.Code {
		when += " and by " + draft.Word(a.Command.Program)
	}
	if obstacle != "" {
		return "", obstacle
	}
	if a.Request != nil && !open {
		when += " and url " + draft.Pattern(a.Request.URL)
	}
	// A `script` takes any arguments, which only an entry that ends right after its file does too.
	if a.Kind == action.Script && (!endsWithFile(text, a) || it.Exact()) {
		when += it.typedAs(text, open)
	}
	if f.Verdict != runtime.SoftDeny {
		return when, ""
	}
	it.exception.Override(f)
	// An exception is made only for what the file names, and is no wider than the entry.
	if open && len(strings.Fields(text)) == 1 && a.Kind != action.Script || a.Kind != action.Run && a.Kind != action.Script && open {
		return "", "std asks for it, by " + strings.Join(it.exception.Overrides, ", ") + ", and the entry is too wide for an exception"
	}
	switch {
	case a.Kind == action.Script, a.Kind.OnPath() && a.Subject.Has(marker):
	case a.Kind != action.Run, len(a.Command.Options) > 0:
		when += it.typedAs(text, open)
	}
	return when, ""
}

func endsWithFile(text string, script *action.Action) bool {
	return strings.HasSuffix(strings.TrimRight(text, `"'`), path.Base(string(script.Subject)))
}

// typedAs confines a condition to a call that is just this command, if open with further plain words.
func (it *item) typedAs(text string, open bool) string {
	if !open && !strings.Contains(text, marker) && !it.hasExe {
		return " and field command " + draft.Pattern(pattern.Literal(text))
	}
	const plain = `[^;&|$\x60()\n]*`
	source := strings.ReplaceAll(regexpOf(text), marker, plain)
	if first, _, _ := strings.Cut(source, " "); it.hasExe {
		source = first + `(\.exe)?` + source[len(first):]
	}
	if open {
		source += "( " + plain + ")?"
	}
	return " and field command /^" + source + "$/"
}

// running returns the condition for a run, and notes the variables that must be harmless.
func (im *importer) running(it *item, d *runtime.Decision, a action.Action, open bool) (when, obstacle string) {
	c := *a.Command
	c.Loose = c.Loose || slices.ContainsFunc(c.Args, func(arg pattern.Value) bool { return arg.Has(pattern.Any) })
	c.Program = string(withStars(c.Program))
	c.Args = collect.Map(c.Args, func(arg pattern.Value) pattern.Value { return withStars(string(arg)) })
	a.Command = &c
	fit, byText := draft.Exact, ""
	switch unclear := c.Described && !c.Understood(); {
	case unclear && it.Exact():
		// The description lacks some of these words, so only their text says which are meant.
		fit, byText = draft.Nearest, it.typedAs(withoutExe(string(it.Glob)), false)
	case unclear && (!open || len(c.Options) > 0 || len(c.Operands()) == 0):
		obstacle = "std's description of " + c.Program + " lacks part of it (" + c.Unclear.Text + "); add that with `extend program`"
	case open:
		fit = draft.Open
	}
	when, unsafe := draft.Condition(d, &a, fit)
	if unsafe != "" {
		return "", unsafe
	}
	for _, setting := range c.Env {
		if !c.Genuine() && im.std.Command(setting.Name+"=1 git status").Verdict != runtime.Allow {
			if !strings.HasPrefix(strings.ToUpper(setting.Name), strings.ToUpper(c.Program)+"_") {
				return "", "it sets " + setting.Name + "; list that under `variables { harmless […] }` if it is"
			}
			it.variables = append(it.variables, setting.Name)
		}
	}
	return when + byText, obstacle
}
