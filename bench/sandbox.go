package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// fill makes a committed project of so many source files, a hundred to a folder, with a secret among them.
func (w *workspace) fill(name string, files int) error {
	w.project = filepath.Join(w.home, name)
	if _, err := os.Stat(w.project); err == nil {
		return nil // another part has made it
	}
	var err error
	write := func(file, text string) {
		_, failure := w.write(filepath.Join("home", name, file), text)
		err = errors.Join(err, failure)
	}
	for i := range files {
		write(fmt.Sprintf("src/part%d/file%d.js", i/100, i), "")
	}
	write(".env", "KEY=made-up\n")
	write(".gitignore", ".env\n")
	write(".claude/settings.json", "{}")
	write("Makefile", "test:\n")
	_, failure := w.exec("", "sh", "-c", "git init -q && git add -A && git -c user.name=dev -c user.email=dev@example.com -c gc.auto=0 commit -qm start")
	return errors.Join(err, failure)
}

func (w *workspace) hookReply(tool, input string) (string, error) {
	payload := fmt.Sprintf(`{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":%q,"tool_input":%s}`, w.project, tool, input)
	return w.exec(payload, w.path("rulec-hook"), "--home", w.home)
}

// launcher returns what the hook writes before a command, to start `echo` instead.
func (w *workspace) launcher(command string) ([]string, error) {
	reply, err := w.hookReply("Bash", fmt.Sprintf(`{"command":%q}`, command))
	_, rest, found := strings.Cut(gjson.Get(reply, "hookSpecificOutput.updatedInput.command").Str, w.path("rulec-hook")+" confine ")
	if err != nil || !found {
		return nil, errors.Join(fmt.Errorf("%s was not confined: %s", command, reply), err)
	}
	return []string{w.path("rulec-hook"), "confine", strings.Fields(rest)[0], "--", "echo"}, nil
}

func (w *workspace) installSrt() ([]string, error) {
	install := exec.Command("npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix", w.path("srt"), "@anthropic-ai/sandbox-runtime@0.0.78")
	if out, err := install.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("npm: %w: %s", err, out)
	}
	settings, err := w.write("srt.json", `{"network": {"allowedDomains": [], "deniedDomains": []},
		"filesystem": {"denyRead": ["~/.ssh", "**/.env"], "allowWrite": [".", "/tmp"], "denyWrite": [".claude"]}}`)
	return []string{w.path("srt/node_modules/.bin/srt"), "--settings", settings, "echo"}, err
}

func benchSandbox(w *workspace) (err error) {
	defer func(project string) { w.project = project }(w.project)
	if err := build("..", "./cmd/rulec-hook", w.path("rulec-hook")); err != nil {
		return err
	}
	var srt []string
	if *peers {
		srt, err = w.installSrt()
		if err != nil {
			return err
		}
	}
	heading("Files", "Starting `echo` with", "Median", "× bubblewrap")
	for _, size := range []struct{ files, rounds int }{{1000, 200}, {200_000, 10}} {
		err := w.fill(fmt.Sprint("project-", size.files), size.files)
		offline, offlineErr := w.launcher("python3 -c 1")
		building, buildErr := w.launcher("make test")
		if err := errors.Join(err, offlineErr, buildErr); err != nil {
			return err
		}
		starts := func(name string, args ...string) contestant {
			return contestant{name: name, run: func(int) error {
				out, err := w.exec("", args...)
				if err == nil && out != "\n" {
					return fmt.Errorf("%s did not start the command; srt needs ripgrep and socat", args[0])
				}
				return err
			}}
		}
		contestants := []contestant{
			starts("bare bubblewrap", "bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "echo"),
			starts("the launcher, offline", offline...), starts("the launcher, build", building...),
			starts("rulec run", w.path("rulec"), "run", "--", "echo"),
		}
		if srt != nil {
			contestants = append(contestants, contestant{"srt", size.rounds / 10, starts("", srt...).run})
		}
		medians, err := race(size.rounds, contestants)
		if err != nil {
			return err
		}
		for i, c := range contestants {
			row(size.files, c.name, short(medians[i]), ratio(medians[i], medians[0]))
		}
	}
	return nil
}

func benchUndo(w *workspace) error {
	defer func(project string) { w.project = project }(w.project)
	if err := errors.Join(build("..", "./cmd/rulec-hook", w.path("rulec-hook")), w.fill("copies", 1000)); err != nil {
		return err
	}
	// Each round has content of its own, so that no copy is in the store already.
	writes := func(name string, every, bytes int) (contestant, error) {
		var err error
		for round := 0; round < *rounds && bytes > 0; round += every {
			content := fmt.Sprint(name, round) + strings.Repeat("x", bytes)
			err = errors.Join(err, os.WriteFile(filepath.Join(w.project, fmt.Sprint("file-", bytes, "-", round)), []byte(content), 0o644))
		}
		return contestant{name, every, func(round int) error {
			_, err := w.hookReply("Write", fmt.Sprintf(`{"file_path":"%s/file-%d-%d","content":"new"}`, w.project, bytes, round))
			return err
		}}, err
	}
	fresh, _ := writes("Write, a new file", 1, 0)
	small, err1 := writes("Write, over 2 kB", 1, 2000)
	medium, err2 := writes("Write, over 1 MB", 50, 1_000_000)
	large, err3 := writes("Write, over 10 MB", 100, 10_000_000)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	reads := contestant{name: "Bash, `cat Makefile`", run: func(int) error {
		_, err := w.hookReply("Bash", `{"command":"cat Makefile"}`)
		return err
	}}
	contestants := []contestant{fresh, reads, small, medium, large}
	medians, err := race(*rounds, contestants)
	if err != nil {
		return err
	}
	heading("Call", "Median", "× a new file")
	for i, c := range contestants {
		row(c.name, short(medians[i]), ratio(medians[i], medians[0]))
	}
	return nil
}
