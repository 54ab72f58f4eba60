package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
)

// started notes which commands of a call's text start a program, so that a sandbox can be put around each.
type started struct {
	text     *syntax.File     // the call's own
	current  *syntax.CallExpr // the simple command being walked
	inside   bool             // a program's own commands are being walked, which share its sandbox
	commands []*syntax.CallExpr
	inShell  []*syntax.CallExpr // those that run a builtin or a function at least once
}

// ranInShell notes that the current command ran a builtin, or a function if the name is empty. A launcher
// before it would change that, even where the same words start a program at another time, as "$@" can.
func (w *walker) ranInShell(builtin string) {
	command := w.started.current
	if !w.Call.Place.Sandbox || w.started.inside || command == nil {
		return
	}
	isSpeltOut := func(arg *syntax.Word) bool { return arg.Lit() == builtin }
	if !isPrefix(builtin) || !slices.ContainsFunc(command.Args[:prefixes(command.Args)], isSpeltOut) {
		w.started.inShell = append(w.started.inShell, command)
	}
}

// startProcess returns the function to call once all that a program does has been lowered.
func (w *walker) startProcess() (end func()) {
	command, first := w.started.current, int32(len(w.Call.Actions))
	w.started.inside = true
	return func() {
		w.started.inside = false
		w.started.commands = append(w.started.commands, command)
		w.Call.Processes = append(w.Call.Processes, action.Process{At: -1, First: first, End: int32(len(w.Call.Actions))})
	}
}

// noteActivation notes a command as a process if it is a plain `source` of an activation script or a file of variables.
// It reports whether it is. Its actions start at first.
func (w *walker) noteActivation(command *syntax.CallExpr, first int) bool {
	if !w.Call.Place.Sandbox || w.started.inside || w.Standing >= action.Inner || command == nil || first == len(w.Call.Actions) {
		return false
	}
	run := w.Call.Actions[first]
	if run.Kind != action.Run || !run.Command.SetsUpShell() || len(command.Args) != 2 || command.Args[0].Lit() != run.Command.Program {
		return false
	}
	w.started.commands = append(w.started.commands, command)
	w.Call.Processes = append(w.Call.Processes, action.Process{At: -1, First: int32(first), End: int32(len(w.Call.Actions)), Sourced: true})
	return true
}

// placeProcesses keeps the processes whose commands stand in the call's text, and says where.
// Those of `eval`, `trap` and sourced files do not.
func (w *walker) placeProcesses() {
	started := len(w.Call.Processes)
	defer func() { w.Call.Unplaced = len(w.Call.Processes) < started }()
	if slices.ContainsFunc(w.defined, interceptsLauncher) {
		w.Call.Processes = nil
	}
	if len(w.Call.Processes) == 0 {
		return
	}
	written := map[*syntax.CallExpr]bool{}
	if w.started.text != nil {
		syntax.Walk(w.started.text, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.CallExpr:
				written[node] = true
			case *syntax.CmdSubst:
				return !node.Backquotes // their text is read twice, so nothing can be written into it safely
			}
			return true
		})
	}
	for _, command := range w.started.inShell {
		delete(written, command)
	}
	for i, command := range w.started.commands {
		if written[command] {
			place(&w.Call.Processes[i], command.Args)
		}
	}
	w.Call.Processes = slices.DeleteFunc(w.Call.Processes, func(p action.Process) bool { return p.At < 0 })
}

// interceptsLauncher reports whether a function has the name of a command that is written into a call with the
// launcher. It would then run outside the sandbox, and at a time at which it has not been judged.
func interceptsLauncher(f *function) bool {
	return slices.Contains([]string{"true", "typeset", "alias", "echo", "return", "export", "unset", "eval"}, f.name) || strings.Contains(f.name, "rulec")
}

// isPrefix reports whether a builtin only says how to run the next word.
func isPrefix(name string) bool {
	return name == "command" || name == "builtin" || name == "exec" || name == "noglob" || name == "nocorrect"
}

// prefixes counts such builtins at the start of a command.
func prefixes(args []*syntax.Word) (n int) {
	for n < len(args) && isPrefix(args[n].Lit()) {
		n++
	}
	return n
}

// place finds the program's word, unless an option of a prefix stands before it.
func place(p *action.Process, args []*syntax.Word) {
	i := prefixes(args)
	if i == len(args) || strings.HasPrefix(args[i].Lit(), "-") {
		return
	}
	p.At = int(args[i].Pos().Offset())
	if name := args[i].Lit(); i == 0 && isPlainFunction(name) && !p.Sourced {
		p.Name = name
	}
}

// Starts returns the places at which the simple commands of a text have this program's word, or false if it does not parse.
func Starts(text, program string) (places []int, ok bool) {
	file, err := parse(text)
	if err != nil {
		return nil, false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if command, ok := node.(*syntax.CallExpr); ok {
			p := action.Process{At: -1}
			place(&p, command.Args)
			if p.At >= 0 && strings.HasPrefix(text[p.At:], program+" ") {
				places = append(places, p.At)
			}
		}
		return true
	})
	slices.Sort(places)
	return places, true
}
