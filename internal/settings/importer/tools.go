package importer

import (
	"cmp"
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/authoring/draft"
	"rulec/internal/authoring/probe"
	"rulec/internal/settings/native"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
	"rulec/runtime/tool"
)

// tool translates an entry that is not about a command's text, or says what stands in the way.
func (im *importer) tool(it *item, scope string) (obstacle string) {
	it.examples = []compiler.Call{it.Example(it.tier)}
	glob := func(text string) string { return draft.Pattern(pattern.Wildcards(text, pattern.Any, false)) }
	var when string
	switch field := it.Field(); {
	case field != "":
		value := strings.TrimPrefix(it.Content, field+":")
		it.group, when = it.Tool, "tool "+glob(it.Tool)+" and field "+grammar.Quote(field)+" "+glob(value)
		it.examples[0] = probe.ToolCall(it.Tool, field, strings.ReplaceAll(value, "*", probe.Filler))
		if prefix, ok := strings.CutSuffix(strings.Replace(value, ":*", " *", 1), " *"); ok && it.Tool == "Skill" {
			when = `tool "Skill" and field skill ` + glob(prefix+"*")
			it.examples[0] = probe.ToolCall(it.Tool, field, prefix)
		}
	case it.Tool == "Grep" && it.Content != "" && it.tier != native.Allow:
		it.Tool = native.Read
		return im.path(it, scope)
	case it.Tool == native.Read || it.Tool == native.Edit:
		return im.path(it, scope)
	case it.Tool == native.WebFetch:
		it.group, when = "web", "fetch "+glob(cmp.Or(it.Domain(), "*"))
		if it.tier == native.Allow || it.Domain() == "" {
			when += " and field url" // WebFetch has that field; the entry says nothing of curl
		}
	case it.Content != "" && it.tier == native.Allow:
		return "rulec does not know what the brackets of " + it.Tool + " mean"
	case it.tier == native.Allow && slices.Contains(tool.Names(), it.Tool):
		return "a " + it.Tool + " call is allowed by what it does, not by its tool"
	default:
		if it.Content != "" {
			im.remark(it, "applies to every call of the tool, since rulec does not know what its brackets mean")
		}
		server, _, _ := strings.Cut(strings.TrimPrefix(it.ToolGlob(), "mcp__"), "__")
		it.group, when = "tools", "tool "+glob(it.ToolGlob())
		if strings.HasPrefix(it.Tool, "mcp__") {
			it.group = server
		}
	}
	it.translations = []translation{{whens: []string{when}}}
	return ""
}

func pathText(p native.Path) string {
	return bytecode.Member{Form: p.Anchor, Text: pattern.Value(pattern.Escape(string(p.Glob())))}.String()
}

// withoutVariable reads a path that starts with a shell's name for a folder as it was meant.
func withoutVariable(path string) string {
	first, rest, _ := strings.Cut(strings.Replace(path, `%\`, "%/", 1), "/")
	switch strings.Trim(first, "${}%~") {
	case first, "":
		return path
	case "HOME", "USERPROFILE":
		return "~/" + strings.ReplaceAll(rest, `\`, "/")
	case "CLAUDE_PROJECT_DIR", "PWD":
		return "/" + rest
	}
	if rest == "" {
		return path
	}
	return "//**/" + strings.ReplaceAll(rest, `\`, "/") // any other folder may be anywhere
}

func (im *importer) path(it *item, scope string) (obstacle string) {
	if action.HasDrive(it.Content) {
		it.Content = "//" + strings.ToLower(it.Content[:1]) + strings.ReplaceAll(it.Content[2:], `\`, "/")
	}
	if it.tier != native.Allow {
		it.Content = withoutVariable(it.Content)
	}
	p := it.Path(it.tier)
	for it.tier != native.Allow && slices.Contains(p.Names, "..") {
		// What lies above the project is not known, so the rest of the path is restricted anywhere.
		p.Anchor, p.Names = bytecode.UnderRoot, append([]string{"**"}, p.Names[slices.Index(p.Names, "..")+1:]...)
	}
	if scope == "user" && p.Anchor == bytecode.UnderProject && !p.Relative {
		p.Anchor, p.Names = bytecode.UnderHome, append([]string{".claude"}, p.Names...)
	}
	switch {
	case p.Exception:
		return "an exception made with `!` is not carried over, so the entries around it apply in full"
	case slices.Contains(p.Names, ".."):
		return "it does nothing, since paths are matched after `..` is resolved"
	case it.tier == native.Allow && strings.Contains(it.Content, "["):
		return "a pattern cannot say a class of characters"
	case it.tier == native.Allow && it.Content == "":
		return "it allows every file on the machine; std allows those of the project"
	}
	text := pathText(p)
	it.examples = []compiler.Call{native.FileCall(it.Tool, p.Example())}
	kinds := map[string][]string{native.Read: {"read", "write"}, native.Edit: {"write", "delete"}}[it.Tool]
	it.group = strings.ToLower(it.Tool)
	if it.tier != native.Deny {
		kinds = kinds[:1]
	}
	if it.tier == native.Allow {
		if p.Anchor == bytecode.UnderProject && it.Tool == native.Read {
			im.covered = append(im.covered, it)
			return ""
		}
		switch d := im.std.Decide(it.examples[0]); d.Verdict {
		case runtime.Allow:
			if p.Anchor == bytecode.UnderProject {
				im.covered = append(im.covered, it)
				return ""
			}
		case runtime.SoftDeny:
			return "std asks for it, by " + strings.Join(d.RuleNames(), ", ") + "; only a rule with `overrides` lifts that"
		case runtime.Ask, runtime.HardDeny:
			return "nothing overrides " + strings.Join(d.RuleNames(), ", ") + " of std"
		}
	}
	var whens []string
	for _, kind := range kinds {
		whens = append(whens, kind+" "+grammar.Quote(text))
		if it.tier != native.Allow && it.MeantAsAbsolute() {
			absolute := native.New(it.Tool, "/"+it.Content)
			whens = append(whens, kind+" "+grammar.Quote(pathText(absolute.Path(it.tier))))
		}
	}
	if it.Tool == native.Read && it.tier == native.Deny {
		whens = append(whens, "list "+grammar.Quote(text)+" and not glob and not recursive")
	}
	it.translations = []translation{{whens: whens}}
	return ""
}
