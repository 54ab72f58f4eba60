package git

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// usualHooks run at most a few times for each commit.
const usualHooks = "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg " +
	"post-commit pre-rebase post-checkout post-merge pre-push pre-auto-gc post-rewrite"

// frequentHooks run many times for each command.
const frequentHooks = "reference-transaction post-index-change"

// HasHooks reports whether the repository's own hooks folder holds more than git's samples.
func (r *Repository) HasHooks() bool {
	return holds(r.Common+"/hooks", func(name string) bool { return !strings.HasSuffix(name, ".sample") })
}

// Hooks names the hooks that git may start here, or none if the repository uses no hooks. It names all the
// usual ones, since a checkout can bring one and a submodule can have its own.
func (r *Repository) Hooks() []string {
	moved := r.Config.Get("core.hookspath")
	if r.Top == "" || moved == "/dev/null" || moved == "" && !r.HasHooks() {
		return nil
	}
	return append(strings.Fields(usualHooks), r.frequentHooks()...)
}

// MovesHooks reports whether a setting names another folder of hooks, which the project's code may be able to write.
func (r *Repository) MovesHooks() bool { return r.Config.Get("core.hookspath") != "" }

// HasFrequentHooks reports whether there is a hook that almost any command of git can start.
func (r *Repository) HasFrequentHooks() bool { return r.Top != "" && len(r.frequentHooks()) > 0 }

func (r *Repository) frequentHooks() []string {
	dir := r.expand(r.Top, cmp.Or(r.Config.Get("core.hookspath"), r.Common+"/hooks"))
	return slices.DeleteFunc(strings.Fields(frequentHooks), func(hook string) bool {
		_, err := os.Lstat(dir + "/" + hook)
		return err != nil
	})
}
