package draft

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// secret stands in a call for a credential. Unlike the redactor's mark, it is a plain word to a shell.
const secret = "NOT_SHOWN"

// anyLongName stands in an example for a generated name.
const anyLongName = "an1example2of3an4example"

// value is what a rule accepts in the place of an argument, with an example that holds nothing private.
type value struct{ pattern, example string }

// leeway says which parts of a value may differ in another call of the same kind.
type leeway struct {
	numbers bool
	ids     bool // hashes and other generated names
	files   bool // another file of the same type, below the working folder
	tracked bool // a number after a word such as "issues" in a path
}

// notAnOption accepts any text that a program does not take for an option.
const notAnOption = `/^[^-]/`

var (
	number   = Lazily(`^[1-9][0-9]*$`)
	hash     = Lazily(`^[0-9a-f]{7,}$`)
	longName = Lazily(`^\w[\w-]{19,}$`)
	// token has the mix of characters that only a generated name has.
	token = Lazily(`([A-Za-z]+[0-9]+[_-]?){4}`)
)

const fileBelow = `^(\w[\w.-]*\/)*\w[\w.-]*\.`

var sourceFile = Lazily(fileBelow + `[a-z]{1,5}$`)

// mayBeCredential is true of a long random word that the redactor had no reason to know.
func mayBeCredential(word string) bool {
	return longName().MatchString(word) && token().MatchString(word) && word != strings.ToLower(word)
}

// credentialsIn returns the words of a text that may be credentials.
func credentialsIn(text string) []string {
	notInWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	return slices.DeleteFunc(strings.FieldsFunc(text, notInWord), func(word string) bool { return !mayBeCredential(word) })
}

// widen returns the pattern for a known value. It reports false if that would hold a credential.
func widen(text string, free leeway) (value, bool) {
	switch {
	case text == secret:
		return value{notAnOption, text}, true
	case free.files && sourceFile().MatchString(text) && !strings.Contains(text, secret):
		return value{"/" + fileBelow + path.Ext(text)[1:] + "$/", "src/a" + path.Ext(text)}, true
	}
	segments := strings.Split(text, "/")
	expressions, opened := make([]string, len(segments)), false
	for i, segment := range segments {
		literal := regexp.QuoteMeta(segment)
		isTracked := free.tracked && i > 0 && trackedThings.In(segments[i-1])
		switch {
		case number().MatchString(segment) && (free.numbers || isTracked):
			expressions[i] = `[1-9][0-9]*`
		case free.ids && hash().MatchString(segment) && strings.ContainsAny(segment, "0123456789"):
			expressions[i], segments[i] = `[0-9a-f]{7,}`, "abc1234"
		case free.ids && longName().MatchString(segment) && token().MatchString(segment):
			expressions[i], segments[i] = `\w[\w-]{19,}`, anyLongName
		case len(credentialsIn(segment)) > 0:
			return value{}, false
		default:
			expressions[i] = strings.ReplaceAll(literal, secret, `[^\/@?#&\\\s]+`)
		}
		opened = opened || expressions[i] != literal
	}
	if !opened || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return value{Pattern(text), text}, !strings.Contains(text, secret)
	}
	return value{"/^" + strings.Join(expressions, `\/`) + "$/", strings.Join(segments, "/")}, true
}

// namesProse reports whether an option or field, in one of these spellings, takes text for people to read.
func namesProse(spellings ...string) bool {
	for _, spelling := range spellings {
		if words := Parts(spelling); len(words) > 0 && len(words) <= 2 && proseNames.Has(words[len(words)-1]) &&
			!LauncherWords.In(spelling) {
			return true
		}
	}
	return false
}

// proseSetting returns the start of an argument such as `body=Fixed` or `--title=Fix`, whose rest is prose.
func proseSetting(text string) (start string, found bool) {
	name, _, found := strings.Cut(text, "=")
	return name + "=", found && IsFlag("--"+strings.TrimLeft(name, "-")) && namesProse(name)
}

// oneOf is what follows a test's name when it accepts any of these patterns.
func oneOf(patterns []string) string {
	if len(patterns) == 1 {
		return patterns[0]
	}
	return "in [" + strings.Join(patterns, ", ") + "]"
}
