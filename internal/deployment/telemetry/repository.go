package telemetry

import (
	"slices"

	"rulec/internal/guard/decisionlog"
	"rulec/runtime/origin"
)

// repositories holds the name of each folder's repository. The sender looks them up, so that the hook need not.
type repositories map[string]string

// of names the repository of an entry. A worktree may have been removed since, so its siblings are tried too.
func (known repositories) of(e *decisionlog.Entry) string {
	for _, dir := range slices.Concat([]string{e.Project}, e.Worktrees, []string{e.Cwd}) {
		if _, found := known[dir]; !found {
			known[dir] = origin.Of(dir, e.Home)
		}
		if known[dir] != "" {
			return known[dir]
		}
	}
	return ""
}
