package store

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rulec/internal/guard/folders"
	"rulec/runtime/action"
	"rulec/runtime/disk"
	"rulec/runtime/pattern"
)

// Scope says where a saved allow applies. A greater one is wider.
type Scope int

// The scopes.
const (
	InConversation Scope = iota
	InProject
	Everywhere
)

// Saved names a file of `rulec allow` for each Scope, or has "" for it.
type Saved [Everywhere + 1]string

// SavedFiles returns the files for a live place and a conversation, whether they exist or not.
func SavedFiles(place *action.Place, conversation string) (Saved, error) {
	folder, err := folders.Allowed()
	if err != nil {
		return Saved{}, err
	}
	file := func(name string) string { return filepath.Join(folder, name+folders.SourceExtension) }
	project := MainCheckout(place)
	saved := Saved{Everywhere: file("everywhere"), InProject: file("project-" + fileName(path.Base(project), project))}
	if conversation != "" {
		saved[InConversation] = file("conversation-" + fileName(conversation, conversation))
	}
	return saved, nil
}

// FindSaved returns those of SavedFiles that exist. For a user who has saved nothing, that takes one system call.
func FindSaved(place *action.Place, conversation string) (saved Saved) {
	folder, err := folders.Allowed()
	if err != nil {
		return saved
	}
	entries, _ := os.ReadDir(folder) // what cannot be read allows nothing
	if len(entries) == 0 {
		return saved
	}
	files, _ := SavedFiles(place, conversation) // the folder is known
	for scope, file := range files {
		if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == filepath.Base(file) }) {
			saved[scope] = file
		}
	}
	return saved
}

// fileName starts with what a person can recognise, and ends with what tells one key from another.
func fileName(label, key string) string {
	const longest = 24
	plain := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, strings.ToLower(label))
	sum := sha256.Sum256([]byte(key))
	return plain[:min(len(plain), longest)] + "-" + hex.EncodeToString(sum[:8])
}

// MainCheckout returns the one name of a live place's project, from whichever worktree or link it is seen.
func MainCheckout(place *action.Place) string {
	live, ok := place.Disk.(*disk.Disk)
	project := string(place.Clean("", pattern.Literal(place.Project)))
	if !ok {
		return project
	}
	top, gitDir := live.Checkout(project)
	// A checkout has worktrees only if the repository's own records bear that out.
	if top != "" && gitDir != top+"/.git" && len(disk.Here(disk.Native(top), disk.Native(top)).Worktrees) > 0 {
		project = strings.TrimSuffix(path.Dir(path.Dir(gitDir)), "/.git") + strings.TrimPrefix(project, top)
	}
	return string(place.Clean("", pattern.Literal(live.Resolve(project))))
}
