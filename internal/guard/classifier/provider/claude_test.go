package provider

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"rulec/internal/guard/classifier"
	"rulec/internal/guard/config"
)

// stubClaude returns the settings for a script that notes how it was started, and prints a result.
func stubClaude(t *testing.T, result string) (settings *config.Classifier, home string) {
	if runtime.GOOS == "windows" {
		t.Skip("the stub is a shell script")
	}
	home = t.TempDir()
	t.Setenv("HOME", home)
	script := "#!/bin/sh\n{ pwd; env; printf '[%s]' \"$@\"; cat; } > ~/started\ncat <<'END'\n" + result + "\nEND\n"
	if err := os.WriteFile(filepath.Join(home, "stub"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return &config.Classifier{Provider: "claude", Model: "haiku", Program: "~/stub"}, home
}

func TestClaudeTakesNothingFromTheRepository(t *testing.T) {
	settings, home := stubClaude(t, `{"type":"result","structured_output":`+verdict+`,"usage":{"input_tokens":9,"output_tokens":2}}`)
	for _, name := range []string{"PATH", "ANTHROPIC_BASE_URL", "CLAUDE_CONFIG_DIR", "NODE_OPTIONS", "HTTPS_PROXY", "TMPDIR"} {
		t.Setenv(name, "planted")
	}
	text, usage, err := Ask(t.Context(), settings, classifier.Request{System: "s", User: `{"call":"cat @notes.txt"}`})
	if text != verdict || usage.InputTokens != 9 || err != nil {
		t.Fatalf("got %q, %v, %v", text, usage, err)
	}
	started, _ := os.ReadFile(filepath.Join(home, "started"))
	folder, _, _ := strings.Cut(string(started), "\n")
	for part, want := range map[string]bool{"planted": false, "@notes": false, "[--tools][]": true, "[--safe-mode]": true, nestedVariable: true} {
		if strings.Contains(string(started), part) != want || !classifier.IsOwnFolder(folder) {
			t.Errorf("%q is not %v in %s", part, want, started)
		}
	}
	t.Setenv(nestedVariable, "1")
	if _, _, err := Ask(t.Context(), settings, request); err == nil {
		t.Error("the classifier started itself")
	}
}

func TestClaudeFailuresGiveNoAnswer(t *testing.T) {
	for result, want := range map[string]string{
		`{"type":"result","is_error":true,"result":"Not logged in"}`: "Not logged in",
		`{"type":"result","stop_reason":"refusal","result":"No."}`:   "declined",
		verdict: "gave no result",
	} {
		settings, _ := stubClaude(t, result)
		if text, _, err := Ask(t.Context(), settings, request); text != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v", result, text, err)
		}
	}
}

func TestClaudeIsNotSoughtOnPath(t *testing.T) {
	_, home := stubClaude(t, "")
	t.Setenv("PATH", home)
	if path, err := findProgram("", []string{"stub", "~/missing"}); err == nil {
		t.Errorf("found %s", path)
	}
	if path, _ := findProgram("", []string{"~/missing", "~/stub"}); path != filepath.Join(home, "stub") {
		t.Errorf("found %q", path)
	}
}
