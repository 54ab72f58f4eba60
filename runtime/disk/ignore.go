package disk

import (
	"os"
	"path"
	"slices"
	"strings"

	"rulec/runtime/pattern"
)

// ignores are the ignore files that bear on one folder. They may say that a file is read when it is not,
// and never the reverse.
type ignores struct {
	files      []ignoreFile // the nearest last
	repository string       // the top of the one that holds the folder, and a slash; empty outside any
}

type ignoreFile struct {
	dir   string
	lines []ignoreLine
	// overrules is set for those that only some programs read, but then before git's. Their lines only take files back in.
	overrules bool
}

type ignoreLine struct {
	glob                pattern.Value
	negated, onlyFolder bool
}

// maxBraces bounds what the braces of one line expand to. Past it, the line takes everything back in.
const maxBraces = 64

// ignoresAbove reads the files in the folders above dir.
func (d *Disk) ignoresAbove(dir string) (above ignores) {
	if strings.Count(dir, "/") > maxDepth {
		return above
	}
	for end := range len(dir) {
		if parent := dir[:end]; dir[end] == '/' {
			above = d.enter(above, parent, func(name string) bool {
				_, err := os.Stat(Native(parent + "/" + name))
				return err == nil
			})
		}
	}
	return above
}

// enter adds the ignore files of a folder to those above it.
func (d *Disk) enter(in ignores, dir string, has func(name string) bool) ignores {
	add := func(name string, overrules, excludes bool) {
		text, _ := d.ReadFile(dir + "/" + name)
		if lines := parseIgnores(text, excludes); len(lines) > 0 {
			in.files = append(slices.Clip(in.files), ignoreFile{dir, lines, overrules})
		}
	}
	if has(".git") {
		in.repository = dir + "/"
		add(".git/info/exclude", false, false)
	}
	for _, name := range [...]string{".gitignore", ".ignore", ".rgignore"} {
		if gits := name == ".gitignore"; has(name) {
			add(name, !gits, gits)
		}
	}
	return in
}

// parseIgnores returns the lines that take files back in, and if excludes is set, those that leave them out.
func parseIgnores(text string, excludes bool) (lines []ignoreLine) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line, negated := strings.CutPrefix(strings.TrimRight(line, " \r\n"), "!")
		line, onlyFolder := strings.CutSuffix(line, "/")
		// Classes, braces and escapes are read too widely, which is safe only for a line that takes files back in.
		if line == "" || !negated && (!excludes || line[0] == '#' || strings.ContainsAny(line, `[{\`)) {
			continue
		}
		spellings, ok := pattern.Alternatives(line, maxBraces)
		if !ok {
			spellings = []string{"**"}
		}
		for _, spelling := range spellings {
			lines = append(lines, ignoreLine{ignoreGlob(strings.ReplaceAll(spelling, `\`, "*")), negated, onlyFolder})
		}
	}
	return lines
}

func ignoreGlob(line string) (glob pattern.Value) {
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	for name := range strings.SplitSeq(strings.TrimPrefix(line, "/"), "/") {
		if name == "**" {
			glob += "/" + pattern.Deep
		} else {
			glob += "/" + pattern.Wildcards(name, pattern.Name, true)
		}
	}
	if strings.HasSuffix(line, "/**") {
		glob += "/" + pattern.Name
	}
	return glob
}

// leave reports whether a program leaves a file out for being hidden or ignored. A line that takes it back in undoes both.
func (in ignores) leave(file string, folder bool, skip *pattern.Skip) bool {
	ignored := false
	for _, list := range slices.Backward(in.files) {
		switch line := list.match(file, folder); {
		case line == nil:
		case line.negated && (!ignored || list.overrules):
			return false
		case skip.Ignored && in.repository != "" && len(list.dir)+1 >= len(in.repository):
			ignored = true
		}
	}
	return ignored || skip.Hidden && strings.HasPrefix(path.Base(file), ".")
}

// match returns the last line that names a file.
func (list *ignoreFile) match(file string, folder bool) *ignoreLine {
	relative := pattern.Literal(file[len(list.dir):])
	for i := len(list.lines) - 1; i >= 0; i-- {
		if line := &list.lines[i]; (folder || !line.onlyFolder) && pattern.MatchPath(line.glob, relative) == pattern.Yes {
			return line
		}
	}
	return nil
}
