package importer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/authoring/draft"
	"rulec/internal/authoring/probe"
	"rulec/internal/settings/native"
	"rulec/internal/support/collect"
	"rulec/runtime"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

var (
	tiers        = [...]bytecode.Tier{native.Allow: bytecode.Allow, native.Ask: bytecode.Ask, native.Deny: bytecode.HardDeny}
	reasons      = [...]string{native.Ask: "The team approves each such call.", native.Deny: "The team's settings deny this."}
	nameSuffixes = [...]string{native.Allow: "_allowed", native.Ask: "_asked", native.Deny: "_denied"}
	notInName    = regexp.MustCompile(`[^a-z0-9]+`)
)

func (it *item) ruleName() string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(it.group), "_"), "_")
	if name == "" || name[0] <= '9' {
		name = strings.TrimSuffix("other_"+name, "_")
	}
	if len(it.exception.Overrides) > 0 {
		return name + "_despite_" + strings.Join(it.exception.Overrides, "_and_")
	}
	return name + nameSuffixes[it.tier]
}

func (im *importer) variables() string {
	var names []string
	for _, it := range im.items {
		names = append(names, it.variables...)
	}
	return draft.Harmless(names)
}

func (im *importer) write(files []*native.Settings) (string, error) {
	sections := []string{"# Imported from Claude Code's settings. `rulec test --update` records what each rule decides.\nuse std"}
	if len(im.covered) > 0 {
		sections = append(sections, "# std allows these already, where they are safe:"+wrapped(collect.Map(im.covered, func(it *item) string { return it.Text })))
	}
	sections = append(sections, im.variables(), guidance(files))
	rules := map[string][]*item{}
	for _, it := range im.items {
		rules[it.ruleName()] = append(rules[it.ruleName()], it)
	}
	var drafts []draft.Rule
	for _, name := range slices.SortedFunc(maps.Keys(rules), func(a, b string) int {
		return cmp.Or(cmp.Compare(rules[b][0].tier, rules[a][0].tier), cmp.Compare(a, b))
	}) {
		drafts = append(drafts, im.rule(name, rules[name]))
	}
	drafts, err := im.withoutRepeats(drafts)
	if err != nil {
		return "", err
	}
	for _, rule := range drafts {
		if len(rule.Overrides) == 0 {
			sections = append(sections, rule.String())
			continue
		}
		const proposed = "# Proposed: the settings allowed this by name, and std would ask. Delete the rule to keep the question.\n"
		sections = append(sections, proposed+rule.String())
		for _, it := range rules[rule.Name] {
			im.remark(it, "proposed `overrides %s`, since std would ask; review the rule %s", strings.Join(rule.Overrides, ", "), rule.Name)
		}
	}
	sections = slices.DeleteFunc(sections, func(section string) bool { return section == "" })
	return grammar.Format("imported.gate", strings.Join(sections, "\n\n")+"\n")
}

// wrapped lists entries in a comment.
func wrapped(entries []string) string {
	const width = 110
	text, length := "", width
	for _, entry := range entries {
		entry = native.OneLine(entry)
		if length+len(entry) > width {
			text, length = text+"\n# ", 0
		}
		text, length = text+"  "+entry, length+len(entry)+2
	}
	return text
}

func guidance(files []*native.Settings) string {
	var lines []string
	for _, tier := range native.AutoModeTiers {
		for _, file := range files {
			for _, prose := range file.Get("autoMode." + tier).Array() {
				line := tier + " " + grammar.Quote(runtime.Redact(prose.Str))
				if strings.TrimSpace(prose.Str) != "" && prose.Str != native.Defaults && !slices.Contains(lines, line) {
					lines = append(lines, line)
				}
			}
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "guidance {\n" + strings.Join(lines, "\n") + "\n}"
}

func (im *importer) rule(name string, items []*item) draft.Rule {
	rule := items[0].exception
	rule.Name, rule.Tier, rule.Reason = name, tiers[items[0].tier], reasons[items[0].tier]
	for _, it := range items {
		rule.Whens = append(rule.Whens, it.chosen.whens...)
		rule.Matches = append(rule.Matches, caseText(it.examples[0]))
	}
	rule.Whens, rule.Ignores = listed(rule.Whens), []string{caseText(im.ignored(items))}
	return rule
}

var onePattern = regexp.MustCompile(`^(read|list|write|delete|script|fetch|tool) ("(?:[^"\\]|\\.)*")( and field url| and not glob and not recursive)?$`)

// listed joins the `when` lines that differ only in their pattern.
func listed(whens []string) (joined []string) {
	patterns := map[string][]string{}
	for _, when := range whens {
		if found := onePattern.FindStringSubmatch(when); found != nil && !slices.Contains(patterns[found[1]+found[3]], found[2]) {
			patterns[found[1]+found[3]] = append(patterns[found[1]+found[3]], found[2])
		}
	}
	for _, when := range whens {
		found := onePattern.FindStringSubmatch(when)
		if found == nil || len(patterns[found[1]+found[3]]) == 1 {
			joined = append(joined, when)
		} else if list := patterns[found[1]+found[3]]; list[0] == found[2] {
			joined = append(joined, fmt.Sprintf("%s in [\n%s,\n]%s", found[1], strings.Join(list, ",\n"), found[3]))
		}
	}
	return joined
}

// ignored returns a call that none of the items matches, as near to them as can be found.
func (im *importer) ignored(items []*item) compiler.Call {
	example := items[0].examples[0]
	var near []compiler.Call
	if part, simple := native.Split(example.Command).Simple(); simple {
		near = append(near, compiler.Call{Command: part.Raw[0] + " --version"}, compiler.Call{Command: "echo " + example.Command})
	} else if example.Tool == native.WebFetch {
		near = append(near, probe.ToolCall(native.WebFetch, "url", "https://example.com/"))
	} else if gjson.Get(example.Input, "file_path").Exists() {
		near = append(near, probe.ToolCall(example.Tool, "file_path", "README.md"))
	}
	near = append(near, compiler.Call{Command: "true"}, probe.ToolCall("TodoWrite"), probe.ToolCall("mcp__other__tool"))
	rules := collect.Map(items, func(it *item) *bytecode.RuleSpec { return it.chosen.rule })
	missed := func(call compiler.Call) bool { return im.match([]compiler.Call{call}, rules...) == pattern.No }
	return near[max(0, slices.IndexFunc(near, missed))]
}

func caseText(call compiler.Call) string {
	if call.Tool == "" {
		return grammar.Quote(call.Command)
	}
	var fields []string
	for key, value := range gjson.Parse(call.Input).ForEach {
		text := value.Str
		if key.Str == "file_path" {
			text = strings.TrimPrefix(text, probe.Project+"/")
		}
		fields = append(fields, key.Str+": "+grammar.Quote(text))
	}
	tool := call.Tool
	if strings.ContainsAny(tool[:1], "-0123456789") {
		tool = grammar.Quote(tool)
	}
	return tool + " { " + strings.Join(fields, ", ") + " }"
}
