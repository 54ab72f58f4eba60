package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/pattern"
)

// maxBraces bounds the braces of one word, before they are matched up.
const maxBraces = 64

func hasBraces(written *syntax.Word) bool {
	return slices.ContainsFunc(written.Parts, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && strings.Contains(lit.Value, "{")
	})
}

// expandBraces returns the words that braces make of one, and false past maxWords.
func expandBraces(written *syntax.Word) ([][]syntax.WordPart, bool) {
	braces := 0
	for _, part := range written.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			braces += strings.Count(lit.Value, "{")
		}
	}
	if braces > maxBraces {
		return nil, false
	}
	split := syntax.Word{Parts: slices.Clone(written.Parts)}
	syntax.SplitBraces(&split)
	return multiply(split.Parts)
}

func multiply(parts []syntax.WordPart) ([][]syntax.WordPart, bool) {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		options, ok := braceOptions(part)
		if !ok || len(words)*len(options) > maxWords {
			return nil, false
		}
		next := make([][]syntax.WordPart, 0, len(words)*len(options))
		for _, head := range words {
			for _, option := range options {
				next = append(next, joinParts(head, option))
			}
		}
		words = next
	}
	return words, true
}

// joinParts merges the literals that meet, since a tilde or a glob may span them.
func joinParts(head, tail []syntax.WordPart) []syntax.WordPart {
	if len(head) > 0 && len(tail) > 0 {
		left, leftOK := head[len(head)-1].(*syntax.Lit)
		if right, rightOK := tail[0].(*syntax.Lit); leftOK && rightOK {
			return slices.Concat(head[:len(head)-1], []syntax.WordPart{&syntax.Lit{Value: left.Value + right.Value}}, tail[1:])
		}
		// bash expands braces first, so that `$a{b,c}` names the variables ab and ac.
		param, leftOK := head[len(head)-1].(*syntax.ParamExp)
		if right, rightOK := tail[0].(*syntax.Lit); leftOK && rightOK && param.Short && right.Value != "" && syntax.ValidName("_"+right.Value[:1]) {
			return slices.Concat(head, []syntax.WordPart{&syntax.Lit{Value: string(pattern.Any)}}, tail)
		}
	}
	return slices.Concat(head, tail)
}

func braceOptions(part syntax.WordPart) ([][]syntax.WordPart, bool) {
	brace, ok := part.(*syntax.BraceExp)
	if !ok {
		return [][]syntax.WordPart{{part}}, true
	}
	var options [][]syntax.WordPart
	if brace.Sequence {
		for _, text := range sequence(brace) {
			options = append(options, []syntax.WordPart{&syntax.Lit{Value: text}})
		}
		return options, true
	}
	for _, element := range brace.Elems {
		more, ok := multiply(element.Parts)
		if options = append(options, more...); !ok || len(options) > maxWords {
			return nil, false
		}
	}
	return options, true
}

// sequence lists `{a..e}`. Numbers need no listing: one hole stands for them all.
func sequence(brace *syntax.BraceExp) []string {
	from, to := brace.Elems[0].Lit(), brace.Elems[1].Lit()
	if _, err := strconv.ParseUint(from, 10, 64); err == nil && !strings.HasPrefix(to, "-") {
		return []string{string(pattern.Number), string(pattern.Number)}
	}
	// Between Z and a lie a backslash and a backquote.
	if len(from) != 1 || len(to) != 1 || len(brace.Elems) > 2 || from[0]&0x20 != to[0]&0x20 {
		return []string{string(pattern.Any)}
	}
	var letters []string
	for c := min(from[0], to[0]); c <= max(from[0], to[0]); c++ {
		letters = append(letters, string(rune(c)))
	}
	if from > to {
		slices.Reverse(letters)
	}
	return letters
}
