package lint

import (
	"slices"

	"rulec/grammar"
)

// checkLooseOr finds `run git push and flag -f or flag -d`, whose second half is about every program.
func (l *linter) checkLooseOr() {
	namesProgram := func(t *grammar.Term) bool { return hasSubject(t, "run", "by") && len(t.Test.Args) > 0 }
	for _, when := range l.writtenLines() {
		named := false
		for _, alternative := range when.Or {
			if named && !slices.ContainsFunc(alternative.And, goesBeyondArguments) {
				l.warn(LooseOr, l.at(alternative.And[0].Pos, "`and` binds before `or`, so this holds for every program; "+
					"put the alternatives in brackets: `run x and (… or …)`"), nil, nil)
			}
			named = named || slices.ContainsFunc(alternative.And, namesProgram)
		}
	}
}

func goesBeyondArguments(t *grammar.Term) bool {
	if t.Not != nil {
		return goesBeyondArguments(t.Not)
	}
	return !hasSubject(t, "flag", "option", "operand", "operands", "subcommand", "subcommands", "word", "argument", "target")
}
