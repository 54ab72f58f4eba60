package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rulec/internal/settings/native"
	"rulec/internal/support/collect"
)

var codexDecisions = [...]string{native.Allow: "allow", native.Ask: "prompt", native.Deny: "forbidden"}

// codex writes the rules, or else the sandbox, which Codex reads from another file.
func (p *Plan) codex(name string, old []byte) (Output, error) {
	switch isConfig := strings.HasSuffix(name, ".toml"); {
	case p.options.Sandbox && name != "" && !isConfig:
		return Output{}, fmt.Errorf("%s: Codex reads its sandbox from a .toml file, such as ~/.codex/rulec.config.toml", name)
	case p.options.Sandbox:
		return p.codexSandbox(name, old)
	case isConfig:
		return Output{}, fmt.Errorf("%s: Codex reads rules from a .rules file; for its sandbox, give --sandbox", name)
	}
	return p.codexRules(name, old)
}

// codexSandbox writes a permission profile.
func (p *Plan) codexSandbox(name string, old []byte) (Output, error) {
	p.Remarks = nil // those on entries belong to the export of the rules
	c := p.confine(false)
	var machine, workspace, hosts strings.Builder
	written := map[string]bool{}
	for i, paths := range [][]string{c.hidden, c.readOnly, c.writable} {
		for _, path := range paths {
			table := &machine
			key, inside := strings.CutPrefix(path, "./")
			if inside {
				table = &workspace
			}
			// Only a deny may be a glob, and Codex protects its own folder.
			if !written[path] && (i == 0 || !strings.ContainsAny(key, "*?") && !strings.HasPrefix(key+"/", ".codex/")) {
				fmt.Fprintf(table, "%s = %q\n", quoted(key), [...]string{"deny", "read", "write"}[i])
			}
			written[path] = true
		}
	}
	for i, list := range [][]string{c.deniedHosts, c.hosts} {
		for _, host := range list {
			fmt.Fprintf(&hosts, "%s = %q\n", quoted(host), [...]string{"deny", "allow"}[i])
		}
	}
	text := fmt.Sprintf(codexProfile, quoted(append([]string{}, c.variables...)), &machine, &workspace, len(c.hosts) > 0, &hosts)
	p.note(Narrower, nil, "git's folder is read-only, so a commit asks to run outside")
	notes := []string{
		"Start Codex with `-p rulec` for ~/.codex/rulec.config.toml. A `sandbox_mode` or `--sandbox` switches the profile off.",
		"Export the rules too, without --sandbox: they ask before harm that is possible inside, such as `rm -rf`.",
	}
	return replacing(name, old, Output{Content: []byte(header + text), Notes: notes})
}

// codexProfile turns the proxy on, since without it the list of hosts limits nothing.
const codexProfile = `
default_permissions = "rulec"

[features]
network_proxy = true

[shell_environment_policy]
ignore_default_excludes = false
exclude = %s

[permissions.rulec]
extends = ":workspace"

[permissions.rulec.filesystem]
%s
[permissions.rulec.filesystem.":workspace_roots"]
%s
[permissions.rulec.network]
enabled = %t

[permissions.rulec.network.domains]
%s`

// codexRules writes execpolicy rules. They match leading words only, so no exact entry becomes an allow.
func (p *Plan) codexRules(name string, old []byte) (Output, error) {
	items := slices.DeleteFunc(slices.Clone(p.Items), func(item Item) bool { return item.Prefix == nil })
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Or(slices.Compare(a.Prefix, b.Prefix), cmp.Compare(b.Tier, a.Tier)) })

	// Prefixes of one rule that differ in their last word share a pattern.
	type group struct {
		Item
		last []string
	}
	var groups []*group
	byLead, written, strictest := map[string]*group{}, map[string]bool{}, map[string]native.Tier{}
	for _, item := range items {
		written[item.Rule.Name] = true
		covered := false
		for i := range item.Prefix {
			tier, ok := strictest[quoted(item.Prefix[:i+1])]
			covered = covered || ok && tier >= item.Tier
		}
		if covered {
			continue
		}
		strictest[quoted(item.Prefix)] = item.Tier
		last := len(item.Prefix) - 1
		lead := fmt.Sprint(item.Tier, item.Rule.Name, quoted(item.Prefix[:last]))
		if byLead[lead] == nil {
			byLead[lead] = &group{Item: item}
			groups = append(groups, byLead[lead])
		}
		byLead[lead].last = append(byLead[lead].last, item.Prefix[last])
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(a.Tier, b.Tier) })

	var counts tally
	text := []byte(header)
	for _, g := range groups {
		counts[g.Tier]++
		words := collect.Map(g.Prefix, quoted)
		if len(g.last) > 1 {
			words[len(words)-1] = "[" + strings.Join(collect.Map(g.last, quoted), ", ") + "]"
		}
		text = fmt.Appendf(text, "\nprefix_rule(\n    pattern = [%s],\n    decision = %q,\n    justification = %s,\n)\n",
			strings.Join(words, ", "), codexDecisions[g.Tier], quoted(g.justification()))
	}
	p.noteUnwritten(written)
	notes := []string{
		"Codex matches leading words only: exact entries, paths, hosts and tools are left out, and a flag is seen only right after its command.",
		summary(counts, codexDecisions[:]...) + " rules",
	}
	return replacing(name, old, Output{Content: text, Notes: notes})
}
