package install

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"rulec/internal/guard/client"
	"rulec/internal/guard/hook"
	"rulec/internal/support/collect"
	"rulec/internal/support/shellquote"
)

// clientTimeout leaves the hook time to refuse at its own deadline.
const clientTimeout = hook.DefaultDeadline + 10*time.Second

// Hook is the program to register.
type Hook struct {
	Program string // the whole path of rulec-hook, or of rulec
	Policy  string // empty for the installed layers
}

// ThisProgram returns the rulec-hook beside the running rulec, or else rulec itself.
func ThisProgram() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if fast := filepath.Join(filepath.Dir(program), "rulec-hook"+filepath.Ext(program)); sameFile(fast, fast) {
		program = fast
	}
	// A package manager's link on PATH outlives the versioned folder that it leads to.
	if link, err := exec.LookPath(filepath.Base(program)); err == nil && filepath.IsAbs(link) && sameFile(link, program) {
		return link, nil
	}
	return program, nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, other := os.Stat(b)
	return err == nil && other == nil && os.SameFile(first, second)
}

// Handler is an entry in a client's list of hooks.
type Handler struct {
	Name       string `json:"name,omitempty"`
	Type       string `json:"type"`
	Command    string `json:"command"`
	Shell      string `json:"shell,omitempty"`
	Timeout    int64  `json:"timeout"`
	OnFailure  string `json:"onFailure,omitempty"`
	FailClosed bool   `json:"failClosed,omitempty"`
}

// Handler returns the entry for an event. Only that for a pending call refuses on a failure: the
// same status would swallow a prompt, or keep a subagent from ever stopping.
func (t Target) Handler(h Hook, event client.Hook) Handler {
	settings, guards := &t.Client.Settings, event.Kind == client.BeforeTool
	handler := Handler{Name: settings.HookName, Type: "command", Command: t.command(h, guards), Timeout: int64(clientTimeout / settings.TimeoutUnit)}
	if guards {
		handler.OnFailure, handler.FailClosed = settings.OnFailure, settings.FailClosed
	}
	if t.Client.GitBash && t.InPowerShell() {
		handler.Shell = PowerShell // or installing Git later would change it
	}
	return handler
}

// PowerShell is the program, and Claude Code's name for it as a handler's shell.
const PowerShell = "powershell"

// InPowerShell reports whether the client gives a hook's command to PowerShell, and not to a POSIX shell.
func (t Target) InPowerShell() bool {
	return t.OS == "windows" && (!t.Client.GitBash || t.LacksGitBash)
}

const failedMessage = "'rulec: the hook failed, so the call is refused'"

// Words returns the hook's program and arguments.
func (t Target) Words(h Hook) []string {
	words := []string{h.Program}
	if programName(h.Program) == "rulec" {
		words = append(words, "hook")
	}
	words = append(words, "--client", t.Client.Name)
	if t.Scope == client.User {
		words = append(words, "--home", t.Home) // a repository can set HOME for a user's hook
	}
	words = append(words, t.Client.Settings.Flags...)
	if h.Policy != "" {
		words = append(words, "--policy", h.Policy)
	}
	return words
}

func (t Target) command(h Hook, guards bool) string {
	command := t.withFallback(strings.Join(collect.Map(t.Words(h), t.quote), " "), guards)
	// Without the braces, a here-document after the command would go to its `exit`, and not to the hook.
	if t.OS != "windows" && slices.ContainsFunc(t.Client.Guests(), func(c *client.Client) bool { return c.Guest.AppendsPayload }) {
		return "{ " + command + "; }"
	}
	return command
}

// withFallback adds to the hook's command what ends it with the right status if it fails.
func (t Target) withFallback(line string, guards bool) string {
	switch {
	case t.Client.Settings.FailClosed:
		return line
	case t.InPowerShell() && guards:
		return "& " + line + "; if (-not $?) { [Console]::Error.WriteLine(" + failedMessage + "); exit 2 }"
	case t.InPowerShell():
		return "& " + line + "; if (-not $?) { exit 1 }"
	case !guards:
		return line + " || exit 1"
	case t.Client.Settings.OnFailure == "":
		// Such a client runs the call if a hook exits 2 without a word.
		return line + " || { echo " + failedMessage + " >&2; exit 2; }"
	}
	return line + " || exit 2"
}

var (
	plainWord = regexp.MustCompile(`^[\w./:-]+$`)
	// PowerShell takes curly quotes for straight ones.
	powerShellQuote = regexp.MustCompile("['\u2018-\u201b]")
	firstWord       = regexp.MustCompile(`^\s*(?:[&{] )?((?:` + wordPart.String() + `)+)\s*(\S*)`)
	wordPart        = regexp.MustCompile(`'[^']*'|\\.|"[^"]*"|[^\s'"\\]+`)
)

func (t Target) quote(word string) string {
	if t.OS == "windows" {
		word = strings.ReplaceAll(word, `\`, "/")
	}
	switch {
	case plainWord.MatchString(word):
		return word
	case t.InPowerShell():
		return "'" + powerShellQuote.ReplaceAllString(word, "$0$0") + "'"
	}
	return shellquote.Always(word)
}

func programName(program string) string {
	name := path.Base(strings.ReplaceAll(program, `\`, "/"))
	if folded, onWindows := strings.CutSuffix(strings.ToLower(name), ".exe"); onWindows {
		return folded
	}
	return name
}

// ProgramOf returns the program of a hook's command, and whether that is rulec's hook.
func ProgramOf(command string) (program string, ours bool) {
	found := firstWord.FindStringSubmatch(command)
	if found == nil {
		return "", false
	}
	parts := wordPart.FindAllString(found[1], -1)
	for i, part := range parts {
		switch {
		case part[0] == '\'' && i > 0 && parts[i-1][0] == '\'':
			program += part[:len(part)-1] // PowerShell's doubled quote
		case part[0] == '\'' || part[0] == '"':
			program += part[1 : len(part)-1]
		case part == `\'` || part == `\ `:
			program += part[1:]
		default:
			program += part
		}
	}
	name := programName(program)
	return program, name == "rulec-hook" || name == "rulec" && found[2] == "hook"
}

func (h Hook) check() error {
	if name := programName(h.Program); name != "rulec-hook" && name != "rulec" {
		return fmt.Errorf("%s must be named rulec-hook or rulec, by which names its entries are found again", h.Program)
	}
	return nil
}
