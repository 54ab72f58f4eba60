package shell

import (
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
	w.Forget(pattern.Any, true)
	for i := range w.variables {
		w.readVariable(w.variables[i].name)
	}
}

// takeLoaded returns the sourced files of variables, for a program that starts. Such a file stops counting as a
// script once a program gets it: it is then a read, and the rules judge who gets its data.
func (w *walker) takeLoaded() []*action.Action {
	if w.Standing >= action.Inner {
		return nil // the script or task that holds this command was judged for it
	}
	for _, file := range w.loaded {
		file.Kind, file.Standing = action.Read, action.Incidental
	}
	return w.loaded
}
