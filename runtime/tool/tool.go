// Package tool lowers a call of one of an agent's tools to actions. The names and fields here are
// those that rules, the log and `rulec eval` use; most are Claude Code's. A client's descriptor maps
// its own tools to them, and a tool with no counterpart, such as apply_patch, keeps its name.
package tool

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
	"rulec/runtime/shell"
)

// Shell is the name of the tool that runs shell commands.
const Shell = "Bash"

// LowerCommand adds the actions of call.Command.
func LowerCommand(call *action.Call, policy *bytecode.File) {
	l := lowering{call: call, site: call.Start()}
	l.named(Shell).Standing = action.Incidental
	shell.Lower(call, policy, call.Command)
}

// Lower adds the actions of a tool, whose input is call.Input.
func Lower(call *action.Call, policy *bytecode.File, name string) {
	l := &lowering{call: call, policy: policy, site: call.Start()}
	named := l.named(name)
	var err error
	l.input, err = ReadObject(call.Input)
	if err != nil {
		l.opaque("the tool's input " + err.Error())
		return
	}
	call.Fields = l.input
	if field := l.overlong(name); field != "" {
		l.opaque("the tool's " + field + " is past the limit on its size")
		return
	}
	if known, ok := lookUp(name); ok {
		known.lower(l)
		named.Standing = action.Incidental
	} else if OpensDialog(name) {
		named.Standing = action.Incidental
	} else if name == "Skill" {
		l.skill()
	} else if strings.HasPrefix(name, "mcp_") {
		l.lowerMCP(named)
	}
}

type lowering struct {
	call   *action.Call
	policy *bytecode.File
	site   action.Site
	input  Object
}

// maxName bounds a path, a glob or a list of them. Windows allows the longest paths.
const maxName = 32 << 10

// overlong returns a field that no real call could have, and that would cost too much to lower.
func (l *lowering) overlong(tool string) string {
	if strings.HasPrefix(tool, "mcp_") {
		return ""
	}
	for _, f := range l.input {
		switch f.Name {
		case "file_path", "notebook_path", "path", "pattern", "glob", "include", MorePaths:
			if len(f.Value.Raw) > maxName {
				return f.Name
			}
		}
	}
	return ""
}

func (l *lowering) named(name string) *action.Action {
	return l.call.Add(action.Action{Kind: action.Tool, Subject: pattern.Literal(name), Site: l.site})
}

func (l *lowering) opaque(why string) {
	l.call.Add(action.Action{Kind: action.Opaque, Subject: pattern.Value(why), Site: l.site})
}

// text returns a field that the tool cannot do without.
func (l *lowering) text(name string) (string, bool) {
	value := l.input.Get(name)
	if value.Type != gjson.String || value.Str == "" {
		l.opaque("the tool's input has no " + name)
		return "", false
	}
	return value.Str, true
}

func (l *lowering) command() {
	if socket := l.input.Get("ws"); socket.Exists() {
		l.call.AddRequest(action.Action{Kind: action.Send, Site: l.site}, pattern.Literal(socket.Get("url").Str), pattern.Any)
		if !l.input.Get("command").Exists() {
			return
		}
	}
	if command, ok := l.text("command"); ok {
		l.call.Command = command
		shell.Lower(l.call, l.policy, command)
	}
}

