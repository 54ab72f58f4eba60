package client

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tidwall/gjson"

	"rulec/internal/guard/sandbox"
	"rulec/runtime/disk"
)

// Gemini CLI matches its entries against the rewritten text. No allow entry covers the launcher, and a deny
// misses the original if it is a regular expression or if Gemini CLI cannot parse the call. So calls are
// confined only where it would run any of them.

const geminiRuns = "on Linux under --yolo, since in other modes it would ask about each launcher, " +
	"and without --sandbox, --policy or --allowed-tools"

// geminiMinor is that of the oldest version that has been seen to run a rewritten call: 0.72.
const geminiMinor = 72

func checkGeminiRun(proc fs.FS, parent int) error {
	pid, args := clientProcess(proc, parent)
	if !asksForYolo(args) {
		return &sandbox.Unavailable{Why: "Gemini CLI's calls are confined only under --yolo, on Linux", Remedy: "start it that way"}
	}
	if os.Getenv("SANDBOX") != "" {
		return sandbox.NestedIn("--sandbox, or the like,")
	}
	if flag := flagWithEntries(args); flag != "" {
		return hasEntries("the option " + flag)
	}
	cwd, _ := fs.ReadLink(proc, pid+"/cwd") // needed only if the script's path is relative
	var major, minor int
	_, err := fmt.Sscanf(geminiVersion(cwd, args), "%d.%d", &major, &minor)
	if err != nil || major == 0 && minor < geminiMinor {
		return &sandbox.Unavailable{Why: "this Gemini CLI may be too old to let a hook change a command", Remedy: "install the latest from npm"}
	}
	return nil
}

func flagWithEntries(args []string) string {
	for _, arg := range args {
		flag, _, _ := strings.Cut(arg, "=")
		if slices.Contains([]string{"--policy", "--admin-policy", "--adminPolicy", "--allowed-tools", "--allowedTools"}, flag) {
			return flag
		}
	}
	return ""
}

// geminiVersion returns the version of the package whose script Node runs, or "".
func geminiVersion(cwd string, args []string) string {
	for _, arg := range args[1:] {
		if strings.HasPrefix(arg, "-") {
			continue
		}
		script, err := filepath.EvalSymlinks(below(cwd, arg))
		text, _ := new(disk.Disk).ReadFile(filepath.Join(script, "../../package.json"))
		if err == nil && gjson.Get(text, "name").Str == "@google/gemini-cli" {
			return gjson.Get(text, "version").Str
		}
		break
	}
	return ""
}

func hasEntries(source string) error {
	return &sandbox.Unavailable{
		Why:    source + " may limit Gemini CLI's shell commands, and would not hold as written for a confined one",
		Remedy: "move those limits into rulec's policy",
	}
}

func geminiSystemFile(s *Settings) string {
	return cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(s.managedFolder(), s.ManagedFile))
}

// geminiFiles returns the settings, manifests and policies that may hold entries. Some do not exist.
func geminiFiles(s *Settings, home, project string) []string {
	user, local := s.UserFolder(home, os.Getenv), filepath.Join(project, s.Folder)
	system := geminiSystemFile(s)
	defaults := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json"))
	files := []string{system, defaults, filepath.Join(user, s.File), filepath.Join(local, s.File)}
	files = append(files, FilesIn(user, "extensions/*/gemini-extension.json")...)
	files = append(files, FilesIn(user, "extensions/*/policies/*.toml")...)
	for _, folder := range []string{s.managedFolder(), user, local} {
		files = append(files, FilesIn(folder, "policies/*.toml")...)
	}
	return files
}

func checkGeminiSettings(s *Settings, home, project string) error {
	for _, file := range geminiFiles(s, home, project) {
		if err := checkGeminiFile(file); err != nil {
			return err
		}
	}
	return nil
}

func readGeminiFile(file string) (text string, read bool) {
	text, read = new(disk.Disk).ReadFile(file)
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if filepath.Ext(file) == ".json" {
		text = withoutComments(text)
	}
	return text, read
}

func checkGeminiFile(file string) error {
	switch text, read := readGeminiFile(file); {
	case !read && exists(file):
		return hasEntries(file)
	case filepath.Ext(file) == ".toml":
		if anyPolicyRule(text, policyRule.limitsShell) {
			return hasEntries(file)
		}
	case text != "" && !gjson.Valid(text):
		return &sandbox.Unavailable{Why: file + " is not JSON, so rulec cannot tell what it sets", Remedy: "mend that file"}
	case gjson.Get(text, "security.toolSandboxing").Bool():
		return sandbox.NestedIn(file)
	case settingsLimitShell(gjson.Parse(text)):
		return hasEntries(file)
	}
	return nil
}

func isGeminiShell(tool string) bool { return tool == "run_shell_command" || tool == "ShellTool" }

// settingsLimitShell reports whether settings, or an extension's manifest, tell some shell commands from others.
// Even an entry in tools.allowed does, since it denies every command that it does not name.
func settingsLimitShell(settings gjson.Result) bool {
	for _, key := range []string{"tools.allowed", "tools.core", "tools.exclude", "tools.confirmationRequired", "excludeTools"} {
		for _, entry := range settings.Get(key).Array() {
			tool, _, narrowed := strings.Cut(entry.Str, "(")
			if isGeminiShell(tool) && (narrowed || key == "tools.confirmationRequired") {
				return true
			}
		}
	}
	return len(settings.Get("policyPaths").Array())+len(settings.Get("adminPolicyPaths").Array()) > 0
}

// policyRule holds the texts of each key of a rule in a policy file.
type policyRule map[string][]string

// limitsShell reports whether the rule may deny a shell command under --yolo, or ask about one.
func (r policyRule) limitsShell() bool {
	namesShell := slices.ContainsFunc(r["toolName"], func(tool string) bool { return tool == "*" || isGeminiShell(tool) })
	return (namesShell || r["commandPrefix"] != nil || r["commandRegex"] != nil) && r["mcpName"] == nil &&
		!slices.Contains(r["decision"], "allow") && (len(r["modes"]) == 0 || slices.Contains(r["modes"], "yolo"))
}

// anyPolicyRule reports whether a policy file may have a rule that passes a test.
func anyPolicyRule(text string, test func(policyRule) bool) bool {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var rules []policyRule
	for parser.NextExpression() {
		switch node := parser.Expression(); {
		case node.Kind == unstable.ArrayTable:
			rules = append(rules, policyRule{})
		case node.Kind != unstable.KeyValue:
		case rules == nil:
			return true // the rules are written in some other way than [[rule]]
		default:
			key := node.Key()
			key.Next()
			rules[len(rules)-1][string(key.Node().Data)] = tomlTexts(node.Value())
		}
	}
	return parser.Error() != nil || slices.ContainsFunc(rules, test)
}

func tomlTexts(value *unstable.Node) (texts []string) {
	if value.Kind != unstable.Array {
		return []string{string(value.Data)}
	}
	for items := value.Children(); items.Next(); {
		texts = append(texts, string(items.Node().Data))
	}
	return texts
}
