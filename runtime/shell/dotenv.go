package shell

import (
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// loadVariables takes the actions of a `source`. It reports whether the policy knows the file as one that only sets
// variables. What the shell does from then on has its data from that file.
func (w *walker) loadVariables(sourced []*action.Action) bool {
	files := w.Policy.SettingSet(bytecode.VariableFilesSetting)
	var scripts []*action.Action
	for _, a := range sourced {
		if a.Standing != action.Plain {
			continue
		}
		listed := a.Kind == action.Script && files.MatchPath(new(bytecode.Sketch), w.Call, bytecode.PathQuery{Path: a.Subject}) == pattern.Yes
		if !listed || !a.Subject.Known() || !a.Local() || len(w.Call.Writers(a.Subject)) > 0 {
			return false
		}
		scripts = append(scripts, a)
	}
	w.loaded = action.Flow(w.loaded, scripts...)
	return len(scripts) > 0
}

// overwriteByLoaded covers that a file of variables may set those that the call has set.
func (w *walker) overwriteByLoaded() {
	if len(w.loaded) == 0 {
		return
	}
	w.hasLoaded = true
	w.Forget(pattern.Any, true)
	for i := range w.variables {
		w.readVariable(w.variables[i].name)
	}
}

// takeLoaded returns the sourced files of variables, for a program that starts.
func (w *walker) takeLoaded() []*action.Action {
	if w.Standing >= action.Inner {
		return nil // the script or task that holds this command was judged for it
	}
	w.passedOn = w.loaded
	return w.loaded
}

// settleLoaded makes a read of each file that was sourced for a program, so that the rules judge who gets its data.
// Any other stays a script, and so do all if the shell may print the lines that it runs.
func (w *walker) settleLoaded() {
	if len(w.passedOn) == 0 || slices.ContainsFunc(w.Call.Actions, w.mayTrace) {
		return
	}
	for _, file := range w.passedOn {
		file.Kind, file.Standing = action.Read, action.Incidental
	}
}

// mayTrace reports whether an action is `set` or a shell, with what may be -x or -v.
func (w *walker) mayTrace(a *action.Action) bool {
	if a.Kind != action.Run || a.Standing >= action.Inner {
		return false
	}
	description, described := w.Policy.Program(a.Command.Program)
	if a.Command.Program != "set" && (!described || description.Stdin() != bytecode.RoleShell) {
		return false
	}
	return slices.ContainsFunc(a.Command.Args, func(arg pattern.Value) bool {
		return !arg.Known() || arg == "xtrace" || arg == "verbose" || strings.HasPrefix(string(arg), "-") && strings.ContainsAny(string(arg), "xv")
	})
}
