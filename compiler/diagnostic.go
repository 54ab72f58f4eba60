package compiler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"rulec/grammar"
	"rulec/internal/support/collect"
	"rulec/internal/support/spell"
	"rulec/internal/support/visible"
)

// Diagnostic is a mistake in a policy, or a warning of a likely one.
type Diagnostic struct {
	Pos     grammar.Position
	Message string
	Line    string // the source line at Pos

	Code    string // the kind of error or warning
	Warning bool
	Other   *Diagnostic // the other place that a warning speaks of, if any
	Witness string      // a call that shows the problem, and what the engine makes of it
}

// String shows the place, the message, the source line and a caret.
func (d Diagnostic) String() string { return visible.Text(d.Place() + ": " + d.Message + d.Excerpt()) }

// Place returns the file, line and column.
func (d Diagnostic) Place() string {
	return fmt.Sprintf("%s:%d:%d", d.Pos.Filename, d.Pos.Line, d.Pos.Column)
}

// Excerpt returns the source line and a caret, each after a line end, or "".
func (d Diagnostic) Excerpt() string {
	if d.Line == "" {
		return ""
	}
	var indent strings.Builder
	line := []rune(d.Line)
	for _, r := range line[:min(len(line), max(0, d.Pos.Column-1))] {
		switch {
		case r == '\t':
			indent.WriteRune(r)
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
			indent.WriteString("  ")
		default:
			indent.WriteByte(' ')
		}
	}
	return fmt.Sprintf("\n    %s\n    %s^", d.Line, indent.String())
}

// Diagnostics are all the mistakes in a policy, in the order of their places.
type Diagnostics []Diagnostic

func (ds Diagnostics) Error() string {
	return strings.Join(collect.Map(ds, Diagnostic.String), "\n")
}

// Sorted puts the diagnostics in order, in place, and leaves out repeats.
func (ds Diagnostics) Sorted() Diagnostics {
	compare := func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), cmp.Compare(a.Pos.Offset, b.Pos.Offset), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(ds, compare)
	return slices.CompactFunc(ds, func(a, b Diagnostic) bool { return compare(a, b) == 0 })
}

func (u *unit) errorf(code string, pos grammar.Position, format string, args ...any) {
	u.diagnostics = append(u.diagnostics, Diagnostic{Code: code, Pos: pos, Message: fmt.Sprintf(format, args...)})
}

// unknown reports a name that means nothing, with the nearest one that does.
func (u *unit) unknown(pos grammar.Position, what, name string, known []string) {
	u.errorf(UnknownName, pos, "unknown %s `%s`%s", what, name, suggestion(name, known))
}

func suggestion(name string, known []string) string {
	if near := spell.Nearest(name, known); near != "" {
		return fmt.Sprintf("; did you mean `%s`?", near)
	}
	return ""
}

func (u *unit) finishDiagnostics() Diagnostics {
	for at, problem := range u.mentions {
		if problem != "" {
			u.errorf(UnknownName, at.pos, "%s", problem)
		}
	}
	ds := u.diagnostics.Sorted()
	for i := range ds {
		if source := u.sources[ds[i].Pos.Filename]; source != nil {
			ds[i].Line = source.LineAt(ds[i].Pos)
		}
	}
	return ds
}

// SyntaxErrors returns the mistakes that keep one source from parsing.
func SyntaxErrors(path, text string) Diagnostics {
	source := parseSource(path, path, text)
	return collect.Map(source.errors, func(err grammar.Error) Diagnostic {
		return Diagnostic{Code: Syntax, Pos: err.Pos, Message: err.Message, Line: source.LineAt(err.Pos)}
	})
}

// indexIn returns the place of the first one that lies in a declaration, or -1.
func (ds Diagnostics) indexIn(d *grammar.Decl) int {
	return slices.IndexFunc(ds, func(m Diagnostic) bool { return spans(d, m.Pos) })
}
