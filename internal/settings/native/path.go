package native

import (
	"path"
	"slices"
	"strings"

	"rulec/internal/authoring/probe"
	"rulec/runtime"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// Path is the pattern of a Read or Edit entry. It also covers all that lies below a match.
type Path struct {
	Anchor    bytecode.Form // UnderRoot, UnderHome or UnderProject
	Names     []string      // globs; `**` is any number of folders
	Relative  bool          // written with no leading `/` or `~`
	Exception bool          // written after `!`
}

// Path reads the entry as project settings do, in which `/p` is under the project.
func (e *Entry) Path(tier Tier) Path {
	text, exception := strings.CutPrefix(strings.ReplaceAll(e.Content, `\ `, " "), "!")
	p := Path{Anchor: bytecode.UnderProject, Exception: exception}
	switch {
	case text == "":
		p.Anchor, text = bytecode.UnderRoot, "**"
	case strings.HasPrefix(text, "//"):
		p.Anchor = bytecode.UnderRoot
	case strings.HasPrefix(text, "~/"):
		p.Anchor, text = bytecode.UnderHome, text[1:]
	case text[0] != '/':
		p.Relative, text = true, strings.TrimPrefix(text, "./")
		name := strings.TrimSuffix(text, "/")
		if tier != Allow {
			name = strings.TrimSuffix(name, "/**")
		}
		if !strings.Contains(name, "/") {
			text = "**/" + text
		}
	}
	p.Names = slices.CompactFunc(names(text), func(a, b string) bool { return a == "**" && b == "**" })
	return p
}

func names(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '/' })
}

// pathWildcards make a name in a path more than plain text.
const pathWildcards = `*?[\`

func (p Path) matches(file string, at *runtime.Place) bool {
	root := map[bytecode.Form]string{bytecode.UnderProject: at.Project, bytecode.UnderHome: at.Home}[p.Anchor]
	rest, inside := pattern.Within(pattern.Value(file), root)
	return inside && matchNames(p.Names, names(string(rest)), func(glob, name string) bool {
		if !strings.ContainsAny(glob, pathWildcards) {
			return strings.EqualFold(glob, name)
		}
		matched, _ := path.Match(strings.ToLower(glob), strings.ToLower(name)) // a malformed pattern matches nothing
		return matched
	})
}

func (p Path) covers(other Path) bool {
	anywhere := p.Anchor == bytecode.UnderRoot && len(p.Names) > 0 && p.Names[0] == "**"
	return (anywhere || p.Anchor == other.Anchor) && !p.Exception && !other.Exception &&
		matchNames(p.Names, other.Names, func(glob, name string) bool {
			plain := name != "**" && !strings.Contains(glob+name, "[")
			return glob == name || plain &&
				pattern.Match(pattern.Wildcards(glob, pattern.Any, false), pattern.Wildcards(name, pattern.Any, false)) == pattern.Yes
		})
}

// matchNames reports whether globs match the first of the names.
func matchNames(globs, names []string, match func(glob, name string) bool) bool {
	// Only the latest `**` ever needs to take in more names.
	var resumeGlobs, resumeNames []string
	for len(globs) > 0 {
		switch {
		case globs[0] == "**":
			globs = globs[1:]
			resumeGlobs, resumeNames = globs, names
		case len(names) > 0 && match(globs[0], names[0]):
			globs, names = globs[1:], names[1:]
		case len(resumeNames) > 0:
			resumeNames = resumeNames[1:]
			globs, names = resumeGlobs, resumeNames
		default:
			return false
		}
	}
	return true
}

// protectedNames are files and folders that the client prompts for, whatever is allowed.
var protectedNames = []string{
	".git", ".claude", ".vscode", ".idea", ".husky", ".gitconfig", ".gitmodules", ".bashrc", ".bash_profile",
	".zshrc", ".zprofile", ".profile", ".ripgreprc", ".mcp.json", ".npmrc", ".envrc",
}

// Protected reports whether the client prompts for an edit of a file, whatever is allowed.
func Protected(file string) bool {
	return slices.ContainsFunc(names(file), func(name string) bool { return slices.Contains(protectedNames, strings.ToLower(name)) })
}

// Glob returns all that the pattern covers, relative to its anchor. A class such as [ab] is widened to any text.
func (p Path) Glob() (glob pattern.Value) {
	for _, name := range p.Names {
		glob += "/" + pattern.NameGlob(name, true)
	}
	if strings.HasSuffix(string(glob), string(pattern.Deep)) {
		return glob
	}
	return glob + "/" + pattern.Deep
}

// Example returns a file that the pattern matches.
func (p Path) Example() string {
	var glob pattern.Value
	for _, name := range p.Names {
		for strings.Contains(name, "[") && !strings.Contains(name, `\[`) {
			before, class, _ := strings.Cut(name, "[")
			_, after, _ := strings.Cut(class, "]")
			name = before + strings.Trim(class[:min(1, len(class))], "[") + after
		}
		glob += "/" + pattern.NameGlob(name, false)
	}
	if p.Anchor == bytecode.UnderRoot && pattern.Floats(glob) {
		return probe.Project + probe.Example(glob)
	}
	return probe.Root(p.Anchor) + probe.Example(glob)
}
