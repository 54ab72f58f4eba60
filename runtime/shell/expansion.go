package shell

import (
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
)

// expansion builds the fields that one word expands to.
type expansion struct {
	fields  []word
	current word // its Value is in pieces, once there are several
	pieces  []byte
	size    int  // of all the text so far
	started bool // the current field exists, even if empty
	// whole is set where the result is one string: nothing is split or globbed.
	whole bool
	// asZsh leaves the values of variables unsplit and unglobbed.
	asZsh bool
	// differs is set once bash has split or globbed a value that zsh would leave alone.
	differs bool
	// unknown is set if shells disagree on the current field, past its first known bytes.
	unknown    bool
	known      int
	bareNumber bool // a NumberOrNothing was not quoted
	bracket    bool // inside an unquoted [...]
}

func (e *expansion) text(s string) {
	if e.bracket && !pattern.Value(s).Has(pattern.Any) {
		// What is quoted inside a bracket is part of the hole that stands for it.
		s = s[strings.IndexByte(s+"/", '/'):]
		e.bracket = s == ""
	}
	e.add(s)
}

func (e *expansion) add(s string) {
	e.started, e.size, e.current.Processes = true, e.size+len(s), nil
	switch {
	case len(e.pieces) > 0:
		e.pieces = append(e.pieces, s...)
	case e.current.Value == "":
		e.current.Value = pattern.Value(s)
	case s != "":
		e.pieces = append(append(e.pieces, e.current.Value...), s...)
	}
}

// startsName reports whether the next text starts a name of a path.
func (e *expansion) startsName() bool {
	if len(e.pieces) > 0 {
		return e.pieces[len(e.pieces)-1] == '/'
	}
	return e.current.Value == "" || strings.HasSuffix(string(e.current.Value), "/")
}

func (e *expansion) from(sources []*action.Action) {
	e.current.From = action.Flow(e.current.From, sources...)
}

func (e *expansion) endField() {
	if e.started {
		e.fields = append(e.fields, e.joined())
	}
	e.current, e.pieces, e.started, e.bracket, e.unknown = word{From: e.current.From}, e.pieces[:0], false, false, false
}

func (e *expansion) joined() word {
	field := e.current
	if len(e.pieces) > MaxSize {
		field.Value = pattern.Any
	} else if len(e.pieces) > 0 {
		field.Value = pattern.Value(e.pieces)
	}
	if e.unknown {
		field.Value, field.Processes = field.Value[:min(e.known, len(field.Value))]+pattern.Any, nil
	}
	return field
}

func (e *expansion) length() int { return max(len(e.pieces), len(e.current.Value)) }

// forgetAfter makes the current field unknown past its first bytes.
func (e *expansion) forgetAfter(known int) {
	if !e.unknown {
		e.unknown, e.known = true, known
	}
}

// unquoted adds literal text in which glob characters and, if escapes is set, backslashes are active.
func (e *expansion) unquoted(s string, escapes bool) {
	e.bareNumber = e.bareNumber || pattern.Value(s).Has(program.NumberOrNothing)
	if !e.bracket && !strings.ContainsAny(s, "*?[\\\x01") {
		e.text(s)
		return
	}
	var out []byte
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '/':
			out, e.bracket = append(out, c), false
		case c == pattern.Any[0]:
			out, e.current.Splits = append(out, c), !e.whole
		case e.bracket:
			// Only the last bracket of the name is sure to close the class.
			if c == ']' {
				next := strings.IndexAny(s[i+1:], "]/")
				e.bracket = next >= 0 && s[i+1+next] == ']'
			}
		case c == '\\' && escapes && i+1 < len(s):
			i++
			out = append(out, s[i])
		case e.whole || c != '*' && c != '?' && c != '[' || c == '[' && s == "[" && !e.started:
			out = append(out, c)
		case c == '?':
			out, e.current.Many = append(out, pattern.One...), true
		case strings.HasPrefix(s[i:], "**/") && (i > 0 && s[i-1] == '/' || i == 0 && e.startsName()):
			i++
			out, e.current.Many = append(out, pattern.Deep...), true
		default:
			e.bracket = c == '['
			if e.bracket {
				out = append(out, pattern.One...)
			}
			out, e.current.Many = append(out, pattern.Star...), true
		}
	}
	e.add(string(out))
}

// value adds the result of an expansion. Unquoted, it is split; a variable's is only in bash.
func (e *expansion) value(v word, quoted, isVariable bool) {
	e.from(v.From)
	text, alone := string(v.Value), !e.started
	e.bareNumber = e.bareNumber || !quoted && v.Value.Has(program.NumberOrNothing)
	switch {
	case quoted || e.whole:
		e.text(text)
	case text == "":
	case !strings.ContainsAny(text, " \t\n*?[\x01"), isVariable && e.asZsh && !v.Value.Has(pattern.Any):
		e.text(text)
	case isVariable && e.asZsh:
		e.unquoted(string(pattern.Any), false)
	default:
		e.differs = e.differs || isVariable && (!v.Value.Has(pattern.Any) || strings.ContainsAny(text, " \t\n"))
		for text != "" && len(e.fields) <= maxWords {
			end := strings.IndexAny(text, " \t\n")
			if end < 0 {
				end = len(text)
			}
			if end > 0 {
				e.unquoted(text[:end], false)
			}
			if end < len(text) {
				e.endField()
			}
			text = text[min(end+1, len(text)):]
		}
	}
	if alone {
		e.current.Processes = v.Processes
	}
}

// ifMissing covers a number that may be missing, as from `$(wc -l <file)`. If the fields hold just one, it
// returns them as they are without it. If they hold more, it makes those fields unknown, and returns nil.
func (e *expansion) ifMissing(alone, isCommand bool) []word {
	count, at := 0, 0
	for i := range e.fields {
		if n := strings.Count(string(e.fields[i].Value), string(program.NumberOrNothing)); n > 0 {
			count, at = count+n, i
		}
	}
	switch {
	case count == 0:
		return nil
	case count > 1 && alone && isCommand && slices.Contains([]pattern.Value{"echo", "test", "["}, e.fields[0].Value):
		return nil // these do no harm, however their words shift
	case count > 1 || !alone:
		for i := range e.fields {
			if field := &e.fields[i]; field.Value.Has(program.NumberOrNothing) {
				field.Value, field.Splits = pattern.Any, field.Splits || e.bareNumber
			}
		}
		return nil
	}
	other := slices.Clone(e.fields)
	other[at].Value = program.WithoutNumbers(other[at].Value)
	if other[at].Value == "" && e.bareNumber {
		return slices.Delete(other, at, at+1)
	}
	return other
}
