package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
)

// declared is one argument of export, local, declare, typeset or readonly.
type declared struct {
	name    word // or an option
	value   word
	assigns bool
	isArray bool
}

// declaration expands all its arguments before it assigns any, as shells do.
func (w *walker) declaration(decl *syntax.DeclClause) stream {
	var args []declared
	for _, arg := range decl.Args {
		switch {
		case arg.Name == nil:
			args = append(args, declaredWords(w.possibleFields(arg.Value))...)
		case arg.Naked && arg.Index == nil:
			args = append(args, declared{name: word{Value: pattern.Value(arg.Name.Value)}})
		default:
			value := w.assignedValue(arg)
			// bash expands braces here, and what is appended may go to a new local variable.
			if arg.Append || arg.Value != nil && hasBraces(arg.Value) {
				value.Value = pattern.Any
			}
			args = append(args, declared{word{Value: pattern.Value(arg.Name.Value)}, value, true, arg.Array != nil || arg.Index != nil})
		}
	}
	return w.declare(decl.Variant.Value, args)
}

// declaredWords takes apart arguments such as "$name=value", which the parser could not.
func declaredWords(words []word) (args []declared) {
	for _, field := range words {
		name, value, assigns := strings.Cut(string(field.Value), "=")
		if field.Splits {
			name = string(pattern.Any)
		}
		args = append(args, declared{word{Value: pattern.Value(name), From: field.From}, word{Value: pattern.Value(value), From: field.From}, assigns, false})
		if field.Many {
			args[len(args)-1].value.Value = pattern.Any
		}
	}
	return args
}

func (w *walker) declare(builtin string, args []declared) (out stream) {
	before, options := w.state, ""
	var flags []word
	for len(args) > 0 && !args[0].assigns && strings.HasPrefix(string(args[0].name.Value), "-") && strings.Trim(string(args[0].name.Value), "-xgpr") == "" {
		options, flags, args = options+string(args[0].name.Value), append(flags, args[0].name), args[1:]
	}
	for _, arg := range args {
		out = out.Then(w.declareOne(builtin, options, arg))
		if !w.Spend(program.StepWork) {
			break
		}
	}
	// In these cases some shell refuses the command, or ends its variables with the function.
	if builtin == "local" && !w.inFunction || options != "" && (builtin == "export" || builtin == "readonly" || strings.Contains(options, "g")) ||
		w.portable && (options != "" || builtin == "declare" || builtin == "typeset") {
		w.merge(&before)
	}
	if len(args) == 0 || strings.Contains(options, "p") || builtin == "nameref" {
		w.merge(&before)
		return w.printsEnvironment(builtin, flags)
	}
	return out
}

func (w *walker) declareOne(builtin, options string, arg declared) (out stream) {
	if strings.IndexAny(string(arg.name.Value), "-+") == 0 || strings.HasPrefix(string(arg.value.Value), "(") {
		w.Opaque("a declaration that changes how a variable is read", action.Flow(arg.name.From, arg.value.From...)...)
		w.salvagePieces(string(arg.value.Value))
		return out
	}
	name, ok := w.variableName(arg.name)
	if !ok {
		return out
	}
	hides := w.inFunction && builtin != "export"
	if hides {
		w.hide(name, options != "" || builtin == "readonly")
	}
	if !arg.assigns {
		arg.value = (word{Value: pattern.Any})
		if builtin != "export" && builtin != "readonly" {
			// zsh prints a variable that is declared again.
			if old := w.variable(name); old != nil {
				out = program.Unknown(old.From...)
			} else if len(w.loaded) > 0 && !hides {
				out = program.Unknown(w.readVariable(name)...)
			}
		}
		if old := w.variable(name); old != nil && !hides {
			arg.value = old.word
		}
	}
	w.assign(name, arg.value, builtin == "export" || strings.Contains(options, "x"))
	if arg.isArray {
		w.mark(name, array)
	}
	if hides && !strings.Contains(options, "x") {
		w.mark(name, inDoubt) // in bash, but not in zsh, it is exported if the outer one is
	}
	if builtin == "readonly" || strings.Contains(options, "r") {
		w.mark(name, readOnly)
	}
	return out
}
