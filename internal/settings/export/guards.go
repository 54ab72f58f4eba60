package export

import (
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/settings/native"
	"rulec/runtime"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// commandsByVariable returns, for each variable that the client looks through, the commands that a rule on it could match.
func (p *Plan) commandsByVariable(commands []string) map[string][]string {
	type use struct{ variable, program string } // the program is empty for a rule that names none
	uses := map[use]bool{}
	for _, rule := range p.policy.Rules {
		onVariables := compiler.Tests(bytecode.OpEnv, rule.When...)
		if len(onVariables) == 0 {
			continue
		}
		programs := rule.Spec().Programs()
		for _, name := range native.Variables {
			names := func(c *compiler.Cond) bool {
				return pattern.Match(pattern.Value(c.Name), pattern.Value(name)) == pattern.Yes
			}
			if !slices.ContainsFunc(onVariables, names) {
				continue
			}
			for _, program := range programs {
				uses[use{name, program}] = true
			}
		}
	}
	concerned := map[string][]string{}
	for _, command := range commands {
		programs := []string{""}
		for _, place := range p.places {
			for _, f := range p.decideAt(compiler.Call{Command: command}, place).Findings {
				if c := f.Action.Command; c != nil && !slices.Contains(programs, c.Program) {
					programs = append(programs, c.Program)
				}
			}
		}
		for _, name := range native.Variables {
			if slices.ContainsFunc(programs, func(program string) bool { return uses[use{name, program}] }) {
				concerned[name] = append(concerned[name], command)
			}
		}
	}
	return concerned
}

// guardPrefixes asks for the variables and wrappers that the client looks through and the policy does not.
func (p *Plan) guardPrefixes() {
	var all, samples []string
	sampled := map[*compiler.Rule]bool{}
	for _, item := range p.Items {
		if item.Tier != native.Allow || item.Tool != native.Bash {
			continue
		}
		command := item.command
		// The client lets xargs stand before an entry that ends in a star.
		if (item.Open || strings.HasSuffix(string(item.Glob), star)) && !p.allows("xargs "+command) {
			p.add(Item{Entry: native.New(native.Bash, "xargs "+program(item.Entry)+" *"), Tier: native.Ask})
		}
		all = append(all, command)
		if !sampled[item.Rule] || !standard(item.Rule) {
			sampled[item.Rule], samples = true, append(samples, command)
		}
	}
	concerned := p.commandsByVariable(all)
	guard := func(prefix string, commands []string, globs ...string) {
		if !slices.ContainsFunc(commands, func(command string) bool { return !p.allows(prefix + " " + command) }) {
			return
		}
		for _, glob := range globs {
			entry, _ := native.Command(pattern.Value(glob), false)
			p.add(Item{Entry: entry, Tier: native.Ask})
		}
	}
	for _, name := range native.Variables {
		guard(name+"="+anyWord, slices.Concat(samples, concerned[name]), star+name+"="+star)
	}
	for _, name := range native.Wrappers {
		prefix := name + map[string]string{"timeout": " 5", "stdbuf": " -oL"}[name]
		guard(prefix, samples, name+" "+star, star+" "+name+" "+star)
	}
	escapes := func(command string) bool {
		input := `{"command": ` + quoted(command) + `, "dangerouslyDisableSandbox": true}`
		return p.decide(compiler.Call{Tool: native.Bash, Input: input}).Verdict != runtime.Allow
	}
	if p.options.Sandbox || slices.ContainsFunc(samples, escapes) {
		p.add(Item{Entry: native.New(native.Bash, "dangerouslyDisableSandbox:true"), Tier: native.Ask})
	}
}
