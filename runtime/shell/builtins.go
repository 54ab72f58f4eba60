package shell

import (
	"slices"
	"strconv"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/internal/argv"
	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
)

// builtin follows the commands that change the shell's own state. It reports false for any other.
func (w *walker) builtin(name string, args []word, in stream, direct bool) (r result, ok bool) {
	first, entry := len(w.Call.Actions), w.state
	switch name {
	case "true", "false", ":", "wait", "jobs", "disown", "dirs", "times":
		w.plainBuiltin(name, args, name == "wait" || name == "jobs")
		if name == "jobs" || name == "dirs" || name == "times" {
			r.out, w.stack = program.Unknown(), nil // dirs can replace the stack
		}
		if name == "jobs" && len(args) == 1 && args[0].Value == "-p" {
			r.out.Items, r.out.Processes = []pattern.Value{pattern.Number}, program.Jobs
		}
	case "pwd":
		w.plainBuiltin(name, args, false)
		r.out.Text = w.pwd() + "\n"
		if len(args) > 0 {
			r.out.Text = "/" + pattern.Any
		}
	case "cd", "chdir", "pushd", "popd":
		r = w.changeFolder(name, args)
	case "exit", "logout", "return", "break", "continue":
		w.leave(name, args)
	case "command", "builtin", "exec", "noglob", "nocorrect", "-", "--":
		r = w.prefix(name, args, in)
	case "eval":
		w.builtinAction(name, args)
		r.out = w.eval(program.JoinWords(dropDashes(args)), in)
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
		w.builtinAction(name, args)
		r.out = w.declare(name, declaredWords(args))
	case "alias", "shopt", "setopt", "unsetopt", "emulate", "enable", "disable", "hash", "rehash", "autoload", "zmodload", "functions",
		"let", "integer", "float", "bind", "compgen", "complete", "fc", "r", "repeat", "foreach", "coproc", "sched", "zcompile", "vared":
		r.out = w.unfollowed(name, args)
	default:
		return r, false
	}
	if (!direct || !inEveryShell(name)) && first < len(w.Call.Actions) {
		w.mayBeProgram(w.Call.Actions[first], &entry)
	}
	return r, true
}

// inEveryShell reports whether a builtin is one of bash, zsh and dash alike.
func inEveryShell(name string) bool {
	switch name {
	case "chdir", "logout", "noglob", "nocorrect", "-", "--", "mapfile", "readarray",
		"builtin", "source", "pushd", "popd", "dirs", "disown", "declare", "typeset":
		return false
	}
	return true
}

// mayBeProgram covers a builtin's name being looked for on PATH, where the call may have put a program.
func (w *walker) mayBeProgram(run *action.Action, entry *state) {
	if run.Kind != action.Run {
		return
	}
	w.environment(entry, run.Command)
	if !run.Command.Genuine() {
		run.Standing = w.Standing
	}
}

// eval runs code in the current shell. zsh leaves it at any error, and goes on after it.
func (w *walker) eval(code word, in stream) stream {
	inEval := w.inEval
	w.inEval = true
	out := w.Nested(func() stream { return w.Source(code, in) })
	w.inEval = inEval
	return out
}

// builtinAction records a builtin, so that a deny can name it.
func (w *walker) builtinAction(name string, args []word) *action.Action {
	run := w.NewAction(action.Run, pattern.Value(name))
	run.Command = &action.Command{Program: name, Args: program.Values(args)}
	run.Standing = max(run.Standing, action.Incidental)
	argv.ParseUndescribed(run.Command, args)
	return w.Call.Add(run)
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
		if optionsMatter && !arg.Value.Numeric() && !strings.HasPrefix(string(arg.Value), "%") && arg.Value != "-l" && arg.Value != "-n" &&
			(name != "jobs" || arg.Value != "-p") {
			w.Opaque(name+" with an argument that is not a job", arg.From...)
		}
	}
}

func (w *walker) unfollowed(name string, args []word) stream {
	w.builtinAction(name, args)
	unknown := w.Opaque(name+" changes how the shell runs commands", program.JoinWords(args).From...)
	for _, arg := range args {
		_, definition, _ := strings.Cut(string(arg.Value), "=")
		w.GuessCommand(unknown, word{Value: pattern.Value(definition)})
	}
	if len(args) > 1 {
		w.GuessArguments(unknown, args[1:])
	}
	return program.Unknown(unknown)
}

