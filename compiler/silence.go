package compiler

import (
	"slices"
	"sort"
	"strings"

	"rulec/grammar"
)

// SilencePrefix starts a comment that silences findings: `# rulec:ignore CODE,CODE why`.
const SilencePrefix = "rulec:ignore"

// Silence is one such comment. After code it covers its line. On a line of its own it covers the
// next line of code, or the whole declaration that starts there.
type Silence struct {
	Pos         grammar.Position
	Codes       []string
	first, last int // lines
}

// Silences are those of a policy's own files, by path.
type Silences map[string][]Silence

// Silences finds the comments that silence findings.
func (p *Policy) Silences() Silences {
	all := Silences{}
	for _, source := range p.Sources {
		if !source.Own() || !strings.Contains(source.Text, SilencePrefix) {
			continue
		}
		tokens, _ := grammar.Tokens(source.Path, source.Text) // its errors are the source's own
		for i, token := range tokens {
			fields := strings.Fields(strings.ReplaceAll(strings.TrimPrefix(token.Value, "#"), ", ", ","))
			if token.Type != grammar.Comment || len(fields) == 0 || fields[0] != SilencePrefix {
				continue
			}
			silence := Silence{Pos: token.Pos, Codes: strings.Split(strings.TrimRight(append(fields, "")[1], ":,."), ","), first: token.Pos.Line, last: token.Pos.Line}
			if i == 0 || tokens[i-1].Type == grammar.Newline {
				next := slices.IndexFunc(tokens[i:], func(t grammar.Token) bool { return t.Type != grammar.Comment && t.Type != grammar.Newline })
				silence.last = source.lastLineOf(tokens[i+next].Pos)
			}
			all[source.Path] = append(all[source.Path], silence)
		}
	}
	return all
}

// lastLineOf returns the last line of the declaration that starts at pos, or else the line of pos.
func (s *Source) lastLineOf(pos grammar.Position) int {
	decls := s.File.Decls
	if i := sort.Search(len(decls), func(i int) bool { return decls[i].Pos.Offset >= pos.Offset }); i < len(decls) && decls[i].Pos == pos {
		return decls[i].EndPos.Line
	}
	return pos.Line
}

// Cover reports whether a finding with this code is silenced at pos.
func (s Silences) Cover(pos grammar.Position, code string) bool {
	return slices.ContainsFunc(s[pos.Filename], func(silence Silence) bool {
		return silence.first <= pos.Line && pos.Line <= silence.last && slices.Contains(silence.Codes, code)
	})
}
