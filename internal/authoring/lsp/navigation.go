package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/authoring/probe"
	"rulec/internal/support/collect"
	"rulec/runtime"
	"rulec/runtime/action"
)

// maxHoverLines bounds the definition that a hover shows.
const maxHoverLines = 20

// cursor is a place in a declaration of a checked policy.
type cursor struct {
	*policy
	offset int
	decl   *grammar.Decl
}

func declAt(source *compiler.Source, offset int) *grammar.Decl {
	d, _ := collect.Find(source.File.Decls, func(d *grammar.Decl) bool {
		return d.Pos.Offset <= offset && offset <= d.EndPos.Offset
	})
	return d
}

// cursorAt returns nil outside a declaration.
func (s *server) cursorAt(at protocol.TextDocumentPositionParams) (*cursor, error) {
	path := s.pathOf(at.TextDocument.URI)
	p, err := s.policyOf(path)
	if err != nil {
		return nil, err
	}
	if source := p.SourceAt(grammar.Position{Filename: path}); source != nil {
		if offset := offsetOf(source.Text, at.Position); declAt(source, offset) != nil {
			return &cursor{p, offset, declAt(source, offset)}, nil
		}
	}
	return nil, nil
}

// definition returns where the name under the cursor is defined.
func (c *cursor) definition() (grammar.Position, bool) {
	for _, r := range compiler.References(c.decl) {
		end := r.Pos.Offset + len(r.Name)
		if c.SourceAt(r.Pos).Text[r.Pos.Offset] == '"' {
			end += len(`""`)
		}
		if pos, ok := c.Definition(r); ok && r.Pos.Offset <= c.offset && c.offset <= end {
			return pos, true
		}
	}
	return grammar.Position{}, false
}

func (s *server) Definition(_ context.Context, p *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	c, err := s.cursorAt(p.TextDocumentPositionParams)
	if c == nil {
		return nil, err
	}
	pos, ok := c.definition()
	if !ok {
		return nil, nil
	}
	location, err := s.locate(c.policy, pos)
	return &location, err
}

// Hover answers in plain text, so that nothing in a policy is read as markup.
func (s *server) Hover(_ context.Context, p *protocol.HoverParams) (*protocol.Hover, error) {
	c, err := s.cursorAt(p.TextDocumentPositionParams)
	if c == nil {
		return nil, err
	}
	var text string
	if pos, ok := c.definition(); ok {
		text = c.excerpt(pos)
	} else if claim, ok := c.claim(); ok && c.engine != nil {
		decision, err := c.engine.Decide(probe.Call(claim))
		if err != nil {
			return nil, err
		}
		text = describe(decision)
	} else {
		return nil, nil
	}
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text}}, nil
}

// claim returns the case under the cursor.
func (c *cursor) claim() (compiler.Case, bool) {
	if c.decl.Rule == nil {
		return compiler.Case{}, false
	}
	var last grammar.Position
	for _, item := range c.decl.Rule.Items {
		if item.Pos.Offset <= c.offset {
			last = item.Pos
		}
	}
	for _, rule := range c.Rules {
		if i := slices.IndexFunc(rule.Cases, func(claim compiler.Case) bool { return claim.Pos == last }); i >= 0 {
			return rule.Cases[i], true
		}
	}
	return compiler.Case{}, false
}

func describe(d *runtime.Decision) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\n%s\n", d.Verdict, d.Reason())
	for _, f := range d.Findings {
		if f.Action.Standing == action.Plain || f.Verdict != runtime.Allow {
			fmt.Fprintf(&out, "\n%-10s %s", f.Verdict, f.Shown())
		}
	}
	return out.String()
}

func (c *cursor) excerpt(pos grammar.Position) string {
	source, d := c.SourceAt(pos), c.DeclAt(pos)
	lines := strings.Split(strings.TrimSpace(source.Text[d.Pos.Offset:d.EndPos.Offset]), "\n")
	if len(lines) > maxHoverLines {
		lines = append(lines[:maxHoverLines], "…")
	}
	return fmt.Sprintf("%s\n\n%s:%d", strings.Join(lines, "\n"), source.Name, pos.Line)
}
