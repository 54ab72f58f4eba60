package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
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
		"argv", "commands", "functions", "aliases", "galiases", "saliases", "options", "nameddirs", "mapfile", "_":
		return true
	}
	return strings.HasPrefix(name, "BASH_") || strings.HasSuffix(name, "_functions")
}

// holdsInteger reports whether a shell evaluates what is assigned to a variable as arithmetic.
func holdsInteger(name string) bool {
	switch name {
	case "RANDOM", "SRANDOM", "SECONDS", "OPTIND", "HISTCMD", "LINENO", "BASHPID", "COLUMNS", "LINES", "HISTSIZE", "SAVEHIST",
		"SHLVL", "UID", "EUID", "GID", "EGID", "FUNCNEST", "KEYTIMEOUT", "LISTMAX", "MAILCHECK", "ERRNO", "TRY_BLOCK_ERROR":
		return true
	}
	return false
}

func (w *walker) assign(name string, value word, export bool) {
	if steersShell(name) && name != "_" ||
		w.policy.SettingSet("variables.risky").Match(pattern.Value(name)) != pattern.No && !w.harmlessValue(name, value.Value) {
		risky := w.opaque("sets "+name+", which changes what runs", value.From...)
		w.guessCommand(risky, value)
		if name == "BASH_ENV" || name == "ENV" {
			w.lookThrough(risky, action.Guessed, func() stream { return w.script(word{Value: value.Value}, nil, true, unknownOutput(), nil) })
		}
	}
	if holdsInteger(name) {
		w.number(value)
		value.Value = pattern.Number
	}
	if name == "_" {
		return
	}
	old := w.variable(name)
	if old == nil && len(w.variables) >= maxVariables {
		w.opaque(fmt.Sprintf("more than the limit of %d variables", maxVariables))
		return
	}
	w.spend(stepWork + 16*len(w.variables))
	// These are in the environment already, so setting one exports it. zsh ties path to PATH.
	export = export || old != nil && old.exported || name == "PATH" || name == "path" || name == "HOME" || name == "SHELL" || name == "TMPDIR"
	w.put(variable{name, word{Value: value.Value, From: value.From}, export})
}

// variableName checks a word that a builtin takes as a name, in which a subscript would be evaluated.
func (w *walker) variableName(name word) (string, bool) {
	if syntax.ValidName(string(name.Value)) {
		return string(name.Value), true
	}
	w.opaque("a variable's name that is not a plain word", name.From...)
	w.nested(func() stream { w.salvagePieces(string(name.Value)); return stream{} })
	return "", false
}

func (w *walker) assignment(a *syntax.Assign, export bool) {
	w.arithmetic(a.Index)
	value := w.scalar(a.Value)
	if a.Array != nil {
		for _, element := range a.Array.Elems {
			w.arithmetic(element.Index)
			if element.Value != nil {
				value.From = action.Flow(value.From, joinWords(w.fieldsInEitherShell([]*syntax.Word{element.Value})).From...)
			}
		}
	}
	if a.Append || a.Index != nil {
		old := w.lookup(a.Name.Value)
		value = word{Value: old.Value + value.Value, From: action.Flow(old.From, value.From...)}
	}
	// bash and zsh disagree on what an array's name alone stands for.
	if a.Array != nil || a.Index != nil || len(value.Value) > MaxSize || value.Value.Has(":~") {
		value.Value = pattern.Any
	}
	w.assign(a.Name.Value, value, export)
}

