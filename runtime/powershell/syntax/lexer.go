package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxDepth bounds brackets, blocks and operators within one another.
const MaxDepth = 200

// end is what peek gives after the last character.
const end = -1

type parser struct {
	text      string
	at, depth int
}

// Error says where the text stops being understood.
type Error struct {
	Offset int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("%s at byte %d", e.Reason, e.Offset) }

// fail ends the parse. Parse recovers it.
func (p *parser) fail(reason string) { panic(&Error{p.at, reason}) }

func (p *parser) unexpected() {
	if p.peek() == end {
		p.fail("the text ends early")
	}
	p.fail(fmt.Sprintf("an unexpected %q", p.peek()))
}

// descend counts one level of nesting. Its caller restores the depth.
func (p *parser) descend() {
	p.depth++
	if p.depth > MaxDepth {
		p.fail(fmt.Sprintf("nesting past the limit of %d levels", MaxDepth))
	}
}

func (p *parser) restoreDepth(depth int) { p.depth = depth }

func (p *parser) peek() rune { return p.peekAt(0) }

// peekAt returns the character that starts this many bytes ahead.
func (p *parser) peekAt(offset int) rune {
	if p.at+offset >= len(p.text) {
		return end
	}
	r, _ := utf8.DecodeRuneInString(p.text[p.at+offset:])
	return r
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.text[p.at:])
	if size == 0 || r == 0 || r == utf8.RuneError && size == 1 {
		p.unexpected()
	}
	p.at += size
	return r
}

func (p *parser) sees(token string) bool { return strings.HasPrefix(p.text[p.at:], token) }

func (p *parser) accept(token string) bool {
	found := p.sees(token)
	if found {
		p.at += len(token)
	}
	return found
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.unexpected()
	}
}

func (p *parser) takeWhile(belongs func(rune) bool) string {
	start := p.at
	for p.peek() != end && belongs(p.peek()) {
		p.next()
	}
	return p.text[start:p.at]
}

// blanks skips blanks, comments and continued lines, and reports whether there were any.
func (p *parser) blanks() bool {
	for start := p.at; ; {
		switch {
		case p.accept(" "), p.accept("\t"), p.accept("`\r\n"), p.accept("`\n"):
		case p.sees("<#"):
			length := strings.Index(p.text[p.at+2:], "#>")
			if length < 0 {
				p.fail("a comment that does not end")
			}
			p.at += length + len("<##>")
		case p.sees("#"):
			comment := p.takeWhile(func(r rune) bool { return !isNewline(r) })
			if strings.HasPrefix(strings.ToLower(comment), "#requires") {
				p.fail("#requires, which can load modules,")
			}
		default:
			return p.at > start
		}
	}
}

// lines skips line ends as well as blanks.
func (p *parser) lines() {
	p.blanks()
	for isNewline(p.peek()) {
		p.next()
		p.blanks()
	}
}

// keyword returns the word ahead in lower case, if it is all letters and stands alone. It takes nothing.
func (p *parser) keyword() string {
	start := p.at
	word := p.takeWhile(isLetter)
	alone := endsWord(p.peek())
	p.at = start
	if !alone {
		return ""
	}
	return strings.ToLower(word)
}

// acceptKeyword takes a keyword, which may stand on a later line.
func (p *parser) acceptKeyword(word string) bool {
	start := p.at
	p.lines()
	if p.keyword() != word {
		p.at = start
		return false
	}
	p.at += len(word)
	return true
}

// number takes a number, or nothing.
func (p *parser) number() string {
	start := p.at
	if p.accept("0x") {
		if p.takeWhile(func(r rune) bool { return isDigit(r) || isLetter(r) && r|0x20 <= 'f' }) == "" {
			p.at = start
		}
	} else if p.takeWhile(isDigit) != "" && p.peek() == '.' && isDigit(p.peekAt(1)) {
		p.next()
		p.takeWhile(isDigit)
	}
	if p.at > start && strings.ContainsRune("kmgtKMGT", p.peek()) && p.peekAt(1)|0x20 == 'b' {
		p.at += len("kb")
	}
	if !endsWord(p.peek()) && !strings.ContainsRune("]+-*/%", p.peek()) && !p.sees("..") {
		p.at = start
	}
	return p.text[start:p.at]
}

func isNewline(r rune) bool { return r == '\n' || r == '\r' }

func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// isNamePart leaves out what lies past 16 bits, which PowerShell sees as two characters that are no letters.
func isNamePart(r rune) bool {
	return r == '_' || r <= 0xffff && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func isSingleQuote(r rune) bool { return r == '\'' || '\u2018' <= r && r <= '\u201b' }

func isDoubleQuote(r rune) bool { return r == '"' || '\u201c' <= r && r <= '\u201e' }

func isQuote(r rune) bool { return isSingleQuote(r) || isDoubleQuote(r) }

// isLongDash reports whether r is one of the other dashes that PowerShell takes for a hyphen.
func isLongDash(r rune) bool { return '\u2013' <= r && r <= '\u2015' }

// endsWord reports whether r ends a word that has no quotes.
func endsWord(r rune) bool { return r == end || strings.ContainsRune(" \t\r\n{}();,|&", r) }

// Plain respells the other dashes, quotes and blanks that PowerShell accepts as the usual ones.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case isLongDash(r):
			return '-'
		case isSingleQuote(r):
			return '\''
		case isDoubleQuote(r):
			return '"'
		case r == 0 || unicode.IsSpace(r) && !isNewline(r):
			return ' '
		}
		return r
	}, text)
}
