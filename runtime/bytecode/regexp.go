package bytecode

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rulec/runtime/pattern"
)

// Compiling a regexp costs the hook more than all its other matching. So each is stored with
// clues: groups of texts, of which every match holds one from each group, ignoring case.
// A text that lacks them never reaches the regexp.

const (
	groupEnd = "\x00"
	clueEnd  = "\x01"
	// maxClueClass is the size of the largest character class that is listed as clues.
	maxClueClass = 8
)

func encodeClues(source string) string {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return ""
	}
	groups := clues(tree)
	slices.SortStableFunc(groups, func(a, b []string) int { return shortest(b) - shortest(a) })
	var encoded string
	for _, group := range groups[:min(3, len(groups))] {
		encoded += strings.Join(group, clueEnd) + groupEnd
	}
	return encoded
}

func shortest(group []string) int {
	return len(slices.MinFunc(group, func(a, b string) int { return len(a) - len(b) }))
}

func isClue(r rune) bool { return r > rune(clueEnd[0]) && r <= unicode.MaxASCII }

func clues(re *syntax.Regexp) (groups [][]string) {
	switch re.Op {
	case syntax.OpLiteral:
		if !slices.ContainsFunc(re.Rune, func(r rune) bool { return !isClue(r) }) {
			return [][]string{{strings.ToLower(string(re.Rune))}}
		}
	case syntax.OpCharClass:
		var group []string
		for i := 0; i < len(re.Rune); i += 2 {
			for r := re.Rune[i]; r <= re.Rune[i+1]; r++ {
				if group = append(group, strings.ToLower(string(r))); !isClue(r) || len(group) > maxClueClass {
					return nil
				}
			}
		}
		if group != nil {
			return [][]string{group}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, sub := range re.Sub {
			groups = append(groups, clues(sub)...)
		}
	case syntax.OpRepeat:
		if re.Min > 0 {
			return clues(re.Sub[0])
		}
	case syntax.OpAlternate:
		var either []string
		for _, sub := range re.Sub {
			found := clues(sub)
			if found == nil {
				return nil
			}
			either = append(either, slices.MaxFunc(found, func(a, b []string) int { return shortest(a) - shortest(b) })...)
		}
		return [][]string{either}
	}
	return groups
}

// hasClues reports whether text may match a regexp with these clues.
func hasClues(text, encoded string) bool {
	var buffer [512]byte
	lower := append(buffer[:0], text...)
	for i, b := range lower {
		switch {
		case 'A' <= b && b <= 'Z':
			lower[i] |= 0x20
		case b >= utf8.RuneSelf && (strings.HasPrefix(text[i:], "\u017f") || strings.HasPrefix(text[i:], "\u212a")):
			return true // these two letters fold to s and k
		}
	}
	for encoded != "" {
		var group string
		group, encoded, _ = strings.Cut(encoded, groupEnd)
		found := false
		for !found && group != "" {
			var clue string
			clue, group, _ = strings.Cut(group, clueEnd)
			found = bytes.Contains(lower, []byte(clue))
		}
		if !found {
			return false
		}
	}
	return true
}

// matchRegexp compiles a regexp when it is first needed.
func (f *File) matchRegexp(source, clues Ref, v pattern.Value) pattern.Truth {
	if !v.Known() {
		return pattern.Maybe
	}
	if clues != 0 && !hasClues(string(v), f.text(clues)) {
		return pattern.No
	}
	cached, ok := f.regexps.Load(source)
	if !ok {
		compiled, err := regexp.Compile(f.text(source))
		if err != nil {
			panic(ErrDamaged)
		}
		cached, _ = f.regexps.LoadOrStore(source, compiled)
	}
	compiled, _ := cached.(*regexp.Regexp)
	return pattern.Certain(compiled.MatchString(string(v)))
}
