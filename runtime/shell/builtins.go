package shell

import (
	"slices"
	"strconv"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/argv"
	"rulec/runtime/pattern"
)

// builtin follows the commands that change the shell's own state. It reports false for any other.
func (w *walker) builtin(name string, args []word, in stream) (r result, ok bool) {
	switch name {
	case "true", "false", ":", "wait", "jobs", "disown", "dirs", "times":
		w.plainBuiltin(name, args, name == "wait" || name == "jobs")
		if name == "jobs" || name == "dirs" || name == "times" {
			r.out = unknownOutput()
		}
	case "pwd":
		w.plainBuiltin(name, args, false)
		if r.out.text = w.pwd() + "\n"; len(args) > 0 {
			r.out.text = "/" + pattern.Any
		}
	case "cd", "chdir", "pushd", "popd":
		r = w.changeFolder(name, args)
	case "exit", "logout", "return", "break", "continue":
		w.leave(name, args)
	case "command", "builtin", "exec", "noglob", "nocorrect", "-", "--":
		r = w.prefix(name, args, in)
	case "eval":
		w.builtinAction(name, args)
		r.out = w.nested(func() stream { return w.source(joinWords(dropDashes(args)), in) })
	case "source", ".":
		r.out = w.sourceFile(name, dropDashes(args), in)
	case "trap":
		w.trap(dropDashes(args))
	case "set":
		r.out = w.set(args)
	case "shift":
		w.shift(args)
	case "read", "mapfile", "readarray", "getopts":
		w.read(name, args, in)
	case "unset":
		w.unset(args)
	case "export", "declare", "typeset", "local", "readonly":
		// Reached through `command` or a quoted name, so the parser did not take the arguments apart.
		for _, arg := range args {
			w.declareWord(arg, true)
		}
		if len(args) == 0 {
			r.out = w.printsEnvironment(name, nil)
		}
	case "alias", "shopt", "setopt", "unsetopt", "emulate", "enable", "disable", "hash", "rehash", "autoload", "zmodload", "functions",
		"let", "integer", "float", "bind", "compgen", "complete", "fc", "r", "repeat", "foreach", "coproc", "sched", "zcompile", "vared":
		r.out = w.unfollowed(name, args)
	default:
		return r, false
	}
	return r, true
}

// builtinAction records a builtin, so that a deny can name it.
func (w *walker) builtinAction(name string, args []word) *action.Action {
	run := w.action(action.Run, pattern.Value(name))
	run.Command = &action.Command{Program: name, Args: values(args)}
	run.Standing = max(run.Standing, action.Incidental)
	argv.ParseUndescribed(run.Command, args)
	return w.call.Add(run)
}

func values(words []word) []pattern.Value {
	all := make([]pattern.Value, len(words))
	for i := range words {
		all[i] = words[i].Value
	}
	return all
}

func dropDashes(args []word) []word {
	if len(args) > 0 && args[0].Value == "--" {
		return args[1:]
	}
	return args
}

// plainBuiltin records a builtin that does nothing of note, unless an option makes it set a variable or run a command.
func (w *walker) plainBuiltin(name string, args []word, optionsMatter bool) {
	w.builtinAction(name, args)
	for _, arg := range args {
		if optionsMatter && !arg.Value.Numeric() && !strings.HasPrefix(string(arg.Value), "%") && arg.Value != "-l" && arg.Value != "-n" {
			w.opaque(name+" with an argument that is not a job", arg.From...)
		}
	}
}

func (w *walker) unfollowed(name string, args []word) stream {
	w.builtinAction(name, args)
	unknown := w.opaque(name+" changes how the shell runs commands", joinWords(args).From...)
	for _, arg := range args {
		_, definition, _ := strings.Cut(string(arg.Value), "=")
		w.guessCommand(unknown, word{Value: pattern.Value(definition)})
	}
	if len(args) > 1 {
		w.guessArguments(unknown, args[1:])
	}
	return unknownOutput(unknown)
}

func (w *walker) leave(name string, args []word) {
	w.builtinAction(name, args)
	for _, arg := range args {
		w.number(arg)
	}
	switch {
	case name == "return" && w.frame != nil:
		w.frame.returns = append(w.frame.returns, w.state)
		w.dead = true
	case name == "break" || name == "continue":
		if len(args) > 0 {
			w.opaque(name + " across several loops")
		}
		if w.loop != nil {
			*w.loop = append(*w.loop, w.state)
		}
	case name == "exit" && len(args) <= 1:
		w.dead = true
	}
}

