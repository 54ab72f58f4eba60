package grammar

import "slices"

// The words that a bare word of the author's can be mistaken for.
var (
	// Marks are the items of a rule that take no value.
	Marks = []string{"readonly", "shadow", "overridable"}
	// RuleKeywords start the items of a rule.
	RuleKeywords = []string{
		"when", "matches", "ignores", "reason", "instead", "category", "topic", "expires",
		"readonly", "shadow", "overridable",
	}
	// ItemKeywords start the items of a program's description.
	ItemKeywords = []string{
		"flag", "flags", "option", "options", "optional", "operands", "command", "commands",
		"stdin", "implies", "prints", "installed", "traits", "like", "dangerous", "environment", "switches", "redefines",
	}
	// Fillers stand between a subject and its pattern, in this order.
	Fillers = []string{"is", "not", "in"}
)

func endsTest(word string) bool {
	return word == "and" || word == "or" || slices.Contains(RuleKeywords, word)
}

// endsItem leaves out the later keywords, which a program may have as subcommands. They start a line.
func endsItem(word string) bool {
	later := []string{"installed", "dangerous", "environment", "switches", "redefines"}
	return slices.Contains(ItemKeywords, word) && !slices.Contains(later, word)
}

// Reserved reports whether a word must be quoted to stand for itself in a condition.
func Reserved(word string) bool { return endsTest(word) || slices.Contains(Fillers, word) }
