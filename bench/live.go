package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"rulec/internal/guard/hook"
)

// liveCalls are those whose cost may grow with the project. They are only judged, so the project stays as it is.
var liveCalls = []struct{ work, command string }{
	{"reads one file", "cat Makefile"},
	{"matches a glob", "wc -l src/part1/*.js"},
	{"looks for secrets below", "grep -r TODO ."},
	{"the same, with ignore files", "rg TODO"},
	{"looks at what is staged", "git add -A"},
	{"confines, and keeps unsaved work", "make test"},
	{"keeps one file", "echo > src/part1/file100.js"},
	{"keeps a hundred files", "rm -r src/part1"},
	{"keeps unsaved work", "git reset --hard"},
}

// benchLive times the hook on calls that look at the disk, beside git's own look at the same project.
func benchLive(w *workspace) error {
	defer func(project string) { w.project = project }(w.project)
	if err := build("..", "./cmd/rulec-hook", w.path("rulec-hook")); err != nil {
		return err
	}
	contestants := []contestant{{name: "git status", run: func(int) error {
		_, err := w.exec("", "git", "status", "--short")
		return err
	}}}
	for _, call := range liveCalls {
		contestants = append(contestants, contestant{name: call.command, run: func(int) error {
			reply, err := w.hookReply("Bash", fmt.Sprintf(`{"command":%q}`, call.command))
			if strings.Contains(reply, hook.FailurePrefix) {
				return errors.New(reply)
			}
			return err
		}})
	}
	in := func(files, rounds int) ([]time.Duration, error) {
		if err := w.fill(fmt.Sprint("project-", files), files); err != nil {
			return nil, err
		}
		return race(rounds, contestants)
	}
	small, err := in(1000, 51)
	if err != nil {
		return err
	}
	large, err := in(200_000, 5)
	if err != nil {
		return err
	}
	heading("Call", "The hook", "1,000 files", "200,000 files", "× `git status`")
	row("`git status` itself", "", short(small[0]), short(large[0]), ratio(large[0], large[0]))
	for i, call := range liveCalls {
		row("`"+call.command+"`", call.work, short(small[i+1]), short(large[i+1]), ratio(large[i+1], large[0]))
	}
	return nil
}