// declaration follows export, local, declare, typeset and readonly.
func (w *walker) declaration(decl *syntax.DeclClause) stream {
	builtin := decl.Variant.Value
	export, names := builtin == "export", 0
	var options []word
	for _, arg := range decl.Args {
		if arg.Name == nil {
			for _, field := range w.fieldsInEitherShell([]*syntax.Word{arg.Value}) {
				if text := string(field.Value); strings.HasPrefix(text, "-") && strings.Trim(text, "-xgp") == "" {
					export, options = export || strings.Contains(text, "x"), append(options, field)
				} else {
					names++
					w.declareWord(field, export)
				}
			}
			continue
		}
		names++
		hides := w.frame != nil && builtin != "export" && builtin != "readonly"
		if hides {
			w.hide(arg.Name.Value, len(options) > 0)
		}
		switch old := w.variable(arg.Name.Value); {
		case !arg.Naked:
			w.assignment(arg, export)
		case old != nil && !hides:
			w.assign(old.name, old.word, export)
		case hides:
			w.assign(arg.Name.Value, word{Value: pattern.Any}, export)
		}
		if w.arithmetic(arg.Index); builtin == "readonly" {
			// Later assignments fail, and leave the value as it is.
			w.foreign = true
		}
	}
	if names == 0 || slices.ContainsFunc(options, func(o word) bool { return o.Value.Has("p") }) || builtin == "nameref" {
		return w.printsEnvironment(builtin, options)
	}
	return stream{}
}

// declareWord follows an argument such as "$name=value", which the parser could not take apart.
func (w *walker) declareWord(field word, export bool) {
	name, value, assigns := strings.Cut(string(field.Value), "=")
	if strings.HasPrefix(name, "-") || strings.HasPrefix(name, "+") || strings.HasPrefix(value, "(") || field.Splits {
		w.opaque("a declaration that changes how a variable is read", field.From...)
		w.salvagePieces(value)
	} else if name, ok := w.variableName(word{Value: pattern.Value(name), From: field.From}); ok && assigns {
		w.hide(name, true)
		w.assign(name, word{Value: pattern.Value(value), From: field.From}, export)
	} else if old := w.variable(name); ok && old != nil {
		w.assign(name, old.word, export)
	}
}

// hide notes the value that a variable gets back when the function returns. With unsure set,
// the declaration may be global.
func (w *walker) hide(name string, unsure bool) {
	if w.frame == nil {
		return
	}
	outer := variable{name: name, word: word{Value: pattern.Any}, exported: unsure}
	if old := w.variable(name); old != nil && !unsure {
		outer = *old
	}
	w.frame.hidden = append(w.frame.hidden, outer)
}

func (w *walker) printsEnvironment(builtin string, args []word) stream {
	run := w.builtinAction(builtin, args)
	every := w.action(action.Variable, pattern.Any)
	every.Command = run.Command
	run.From = []*action.Action{w.call.Add(every)}
	return unknownOutput(run)
}

// environment fills in what the call has exported to a command.
func (w *walker) environment(command *action.Command) (from []*action.Action) {
	if w.foreign {
		command.Altered = "code that was not seen has run in this shell"
	}
	for i := range w.variables {
		v := &w.variables[i]
		if !v.exported {
			continue
		}
		command.Env, from = append(command.Env, action.Setting{Name: v.name, Value: v.Value}), action.Flow(from, v.From...)
		if w.policy.SettingSet("variables.harmless").Match(pattern.Value(v.name)) != pattern.Yes && !w.harmlessValue(v.name, v.Value) {
			command.Altered = "the variable " + v.name + " is not listed as harmless"
		}
	}
	return from
}

// harmlessValue reports whether the policy lists a variable as harmless with this value, as in "PAGER=cat".
func (w *walker) harmlessValue(name string, value pattern.Value) bool {
	harmless := w.policy.SettingSet("variables.harmless")
	if harmless.Match(pattern.Value(name)+"="+value) != pattern.Yes {
		return false
	}
	// Each side is matched alone, so that a wildcard in a name cannot reach into the value.
	for member := range harmless.Members() {
		names, values, ok := strings.Cut(string(member.Text), "=")
		if ok && member.Form == bytecode.TextGlob &&
			min(pattern.Match(pattern.Value(names), pattern.Value(name)), pattern.Match(pattern.Value(values), value)) == pattern.Yes {
			return true
		}
	}
	return false
}

// scrub forgets the value of each variable that may have left the environment. Any stands for all.
func (s *state) scrub(names pattern.Value) {
	for _, v := range s.variables {
		if v.Value = pattern.Any; pattern.Match(pattern.Value(v.name), names) != pattern.No {
			s.put(v)
		}
	}
	s.scrubbed = s.scrubbed || pattern.Match("HOME", names) != pattern.No || pattern.Match("TMPDIR", names) != pattern.No
}