// path reads a path as the file tools do: blanks around it are dropped, and ~ is home.
func (l *lowering) path(text string) pattern.Value {
	name := pattern.Literal(strings.TrimSpace(text))
	if name == "~" || strings.HasPrefix(string(name), "~/") || strings.HasPrefix(string(name), `~\`) {
		return l.call.Home() + name[1:]
	}
	return name
}

func (l *lowering) file(kind action.Kind, field string, content pattern.Value) {
	if name, ok := l.text(field); ok {
		l.addPath(action.Action{Kind: kind, Subject: l.path(name), Site: l.site, Content: content})
	}
}

// addPath also reads `link/..` as the clients' own tools do, which drop both names before the system sees them.
func (l *lowering) addPath(a action.Action) {
	added := l.call.AddPath(a)
	// Windows looks for `/work` on the current drive. Only a client that knows Git Bash takes `/c` for a drive.
	if top, _, _ := strings.Cut(strings.TrimPrefix(string(a.Subject), "/"), "/"); l.call.Place.OS == "windows" && strings.HasPrefix(string(a.Subject), "/") && len(top) > 1 {
		onDrive := a
		onDrive.Subject, onDrive.Standing = `\`+a.Subject[1:], max(a.Standing, action.Incidental)
		l.call.AddPath(onDrive)
	}
	if a.Subject.Has("..") {
		a.Subject = l.call.Place.Clean(a.Cwd, a.Subject)
		real := l.call.Resolve(&a.Site, a.Subject)
		if !slices.ContainsFunc(added, func(other *action.Action) bool { return other.Subject == real }) {
			l.call.AddPath(a)
		}
	}
}

// edit is a read too: it shows the lines around the change, and whether a guess at the old text was right.
func (l *lowering) edit(field, added string) {
	if name, ok := l.text(field); ok {
		l.addPath(action.Action{Kind: action.Read, Subject: l.path(name), Site: l.site, Standing: action.Incidental})
		l.file(action.Write, field, pattern.Literal(added))
	}
}

func (l *lowering) multiEdit() {
	var added strings.Builder
	for _, edit := range l.input.Get("edits").ForEach {
		added.WriteString(edit.Get("new_string").Str + "\n")
	}
	l.edit("file_path", strings.TrimSuffix(added.String(), "\n"))
}

func (l *lowering) write() {
	l.file(action.Write, "file_path", pattern.Literal(l.input.Get("content").Str))
}

func (l *lowering) fetch() {
	if url, ok := l.text("url"); ok {
		l.call.AddRequest(action.Action{Kind: action.Fetch, Site: l.site}, pattern.Literal(url), "GET")
	}
}

func (l *lowering) glob() {
	glob, ok := l.text("pattern")
	if !ok {
		return
	}
	dir := string(l.path(glob))
	if wild := strings.IndexAny(dir, "*?[{"); wild >= 0 {
		if strings.Contains(dir[wild:], "..") || strings.Contains(dir[wild:], ",/") || strings.HasPrefix(dir, "{/") {
			dir = string(pattern.Any)
		} else {
			dir = dir[:strings.LastIndexAny(dir[:wild], `/\`)+1]
		}
	}
	l.eachSearched(func(searched pattern.Value) {
		site := l.site
		site.Cwd = l.call.Resolve(&l.site, searched)
		l.call.AddPath(action.Action{Kind: action.List, Subject: pattern.Value(dir), Site: site, Recursive: true})
	})
}

// MorePaths is the field of a Grep or Glob that lists what it searches besides its path.
const MorePaths = "more_paths"

func (l *lowering) eachSearched(visit func(pattern.Value)) {
	visit(l.path(l.input.Get("path").Str))
	for _, name := range l.input.Get(MorePaths).Array() {
		if l.call.Full() {
			return
		}
		visit(l.path(name.Str))
	}
}

// grep searches hidden files too, but not ignored ones unless its glob names them.
func (l *lowering) grep() {
	read := action.Action{Kind: action.Read, Site: l.site, Recursive: true, Skip: &pattern.Skip{Ignored: !l.input.Get("no_ignore").Bool()}}
	read.Skip.OnlyIncluded = l.call.Place.Disk != nil
	for field := range strings.FieldsSeq(l.input.Get("glob").Str) {
		globs, ok := pattern.Alternatives(field, action.MaxActions)
		if !ok {
			globs = []string{"*"}
		}
		for _, alternative := range globs {
			for glob := range strings.SplitSeq(alternative, ",") {
				if excluded, ok := strings.CutPrefix(glob, "!"); ok {
					name := pattern.Wildcards(excluded, pattern.Name, false)
					read.Skip.Files, read.Skip.Folders = append(read.Skip.Files, name), append(read.Skip.Folders, name)
				} else {
					read.Skip.Include = append(read.Skip.Include, pattern.Wildcards(path.Base(glob), pattern.Name, true))
				}
			}
		}
	}
	l.eachSearched(func(searched pattern.Value) {
		read.Subject = searched
		l.addPath(read)
	})
}
