package client

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/runtime/tool"
)

// geminiAsks reports whether a question is safe. Gemini CLI lets a hook's question overrule its own denies,
// an administrator's too, so a call that one of them may cover is refused instead.
func geminiAsks(s *Settings, e *Event) bool {
	if !geminiHasTerminal(e) {
		return false
	}
	_, args := clientProcess(os.DirFS("/proc"), os.Getppid())
	home, _ := os.UserHomeDir() // the hook has no place yet if its policy is broken
	call := geminiCall{tool: e.ownTool, input: e.Call.Input, command: gjson.Get(e.Call.Input, "command").Str}
	return flagWithEntries(args) == "" && !slices.ContainsFunc(geminiFiles(s, cmp.Or(e.Call.Place.Home, home), e.Project), call.mayBeDeniedIn)
}

// geminiCall is a call in Gemini CLI's own terms.
type geminiCall struct{ tool, input, command string }

func (c geminiCall) mayBeDeniedIn(file string) bool {
	text, read := readGeminiFile(file)
	if !read {
		return exists(file)
	}
	if filepath.Ext(file) == ".toml" {
		return anyPolicyRule(text, c.mayBeDeniedBy)
	}
	settings := gjson.Parse(text)
	for _, key := range []string{"tools.exclude", "excludeTools", "tools.core", "tools.allowed"} {
		for _, entry := range settings.Get(key).Array() {
			tool, prefix, narrowed := strings.Cut(strings.TrimSuffix(entry.Str, ")"), "(")
			// A list of commands that are allowed denies all others.
			if narrowed && c.isTool(tool) && (key == "tools.core" || key == "tools.allowed" || c.hasWordsOf(prefix)) {
				return true
			}
		}
	}
	return len(settings.Get("policyPaths").Array())+len(settings.Get("adminPolicyPaths").Array()) > 0
}

func (c geminiCall) mayBeDeniedBy(rule policyRule) bool {
	holds := func(key string, test func(string) bool) bool { return rule[key] == nil || slices.ContainsFunc(rule[key], test) }
	isMCP := strings.HasPrefix(c.tool, "mcp_")
	return slices.Contains(rule["decision"], "deny") && (rule["mcpName"] != nil && isMCP || rule["mcpName"] == nil && holds("toolName", c.isTool)) &&
		holds("commandPrefix", c.hasWordsOf) && holds("commandRegex", c.mayMatch) && holds("argsPattern", c.mayMatch)
}

func (c geminiCall) isTool(name string) bool {
	start, wild := strings.CutSuffix(name, "*")
	return name == c.tool || wild && strings.HasPrefix(c.tool, start) || isGeminiShell(name) && isGeminiShell(c.tool)
}

func (c geminiCall) hasWordsOf(prefix string) bool {
	return !slices.ContainsFunc(strings.Fields(prefix), func(word string) bool { return !strings.Contains(c.command, word) })
}

// mayMatch tries an expression on the input, and on each part of a command, as Gemini CLI does.
func (c geminiCall) mayMatch(expression string) bool {
	compiled, err := regexp.Compile(expression)
	if err != nil || compiled.MatchString(gjson.Get(c.input, `@pretty:{"sortKeys":true}|@ugly`).Raw) {
		return true
	}
	for part := range strings.FieldsFuncSeq(c.command, func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }) {
		part = strings.TrimSpace(part)
		if compiled.MatchString(part) || compiled.MatchString(`{"command":`+tool.Quote(part)+"}") {
			return true
		}
	}
	return false
}
