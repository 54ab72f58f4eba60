package program

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/manifest"
	"rulec/runtime/pattern"
)

const (
	// maxManifest bounds one manifest. Generated lists of dependencies take a few megabytes.
	maxManifest = 8 << 20
	// readerWork is what a step of a manifest's reader costs.
	readerWork = 32
	// statWork is what asking the disk about one path costs.
	statWork = 2 * StepWork
	// maxListed bounds the entries of one folder of a workspace.
	maxListed = 20000
)

// request gathers what the arguments ask of the program's task runner.
func (c *invocation) request() manifest.Request {
	r := manifest.Request{Dir: string(c.cwd())}
	for _, mode := range c.Modes {
		if bit := slices.Index(manifest.ModeNames[:], mode); bit >= 0 {
			r.Mode |= 1 << bit
		}
	}
	for i := range c.Bindings {
		switch b := &c.Bindings[i]; {
		case b.Role == bytecode.RoleTask || b.Role == bytecode.RoleRunnable:
			r.Tasks = append(r.Tasks, string(b.Value))
		case b.Role == bytecode.RoleManifest:
			r.Files = append(r.Files, string(b.Value))
		case b.Role == bytecode.RoleWorkspace:
			r.Workspaces = append(r.Workspaces, string(b.Value))
		case b.Role == bytecode.RoleShell:
			r.Commands = append(r.Commands, string(b.Value))
		case b.Role == bytecode.RoleRead && b.Operand:
			r.Args = append(r.Args, string(b.Value))
		}
	}
	return r
}

// runTasks looks through the shell code that the program takes from its manifest.
func (c *invocation) runTasks() Stream {
	runner := c.Runner
	if runner == "" && c.Has(bytecode.RoleTask, bytecode.RoleRunnable) {
		runner = manifest.DefaultRunner
	}
	read, ok := manifest.ReaderOf(runner)
	if !ok || !c.cwd().Known() {
		return Stream{}
	}
	if c.parent == nil {
		c.snippets = nil // the call may have changed what they do
	}
	request := c.request()
	return c.LookThrough(c.run, action.Inner, func() Stream {
		host := taskHost{invocation: c, versions: 1}
		for ; host.version < host.versions; host.version++ {
			read(&host, request)
		}
		return host.out
	})
}

// taskHost implements manifest.Host.
type taskHost struct {
	*invocation
	// A file that the call writes may hold one of several texts. The reader runs once for each.
	version, versions int
	out               Stream
}

// clean spells a reader's path as the disk takes it.
func (h *taskHost) clean(name string) pattern.Value {
	return h.Call.Place.Clean("", Shortened(pattern.Value(name)))
}

func (h *taskHost) Read(name string) (string, bool) {
	file := h.clean(name)
	if !file.Known() || !h.Recorder.Spend(statWork) {
		return "", false
	}
	changes := func(write *action.Action) bool { return write.Subject == file && write.Standing < action.Inner }
	if slices.ContainsFunc(h.Call.Writers(file), changes) {
		h.command.Doubt("the call changes " + path.Base(string(file)) + " before it runs a script of it")
	}
	texts := h.written(file)
	if h.Live() {
		if text, found := h.Call.Place.Disk.Head(string(file), maxManifest+1); len(text) > maxManifest {
			h.PastLimit(fmt.Sprintf("%s is longer than the limit of %d bytes", file, maxManifest))
		} else if found {
			texts = append(texts, pattern.Literal(text))
		}
	}
	if len(texts) == 0 {
		return "", false
	}
	h.versions = max(h.versions, len(texts))
	text := texts[min(h.version, len(texts)-1)]
	return string(PlainText(text)), h.Recorder.Spend(len(text))
}

func (h *taskHost) Exists(name string) bool {
	file := h.clean(name)
	return h.Live() && file.Known() && h.Recorder.Spend(statWork) &&
		h.Call.Place.Disk.Exists(string(file)) && !h.mayHaveDeleted(file)
}

func (h *taskHost) Glob(glob string) []string {
	if !h.Live() {
		return []string{string(pattern.Any)}
	}
	matches, complete := h.glob(h.clean(string(pattern.Wildcards(glob, pattern.Star, true))))
	if !complete {
		return append(slices.Clip(matches), string(pattern.Any))
	}
	return matches
}

func (h *taskHost) Folders(dir string) []string {
	if !h.Live() || !h.Recorder.Spend(statWork) {
		return nil
	}
	names, entries := h.Call.Place.Disk.Folders(string(h.clean(dir)), maxListed)
	if entries == maxListed {
		h.PastLimit(fmt.Sprintf("%s holds more than the limit of %d files", dir, maxListed))
	}
	h.Recorder.Spend(entries * VariableWork)
	return names
}

