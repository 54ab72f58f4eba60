package argv

import (
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// Named holds arguments that the shell has already given to their parameters, as PowerShell does for a cmdlet.
type Named struct {
	Parameters []Parameter
	Behavior   bytecode.Behavior // traits that follow from their values
}

// Parameter is an option with all its values.
type Parameter struct {
	bytecode.Option
	Values   []Word
	MayBeOff bool // it is a flag that is given a value, as in -Force:$false
}

// ParseNamed is Parse for such arguments. No value can be taken for an option, and each counts as an operand.
func ParseNamed(command *action.Command, program bytecode.Command, named *Named) Parsed {
	p := parser{command: command, afterDashes: -1}
	command.Described = true
	p.enter(program)
	p.Behavior |= named.Behavior
	for _, parameter := range named.Parameters {
		given := action.Option{Spellings: parameter.Spellings, Given: pattern.Yes, Unsure: parameter.MayBeOff}
		if parameter.MayBeOff {
			parameter.Behavior &^= bytecode.KeepsContent
		}
		if len(parameter.Values) == 0 {
			p.flag(parameter.Option, given, "", false)
		}
		for _, w := range parameter.Values {
			given.Value, given.HasValue = w.Value, true
			command.Options, command.Globbed = append(command.Options, given), command.Globbed || w.Many
			p.addWord(w.Value)
			p.value(parameter.Option, 0, w)
		}
	}
	p.finish()
	for i := range p.Bindings {
		p.Bindings[i].Operand = true
	}
	return p.Parsed
}
