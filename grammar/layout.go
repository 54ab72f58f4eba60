package grammar

import (
	"slices"
	"sort"
)

// layout decides where a file's lines break.
type layout struct{ pieces []*piece }

func layOut(file *File, tokens []Token) []*piece {
	l := layout{piecesOf(tokens)}
	for i, p := range l.pieces {
		if i > 0 && (p.closes() || l.pieces[i-1].opens()) {
			p.breaks = min(p.breaks, 1)
		}
		if i > 0 && p.is("{,:=") && l.pieces[i-1].Type != Comment && !l.pieces[i-1].is("[,") {
			p.breaks = 0
		}
	}
	previousIsTall := false
	for _, decl := range file.Decls {
		start := l.at(decl.Pos)
		end := l.before(l.at(decl.EndPos))
		l.pieces[start].startsItem, l.pieces[start].breaks = true, max(1, l.pieces[start].breaks)
		l.decl(decl)
		tall := l.spansLines(start, end)
		if tall || previousIsTall {
			l.setApart(start)
		}
		previousIsTall = tall
	}
	return l.pieces
}

// at returns the index of the first piece at or after pos.
func (l layout) at(pos Position) int {
	return sort.Search(len(l.pieces), func(i int) bool { return l.pieces[i].Pos.Offset >= pos.Offset })
}

// before returns the index of the last piece before i that is no comment.
func (l layout) before(i int) int {
	for i--; l.pieces[i].Type == Comment; i-- {
	}
	return i
}

func (l layout) spansLines(first, last int) bool {
	return slices.ContainsFunc(l.pieces[first+1:last+1], func(p *piece) bool { return p.breaks > 0 })
}

// setApart puts a blank line before a declaration and the comments right above it.
func (l layout) setApart(i int) {
	for i > 0 && l.pieces[i].breaks == 1 && l.pieces[i-1].Type == Comment && (i == 1 || l.pieces[i-1].breaks > 0) {
		i--
	}
	l.pieces[i].breaks = 2
}

func (l layout) decl(d *Decl) {
	var items []int
	switch {
	case d.Program != nil:
		l.description(d.Program.Body)
	case d.Server != nil:
		l.server(d.Server)
	case d.Condition != nil:
		for _, when := range d.Condition.When {
			items = append(items, l.before(l.at(when.Pos)))
		}
		l.body(items, len(items) > 1, true)
	case d.Rule != nil:
		for _, item := range d.Rule.Items {
			items = append(items, l.at(item.Pos))
			l.pieces[l.at(item.Pos)].aligns = item.Value != nil
		}
		l.body(items, true, true)
	case d.Block != nil:
		for _, entry := range d.Block.Entries {
			items = append(items, l.at(entry.Key.Pos))
			l.pieces[l.at(entry.Key.Pos)].aligns = true
		}
		l.body(items, len(items) > 1, true)
	}
}

// description lets short items share a line, as a program may have hundreds.
func (l layout) description(body *Body) {
	var items []int
	for _, item := range body.Items {
		items = append(items, l.at(item.Key.Pos))
		for _, role := range item.Roles {
			if role.Repeats && role.Name.Text[len(role.Name.Text)-1] != '.' {
				l.pieces[l.at(role.Name.Pos)+1].glued = true
			}
		}
		if item.Body != nil {
			l.description(item.Body)
		}
	}
	l.body(items, false, false)
}

// body lays out the items between a pair of braces: on the line of both, or on lines between them.
func (l layout) body(items []int, alwaysTall, lineEach bool) {
	if len(items) == 0 {
		return
	}
	open := l.before(items[0])
	l.pieces[open].opensBody = true
	end := open
	for depth := 1; depth > 0; {
		end++
		if l.pieces[end].opens() {
			depth++
		} else if l.pieces[end].closes() {
			depth--
		}
	}
	tall := alwaysTall || l.spansLines(open, end)
	for n, i := range items {
		l.pieces[i].startsItem = true
		if tall && (lineEach || n == 0) {
			l.pieces[i].breaks = max(1, l.pieces[i].breaks)
		}
	}
	if tall {
		l.pieces[end].breaks = 1
	}
}