// prefix follows the builtins that only modify how the next word runs.
func (w *walker) prefix(name string, args []word, in stream) result {
	run := w.builtinAction(name, args)
	for len(args) > 0 && strings.HasPrefix(string(args[0].Value), "-") {
		option := string(args[0].Value)
		if args = args[1:]; option == "--" {
			break
		}
		if name == "command" && strings.Trim(option, "-pvV") == "" && strings.ContainsAny(option, "vV") {
			w.guessArguments(run, args)
			return result{out: unknownOutput(run)}
		}
		if name != "command" || option != "-p" {
			w.opaque(name + " with the option " + option)
		}
	}
	if len(args) == 0 {
		if name == "exec" && in.redirected {
			// Every later command reads from here.
			w.foreign = true
		}
		return result{}
	}
	// Whether the next word may be a builtin depends on the prefix and on the shell.
	before := w.state
	out := w.nested(func() stream {
		return w.settle(w.dispatch(args, in, name == "noglob" || name == "nocorrect" || name == "-"))
	})
	if name != "builtin" {
		w.merge(&before)
	}
	return result{out: out}
}

func (w *walker) sourceFile(name string, args []word, in stream) stream {
	run := w.builtinAction(name, args)
	if len(args) == 0 {
		return stream{}
	}
	file := args[0]
	var out stream
	for i, cwds := 0, w.cwds; i < len(cwds); i++ {
		out = out.then(w.subshell(func() stream {
			w.cwds = cwds[i : i+1]
			return w.script(file, args[1:], true, in, run.Command)
		}))
	}
	if !file.Value.Has("/") {
		run.Command.Doubt("source looks for " + file.Value.String() + " on PATH first")
	}
	w.foreign = true
	return out
}

// trap keeps its code for the end of the text. It is also read now, since it may run at any time.
func (w *walker) trap(args []word) {
	w.builtinAction("trap", args)
	if len(args) < 2 || args[0].Value == "-" || args[0].Value == "" {
		return
	}
	for _, signal := range args[1:] {
		if !slices.Contains([]string{"0", "EXIT", "INT", "TERM", "HUP"}, strings.TrimPrefix(string(signal.Value), "SIG")) {
			w.opaque("a trap that runs between commands")
		}
	}
	w.subshell(func() stream { return w.nested(func() stream { return w.source(args[0], unknownOutput()) }) })
	w.pending = append(w.pending, &function{code: args[0], site: w.site})
}

func (w *walker) set(args []word) stream {
	if len(args) == 0 {
		return w.printsEnvironment("set", nil)
	}
	w.builtinAction("set", args)
	for i := 0; i < len(args); i++ {
		text := string(args[i].Value)
		switch {
		case text == "--":
			w.setParams(args[i+1:])
			return stream{}
		case text == "" || text[0] != '-' && text[0] != '+' && !pattern.IsHole(text[0]):
			w.setParams(args[i:])
			return stream{}
		case strings.Trim(text[1:], "euxvE") == "o" && strings.HasSuffix(text, "o") && i+1 < len(args) &&
			slices.Contains([]pattern.Value{"pipefail", "errexit", "nounset", "xtrace", "verbose", "errtrace"}, args[i+1].Value):
			i++
		case text == "-a":
			// Every later assignment is exported.
			w.foreign = true
		case text != "+a" && strings.Trim(text[1:], "euxvE") != "" || pattern.IsHole(text[0]):
			w.opaque("set "+args[i].Value.String()+" changes how the shell runs commands", args[i].From...)
		}
	}
	return stream{}
}

func (w *walker) shift(args []word) {
	w.builtinAction("shift", args)
	n, err := 1, error(nil)
	for _, arg := range args {
		w.number(arg)
		n, err = strconv.Atoi(string(arg.Value))
	}
	if err != nil || n < 0 || n > len(w.params) {
		w.hasParams = false
	} else if w.hasParams {
		w.params = w.params[n:]
	}
}

func (w *walker) read(name string, args []word, in stream) {
	w.builtinAction(name, args)
	value := word{Value: pattern.Any, From: in.from}
	names := []string{"REPLY", "MAPFILE", "OPTARG"}
	for i := 0; i < len(args); i++ {
		switch text := string(args[i].Value); {
		case name == "getopts" && i == 0, text == "-r", text == "-a", text == "-ra", text == "-t" && name != "read":
		case (text == "-d" || text == "-rd") && i+1 < len(args) && !args[i+1].Splits:
			i++
		case strings.HasPrefix(text, "-"):
			w.opaque(name + " with the option " + text)
		default:
			if variable, ok := w.variableName(args[i]); ok {
				names = append(names, variable)
			}
		}
	}
	for _, variable := range names {
		w.assign(variable, value, false)
	}
}

func (w *walker) unset(args []word) {
	w.builtinAction("unset", args)
	for _, arg := range args {
		if arg.Value == "-v" {
			continue
		}
		name, ok := w.variableName(arg)
		if !ok {
			continue
		}
		w.scrub(arg.Value)
		if w.function(name) != nil {
			w.functions = append(slices.Clip(w.functions), &function{name: name})
		}
		if steersShell(name) || name == "PATH" || name == "path" || name == "HOME" {
			w.assign(name, word{}, false)
		} else if len(w.variables) < maxVariables {
			unset := variable{name: name}
			if w.frame != nil {
				unset.Value = pattern.Any // unsetting a local variable uncovers the outer one
			}
			w.put(unset)
		}
	}
}