// prefix follows the builtins that only modify how the next word runs.
func (w *walker) prefix(name string, args []word, in stream) result {
	run := w.builtinAction(name, args)
	for len(args) > 0 && strings.HasPrefix(string(args[0].Value), "-") {
		option := string(args[0].Value)
		args = args[1:]
		if option == "--" {
			break
		}
		if name == "command" && strings.Trim(option, "-pvV") == "" && strings.ContainsAny(option, "vV") {
			w.GuessArguments(run, args)
			return result{out: program.Unknown(run)}
		}
		if name != "command" || option != "-p" {
			w.Opaque(name + " with the option " + option)
		}
	}
	if len(args) == 0 {
		return result{}
	}
	// Whether the next word may be a builtin depends on the prefix and on the shell.
	before := w.state
	out := w.Nested(func() stream {
		return w.settle(w.dispatch(args, in, name == "noglob" || name == "nocorrect" || name == "-"))
	})
	w.merge(&before)
	return result{out: out.Uncertain()}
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
		case text == "-a" || text == "+a":
			w.exportsAll = text == "-a"
		case strings.Trim(text[1:], "euxvE") != "" || pattern.IsHole(text[0]):
			w.Opaque("set "+args[i].Value.String()+" changes how the shell runs commands", args[i].From...)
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
	if in.IsCode {
		w.Opaque(name + " takes the shell code that follows it on the same input")
	}
	value := word{Value: pattern.Any, From: action.Flow(action.Flow(in.From, w.execIn...), program.JoinWords(w.params).From...)}
	names := []string{"REPLY", "MAPFILE", "OPTARG"}
	for i := 0; i < len(args); i++ {
		switch text := string(args[i].Value); {
		case name == "getopts" && i == 0 && !args[i].Splits && !args[i].Many, text == "-r", text == "-a", text == "-ra", text == "-t" && name != "read":
		case (text == "-d" || text == "-rd") && i+1 < len(args) && !args[i+1].Splits && !args[i+1].Many:
			i++
		case strings.HasPrefix(text, "-"):
			w.Opaque(name + " with the option " + text)
		default:
			if variable, ok := w.variableName(args[i]); ok {
				names = append(names, variable)
			}
		}
	}
	if name == "getopts" {
		w.assign("OPTIND", word{Value: pattern.Number}, false)
	}
	for _, variable := range names {
		w.assign(variable, value, false)
		if name != "read" || slices.ContainsFunc(args, func(arg word) bool { return arg.Value == "-a" || arg.Value == "-ra" }) {
			w.mark(variable, array)
		}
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
		if w.function(name) != nil {
			w.putFunction(&function{name: name})
		}
		old := w.variable(name)
		if steersShell(name) || name == "PATH" || name == "path" || name == "HOME" || old != nil && old.attributes&readOnly != 0 {
			w.assign(name, word{}, false)
		} else if len(w.variables) < maxVariables && w.Spend(program.VariableWork*len(w.variables)) {
			unset := variable{name: name}
			if w.inFunction || holdsInteger(name) {
				unset.Value = pattern.Any // unsetting a local variable uncovers the outer one
			}
			if old != nil && w.inFunction {
				unset.attributes = old.or(0)
			}
			w.put(unset)
		}
		w.scrubbed = w.scrubbed || slices.Contains(placeVariables[:], name)
	}
}

func (w *walker) sourceFile(name string, args []word, in stream) stream {
	run := w.builtinAction(name, args)
	if len(args) == 0 {
		return stream{}
	}
	file := args[0]
	var out stream
	foreign := w.foreign
	for i, cwds := 0, w.Cwds; i < len(cwds); i++ {
		out = out.Then(w.Subshell(func() stream {
			w.Cwds = cwds[i : i+1]
			if folder := w.Activates(file); len(args) == 1 && folder != "" {
				run.Command.Activates = append(run.Command.Activates, folder)
				w.AddPath(w.NewAction(action.Read, file.Value))
				return w.LookThrough(run, action.Inner, func() stream { return w.Script(file, nil, true, in, run.Command) })
			}
			first := len(w.Call.Actions)
			out := w.Script(file, args[1:], true, in, run.Command)
			foreign = !w.loadVariables(run.Command, w.Call.Actions[first:]) || foreign
			return out
		}))
	}
	w.overwriteByLoaded()
	if !file.Value.Has("/") {
		run.Command.Doubt("source looks for " + file.Value.String() + " on PATH first")
	}
	w.foreign = foreign
	return out
}
