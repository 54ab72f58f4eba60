package redact

import (
	"slices"
	"strings"
)

// Tokens returns the access tokens and private keys in a text that are real beyond much doubt.
// It is for asking a person, so unlike Text it passes over placeholders and keys that are made to be seen.
func Tokens(text string) (found []string) {
	s := scanner{text: text}
	for s.at < len(text) {
		if !isWordByte(text[s.at]) {
			s.at++
			if text[s.at-1] == '\\' {
				s.at = s.skip(s.at, "n", "r", "t") // an escape in JSON
			}
			continue
		}
		start := s.at
		s.at = s.while(start, isWordByte)
		if token := s.token(start); token.end > token.start && isLiveToken(text[token.start:token.end]) {
			found = append(found, text[token.start:token.end])
		}
		if key := s.privateKey(text[start:s.at]); key.end-key.start >= keyStart {
			// Keys of one kind start alike, so it takes this much to tell them apart.
			if body := text[key.start:min(key.end, key.start+4*keyStart)]; seemsRandom(body) {
				found = append(found, body)
			}
			s.at = key.end
		}
	}
	return found
}

// keyStart is the length of the shortest private key.
const keyStart = 64

func isLiveToken(token string) bool {
	// Browser keys and the keys of test modes are shared on purpose, and most JWTs in a project are fixtures.
	for _, public := range [...]string{"AIza", "eyJ", "sk_test_", "rk_test_"} {
		if strings.HasPrefix(token, public) {
			return false
		}
	}
	if strings.HasPrefix(token, "AKIA") || strings.HasPrefix(token, "ASIA") {
		const base32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
		return len(token) == shortestToken && strings.Trim(token, base32+"0189") == "" && seemsRandom(token) &&
			(token[1] == 'K' || strings.ContainsAny(token, "0123456789"))
	}
	// A name is words and separators. A token has a long run of letters and digits, in no order.
	const shortestRun = 16
	runs := strings.FieldsFunc(token, func(c rune) bool { return c == '-' || c == '_' || c == '.' })
	return seemsRandom(token) && slices.ContainsFunc(runs, func(run string) bool {
		return len(run) >= shortestRun && 4*changesOfKind(run) >= len(run) || len(run) >= 2*shortestRun && strings.ContainsAny(run, "0123456789")
	})
}

// changesOfKind counts the places where digits and letters meet, or a capital follows a small letter and starts no word.
func changesOfKind(run string) (changes int) {
	isSmall := func(at int) bool { return at < len(run) && run[at] >= 'a' }
	for i := 1; i < len(run); i++ {
		startsWord := isSmall(i+1) && isSmall(i+2)
		if isDigit(run[i-1]) != isDigit(run[i]) || isSmall(i-1) != isSmall(i) && !startsWord {
			changes++
		}
	}
	return changes
}

// seemsRandom is false for what a person typed in the place of a secret.
func seemsRandom(text string) bool {
	text = strings.ToLower(text)
	if containsAny(text, "example", "sample", "placeholder", "redacted", "dummy", "changeme", "notreal", "xxxxx", "000000", "123456", "abcdef") ||
		containsAny(strings.ReplaceAll(text, "-", "_"), "_your", "_fake", "_test", "_mock") {
		return false
	}
	const fewestSigns = 10
	signs := []byte(text)
	slices.Sort(signs)
	return len(slices.Compact(signs)) >= fewestSigns
}
