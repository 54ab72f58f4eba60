// Package pack says how a pack from git is named, pinned and kept on the disk. It never runs git.
package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Prefix starts the address of a pack.
const Prefix = "git+"

// Address is git+URL//FOLDER@REF, where the folder may be left out.
type Address struct{ URL, Folder, Ref string }

var errNoRef = errors.New(`it needs a branch, tag or commit at its end, as in "git+https://example.com/rules.git@v1"`)

// ParseAddress refuses all that git could take for an option or for a command to run.
func ParseAddress(text string) (Address, error) {
	rest := strings.TrimPrefix(text, Prefix)
	at := strings.LastIndexByte(rest, '@')
	if at < 0 || strings.Contains(rest[at:], ":") {
		return Address{}, errNoRef
	}
	a := Address{URL: rest[:at], Ref: strings.ReplaceAll(rest[at+1:], "%40", "@")}
	start := 1 // a path may start with two slashes
	if scheme := strings.Index(a.URL, "://"); scheme >= 0 {
		start = scheme + len("://") + 1
	}
	if start > len(a.URL) {
		return Address{}, errors.New("it names no repository")
	}
	if repository, folder, found := strings.Cut(a.URL[start:], "//"); found {
		a.URL, a.Folder = a.URL[:start]+repository, strings.TrimSuffix(folder, "/")
	}
	switch {
	case strings.ContainsFunc(text, unicode.IsControl):
		return Address{}, errors.New("it holds a control character")
	case a.Folder != "" && (a.Folder == "." || !IsPortable(a.Folder)):
		return Address{}, fmt.Errorf("%q is not a folder inside the repository", a.Folder)
	case a.Ref == "":
		return Address{}, errNoRef
	case strings.ContainsAny(a.Ref, ` ~^?*[\`), strings.ContainsAny(a.Ref[:1], "-+/"),
		strings.Contains(a.Ref, ".."), strings.Contains(a.Ref, "@{"):
		return Address{}, fmt.Errorf("%q is not the name of a branch, tag or commit", a.Ref)
	}
	return a, checkURL(a.URL)
}

func checkURL(url string) error {
	scheme, rest, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		rest = url
	}
	authority, _, hasPath := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	transport, _, hasHelper := strings.Cut(url, "::")
	switch {
	case strings.HasPrefix(rest, "-"), strings.HasPrefix(strings.TrimPrefix(authority[at+1:], "["), "-"):
		return errors.New("its URL would be read as an option")
	case hasHelper && !strings.ContainsAny(transport, "/["):
		return fmt.Errorf("%s:: would have git run a program; use https, ssh or a path", transport)
	case !hasScheme:
		return nil
	case !slices.Contains([]string{"https", "ssh", "file", "http", "git"}, scheme):
		return fmt.Errorf("rulec does not fetch by %s://; use https, ssh or a path", scheme)
	case !hasPath:
		return errNoRef // the last @ was the one before the host
	case at >= 0 && strings.Contains(authority[:at], ":"):
		return errors.New("its URL holds a password, which would be copied to " + LockFile + "; give it to git's credential helper")
	}
	return nil
}

func (a Address) String() string {
	folder := ""
	if a.Folder != "" {
		folder = "//" + a.Folder
	}
	return Prefix + a.URL + folder + "@" + strings.ReplaceAll(a.Ref, "@", "%40")
}

// IsPath reports whether the URL is a bare path. As for git, a colon before any slash makes it one for ssh.
func (a Address) IsPath() bool {
	before, _, hasColon := strings.Cut(a.URL, ":")
	return !hasColon || len(before) == 1 || strings.Contains(before, "/")
}

// IsLocal reports whether the repository is on this machine.
func (a Address) IsLocal() bool { return a.IsPath() || strings.HasPrefix(a.URL, "file://") }

// Name is what the pack is called unless `as` says otherwise: its folder's name, or else its repository's.
func (a Address) Name() string {
	name := a.Folder
	if name == "" {
		name = strings.NewReplacer(":", "/", `\`, "/").Replace(a.URL)
		name = strings.TrimSuffix(strings.TrimRight(name, "/"), ".git")
	}
	return strings.Trim(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, path.Base(name)), "_-")
}

// IsPortable reports whether a relative path stays below its folder on every system.
func IsPortable(name string) bool {
	return fs.ValidPath(name) && !strings.ContainsAny(name, `\:`) && !strings.ContainsFunc(name, unicode.IsControl)
}
