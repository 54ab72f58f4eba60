package shell

import (
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
)

func (w *walker) printsEnvironment(builtin string, args []word) stream {
	run := w.builtinAction(builtin, args)
	every := w.NewAction(action.Variable, pattern.Any)
	every.Command = run.Command
	run.From = []*action.Action{w.Call.Add(every)}
	return program.Unknown(run)
}

// environment fills in what the call has exported to a command.
func (w *walker) environment(s *state, command *action.Command) (from []*action.Action) {
	if s.foreign {
		command.Altered = action.Doubt{Cause: action.UnseenCode, Text: "code that was not seen has run in this shell"}
	}
	command.EnvUnsure = s.foreign || s.hasLoaded || s.pruned
	w.Spend(program.VariableWork * len(s.variables))
	for i := range s.variables {
		v := &s.variables[i]
		if v.attributes&(exported|inDoubt) != exported {
			command.Unexported = append(command.Unexported, action.Setting{Name: v.name, Value: v.Value})
		}
		if v.attributes&exported == 0 {
			continue
		}
		command.Env, from = append(command.Env, action.Setting{Name: v.name, Value: v.Value}), action.Flow(from, v.From...)
		if w.Policy.SettingSet("variables.harmless").Match(pattern.Value(v.name)) != pattern.Yes && !w.harmlessValue(v.name, v.Value) {
			why := "the variable " + v.name + " is not listed as harmless"
			command.Altered = action.Doubt{Cause: action.UnsafeVariable, Text: why}
			if !s.foreign {
				command.Unsafe = append(command.Unsafe, v.name)
			}
		}
	}
	return from
}

// harmlessValue reports whether the policy lists a variable as harmless with this value, as in "PAGER=cat".
func (w *walker) harmlessValue(name string, value pattern.Value) bool {
	harmless, setting := w.Policy.SettingSet("variables.harmless"), pattern.Value(name)+"="+value
	if harmless.Match(setting) != pattern.Yes {
		return false
	}
	// A glob's wildcard must not reach from the name into the value.
	for member := range harmless.Members() {
		if member.Form != bytecode.TextGlob || pattern.Match(member.Text, setting) != pattern.Yes {
			continue
		}
		names, _, hasValue := strings.Cut(string(member.Text), "=")
		if !hasValue || pattern.Match(pattern.Value(names), pattern.Value(name)) != pattern.Yes {
			return false
		}
	}
	return true
}

// placeVariables are those of the environment whose values follow from the call's place.
var placeVariables = [...]string{"HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"}

// Variable and the four methods after it complete program.Shell.
func (w *walker) Variable(name string) (word, bool) {
	if v := w.variable(name); v != nil {
		return v.word, v.attributes&exported != 0
	}
	return word{}, false
}

func (w *walker) Exported() (all []program.Variable) {
	for i := range w.variables {
		if v := &w.variables[i]; v.attributes&exported != 0 {
			all = append(all, program.Variable{Name: v.name, Value: v.word})
		}
	}
	return all
}

func (w *walker) Export(setting word) {
	name, value, assigns := strings.Cut(string(setting.Value), "=")
	if name, ok := w.variableName(word{Value: pattern.Value(name), From: setting.From}); ok && assigns {
		w.assign(name, word{Value: pattern.Value(value), From: setting.From}, true)
	}
}

func (w *walker) Forget(names pattern.Value, keepHome bool) {
	w.variables, w.pruned = slices.Clone(w.variables), true
	for i := range w.variables {
		if v := &w.variables[i]; pattern.Match(pattern.Value(v.name), names) != pattern.No {
			v.Value, v.Processes = pattern.Any, nil
		}
	}
	for _, name := range placeVariables {
		w.scrubbed = w.scrubbed || !keepHome && pattern.Match(pattern.Value(name), names) != pattern.No
	}
}

func (w *walker) Restart(at program.Position) { w.state = state{Position: at} }
