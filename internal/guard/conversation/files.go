package conversation

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rulec/internal/guard/transcript"
	"rulec/runtime/disk"
)

// Instructions says where an agent's files of instructions, such as CLAUDE.md, are looked for.
type Instructions struct {
	Project, Cwd, Home string
	// Settings is the folder of the user's settings for the client.
	Settings string
}

// instructionFiles are looked for in each folder, whichever client runs: a project often writes only one of them.
var instructionFiles = [...]string{"CLAUDE.md", "AGENTS.md", "GEMINI.md"}

// Bounds on what a repository can make the hook read.
const (
	maxFiles    = 48
	maxFileSize = 256 << 10
)

// watchFiles adds the limits of files that are new or have changed. It drops none, so that the agent gains nothing by an edit.
func (c *Conversation) watchFiles(in *Instructions) {
	if c.stamp == "" || c.stamp != c.stampOf(c.watched) {
		c.readFiles(in, in.find())
	}
}

// RereadFiles makes the limits those that the files hold now. It is for when the person speaks.
func (c *Conversation) RereadFiles(in *Instructions) {
	var files []string
	if in != nil {
		files = in.find()
		isNew := func(file string) bool { return !slices.Contains(c.watched, file) }
		if !c.outdated && c.stamp == c.stampOf(c.watched) && !slices.ContainsFunc(files, isNew) {
			return
		}
	}
	old := slices.Clone(c.limits)
	c.limits = slices.DeleteFunc(c.limits, func(l limit) bool { return l.message == 0 })
	c.stamp, c.watched, c.outdated = "", nil, false
	if in != nil {
		c.readFiles(in, files)
	}
	for i, l := range c.limits {
		l.lifted = true
		c.limits[i].lifted = slices.Contains(old, l)
	}
}

func (c *Conversation) readFiles(in *Instructions, files []string) {
	c.outdated = c.stamp != ""
	var stamps strings.Builder
	for i := 0; i < len(files); i++ {
		stamps.WriteString(stampOf(files[i])) // before the read, so that a change in between shows later
		text, _ := new(disk.Disk).Head(files[i], maxFileSize)
		if isForSomePaths(text) {
			continue
		}
		for _, l := range c.limitsIn(text, in.shortName(files[i])) {
			c.limits = addLimit(c.limits, l)
		}
		for _, file := range in.imports(files[i], text) {
			files = addFile(files, file)
		}
	}
	c.watched, c.stamp, c.stale = files, transcript.Digest([]byte(c.policy.Hash()+stamps.String())), true
}

func (c *Conversation) stampOf(files []string) string {
	stamps := c.policy.Hash()
	for _, file := range files {
		stamps += stampOf(file)
	}
	return transcript.Digest([]byte(stamps))
}

func stampOf(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return "-"
	}
	return fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
}

// find returns the files that exist, and the names in the project's top folder under which one may appear.
func (in *Instructions) find() (files []string) {
	addExisting := func(path ...string) {
		if file := filepath.Join(path...); stampOf(file) != "-" {
			files = addFile(files, file)
		}
	}
	project := filepath.Clean(disk.Native(in.Project))
	for _, name := range instructionFiles {
		files = append(files, filepath.Join(project, name))
		if in.Settings != "" {
			addExisting(in.Settings, name)
		}
	}
	addExisting(project, ".claude", "CLAUDE.md")
	addExisting(project, "CLAUDE.local.md")
	var seen []string
	for _, dir := range []string{filepath.Dir(project), filepath.Clean(disk.Native(in.Cwd))} {
		for ; dir != project && dir != filepath.Dir(dir) && !slices.Contains(seen, dir); dir = filepath.Dir(dir) {
			seen = append(seen, dir)
			for _, name := range instructionFiles {
				addExisting(dir, name)
			}
		}
	}
	for _, dir := range []string{in.Settings, filepath.Join(project, ".claude")} {
		entries, _ := os.ReadDir(filepath.Join(dir, "rules"))
		for _, entry := range entries {
			if dir != "" && strings.HasSuffix(entry.Name(), ".md") {
				files = addFile(files, filepath.Join(dir, "rules", entry.Name()))
			}
		}
	}
	return files
}

func addFile(files []string, file string) []string {
	if len(files) == maxFiles || slices.Contains(files, file) {
		return files
	}
	return append(files, file)
}

// imports returns the Markdown files that a text takes in, as by @docs/git.md.
func (in *Instructions) imports(file, text string) (files []string) {
	for word := range strings.FieldsSeq(text) {
		name, found := strings.CutPrefix(strings.TrimRight(strings.TrimPrefix(word, "\ufeff"), ".,;)"), "@")
		// A name that starts with two slashes would make Windows connect to a server.
		if !found || !strings.HasSuffix(name, ".md") || strings.HasPrefix(strings.ReplaceAll(name, `\`, "/"), "//") {
			continue
		}
		if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
			name = filepath.Join(disk.Native(in.Home), rest)
		} else if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(file), name)
		}
		files = addFile(files, name)
	}
	return files
}

// isForSomePaths reports whether a file's front matter ties it to a part of the project.
func isForSomePaths(text string) bool {
	rest, found := strings.CutPrefix(strings.TrimPrefix(text, "\ufeff"), "---")
	matter, _, _ := strings.Cut(rest, "\n---")
	return found && strings.Contains(matter, "\npaths:")
}

func (in *Instructions) shortName(file string) string {
	if name, err := filepath.Rel(disk.Native(in.Project), file); err == nil && filepath.IsLocal(name) {
		return name
	}
	return file
}
