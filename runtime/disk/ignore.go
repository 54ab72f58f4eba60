package disk

import (
	"path"
	"strings"

	"rulec/runtime/pattern"
)

// ignores are the lines of one .gitignore, and those of the folders above it.
// They may say that a file is read when it is not, and never the reverse.
type ignores struct {
	dir    string
	lines  []ignoreLine
	parent *ignores
}

type ignoreLine struct {
	glob                pattern.Value
	negated, onlyFolder bool
}

// ignoresAbove reads the files between the top of dir's repository and dir. It reports false outside a repository.
func (d *Disk) ignoresAbove(dir string) (*ignores, bool) {
	top, _ := d.repository(dir)
	if top == "" {
		return nil, false
	}
	var above *ignores
	for end := len(top); end < len(dir); end++ {
		if dir[end] == '/' {
			above = d.withIgnores(above, dir[:end])
		}
	}
	return above, true
}

func (d *Disk) withIgnores(parent *ignores, dir string) *ignores {
	text, ok := d.ReadFile(path.Join(dir, ".gitignore"))
	if !ok {
		return parent
	}
	list := &ignores{dir: dir, parent: parent}
	for line := range strings.Lines(text) {
		var parsed ignoreLine
		line, parsed.negated = strings.CutPrefix(strings.TrimRight(line, " \r\n"), "!")
		line, parsed.onlyFolder = strings.CutSuffix(line, "/")
		// A class is read too widely, which is safe only for a line that takes files back in.
		if line == "" || line[0] == '#' || !parsed.negated && strings.ContainsAny(line, `[\`) {
			continue
		}
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		for name := range strings.SplitSeq(strings.TrimPrefix(line, "/"), "/") {
			if name == "**" {
				parsed.glob += "/" + pattern.Deep
			} else {
				parsed.glob += "/" + pattern.Wildcards(name, pattern.Name, true)
			}
		}
		if strings.HasSuffix(line, "/**") {
			parsed.glob += "/" + pattern.Name
		}
		list.lines = append(list.lines, parsed)
	}
	return list
}

func (list *ignores) match(file string, folder bool) bool {
	for ; list != nil; list = list.parent {
		relative := pattern.Literal(file[len(list.dir):])
		for i := len(list.lines) - 1; i >= 0; i-- {
			if line := &list.lines[i]; (folder || !line.onlyFolder) && pattern.MatchPath(line.glob, relative) == pattern.Yes {
				return !line.negated
			}
		}
	}
	return false
}
