package export

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rulec/internal/settings/native"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

var geminiDecisions = [...]string{native.Allow: "allow", native.Ask: "ask_user", native.Deny: "deny"}

// maxPattern keeps a pattern well within the 2,048 characters and 2,000 instructions that Gemini CLI takes.
const maxPattern = 1200

// geminiRule is a rule's selector, such as its toolName, and a pattern for the key that takes one.
type geminiRule struct{ selector, key, pattern string }

// gemini writes policy TOML. The highest priority wins there, so priorities follow the tiers.
func (p *Plan) gemini(name string, old []byte) (Output, error) {
	type group struct {
		Item
		geminiRule
	}
	var groups []*group
	var counts tally
	open, written := map[string]*group{}, map[string]bool{}
	for _, item := range p.Items {
		if _, ok := geminiRuleOf(item); ok {
			written[item.Rule.Name] = true
		}
	}
	for _, item := range p.Reduced {
		rule, ok := geminiRuleOf(item)
		if !ok {
			continue
		}
		id := fmt.Sprint(item.Tier, item.Rule.Name, rule.selector)
		if g := open[id]; g != nil && len(g.pattern)+len(rule.pattern) < maxPattern {
			g.pattern += "|" + rule.pattern
			continue
		}
		open[id] = &group{item, rule}
		groups = append(groups, open[id])
	}
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.Tier, b.Tier), cmp.Compare(a.Rule.Name, b.Rule.Name))
	})
	text := []byte(header)
	for _, g := range groups {
		counts[g.Tier]++
		text = fmt.Appendf(text, "\n# %s\n[[rule]]\n%s\n", g.Rule.Name, g.selector)
		if g.key != "" {
			text = fmt.Appendf(text, "%s = %s\n", g.key, tomlString(g.pattern))
		}
		text = fmt.Appendf(text, "decision = %q\npriority = %d\n", geminiDecisions[g.Tier], 100+400*g.Tier)
		switch g.Tier {
		case native.Allow:
			text = append(text, "modes = [\"default\", \"autoEdit\"]\n"...) // plan mode stays read-only
		case native.Deny:
			text = fmt.Appendf(text, "denyMessage = %s\n", quoted(g.justification()))
		}
	}
	p.noteUnwritten(written)
	notes := []string{
		"Gemini CLI is given no allow for a path or host. A path is matched by its last names, and a tool with a wildcard stands for its whole server.",
		summary(counts, geminiDecisions[:]...) + " rules",
	}
	return replacing(name, old, Output{Content: text, Notes: notes})
}

func tomlString(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == '\'' || r < ' ' || r == 0x7f }) {
		return quoted(text)
	}
	return "'" + text + "'"
}

// geminiRuleOf translates an entry. Patterns are matched against the call's arguments as JSON,
// in which a zero byte stands around each member.
func geminiRuleOf(item Item) (rule geminiRule, ok bool) {
	restricts := item.Tier != native.Allow
	server, tool, mcp := strings.Cut(strings.TrimPrefix(item.Tool, "mcp__"), "__")
	switch {
	case item.Rule == nil:
	case item.Tool == native.Bash && item.Field() == "":
		end := `"`
		if item.Open {
			end = `[ "]`
		}
		rule = geminiRule{`toolName = "run_shell_command"`, "commandRegex", jsonRegexp(item.Glob) + end}
	case (item.Tool == native.Read || item.Tool == native.Edit) && restricts:
		path := item.Path(item.Tier)
		glob := strings.TrimSuffix(string(path.Glob()), deepEnd)
		start := `"file_path":(?:"|"[^\x00]*/)`
		if path.Anchor == bytecode.UnderRoot && !pattern.Floats(path.Glob()) {
			start = `"file_path":"/`
		}
		glob = strings.TrimPrefix(strings.TrimPrefix(glob, "/"+string(pattern.Deep)), "/")
		if glob != "" {
			start += jsonRegexp(pattern.Value(strings.ReplaceAll(glob, string(pattern.Deep)+"/", star))) + `["/]`
		}
		rule = geminiRule{map[string]string{native.Read: `toolName = "read_file"`, native.Edit: `toolName = ["write_file", "replace"]`}[item.Tool], "argsPattern", start}
	case item.Tool == native.WebFetch && restricts:
		rule = geminiRule{`toolName = "web_fetch"`, "argsPattern", "://" + jsonRegexp(pattern.Wildcards(item.Domain(), pattern.Name, false))}
	case item.Tool == "WebSearch" && item.Content == "":
		rule.selector = `toolName = "google_web_search"`
	case mcp && !strings.Contains(server, "*") && (restricts || tool == "*" || !strings.Contains(tool, "*")):
		if strings.Contains(tool, "*") {
			tool = "*"
		}
		rule.selector = fmt.Sprintf("mcpName = %q\ntoolName = %q", server, tool)
	}
	return rule, rule.selector != "" && len(rule.pattern) < maxPattern
}

// jsonRegexp matches what a glob does, inside a JSON string.
func jsonRegexp(glob pattern.Value) string {
	var text strings.Builder
	for _, r := range glob {
		switch c := pattern.Value(r); c {
		case pattern.Any, pattern.Deep:
			text.WriteString(`[^\x00]*`)
		case pattern.Name, pattern.One:
			text.WriteString(`[^/\x00]*`)
		default:
			encoded := quoted(string(c))
			text.WriteString(regexp.QuoteMeta(encoded[1 : len(encoded)-1]))
		}
	}
	return text.String()
}
