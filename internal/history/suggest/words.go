package suggest

import (
	"slices"

	"rulec/internal/authoring/draft"
)

var (
	plainWord = draft.Lazily(`^[a-z][a-z_-]{0,23}$`)
	plainFlag = draft.Lazily(`^--?[a-zA-Z][a-zA-Z-]{0,23}$`)
	// plainName is a value that a rule may spell out: without a blank, a quote or a wildcard.
	plainName = draft.Lazily(`^[\pL\pN@._][\pL\pN@:/._+-]*$`)
	// generated finds an identifier that is unlikely to recur, and may be a credential.
	generated = draft.Lazily(`[0-9a-fA-F]{12}|\pN{6}|(\pL+\pN+){3}|[\pL\pN]{28}`)
)

// spellable reports whether a rule may hold all these values as they are.
func spellable(values ...string) bool {
	const longest = 120
	return !slices.ContainsFunc(values, func(value string) bool {
		return len(value) > longest || !plainName().MatchString(value) || generated().MatchString(value)
	})
}
