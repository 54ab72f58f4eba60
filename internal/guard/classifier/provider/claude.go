package provider

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/classifier"
	"rulec/internal/support/plainjson"
	"rulec/internal/support/shellquote"
)

// A repository can set any variable for the hook, PATH among them, and has settings of its own. So Claude Code is
// found by its full name, and starts in an empty folder with an environment that is made here.

// nestedVariable marks that Claude Code, so that a hook which it runs never starts another.
const nestedVariable = "RULEC_IS_CLASSIFIER"

// usualPrograms are where Claude Code's installers put it.
var usualPrograms = []string{
	"~/.local/bin/claude", "~/.claude/local/claude", "~/.npm-global/bin/claude", "/opt/homebrew/bin/claude", "/usr/local/bin/claude", "/usr/bin/claude",
}

func (e exchange) claude(ctx context.Context) (string, classifier.Usage, error) {
	cmd, err := e.claudeCommand(ctx)
	if err != nil {
		return "", classifier.Usage{}, err
	}
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = strings.NewReader(e.claudePrompt()), &stderr, time.Second
	out, err := cmd.Output()
	result := gjson.ParseBytes(bytes.TrimSpace(out))
	if result.IsArray() { // as with the user's setting `verbose`
		result = result.Get(`#(type=="result")`)
	}
	if result.Get("type").Str != "result" {
		return "", classifier.Usage{}, fmt.Errorf("%s gave no result: %w %s", cmd.Path, cmp.Or(err, errEmpty), strings.TrimSpace(stderr.String()))
	}
	return claudeAnswer(result, err)
}

func claudeAnswer(result gjson.Result, exitErr error) (text string, usage classifier.Usage, err error) {
	for _, kind := range [...]string{"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"} {
		usage.InputTokens += int(result.Get("usage." + kind).Int())
	}
	usage.OutputTokens = int(result.Get("usage.output_tokens").Int())
	switch stop, text := result.Get("stop_reason").Str, result.Get("result").Str; {
	case stop == "refusal":
		return "", usage, refusal(text)
	case stop == "max_tokens":
		return "", usage, classifier.ErrTruncated
	case exitErr != nil || result.Get("is_error").Bool():
		return "", usage, fmt.Errorf("the program claude failed: %s", cmp.Or(text, result.Get("errors.0").Str, result.Get("subtype").Str))
	default:
		return cmp.Or(result.Get("structured_output").Raw, text), usage, nil
	}
}

func (e exchange) claudeCommand(ctx context.Context) (*exec.Cmd, error) {
	if os.Getenv(nestedVariable) != "" {
		return nil, fmt.Errorf("%s is set, so this call comes from the classifier itself", nestedVariable)
	}
	program, err := findProgram(e.Program, usualPrograms)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, e.claudeArguments()...)
	cmd.Env, err = e.claudeEnvironment(program)
	if err != nil {
		return nil, err
	}
	cmd.Dir, err = classifier.OwnFolder()
	if err != nil {
		return nil, err
	}
	return cmd, os.MkdirAll(cmd.Dir, 0o700)
}

func findProgram(given string, usual []string) (string, error) {
	if given != "" {
		return expandHome(given)
	}
	for _, name := range usual {
		path, err := expandHome(name)
		if err == nil && filepath.IsAbs(path) {
			if found, err := exec.LookPath(path); err == nil { // on Windows this adds .exe
				return found, nil
			}
		}
	}
	return "", errors.New("the program claude is in none of the usual places, and PATH is not searched; give its path as the classifier's `program`")
}

// claudeArguments leave out --bare, under which Claude Code does not use the user's login.
func (e exchange) claudeArguments() []string {
	return []string{
		"--print", "--safe-mode", "--setting-sources", "user", "--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
		"--permission-mode", "dontAsk", "--max-turns", "3", "--output-format", "json", "--model=" + e.Model, "--effort", cmp.Or(e.Effort, "low"),
		"--json-schema", plainjson.Text(schema()), "--system-prompt", e.System,
	}
}

// claudePrompt escapes each @ of the case's JSON, since Claude Code would attach the file that it names.
func (e exchange) claudePrompt() string { return strings.ReplaceAll(e.User, "@", `\u0040`) }

func (e exchange) claudeEnvironment(program string) ([]string, error) {
	home, homeErr := os.UserHomeDir()
	settings, settingsErr := expandHome(e.ConfigDir)
	certificates, err := expandHome(e.CAFile)
	if err := errors.Join(homeErr, settingsErr, err); err != nil {
		return nil, err
	}
	path := filepath.Dir(program) // the node of an npm install lies there
	if runtime.GOOS != "windows" {
		path += ":/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin"
	}
	env := []string{
		"HOME=" + home, "USERPROFILE=" + home, "PATH=" + path, nestedVariable + "=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ENABLE_TOOL_SEARCH=false", "CLAUDE_CODE_MAX_RETRIES=" + strconv.Itoa(retries),
	}
	if account, err := user.Current(); err == nil {
		env = append(env, "USER="+account.Username) // macOS files the login under this name
	}
	for _, optional := range [...][2]string{
		{"CLAUDE_CONFIG_DIR", settings}, {"ANTHROPIC_BASE_URL", e.URL}, {"ANTHROPIC_API_KEY", e.key}, {"HTTPS_PROXY", e.Proxy}, {"NODE_EXTRA_CA_CERTS", certificates},
	} {
		if optional[1] != "" {
			env = append(env, optional[0]+"="+optional[1])
		}
	}
	return env, nil
}

func (e exchange) describeClaude() string {
	line := cmp.Or(e.Program, "claude") + " " + shellquote.Command(e.claudeArguments()...)
	return line + "\n\nOn standard input:\n" + e.claudePrompt()
}
