package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// script lowers a file that runs as code, and looks through it if it is a shell script whose text is at hand.
func (w *walker) script(file word, args []word, isShell bool, in stream, by *action.Command) stream {
	name := string(file.Value)
	if name == "-" || name == "/dev/stdin" || name == "/dev/fd/0" || name == "/proc/self/fd/0" {
		return w.runInput(isShell, args, in, by)
	}
	if number, ok := strings.CutPrefix(name, "/dev/fd/"); ok {
		return w.runInput(isShell, args, unknownOutput(action.Flow(file.From, w.descriptors[number]...)...), by)
	}
	a := w.action(action.Script, file.Value)
	if a.Command, a.From = by, file.From; file.Splits {
		a.Subject = pattern.Any
	}
	scripts := w.call.AddPath(a)
	out := unknownOutput(scripts...)
	if len(scripts) == 0 {
		return out
	}
	script := scripts[len(scripts)-1]
	if !w.enter(script.Subject) {
		return out
	}
	defer w.exit()
	for _, text := range w.contents(script.Subject) {
		switch first, _, _ := strings.Cut(string(text), "\n"); {
		case isShell || !strings.HasPrefix(first, "#!") && by != nil && by.Altered != "" || runsShell(first):
			out = out.then(w.lookThrough(script, action.Inner, func() stream { return w.newShell("bash", word{Value: text}, withName(args), in) }))
		case len(script.From) > 0:
			w.lookThrough(script, action.Inner, func() stream { return w.inlineCode(word{Value: text}, by) })
		}
	}
	return out
}

// enter notes that a script or task is being looked through, unless it already is.
func (w *walker) enter(name pattern.Value) bool {
	if slices.Contains(w.running, name) {
		return false
	}
	w.running = append(w.running, name)
	return true
}

func (w *walker) exit() { w.running = w.running[:len(w.running)-1] }

func runsShell(firstLine string) bool {
	interpreter, ok := strings.CutPrefix(firstLine, "#!")
	return ok && slices.ContainsFunc(strings.Fields(interpreter), func(field string) bool {
		return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh"}, path.Base(field))
	})
}

// contents returns the texts that a file may hold: what the call wrote to it, and what is on the disk.
func (w *walker) contents(file pattern.Value) (texts []pattern.Value) {
	if !file.Known() || !w.canLook() {
		return nil
	}
	var appended strings.Builder
	for _, write := range w.call.Writers(file) {
		if write.Subject == file && write.Content != pattern.Any && write.Content != "" {
			if texts = append(texts, write.Content); appended.Len() < maxJoined {
				appended.WriteString(string(write.Content))
			}
		}
	}
	if len(texts) > 1 {
		texts = append(texts, pattern.Value(appended.String()))
	}
	if w.live() {
		if text, ok := w.call.Place.Disk.ReadFile(string(file)); ok && !strings.Contains(text, "\x00") {
			w.spend(len(text))
			texts = append(texts, pattern.Literal(text))
		}
	}
	return texts
}

// runInput lowers code that an interpreter reads from its input.
func (w *walker) runInput(isShell bool, args []word, in stream, by *action.Command) stream {
	code := word{Value: in.text, From: in.from}
	switch {
	case in.file != nil && in.text == pattern.Any && !strings.HasPrefix(string(in.file.Value), "/dev/"):
		return w.script(*in.file, args, isShell, unknownOutput(), by)
	case isShell:
		// Its commands share that input, and may take lines of the code for themselves.
		rest, shell := unknownOutput(), "sh"
		if rest.isCode = strings.Contains(strings.TrimSpace(string(in.text)), "\n"); by != nil {
			shell = by.Program
		}
		return w.newShell(shell, code, withName(args), rest)
	}
	return w.inlineCode(code, by)
}

func (w *walker) inlineCode(code word, by *action.Command) stream {
	a := w.action(action.Code, code.Value)
	a.Command, a.From = by, code.From
	return unknownOutput(w.call.Add(a))
}

// task looks through a script of the nearest package.json, and those that run before and after it.
func (c *invocation) task(name pattern.Value) (out stream) {
	if !name.Known() || !c.cwds[0].Known() {
		return out
	}
	for dir := string(c.cwds[0]); dir != "/"; dir = path.Dir(dir) {
		file := pattern.Value(dir + "/package.json")
		if slices.ContainsFunc(c.call.Writers(file), func(write *action.Action) bool { return write.Subject == file }) {
			c.command.Doubt("the call changes package.json before it runs a script of it")
		}
		manifests := c.contents(file)
		for _, manifest := range manifests {
			for key, script := range gjson.Get(string(manifest), "scripts").ForEach {
				if task := pattern.Value(key.Str); (task == name || task == "pre"+name || task == "post"+name) && c.enter(file+":"+task) {
					out = out.then(c.lookThrough(c.run, action.Inner, func() stream {
						c.cwds = []pattern.Value{pattern.Value(dir)}
						return c.newShell("sh", word{Value: pattern.Literal(script.String())}, nil, unknownOutput())
					}))
					c.exit()
				}
			}
		}
		if len(manifests) > 0 {
			break
		}
	}
	if c.live() && !c.canLook() {
		c.command.Doubt("its script is too long to look through")
	}
	return out
}

func (w *walker) sourceFile(name string, args []word, in stream) stream {
	run := w.builtinAction(name, args)
	if len(args) == 0 {
		return stream{}
	}
	file := args[0]
	var out stream
	foreign := w.foreign
	for i, cwds := 0, w.cwds; i < len(cwds); i++ {
		out = out.then(w.subshell(func() stream {
			w.cwds = cwds[i : i+1]
			if len(args) == 1 && w.activates(file) {
				w.path(w.action(action.Read, file.Value))
				return w.lookThrough(run, action.Inner, func() stream { return w.script(file, nil, true, in, run.Command) })
			}
			foreign = true
			return w.script(file, args[1:], true, in, run.Command)
		}))
	}
	if !file.Value.Has("/") {
		run.Command.Doubt("source looks for " + file.Value.String() + " on PATH first")
	}
	w.foreign = foreign
	return out
}

// activates reports whether the policy trusts a sourced file to do no more than set up an environment.
func (w *walker) activates(file word) bool {
	description, ok := w.policy.Program(path.Base(string(file.Value)))
	if !ok || !description.Traits().Has(bytecode.Activates) || !file.Value.Known() || !file.Value.Has("/") || !w.site.Local() {
		return false
	}
	site := w.site
	site.Cwd = w.cwds[0]
	real := w.call.Resolve(&site, file.Value)
	return real.Known() && description.InstalledIn(w.call, pattern.Value(path.Dir(string(real)))) && len(w.call.Writers(real)) == 0
}
