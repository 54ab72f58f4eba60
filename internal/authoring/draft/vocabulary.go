package draft

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"rulec/runtime/tool"
)

// Vocabulary is words between blanks. Descriptions do not say what an argument is for, and nothing but
// its words says what an undescribed command does, so these decide how far a rule may go.
type Vocabulary string

// The vocabularies.
const (
	// RoutineVerbs name a query or a check.
	RoutineVerbs Vocabulary = `status list ls show get view info describe inspect search find log logs history diff
		explain doctor version help stats summary count capture ready check lint typecheck validate verify test analyze
		audit scan score compare report read lookup`
	// GraveWords say that it matters what a command is given.
	GraveWords = destroyingWords + ` reset clean clear kill terminate shutdown reboot revert rollback rewind restore
		uninstall disable revoke force yes deploy publish release push upload send merge approve apply migrate promote
		prod production live pay refund charge transfer grant admin root sudo login auth token tokens secret secrets
		password passwords credential credentials key keys vault`
	// LauncherWords say that the arguments may be a command or code.
	LauncherWords Vocabulary = `run exec execute eval evaluate x sh shell cmd command script code call invoke spawn
		launch start with do each foreach watch wrap ssh sql query repl c e`

	destroyingWords Vocabulary = `delete del rm remove destroy drop purge prune wipe erase truncate`
	// trackedThings are known by a number that is new each time.
	trackedThings Vocabulary = `pr prs pull pulls mr issue issues ticket tickets story task tasks card comment comments
		review reviews discussion discussions run runs job jobs build builds pipeline pipelines requests`
	// amounts are options that bound how much is shown, or for how long.
	amounts Vocabulary = `limit tail lines page timeout interval depth`
	// proseNames are options and fields whose value is written for people to read.
	proseNames Vocabulary = `body message msg title subject description summary comment note notes reason text search`
	// proseVerbs take such text as an operand.
	proseVerbs Vocabulary = `comment comments note reply search create new`
	// selectors are the fields by which one tool does several things.
	selectors Vocabulary = `action method operation op mode command cmd tool function endpoint skill url`
)

// Has reports whether a word is in the vocabulary.
func (v Vocabulary) Has(word string) bool { return slices.Contains(strings.Fields(string(v)), word) }

// In reports whether some part of these names is in the vocabulary.
func (v Vocabulary) In(names ...string) bool { return slices.ContainsFunc(Parts(names...), v.Has) }

// Parts splits names such as db:reset and deleteUser into lower-case words.
func Parts(names ...string) []string { return tool.WordsOf(strings.Join(names, " ")) }

var interpreter = Lazily(`(sh|script|lisp|scheme|lua|luajit|perl|ruby|php|python|pypy|node|js|tcl|awk|vm)[\d.]*$`)

// IsInterpreter reports whether a program is named as one that runs code.
func IsInterpreter(program string) bool { return interpreter().MatchString(program) }

// Lazily keeps a regexp's cost out of the start of every other command.
func Lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
