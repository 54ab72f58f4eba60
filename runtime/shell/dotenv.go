package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
)

// loadVariables takes the actions of a `source`. It reports whether the policy knows the file as one that only sets
// variables. What the shell does from then on has its data from that file.
func (w *walker) loadVariables(by *action.Command, sourced []*action.Action) bool {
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
		if w.Live() && !w.lookAtVariables(by, a) {
			return false
		}
		scripts = append(scripts, a)
	}
	w.loaded = action.Flow(w.loaded, scripts...)
	return len(scripts) > 0
}

// lookAtVariables reports whether a sourced file does nothing but set variables. The names become its action's content.
func (w *walker) lookAtVariables(by *action.Command, file *action.Action) bool {
	disk := w.Call.Place.Disk
	text, found := disk.ReadFile(string(file.Subject))
	if !found && disk.Exists(string(file.Subject)) {
		return false
	}
	text = program.PlainText(text)
	assignments, ok := onlyAssignments(text)
	if !ok || slices.ContainsFunc(assignments, w.changesWhatRuns) {
		return false
	}
	names := collect.Map(assignments, func(a *syntax.Assign) string { return a.Name.Value })
	file.Content = pattern.Value(strings.Join(names, "\n"))
	by.Loads = append(by.Loads, text)
	return true
}

// ReadVariables returns the text of a file of variables in the form that Command.Loads has.
func ReadVariables(data []byte) string { return program.PlainText(string(data)) }

// onlyAssignments returns the assignments of shell code, if it holds nothing else and their values run nothing.
func onlyAssignments(text string) (assignments []*syntax.Assign, ok bool) {
	file, err := parse(text)
	ok = err == nil && pattern.Value(text).Known() && !strings.ContainsAny(text, "\x00\r") && misread(text, file) == ""
	syntax.Walk(file, func(node syntax.Node) bool {
		if assignment, assigns := node.(*syntax.Assign); assigns {
			assignments = append(assignments, assignment)
		}
		ok = ok && onlyAssigns(node, text)
		return ok
	})
	return assignments, ok
}

func onlyAssigns(node syntax.Node, text string) bool {
	switch node := node.(type) {
	case nil, *syntax.File, *syntax.Comment, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		return true
	case *syntax.Stmt:
		return !node.Background && !node.Coprocess
	case *syntax.CallExpr:
		return len(node.Args) == 0
	case *syntax.DeclClause:
		return node.Variant.Value == "export" && len(node.Args) > 0
	case *syntax.Assign:
		return node.Name != nil && node.Index == nil
	case *syntax.ParamExp:
		// zsh takes $A[B] for a subscript too, and evaluates it.
		isIndexed := node.Index != nil || strings.HasPrefix(text[node.End().Offset():], "[")
		isBare := !node.Excl && !isIndexed && node.Slice == nil && node.Repl == nil
		return isBare && (node.Exp == nil || node.Exp.Op == syntax.DefaultUnset || node.Exp.Op == syntax.DefaultUnsetOrNull)
	}
	return false
}

func (w *walker) changesWhatRuns(a *syntax.Assign) bool {
	name, value := a.Name.Value, pattern.Any
	if a.Value != nil && a.Value.Lit() != "" {
		value = pattern.Value(a.Value.Lit())
	}
	if holdsInteger(name) {
		return strings.Trim(string(value), "0123456789") != ""
	}
	// Only an interactive shell reads the file that ENV names, and projects use that name for their stage.
	return steersShell(name) && name != "ENV" || w.isRisky(name, value)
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

// mayTrace reports whether an action is `set` or a shell, with what may be -x or -v, or is zsh's `setopt`.
func (w *walker) mayTrace(a *action.Action) bool {
	if a.Kind != action.Run || a.Standing >= action.Inner {
		return false
	}
	if a.Command.Program == "setopt" {
		return true
	}
	description, described := w.Policy.Program(a.Command.Program)
	if a.Command.Program != "set" && (!described || description.Stdin() != bytecode.RoleShell) {
		return false
	}
	return slices.ContainsFunc(a.Command.Args, func(arg pattern.Value) bool {
		return !arg.Known() || arg == "xtrace" || arg == "verbose" || strings.HasPrefix(string(arg), "-") && strings.ContainsAny(string(arg), "xv")
	})
}
