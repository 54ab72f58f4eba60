package draft

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/authoring/probe"
	"rulec/internal/support/collect"
	"rulec/internal/support/shellquote"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// example returns a case that a condition matches in the place of examples, where the project lies elsewhere and
// there is no disk. Of the candidates, it takes the first from which the same condition would be drafted.
func (dr *drafter) example(engine *runtime.Engine, call runtime.Call, f form) (compiler.Case, bool) {
	lowered, a := dr.decision.Call, dr.Action
	known := slices.DeleteFunc(touched(dr.decision, a), func(f action.Fact) bool { return !f.Value.Known() })
	at := func(cwd pattern.Value, c compiler.Call) compiler.Case {
		dir := placed(lowered, cwd)
		if rest, inside := pattern.Within(pattern.Value(dir), probe.Project); inside || !cwd.Known() {
			dir = strings.TrimPrefix(string(rest), "/")
		}
		return compiler.Case{Call: c, Cwd: dir, With: collect.Map(known, action.Fact.Statement)}
	}
	var candidates []compiler.Case
	if f.tool != "" {
		candidates = append(candidates, at(a.Cwd, compiler.Call{Tool: f.tool, Input: f.input}))
	}
	for _, command := range []string{f.command, causeOf(a)} {
		if command != "" {
			candidates = append(candidates, at(a.Cwd, compiler.Call{Command: probe.AtSite(a.Site, command)}))
		}
	}
	whole := compiler.Call{Command: lowered.Command}
	if whole.Command == "" {
		whole = compiler.Call{Tool: call.Tool, Input: call.Input}
	}
	var moves []string
	for _, move := range [][2]string{{call.Place.Project, probe.Project}, {call.Place.Home, probe.Home}} {
		if len(move[0]) > 1 {
			moves = append(moves, move[:]...)
		}
	}
	for _, word := range credentialsIn(whole.Command + whole.Input) {
		moves = append(moves, word, anyLongName)
	}
	mover, start := strings.NewReplacer(moves...), lowered.Start().Cwd
	moved := compiler.Call{Command: mover.Replace(whole.Command), Tool: whole.Tool, Input: mover.Replace(whole.Input)}
	for i := range candidates {
		candidates[i].Command = mover.Replace(candidates[i].Command)
	}
	candidates = append(candidates, at(start, moved))
	// A rule may spell out an absolute path, or the whole text.
	for _, command := range []string{f.command, whole.Command} {
		if command != "" && len(credentialsIn(command)) == 0 {
			candidates = append(candidates, at(start, compiler.Call{Command: command}), at(a.Cwd, compiler.Call{Command: command}))
		}
	}
	for _, c := range candidates {
		if dr.draftsAgain(engine, c, f.when) {
			return c, true
		}
		if a.Branch.Known() {
			c.Branch = string(a.Branch)
		}
		if c.Branch != "" && dr.draftsAgain(engine, c, f.when) {
			return c, true
		}
	}
	return at(start, moved), false
}

// causeOf returns the one command that caused an action, or "" if its words are not all known.
func causeOf(a *action.Action) string {
	if a.Command == nil || slices.ContainsFunc(a.Command.Args, func(arg pattern.Value) bool { return !arg.Known() }) {
		return ""
	}
	return shellquote.Command(append([]string{a.Command.Program}, collect.Map(a.Command.Args, pattern.Value.String)...)...)
}

func (dr *drafter) draftsAgain(engine *runtime.Engine, c compiler.Case, when string) bool {
	d, err := engine.Decide(probe.Call(c))
	if err != nil {
		return false
	}
	for _, a := range d.Call.Actions {
		if a.Kind != dr.Action.Kind {
			continue
		}
		again := drafter{decision: d, Action: a, denied: dr.denied, neighbours: dr.neighbours}
		if f, err := again.form(); err == nil && f.when == when {
			return true
		}
	}
	return false
}

// placed returns a path as it would be in the place of examples.
func placed(call *action.Call, file pattern.Value) string {
	anchor, rest := Anchor(call, file)
	return map[string]string{"{project}": probe.Project, "~": probe.Home}[anchor] + rest.Glob()
}

// caseText returns a case as it is written after `matches`.
func caseText(c compiler.Case) string {
	if c.Tool != "" {
		c.Tool, c.Input = quotedName(c.Tool), inputText(gjson.Parse(c.Input))
	}
	return c.String()
}

// inputText writes JSON as the language does, whose strings have other escapes.
func inputText(v gjson.Result) string {
	var items []string
	switch {
	case v.IsObject():
		for key, item := range v.ForEach {
			items = append(items, quotedName(key.Str)+": "+inputText(item))
		}
		return "{ " + strings.Join(items, ", ") + " }"
	case v.IsArray():
		for _, item := range v.ForEach {
			items = append(items, inputText(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case v.Type == gjson.True, v.Type == gjson.False, v.Type == gjson.Null:
		return v.Raw
	}
	return grammar.Quote(v.String())
}

// quotedName returns the name of a tool or a field, which is no pattern.
func quotedName(name string) string {
	if bareWord().MatchString(name) && !grammar.Reserved(name) {
		return name
	}
	return grammar.Quote(name)
}
