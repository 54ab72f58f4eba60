// Package origin names the repository that holds a folder, by reading git's files.
package origin

import (
	"cmp"
	"path"
	"runtime"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/internal/git"
	"rulec/runtime/pattern"
	"rulec/runtime/redact"
)

// Of returns a name that all clones and worktrees of a repository share, such as "example.com/acme/shop".
// Without a remote it is the name of the main checkout's folder. Outside any repository it is "".
func Of(dir, home string) string {
	if dir == "" {
		return ""
	}
	place := action.Place{OS: runtime.GOOS}
	clean := func(name string) string { return string(place.Clean("", pattern.Literal(name))) }
	home = clean(home)
	repo, _ := git.Find(clean(dir), home) // what could be read of its configuration will do
	if repo.Dir == "" || repo.Top == home {
		return ""
	}
	remote := "origin"
	if remotes := repo.Config.Remotes(); len(remotes) > 0 && repo.Config.Get("remote.origin.url") == "" {
		remote = remotes[0]
	}
	address := cmp.Or(repo.Config.All("remote." + remote + ".url")...)
	return redact.New().Text(cmp.Or(nameOf(expand(repo.Config, address)), folderName(repo.Common)))
}

// expand applies the longest insteadOf that fits an address.
func expand(config git.Config, address string) string {
	expanded, longest := address, 0
	for _, s := range config.Settings {
		section, base, name := s.Parts()
		rest, fits := strings.CutPrefix(address, s.Value)
		if section == "url" && name == "insteadof" && fits && len(s.Value) > longest {
			expanded, longest = base+rest, len(s.Value)
		}
	}
	return expanded
}

// nameOf keeps only the host and path of an address. It returns "" if it cannot tell them from a credential.
func nameOf(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		rest = address
	}
	isLocal := scheme == "file" || !isURL && strings.IndexByte(address, ':') < 2 // a drive's letter is no host
	if isLocal {
		return folderName(strings.ReplaceAll(rest, `\`, "/"))
	}
	// A password may hold any of the marks that end a host, and a query may hold an @.
	login := strings.LastIndexByte(rest, '@') + 1
	if strings.ContainsAny(address, " \t") || strings.ContainsAny(rest[:login], "?#;") {
		return ""
	}
	rest = rest[login:]
	if end := strings.IndexAny(rest, "?#;"); end >= 0 {
		rest = rest[:end]
	}
	host, below, _ := strings.Cut(rest, ":")
	if isURL {
		host, below, _ = strings.Cut(rest, "/")
		host, _, _ = strings.Cut(host, ":") // SSH and HTTPS reach one repository on different ports
	}
	below = strings.TrimSuffix(strings.Trim(below, "/"), ".git")
	if below == "" || strings.Contains(below, ":") {
		return ""
	}
	return strings.ToLower(host) + "/" + below
}

// folderName names a repository after its checkout, or after its own folder if it is bare.
func folderName(gitDir string) string {
	if gitDir == "" {
		return ""
	}
	gitDir = path.Clean(gitDir)
	if strings.HasPrefix(path.Base(gitDir), ".") {
		gitDir = path.Dir(gitDir)
	}
	return strings.Trim(strings.TrimSuffix(path.Base(gitDir), ".git"), "./")
}
