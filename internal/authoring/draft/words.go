// Package draft writes rules in the policy language, above all the narrow allow for a call that was seen.
package draft

import (
	"strings"

	"rulec/grammar"
	"rulec/runtime/pattern"
)

var (
	bareWord = Lazily(`^[\pL_][\pL\pN_+-]*$`)
	bareFlag = Lazily(`^--?[\pL\pN][\pL\pN_-]*$`)
)

// IsFlag reports whether a word can be written as a flag.
func IsFlag(word string) bool { return bareFlag().MatchString(word) }

// Word returns a program or subcommand as it is written after `run`.
func Word[T ~string](word T) string {
	if text := string(word); bareWord().MatchString(text) && !grammar.Reserved(text) {
		return text
	}
	return Pattern(word)
}

// Pattern returns the string that matches a text, and nothing else but what its holes stand for.
func Pattern[T ~string](text T) string {
	escaped := strings.ReplaceAll(pattern.Escape(string(text)), string(pattern.Number), string(pattern.Name))
	return grammar.Quote(pattern.Value(escaped).Glob())
}
