// Package allows is `rulec allow`: it turns a question of the hook into rules, and keeps them in the user's files.
package allows

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"rulec/internal/guard/client"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/guard/store"
	"rulec/runtime"
	"rulec/runtime/disk"
	"rulec/runtime/pattern"
)

// Latest returns the last question that was put in a folder's project.
func Latest(log decisionlog.Log, dir string) (*decisionlog.Entry, error) {
	here, checkout := store.MainCheckout(new(disk.Here(dir, dir))), store.MainCheckout(new(disk.Here(dir, "")))
	isHere := map[string]bool{}
	e, err := last(log, func(e *decisionlog.Entry) bool {
		// An agent may well try the command that its refusal names, which is not what the person means.
		if e.Outcome == client.Deny.String() && strings.Contains(e.Subject(), "rulec allow") {
			return false
		}
		if _, known := isHere[e.Project]; !known {
			project := store.MainCheckout(new(livePlace(e)))
			isHere[e.Project] = project == here || e.Project != e.Home && pattern.Inside(here, project) ||
				here == checkout && isCheckout(dir) && pattern.Inside(project, here)
		}
		return isHere[e.Project]
	})
	if e == nil && err == nil {
		err = fmt.Errorf("%s has no question from this project; if the hook is given --state, give that here too", log)
	}
	return e, err
}

func isCheckout(dir string) bool {
	top, _ := new(disk.Disk).Checkout(store.MainCheckout(new(disk.Here(dir, dir))))
	return top != ""
}

// ByID returns the question that has this id.
func ByID(log decisionlog.Log, id string) (*decisionlog.Entry, error) {
	if !decisionlog.IsQuestionID(id) {
		return nil, fmt.Errorf("%q is no question's id, which is like 3fa9c1d2; `rulec log` shows ids, and `rulec allow --list` the saved rules", id)
	}
	e, err := last(log, func(e *decisionlog.Entry) bool { return e.QuestionID() == id })
	if e == nil && err == nil {
		err = fmt.Errorf("%s has no question %s; if the hook is given --state, give that here too", log, id)
	}
	return e, err
}

// last returns nil if no question is wanted.
func last(log decisionlog.Log, wanted func(*decisionlog.Entry) bool) (*decisionlog.Entry, error) {
	return log.Last(`"outcome":`, func(e *decisionlog.Entry) bool { return e.IsQuestion() && wanted(e) })
}

// livePlace returns where a call was made, with the disk as it is now.
func livePlace(e *decisionlog.Entry) runtime.Place {
	cwd, project := e.Cwd, e.Project
	if i := slices.IndexFunc(e.Worktrees, exists); i >= 0 && !exists(project) { // its worktree has been removed
		project = disk.Native(e.Worktrees[i])
		cwd = project + strings.TrimPrefix(cwd, e.Project)
	}
	place := disk.Here(cwd, project)
	place.Temp, place.Branch, place.Subagent, place.Sandbox = e.Temp, e.Branch, e.Subagent, e.Sandbox != ""
	place.Stated = e.With
	return place
}

func exists(path string) bool {
	_, err := os.Stat(disk.Native(path))
	return !errors.Is(err, os.ErrNotExist)
}
