package compiler

import (
	"strings"

	"rulec/grammar"
	"rulec/runtime/bytecode"
)

// The tests with which an allow keeps to one form of a command.

// onlyOptions reads the flags of `no options but FLAG…`.
func (b *builder) onlyOptions(t *grammar.Test) *Cond {
	var names []string
	for _, arg := range t.Args[1:] {
		if spelling(arg) == "" {
			b.errorf(BadCondition, arg.Pos, "expected a flag or option, which starts with a dash")
		}
		names = append(names, spelling(arg))
	}
	if len(names) == 0 {
		b.errorf(BadCondition, t.Args[0].Pos, "name a flag or option here, such as --force")
	}
	cond := test(bytecode.OpOnlyOptions)
	cond.Name = strings.Join(names, " ")
	return cond
}

// arguments reads `arguments WORD…`, which gives all the raw arguments in their order.
func (b *builder) arguments(t *grammar.Test) *Cond {
	conds := []*Cond{testSet(bytecode.OpArgCount, len(t.Args), nil)}
	for i, arg := range t.Args {
		switch {
		case arg.Flag != "":
			conds = append(conds, testSet(bytecode.OpArgAt, i, b.members([]term{{pos: arg.Pos, text: arg.Flag}}, asText)))
		case arg.Value != nil:
			conds = append(conds, testSet(bytecode.OpArgAt, i, b.members(b.terms(arg.Value, true), asText)))
		default:
			b.errorf(BadCondition, arg.Pos, "`arguments` gives every argument, so it takes no `...`")
		}
	}
	return allOf(conds...)
}

// acceptNamedVariables lets a `run` of an allow get the variables that `env` names beside it, harmless or not.
func acceptNamedVariables(alternative *Cond, names []string) {
	tests := flatten(nil, alternative, bytecode.OpAnd)
	for _, c := range tests {
		if c.Op == bytecode.OpEnv && c.Quantifier == bytecode.All {
			names = append(names, c.Name)
		}
	}
	for _, c := range tests {
		if c.Op == bytecode.OpUnaltered {
			c.Name = strings.Join(names, " ")
		}
	}
}
