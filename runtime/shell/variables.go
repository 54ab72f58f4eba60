package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
)

// maxVariables bounds the variables of one call.
const maxVariables = 256

// steersShell reports whether setting a variable changes how bash or zsh reads or runs later commands.
func steersShell(name string) bool {
	switch name {
	case "IFS", "ENV", "CDPATH", "cdpath", "GLOBIGNORE", "GLOBSORT", "EXECIGNORE", "SHELLOPTS", "BASHOPTS", "POSIXLY_CORRECT",
		"PS0", "PS1", "PS2", "PS3", "PS4", "PROMPT", "PROMPT4", "PROMPT_COMMAND", "NULLCMD", "READNULLCMD", "ZDOTDIR", "STTY", "ARGV0",
		"FPATH", "fpath", "MODULE_PATH", "module_path", "TMPPREFIX", "HISTFILE", "histchars", "HISTCHARS", "PWD", "OLDPWD", "DIRSTACK", "dirstack",
		"argv", "commands", "functions", "aliases", "galiases", "saliases", "options", "nameddirs", "mapfile",
		"FUNCNAME", "GROUPS", "PIPESTATUS", "pipestatus", "EPOCHREALTIME", "_":
		return true
	}
	return strings.HasPrefix(name, "BASH_") || strings.HasSuffix(name, "_functions")
}

// holdsInteger reports whether a shell evaluates what is assigned to a variable as arithmetic.
func holdsInteger(name string) bool {
	switch name {
	case "RANDOM", "SRANDOM", "SECONDS", "OPTIND", "HISTCMD", "LINENO", "BASHPID", "COLUMNS", "LINES", "HISTSIZE", "SAVEHIST",
		"SHLVL", "UID", "EUID", "GID", "EGID", "FUNCNEST", "KEYTIMEOUT", "LISTMAX", "MAILCHECK", "ERRNO", "PPID", "EPOCHSECONDS", "TRY_BLOCK_ERROR":
		return true
	}
	return false
}

func (w *walker) isRisky(name string, value pattern.Value) bool {
	return w.Policy.SettingSet("variables.risky").Match(pattern.Value(name)) != pattern.No && !w.harmlessValue(name, value)
}

func (w *walker) assign(name string, value word, export bool) {
	if steersShell(name) && name != "_" || w.isRisky(name, value.Value) {
		risky := w.Opaque("sets "+name+", which changes what runs", value.From...)
		w.GuessCommand(risky, value)
		if name == "BASH_ENV" || name == "ENV" {
			w.LookThrough(risky, action.Guessed, func() stream { return w.Script(word{Value: value.Value}, nil, true, program.Unknown(), nil) })
		}
	}
	if name == "_" {
		return
	}
	v := variable{name: name, word: word{Value: value.Value, From: value.From, Processes: value.Processes}}
	if old := w.variable(name); old != nil {
		v.attributes = old.attributes
	} else if len(w.variables) >= maxVariables {
		w.PastLimit(fmt.Sprintf("more than the limit of %d variables", maxVariables))
		return
	}
	switch {
	case v.attributes&readOnly != 0:
		w.Opaque("sets " + name + ", which is read-only")
	case holdsInteger(name):
		w.jump(aborts) // some cannot be set
		fallthrough
	case v.attributes&integer != 0:
		w.number(value)
		v.Value = either(v.Value, pattern.Number)
	}
	// These are in the environment already, so setting one exports it. zsh ties path to PATH.
	if export {
		v.attributes = v.attributes&^inDoubt | exported
	} else if name == "PATH" || name == "path" || name == "HOME" || name == "SHELL" || name == "TMPDIR" {
		v.attributes = v.or(exported)
	}
	if w.Spend(program.StepWork + program.VariableWork*len(w.variables)) {
		w.put(v)
	}
}

// mark adds attributes to a variable that has just been assigned.
func (w *walker) mark(name string, more attributes) {
	if v := w.variable(name); v != nil && v.attributes&more != more {
		w.put(variable{name, v.word, v.attributes | more})
	}
}

// variableName checks a word that a builtin takes as a name, in which a subscript would be evaluated.
func (w *walker) variableName(name word) (string, bool) {
	if syntax.ValidName(string(name.Value)) {
		return string(name.Value), true
	}
	w.Opaque("a variable's name that is not a plain word", name.From...)
	if strings.ContainsAny(string(name.Value), "(`") {
		w.salvagePieces(string(name.Value))
	}
	return "", false
}

func (w *walker) assignment(a *syntax.Assign) {
	w.assign(a.Name.Value, w.assignedValue(a), false)
	if a.Array != nil || a.Index != nil {
		w.mark(a.Name.Value, array)
	}
}

func (w *walker) assignedValue(a *syntax.Assign) word {
	w.subscript(a.Index)
	value := w.scalar(a.Value)
	if a.Array != nil {
		for _, element := range a.Array.Elems {
			w.subscript(element.Index)
			if element.Value != nil {
				value.From = action.Flow(value.From, program.JoinWords(w.possibleFields(element.Value)).From...)
			}
		}
	}
	if a.Append || a.Index != nil {
		old := w.Expand(a.Name.Value)
		w.Spend(len(old.Value))
		value = word{Value: old.Value + value.Value, From: action.Flow(old.From, value.From...)}
	}
	// bash and zsh disagree on what an array's name alone stands for.
	if a.Array != nil || a.Index != nil || len(value.Value) > MaxSize || value.Value.Has(":~") {
		value.Value = pattern.Any
	}
	return value
}
