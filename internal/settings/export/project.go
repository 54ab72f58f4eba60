package export

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rulec/internal/authoring/probe"
	"rulec/internal/settings/jsonfile"
	"rulec/internal/settings/native"
	"rulec/internal/support/bounded"
	"rulec/internal/support/shellquote"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// project is the folder for which settings are made.
type project struct {
	dir string
	// paths are those of its regular files, each after a slash.
	paths []string
	// ignored holds an example of each path that its .gitignore lists, which another checkout may have.
	ignored []string
}

func openProject(dir string) (project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return project{}, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return project{}, fmt.Errorf("the project %s is not a folder", dir)
	}
	p := project{dir: dir}
	p.list()
	for _, m := range p.listedBy(".gitignore") {
		p.ignored = append(p.ignored, probe.Example(m.Text))
	}
	return p, nil
}

// maxPaths bounds the listing of a project, which goes level by level so that only the deepest files are lost.
const maxPaths = 50000

// foreign are folders that hold no files of the project's own.
var foreign = []string{".git", "node_modules", ".venv", "venv", "__pycache__", "target"}

func (p *project) list() {
	for folders, seen := []string{""}, 0; len(folders) > 0 && seen < maxPaths; folders = folders[1:] {
		entries, _ := os.ReadDir(p.dir + folders[0]) // a folder that cannot be read gives no entries
		seen += len(entries)
		for _, entry := range entries {
			switch name := folders[0] + "/" + entry.Name(); {
			case !pattern.Value(name).Known():
			case entry.Type().IsRegular():
				p.paths = append(p.paths, name)
			case entry.IsDir() && !slices.Contains(foreign, entry.Name()):
				folders = append(folders, name)
			}
		}
	}
}

// has reports whether a file or folder near the top has a name that matches.
func (p project) has(glob string) bool {
	const depth = 3
	for _, file := range p.paths {
		names := strings.Split(file[1:], "/")
		if len(names) > depth {
			break
		}
		if matched, _ := path.Match(glob, names[len(names)-1]); matched || names[0] == glob {
			return true
		}
	}
	return false
}

func inProject(m bytecode.Member) bool {
	return m.Form == bytecode.UnderProject || m.Form == bytecode.UnderRoot && pattern.Floats(m.Text)
}

// among returns those of some paths in the project that a glob matches.
func among(paths []string, m bytecode.Member) (found []string) {
	if !inProject(m) {
		return nil
	}
	// Its longest plain part rules out most paths at little cost.
	plain := ""
	for part := range strings.FieldsFuncSeq(string(m.Text), func(r rune) bool { return r < ' ' || r == '/' }) {
		if len(part) > len(plain) {
			plain = part
		}
	}
	for _, file := range paths {
		if strings.Contains(file, plain) && pattern.MatchPath(m.Text, pattern.Value(file)) == pattern.Yes {
			found = append(found, file)
		}
	}
	return found
}

// listedBy returns the patterns of an ignore file at the top of the project, without its exceptions.
func (p project) listedBy(name string) (members []bytecode.Member) {
	for line := range strings.Lines(p.read(name)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || line[0] == '!' || !pattern.Value(line).Known() {
			continue
		}
		// The client's relative paths are in the same syntax.
		entry := native.New(native.Read, line)
		glob := strings.TrimSuffix(string(entry.Path(native.Allow).Glob()), deepEnd)
		if entry.Tool != "" && glob != "" && line[0] != '~' && !strings.HasPrefix(line, "//") {
			members = append(members, bytecode.Member{Form: bytecode.UnderProject, Text: pattern.Value(glob)})
		}
	}
	return members
}

// read returns the text of a file at the top, which is empty if it cannot be read.
func (p project) read(name string) string {
	if !slices.Contains(p.paths, "/"+name) {
		return ""
	}
	data, _ := bounded.ReadFile(filepath.Join(p.dir, name), bounded.MaxFile)
	return strings.TrimPrefix(string(data), "\ufeff")
}

// files lists the paths that a pattern names, as they are typed in the project.
func (p project) files(m bytecode.Member) (files []string) {
	if m.Text.Known() && m.Form != bytecode.Regexp {
		anchors := map[bytecode.Form]string{bytecode.UnderRoot: "/", bytecode.UnderHome: "~/", bytecode.UnderTemp: "/tmp/"}
		if m.Text == "" {
			return []string{cmp.Or(anchors[m.Form], ".")}
		}
		return []string{anchors[m.Form] + shellquote.Word(m.Text[1:])}
	}
	if m.Form != bytecode.UnderProject && !pattern.Floats(m.Text) {
		return nil
	}
	// A folder that cannot be read gives no entries, and its scripts prompt.
	_ = fs.WalkDir(os.DirFS(p.dir), path.Clean("./"+path.Dir(m.Text.Prefix())), func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", ".venv"}, entry.Name()) && !m.Text.Has(pattern.Value(entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular() && pattern.Value(name).Known() && pattern.MatchPath(m.Text, pattern.Value("/"+name)) == pattern.Yes:
			files = append(files, shellquote.Word(name))
		}
		return nil
	})
	return files
}

var interpreters = map[string][]string{
	".sh": {"bash", "sh"}, ".bash": {"bash"}, ".zsh": {"zsh"}, ".py": {"python", "python3"},
	".js": {"node"}, ".mjs": {"node"}, ".cjs": {"node"}, ".rb": {"ruby"}, ".pl": {"perl"}, ".php": {"php"},
}

// scriptCommands returns the usual ways to run the files that a pattern names.
func (p project) scriptCommands(m bytecode.Member) (commands []string) {
	for _, file := range p.files(m) {
		spellings := []string{file}
		if file[0] != '/' && file[0] != '~' {
			spellings = append(spellings, "./"+file)
		}
		for _, spelling := range spellings {
			if strings.Contains(spelling, "/") {
				commands = append(commands, spelling)
			}
			for _, interpreter := range interpreters[path.Ext(strings.TrimSuffix(file, "'"))] {
				commands = append(commands, interpreter+" "+spelling)
			}
		}
	}
	return commands
}

var recipe = regexp.MustCompile(`(?m)^(\w[\w-]*):(?:[^=]|$)`)

// tasks returns the commands that run the scripts of package.json and the recipes of make and just.
// The second spellings come last. A file that is missing or malformed proposes none.
func (p project) tasks() (commands []string) {
	for _, runner := range [][2]string{{"make", "Makefile"}, {"just", "justfile"}, {"just", "Justfile"}} {
		for _, target := range recipe.FindAllStringSubmatch(p.read(runner[1]), -1) {
			commands = append(commands, runner[0]+" "+target[1])
		}
	}
	manifest, err := jsonfile.Parse([]byte(p.read("package.json")))
	if err != nil {
		return commands
	}
	runners := []string{"npm run"}
	switch named := manifest.Get("packageManager").Str; {
	case p.has("pnpm-lock.yaml") || strings.HasPrefix(named, "pnpm@"):
		runners = []string{"pnpm", "pnpm run"}
	case p.has("yarn.lock") || strings.HasPrefix(named, "yarn@"):
		runners = []string{"yarn", "yarn run"}
	case p.has("bun.lock*") || strings.HasPrefix(named, "bun@"):
		runners = []string{"bun run"}
	}
	for _, runner := range runners {
		for name := range manifest.Get("scripts").ForEach {
			commands = append(commands, runner+" "+shellquote.Word(name.Str))
		}
	}
	return commands
}