func (h *taskHost) Getenv(name string) (string, bool) {
	if value, exported := h.Shell.Variable(name); exported {
		return string(value.Value), true
	}
	switch name {
	case "HOME", "PWD", "PATH", "USER", "LOGNAME", "LANG", "TERM":
		return string(h.Shell.Expand(name).Value), true
	case "OS":
		return "Windows_NT", h.Call.Place.OS == "windows"
	}
	return "", false
}

func (h *taskHost) Spend(steps int) bool { return h.Recorder.Spend(steps * readerWork) }

func (h *taskHost) GiveUp(why string) {
	h.PastLimit("the tasks of " + h.command.Program + " cannot be looked through: " + why)
}

// Run lowers a snippet, unless the same one has been, or is being, lowered in the same setting.
func (h *taskHost) Run(s manifest.Snippet) string {
	key := h.snippetKey(s)
	if output, seen := h.snippets[key]; seen {
		return output
	}
	if !h.Recorder.Spend(StepWork + len(key)) {
		return string(pattern.Any)
	}
	collect.Put(&h.snippets, key, string(pattern.Any))
	first := len(h.Call.Actions)
	out := h.Shell.Subshell(func() Stream { return h.snippet(s) })
	h.snippets[key] = h.standIn(out)
	h.DropHarmless(first)
	h.out.Text = pattern.Any
	if len(h.Call.Actions) > first {
		h.out.From = action.Flow(h.out.From, out.From...)
	}
	return h.snippets[key]
}

func (h *taskHost) snippetKey(s manifest.Snippet) string {
	parts := append([]string{s.Dir, s.Code, string(h.At.Branch), strconv.FormatBool(h.Site.Sudo), string(h.Site.Host)}, s.Args...)
	for _, setting := range s.Env {
		parts = append(parts, setting.Name, setting.Value)
	}
	for _, v := range h.Shell.Exported() {
		parts = append(parts, v.Name, string(v.Value.Value))
	}
	return strings.Join(parts, "\x00")
}

func (h *taskHost) snippet(s manifest.Snippet) Stream {
	h.At.Cwds = []pattern.Value{h.clean(s.Dir)}
	for _, setting := range s.Env {
		if setting.IsValid() {
			h.Shell.Export(h.withDownloads(setting.Name + "=" + setting.Value))
		}
	}
	args := collect.Map(s.Args, h.withDownloads)
	if first, _, _ := strings.Cut(s.Code, "\n"); strings.HasPrefix(first, "#!") && !h.runsShell(first) {
		return h.inlineCode(h.withDownloads(s.Code), h.command)
	}
	// Each download becomes a variable of the new shell, so that only the commands that use it get its data.
	var preset []Variable
	for i, from := range h.downloads {
		if mark := downloadMark(i); strings.Contains(s.Code, mark) {
			name := "downloaded_" + strconv.Itoa(i)
			s.Code = strings.ReplaceAll(s.Code, mark, "${"+name+"}")
			preset = append(preset, Variable{Name: name, Value: word{Value: pattern.Any, From: from}})
		}
	}
	return h.Shell.NewShell("bash", word{Value: pattern.Value(s.Code)}, withName(args), h.in.Consumed(), preset...)
}

// standIn returns the text that stands for a snippet's output in later snippets.
func (h *taskHost) standIn(out Stream) string {
	switch {
	case FromNetwork(out.From):
		h.downloads = append(h.downloads, out.From)
		return downloadMark(len(h.downloads) - 1)
	case out.Text.Has(pattern.Any):
		return string(pattern.Any)
	}
	return strings.ReplaceAll(strings.TrimRight(string(out.Text), "\n"), "\n", " ")
}

// downloadMark is unknown text that says which download it is.
func downloadMark(i int) string { return string(pattern.Any) + strconv.Itoa(i) + string(pattern.Any) }

// withDownloads makes a word of text, with the origins of the downloads in it.
func (h *taskHost) withDownloads(text string) word {
	value := word{Value: pattern.Value(text)}
	for i, from := range h.downloads {
		if mark := downloadMark(i); value.Value.Has(pattern.Value(mark)) {
			value.Value = pattern.Value(strings.ReplaceAll(string(value.Value), mark, string(pattern.Any)))
			value.From = action.Flow(value.From, from...)
		}
	}
	return value
}
