package git

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// Differing returns the selected files of a revision that the index lacks, or has with another content, in order.
// It reports false for a revision that it cannot read. It knows refs and whole hashes, followed by any `~N` and `^N`.
func (r *Repository) Differing(revision string, paths Pathspec) (files []string, readable bool) {
	commit, readable := r.commitNamed(revision)
	if !readable || r.readIndex() != nil {
		return nil, false
	}
	t, readable := r.treesOf(commit)
	for name, object := range t.objects {
		if e := r.entry(name); !t.folders[name] && (e == nil || e.object() != object) && paths.Match(name) {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return files, readable
}

// HasRevision reports whether Differing knows a revision.
func (r *Repository) HasRevision(revision string) bool {
	_, readable := r.commitNamed(revision)
	return readable
}

// Displaced returns the selected files of the index that are no regular file on the disk.
func (r *Repository) Displaced(paths Pathspec) []string {
	_ = r.readIndex() // Unsaved reports the error
	wanted := func(e *entry) bool { return paths.Match(e.name) }
	return r.pickOnDisk(wanted, func(_ *entry, found stat, ok bool) bool { return !ok || !found.regular })
}

// commitNamed returns "" for the HEAD of a branch that has no commit yet.
func (r *Repository) commitNamed(revision string) (commit string, readable bool) {
	if revision == "HEAD" || revision == "@" {
		return r.head()
	}
	if at := strings.LastIndexAny(revision, "~^"); at >= 0 {
		return r.ancestor(revision[:at], revision[at], revision[at+1:])
	}
	if id, err := hex.DecodeString(revision); err == nil && len(id) == r.newHash().Size() {
		return r.peeled(string(id))
	}
	if strings.Contains(revision, "..") {
		return "", false
	}
	for _, folder := range [...]string{"", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"} {
		dir := r.Common
		if !strings.HasPrefix(folder+revision, "refs/") {
			dir = r.Dir // ORIG_HEAD and the like belong to one worktree
		}
		if id, readable := r.ref(dir, folder+revision); id != "" || !readable {
			return r.peeled(id)
		}
	}
	return "", false
}

// ancestor follows `~N` by N first parents, or `^N` to the Nth parent.
func (r *Repository) ancestor(start string, sign byte, number string) (commit string, readable bool) {
	n, err := strconv.Atoi(number)
	if number == "" {
		n, err = 1, nil
	}
	const most = 1000
	if err != nil || n < 0 || n > most {
		return "", false
	}
	steps, parent := n, 1
	if sign == '^' {
		steps, parent = min(n, 1), n
	}
	commit, readable = r.commitNamed(start)
	for ; readable && steps > 0; steps-- {
		// The first line names the tree, and the next ones the parents.
		lines := strings.SplitN(string(r.object(commit, maxDeltas)), "\n", parent+2)
		if len(lines) <= parent || !strings.HasPrefix(lines[parent], "parent ") {
			return "", false
		}
		commit = objectName(strings.TrimPrefix(lines[parent], "parent "))
	}
	return commit, readable
}

// peeled returns the commit that an object is, or that it tags.
func (r *Repository) peeled(id string) (commit string, readable bool) {
	line, _, _ := strings.Cut(string(r.object(id, maxDeltas)), "\n")
	if tagged, isTag := strings.CutPrefix(line, "object "); isTag {
		return objectName(tagged), objectName(tagged) != ""
	}
	return id, strings.HasPrefix(line, "tree ")
}
