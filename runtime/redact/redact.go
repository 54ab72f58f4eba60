// Package redact removes credentials from text that leaves the hook: prompts, logs and reports.
//
// It reads the text once, without regexps, since the hook calls it for every line of the log.
// A value that is a variable or runs a command stays, because a reader must see what a call does.
package redact

import "strings"

// Mark stands where a credential was.
const Mark = "[redacted]"

// Text returns text with each credential replaced by Mark. Text without one is returned as it is.
func Text(text string) string {
	s := scanner{text: text}
	if s.scan(); s.copied == 0 {
		return text
	}
	return string(append(s.out, text[s.copied:]...))
}

func (s *scanner) scan() {
	for text := s.text; s.at < len(text); {
		switch c := text[s.at]; {
		case isWordByte(c):
			s.word()
		case c == '\\' && s.at+1 < len(text) && strings.IndexByte("nrt\n", text[s.at+1]) >= 0:
			s.at += 2 // an escape in JSON, or a continued line
		case c == '\n' || c == ';' || c == '|':
			s.program, s.at = "", s.at+1
		case c >= 0xE0:
			s.chinese()
		default:
			s.at++
		}
	}
}

type scanner struct {
	text    string
	at      int
	out     []byte // text[:copied], redacted
	copied  int
	tried   int    // the bytes of all the values that were looked at
	program string // the last program of this command that takes a password in a short flag
	setting bool   // the last word was `set`, as in `aws configure set NAME VALUE`
}

// span is a part of the text. The zero span is none.
type span struct{ start, end int }

// hide replaces a span, and moves past it. It reports whether there was one.
func (s *scanner) hide(secret span) bool {
	if secret.end <= secret.start || secret.start < s.copied {
		return false
	}
	if strings.HasPrefix(s.text[secret.start:], Mark) {
		s.at = secret.start + len(Mark)
		return true
	}
	s.out = append(append(s.out, s.text[s.copied:secret.start]...), Mark...)
	s.copied, s.at = secret.end, secret.end
	return true
}

func (s *scanner) word() {
	start := s.at
	s.at = s.while(start, isWordByte)
	word, setting := s.text[start:s.at], s.setting
	s.setting = word == "set" || word == "config" || word == "setenv" || word == "ENV" || setting && (word[0] == '-' || s.blanks(s.at) == s.at)
	if s.hide(s.token(start)) || s.hide(s.privateKey(word)) || s.hide(s.webhook(word)) {
		return
	}
	whole := s.text
	if s.tried > maxPasses*(len(whole)+lookAhead) {
		s.text = whole[:min(len(whole), s.at+lookAhead)]
	}
	s.after(word, start, setting)
	reachedCut := s.copied == len(s.text)
	if s.text = whole; reachedCut {
		s.copied = s.bareEnd(s.copied)
		s.at = s.copied
	}
}

// Values can nest, as in key=key=key=…, and reading each to its end would take quadratic time.
// So once they add up to maxPasses times the text, a value is judged by its first lookAhead bytes.
const (
	maxPasses = 16
	lookAhead = 128
)

// after hides the credential that a word announces.
func (s *scanner) after(word string, start int, setting bool) {
	switch {
	case strings.HasPrefix(s.text[s.at:], "://"):
		s.hide(s.userInfo(s.at + len("://")))
	case word[0] == '-' && s.hide(s.programFlag(start)):
	case s.hide(s.named(word, start, setting)), s.hide(s.introduced(word)), s.hide(s.piped(word)):
	case passwordFlags(word) != "":
		if word != "login" || s.program == "" {
			s.program = word
		}
	}
}

// while returns the first position from at whose byte is not accepted.
func (s *scanner) while(at int, accepts func(byte) bool) int {
	for at < len(s.text) && accepts(s.text[at]) {
		at++
	}
	return at
}

// skip moves past the first of the prefixes that stands at a position.
func (s *scanner) skip(at int, prefixes ...string) int {
	for _, prefix := range prefixes {
		if len(s.text)-at >= len(prefix) && strings.EqualFold(s.text[at:at+len(prefix)], prefix) {
			return at + len(prefix)
		}
	}
	return at
}

func (s *scanner) blanks(at int) int {
	for {
		next := s.skip(at, " ", "\t", "\\\n")
		if next == at {
			return at
		}
		at = next
	}
}

func (s *scanner) quote(at int) int { return s.skip(at, `"`, `'`, `\"`, `\'`, `\\\"`, `$'`) }

// value returns the quoted or bare value at a position, without its quotes.
func (s *scanner) value(at int) span {
	start := s.quote(at)
	if start == at {
		return s.literal(span{at, s.bareEnd(at)})
	}
	quote := strings.TrimPrefix(s.text[at:start], "$")
	for end := start; end < len(s.text) && s.text[end] != '\n'; end++ {
		if strings.HasPrefix(s.text[end:], quote) {
			return s.literal(span{start, end})
		}
		if quote == `"` && s.text[end] == '\\' {
			end++
		}
	}
	return s.literal(span{start, s.bareEnd(start)})
}

func (s *scanner) bareEnd(at int) int {
	inURL := at > 0 && s.inQuery(at)
	for ; at < len(s.text); at++ {
		switch c := s.text[at]; {
		case c == '\\' && s.quote(at) == at && s.skip(at, `\n`, "\\\n") == at && at+1 < len(s.text):
			at++
		case c == '&' && !inURL && at+1 < len(s.text) && isWordByte(s.text[at+1]) && s.insideQuotes(at):
		case c <= ' ' || strings.IndexByte("\"'`\\;|&<>)", c) >= 0:
			return at
		case (c == ',' || c == '}') && (at+1 == len(s.text) || !isWordByte(s.text[at+1])):
			return at
		}
	}
	return at
}

// inQuery reports whether the value at a position belongs to a parameter such as `?name=` or `&name=`.
func (s *scanner) inQuery(at int) bool {
	for at--; at > 0 && isWordByte(s.text[at-1]); at-- {
	}
	return at > 0 && (s.text[at-1] == '?' || s.text[at-1] == '&')
}

// insideQuotes reports whether a quote ends the word at a position, which is then no shell syntax.
func (s *scanner) insideQuotes(at int) bool {
	const longestPassword = 128
	rest := s.text[at:min(len(s.text), at+longestPassword)]
	end := strings.IndexAny(rest, " \n=\"'")
	return end >= 0 && (rest[end] == '"' || rest[end] == '\'')
}

// literal returns the span if it can be a credential itself.
func (s *scanner) literal(value span) span {
	text := s.text[value.start:value.end]
	s.tried += len(text)
	if strings.Contains(text, "$(") || strings.Count(text, "`") > 1 || isVariable(text) {
		return span{}
	}
	switch text {
	case "true", "false", "null", "None", "nil", "{", "[", "=":
		return span{}
	}
	return value
}

func isVariable(text string) bool {
	name, ok := strings.CutPrefix(text, "$")
	if strings.HasPrefix(name, "{") {
		return ok && !strings.Contains(name, ":-") && !strings.Contains(name, ":=")
	}
	return ok && (name == "" || !isDigit(name[0]) || len(name) == 1) &&
		(name == strings.ToUpper(name) || name == strings.ToLower(name)) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r > 'z' || !isWordByte(byte(r)) })
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' || c == '.' }

func isBase64(c byte) bool { return isLetter(c) || isDigit(c) || c == '+' || c == '/' || c == '=' }
