package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
)

// maxBraces bounds the braces of one word, before they are matched up.
const maxBraces = 64

// hasBraces reports whether a word has braces that may expand to others.
func hasBraces(written *syntax.Word) bool {
	has := func(mark string) bool {
		return slices.ContainsFunc(written.Parts, func(part syntax.WordPart) bool {
			lit, ok := part.(*syntax.Lit)
			return ok && strings.Contains(lit.Value, mark)
		})
	}
	return has("{") && (has(",") || has(".."))
}

func (w *walker) expandBraced(e *expansion, written *syntax.Word) {
	alternatives, ok := w.expandBraces(written)
	if !ok {
		w.PastLimit(fmt.Sprintf("braces that expand past the limit of %d words", maxWords))
		e.fields = append(e.fields, word{Value: pattern.Any, Splits: true})
	}
	first, splits := len(e.fields), false
	for _, parts := range alternatives {
		count := len(e.fields)
		w.expand(e, parts)
		if len(e.fields) > count {
			splits = splits || len(e.fields) > count+1 || e.fields[count].Splits
			continue
		}
		e.differs = true
		if e.asZsh {
			e.fields = append(e.fields, word{}) // zsh keeps an empty alternative
		}
	}
	// zsh splits words first, which may take the braces apart.
	if splits && len(alternatives) > 1 {
		e.differs = true
		if e.asZsh {
			e.fields = append(e.fields[:first], word{Value: pattern.Any, Splits: true, From: program.JoinWords(e.fields[first:]).From})
		}
	}
}

// expandBraces returns the words that braces make of one, and false past maxWords.
func (w *walker) expandBraces(written *syntax.Word) ([][]syntax.WordPart, bool) {
	braces, size := 0, 0
	for _, part := range written.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			braces, size = braces+strings.Count(lit.Value, "{"), size+len(lit.Value)
		}
	}
	if braces > maxBraces || len(written.Parts) > maxBraces*4 {
		return nil, false
	}
	split := syntax.Word{Parts: slices.Clone(written.Parts)}
	syntax.SplitBraces(&split)
	if count := countWords(split.Parts); count > maxWords || !w.Spend(count*(braces+1)*(size+program.VariableWork*len(split.Parts))/4) {
		return nil, false
	}
	return multiply(split.Parts), true
}

// countWords returns how many words multiply makes, or a number past maxWords.
func countWords(parts []syntax.WordPart) int {
	count := 1
	for _, part := range parts {
		if brace, ok := part.(*syntax.BraceExp); ok && brace.Sequence {
			count *= len(sequence(brace))
		} else if ok {
			options := 0
			for _, element := range brace.Elems {
				options += countWords(element.Parts)
			}
			count *= min(options, maxWords+1)
		}
		count = min(count, maxWords+1)
	}
	return count
}

func multiply(parts []syntax.WordPart) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		options := braceOptions(part)
		next := make([][]syntax.WordPart, 0, len(words)*len(options))
		for _, head := range words {
			for _, option := range options {
				next = append(next, joinParts(head, option))
			}
		}
		words = next
	}
	return words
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

func braceOptions(part syntax.WordPart) [][]syntax.WordPart {
	brace, ok := part.(*syntax.BraceExp)
	if !ok {
		return [][]syntax.WordPart{{part}}
	}
	var options [][]syntax.WordPart
	if brace.Sequence {
		for _, text := range sequence(brace) {
			options = append(options, []syntax.WordPart{&syntax.Lit{Value: text}})
		}
		return options
	}
	for _, element := range brace.Elems {
		options = append(options, multiply(element.Parts)...)
	}
	return options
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
