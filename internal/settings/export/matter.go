package export

import (
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/probe"
	"rulec/internal/settings/native"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// What no entry matches prompts in Claude Code's default mode, and goes to its classifier in auto mode. So a deny of
// std gets an entry only where something else lets the call run, or where the call is likely in this project.

// exposure is what the client runs although no generated entry allows it.
type exposure struct {
	everything bool
	// classified is set in auto mode, where a model decides in place of the prompt.
	classified bool
	// programs are those that the user's own allows name. anyProgram is set by one such as Bash(g*) or Bash(env *).
	programs   []string
	anyProgram bool
	// tools holds Read and Edit, if the user's own settings open more than the project to them.
	tools map[string]bool
}

func exposureOf(options Options) (e exposure) {
	s := options.settings
	if s == nil || options.Bypass || s.Get("permissions.defaultMode").Str == "bypassPermissions" {
		return exposure{everything: true}
	}
	e.classified = s.Get("permissions.defaultMode").Str == "auto"
	widened := s.Get("permissions.additionalDirectories.0").Exists()
	e.tools = map[string]bool{native.Read: widened, native.Edit: widened}
	for _, allow := range s.own(native.Allow) {
		for _, part := range native.Split(probe.Example(allow.Glob)).Parts {
			e.programs = append(e.programs, part.Program())
			e.anyProgram = e.anyProgram || !allow.Exact() && (!allow.NamesProgram() || part.Wraps())
		}
		if (allow.Tool == native.Read || allow.Tool == native.Edit || allow.Text == "Write") && allow.Path(native.Allow).Anchor != bytecode.UnderProject {
			e.tools[native.Read] = true // what may be edited may be read
			e.tools[native.Edit] = e.tools[native.Edit] || allow.Tool != native.Read
		}
	}
	return e
}

func (e exposure) runs(program string) bool {
	return e.everything || e.anyProgram || slices.Contains(e.programs, program)
}

// sandboxed reports whether Claude Code's own sandbox will be on.
func (p *Plan) sandboxed() bool {
	s := p.options.settings
	return p.options.Sandbox || s != nil && s.Get("sandbox.enabled").Bool() && !s.wrote("sandbox.enabled", "true")
}

// autoAllows reports whether the commands in that sandbox will run with no prompt.
func (p *Plan) autoAllows() bool {
	return p.options.Sandbox || p.sandboxed() && p.options.settings.Get("sandbox.autoAllowBashIfSandboxed").Bool()
}

// runsUnlisted reports whether the commands of an entry may run with no prompt when no generated entry matches them.
func (p *Plan) runsUnlisted(e native.Entry) bool {
	return p.exposure.classified || p.exposure.runs(program(e)) || native.Unprompted(program(e)) || p.runsInside(e)
}

// runsInside reports whether the commands of an entry can do their work in the client's sandbox. One that is listed as
// running outside stays inside when it is chained with another, but then reaches only the hosts that the policy opens.
func (p *Plan) runsInside(e native.Entry) bool {
	lead := strings.TrimSpace(e.Glob.Prefix())
	outside := slices.ContainsFunc(p.outside, func(outside native.Entry) bool { return outside.MatchesCommand(lead) })
	return p.autoAllows() && (!outside || p.sendsFromInside())
}

// mayMatter spares working out the entries of a program of which none would be kept.
func (p *Plan) mayMatter(rule *compiler.Rule, program string) bool {
	runs := func(command string) bool { return strings.HasPrefix(command+" ", program+" ") }
	return p.matters(rule, p.exposure.runs(program) || p.uses(program) || slices.ContainsFunc(p.usual("stop"), runs))
}

// matters reports whether an entry of a rule is written, and notes if not.
func (p *Plan) matters(rule *compiler.Rule, needed bool) bool {
	if needed || p.asked(rule) {
		return true
	}
	p.note(Unneeded, rule, "")
	return false
}

func (p *Plan) commandMatters(rule *compiler.Rule, e native.Entry) bool {
	return p.matters(rule, p.exposure.runs(program(e)) || p.uses(program(e)) && p.runsInside(e) ||
		slices.ContainsFunc(p.usual("stop"), e.MatchesCommand))
}

// toolMatters is commandMatters for an entry on a path, a host or a tool.
func (p *Plan) toolMatters(rule *compiler.Rule, e native.Entry, subject *bytecode.Member) bool {
	switch {
	case p.asked(rule) || p.exposure.everything || p.exposure.tools[e.Tool]:
		return true
	case e.Tool != native.Read && e.Tool != native.Edit:
		return p.matters(rule, slices.ContainsFunc(p.options.settings.own(native.Allow), func(allow native.Entry) bool { return allow.Tool == e.Tool }))
	case subject == nil:
		return true
	case e.Tool == native.Edit && rule.Tier != bytecode.HardDeny && native.Protected(probe.Example(subject.Text)):
		return p.matters(rule, false)
	case p.options.Scope == "user" || p.options.Scope == "managed":
		return p.matters(rule, inProject(*subject) || p.likely(*subject, e.Text)) // these hold in projects that are not known
	}
	return p.matters(rule, p.likely(*subject, e.Text))
}

// likely reports whether a pattern names a usual file, or one that the project has or had. The text is that of its entry.
func (p *Plan) likely(m bytecode.Member, text string) bool {
	glob := m.Text
	if !pattern.Floats(glob) {
		glob = pattern.Value(probe.Root(m.Form)) + glob
	}
	for _, file := range p.usual("file") {
		if pattern.MatchPath(glob, pattern.Value(strings.Replace(probe.Project+"/"+file, probe.Project+"/~", probe.Home, 1))) == pattern.Yes {
			return true
		}
	}
	if len(among(p.project.ignored, m)) > 0 {
		return true
	}
	// Another checkout may lack the file, so the entry is learned.
	if s := p.options.settings; s != nil && s.wrote(learnedKey, text) || len(among(p.project.paths, m)) > 0 {
		p.learned[text] = true
	}
	return p.learned[text]
}
