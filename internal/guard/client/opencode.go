package client

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/sandbox"
	"rulec/internal/support/collect"
	"rulec/runtime/tool"
)

// opencodePlugin writes the payloads that are read here, and reads the replies.
//
//go:embed opencode.js
var opencodePlugin string

// opencode is OpenCode. A plugin can refuse or rewrite a call, but neither approve it nor ask. By default every call runs.
var opencode = Client{
	Name:  "opencode",
	Hooks: []Hook{{Name: "tool.execute.before", Kind: BeforeTool}, {Name: "chat.message", Kind: Prompt}},
	Tools: []Tool{
		{Name: "bash", As: tool.Shell},
		{Name: "read", As: "Read", Fields: []Field{camelFile}},
		{Name: "lsp", As: "Read", Fields: []Field{camelFile}},
		{Name: "write", As: "Write", Fields: []Field{camelFile}},
		{Name: "edit", As: "Edit", Fields: camelEdit},
		{Name: "apply_patch", As: "apply_patch", Fields: []Field{{Name: "command", From: []string{"patchText"}}}},
		{Name: "glob", As: "Glob"},
		{Name: "grep", As: "Grep", Fields: []Field{{Name: "glob", From: []string{"include"}}}},
		{Name: "webfetch", As: "WebFetch"},
		{Name: "websearch", As: "WebSearch", Common: true},
		{Name: "task", As: "Agent"},
		{Name: "todowrite", As: "TodoWrite"},
		{Name: "todoread", As: "TodoRead"},
	},
	DecisionField: "decision", ReasonField: "reason",
	parse: parseOpenCode, decide: decideOpenCode, silence: `{"decision":"pass"}` + "\n",
	Rewriting: Rewriting{Layout: sandbox.Quoted, Only: opencodeRuns, checkRun: func(e *Event) error { return e.unconfinable }},
	Settings: Settings{
		Folder: "opencode", ConfigHome: true, ProjectFolder: ".opencode", Comments: true,
		Linux: "/etc/opencode", Darwin: "/Library/Application Support/opencode", Windows: `C:\ProgramData\opencode`,
		File: "plugins/rulec.js", ManagedFile: "rulec.js", PluginList: "opencode.json", Plugin: &opencodePlugin,
		OffVariable: "OPENCODE_PURE",
		Advice:      "`opencode --pure` runs without plugins, and so without rulec.",
	},
}

const opencodeRuns = "while no permission asks about, or denies, all shell commands"

func parseOpenCode(e *Event, fields tool.Object) error {
	e.Mode, e.Project = Bypasses, e.Cwd
	e.Occasion, e.Entry = fields.Get("occasion").Str, fields.Get("entry").Str
	if e.Kind == Prompt {
		if e.Agent != "" {
			e.Kind = Other // a subagent's task is not the user's words
		}
		e.Prompt = unquoteArgument(e.Prompt)
		return nil
	}
	if err := checkPaths(&e.Call); err != nil {
		return err
	}
	input, _ := tool.ReadObject(e.Call.Input) // the engine reports one that is no object
	switch e.Call.Tool {
	case tool.Shell:
		e.Cwd = below(e.Cwd, input.Get("workdir").Str)
		if slices.ContainsFunc(fields.Get("permissions").Array(), limitsEveryCommand) {
			e.unconfinable = &sandbox.Unavailable{Why: "OpenCode's calls are confined only " + opencodeRuns, Remedy: "move those limits into rulec's policy"}
		}
	case "Grep":
		e.Call.Input = tool.WithField(e.Call.Input, "path", searchedFolder(below(e.Cwd, input.Get("path").Str)))
	case "Agent":
		if file := mentionedFile(input.Get("prompt").Str, cmp.Or(fields.Get("worktree").Str, e.Cwd)); file != "" {
			return fmt.Errorf("OpenCode would read @%s for the subagent, and show that to no hook. Give the path without its @", file)
		}
	case fields.Get("tool_name").Str:
		servers := collect.Map(texts(fields.Get("mcp_servers")), asToolName)
		e.Call.Tool = cmp.Or(mcpTool(e.Call.Tool, "_", servers), e.Call.Tool)
	}
	return nil
}

// unquoteArgument takes off the quotes that `opencode run` puts around a prompt, in which nothing would be the user's own words.
func unquoteArgument(prompt string) string {
	if len(prompt) < 2 || prompt[0] != '"' || prompt[len(prompt)-1] != '"' {
		return prompt
	}
	inside := prompt[1 : len(prompt)-1]
	if strings.Count(inside, `"`) != strings.Count(inside, `\"`) {
		return prompt
	}
	return strings.ReplaceAll(inside, `\"`, `"`)
}

// mentionedFile returns a path that exists, and that a task names after an @, or "".
func mentionedFile(task, worktree string) string {
	home, _ := os.UserHomeDir() // without one, nothing is found there
	ends := func(r rune) bool { return unicode.IsSpace(r) && r != '\u0085' || strings.ContainsRune("`,\ufeff", r) }
	for word := range strings.FieldsFuncSeq(task, ends) {
		for at := range len(word) {
			if word[at] != '@' || at > 0 && isWordLetter(rune(word[at-1])) {
				continue
			}
			// A name may end at any dot.
			for name := word[at+1:]; name != ""; name = name[:max(strings.LastIndexByte(name, '.'), 0)] {
				if rest, inHome := strings.CutPrefix(name, "~/"); inHome && exists(filepath.Join(home, rest)) || exists(filepath.Clean(below(worktree, name))) {
					return name
				}
			}
		}
	}
	return ""
}

func isWordLetter(r rune) bool {
	return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_'
}

// searchedFolder returns what OpenCode's grep searches. Given a file, or a name that is not there, that is the whole folder around it.
func searchedFolder(name string) string {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return name
	}
	if real, err := filepath.EvalSymlinks(name); err == nil {
		name = real
	}
	return filepath.Dir(name)
}

// asToolName spells a server's name as it stands in the names of its tools.
func asToolName(server string) string {
	return strings.Map(func(r rune) rune {
		if isWordLetter(r) || r == '-' {
			return r
		}
		return '_'
	}, server)
}

// limitsEveryCommand reports whether a `permission` setting would stop a rewritten command that it lets run as written.
func limitsEveryCommand(permission gjson.Result) bool {
	limits := permission.Type == gjson.String && permission.Str != "allow"
	for key, value := range permission.ForEach {
		if permission.IsObject() && (key.Str == "bash" || strings.HasPrefix(key.Str, "*")) {
			limits = limits || limitsEveryCommand(value)
		}
	}
	return limits
}

func decideOpenCode(_ *Event, answer Answer) string {
	if answer.Command != "" {
		return `{"decision":"pass","command":` + tool.Quote(answer.Command) + "}\n"
	}
	return `{"decision":"deny","reason":` + quotedReason(answer.Reason) + "}\n"
}
