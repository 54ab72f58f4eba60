package shell

import (
	"fmt"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// expansion builds the fields that one word expands to.
type expansion struct {
	fields  []word
	current word
	started bool // the current field exists, even if empty
	// whole is set where the result is one string: nothing is split or globbed.
	whole bool
	// asZsh leaves the values of variables unsplit and unglobbed.
	asZsh bool
	// differs is set once that would have changed the result.
	differs bool
	bracket bool // inside an unquoted [...]
}

func (e *expansion) text(s string) {
	if e.bracket {
		// What is quoted inside a bracket is part of the hole that stands for it.
		s = s[strings.IndexByte(s+"/", '/'):]
		e.bracket = s == ""
	}
	e.current.Value, e.started = e.current.Value+pattern.Value(s), true
}

func (e *expansion) from(sources []*action.Action) {
	e.current.From = action.Flow(e.current.From, sources...)
}

func (e *expansion) endField() {
	if e.started {
		e.fields = append(e.fields, e.current)
	}
	e.current, e.started, e.bracket = word{From: e.current.From}, false, false
}

func (e *expansion) joined() word { return e.current }

// unquoted adds literal text in which glob characters and, if escapes is set, backslashes are active.
func (e *expansion) unquoted(s string, escapes bool) {
	if !e.bracket && !strings.ContainsAny(s, "*?[\\\x01") {
		e.text(s)
		return
	}
	var out []byte
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '/':
			out, e.bracket = append(out, c), false
		case e.bracket:
			// Only the last bracket of the name is sure to close the class.
			name, _, _ := strings.Cut(s[i:], "/")
			e.bracket = c != ']' || strings.Contains(name[1:], "]")
		case c == '\\' && escapes && i+1 < len(s):
			i++
			out = append(out, s[i])
		case c == pattern.Any[0]:
			out, e.current.Splits = append(out, c), !e.whole
		case e.whole || c != '*' && c != '?' && c != '[' || c == '[' && s == "[" && !e.started:
			out = append(out, c)
		case c == '?':
			out, e.current.Many = append(out, pattern.One...), true
		case strings.HasPrefix(s[i:], "**/") && (i > 0 && s[i-1] == '/' || i == 0 && (e.current.Value == "" || strings.HasSuffix(string(e.current.Value), "/"))):
			i++
			out, e.current.Many = append(out, pattern.Deep...), true
		default:
			if e.bracket = c == '['; e.bracket {
				out = append(out, pattern.One...)
			}
			out, e.current.Many = append(out, pattern.Star...), true
		}
	}
	e.current.Value, e.started = e.current.Value+pattern.Value(out), true
}

// value adds the result of an expansion. Unquoted, it is split; a variable's is only in bash.
func (e *expansion) value(v word, quoted, isVariable bool) {
	e.from(v.From)
	text := string(v.Value)
	switch {
	case quoted || e.whole:
		e.text(text)
	case text == "":
	case !strings.ContainsAny(text, " \t\n*?[\x01"), isVariable && e.asZsh:
		// A name that a glob or mktemp gave is taken to hold no blank.
		e.text(text)
	default:
		e.differs = e.differs || isVariable && !v.Value.Has(pattern.Any)
		for text != "" {
			end := strings.IndexAny(text+" ", " \t\n")
			if end > 0 {
				e.unquoted(text[:end], false)
			}
			if end < len(text) {
				e.endField()
			}
			text = text[min(end+1, len(text)):]
		}
	}
}

// fields expands a command's words as bash does. Where zsh would give others, it returns those too.
func (w *walker) fields(words []*syntax.Word) (fields, inZsh []word) {
	e := expansion{fields: make([]word, 0, len(words))}
	w.expandAll(&e, words)
	if !e.differs {
		return e.fields, nil
	}
	zsh := expansion{asZsh: true}
	w.expandAll(&zsh, words)
	return e.fields, zsh.fields
}

func (w *walker) fieldsInEitherShell(words []*syntax.Word) []word {
	fields, inZsh := w.fields(words)
	return append(fields, inZsh...)
}

func (w *walker) expandAll(e *expansion, words []*syntax.Word) {
	for _, written := range words {
		if !hasBraces(written) {
			w.expand(e, written.Parts)
			continue
		}
		alternatives, ok := expandBraces(written)
		if !ok {
			w.opaque(fmt.Sprintf("braces that expand past the limit of %d words", maxWords))
			e.fields = append(e.fields, word{Value: pattern.Any, Splits: true})
		}
		for _, parts := range alternatives {
			w.expand(e, parts)
		}
	}
	if len(e.fields) > maxWords {
		w.opaque(fmt.Sprintf("more than the limit of %d words in one command", maxWords))
		e.fields = append(e.fields[:maxWords], word{Value: pattern.Any, Splits: true})
	}
}

func (w *walker) expand(e *expansion, parts []syntax.WordPart) {
	first := len(e.fields)
	if w.spend(stepWork) {
		w.parts(e, parts)
	}
	e.endField()
	e.current.From = nil
	for i := first; i < len(e.fields); i++ {
		w.checkGlob(&e.fields[i])
	}
}

// checkGlob makes a glob an unknown word if, on a live call, it matches a name that reads as an option.
func (w *walker) checkGlob(field *word) {
	disk := w.call.Place.Disk
	if !field.Many || disk == nil || !w.site.Local() || !pattern.IsHole(field.Value[0]) {
		return
	}
	first, _, _ := strings.Cut(string(field.Value), "/")
	for _, cwd := range w.cwds {
		matches, _ := disk.Glob(cwd + "/-" + pattern.Name)
		for _, match := range matches {
			if name := match[strings.LastIndexByte(match, '/')+1:]; pattern.Match(pattern.Value(first), pattern.Literal(name)) == pattern.Yes {
				field.Value, field.Splits = pattern.Any, true
			}
		}
	}
}

// scalar expands a word to one string, as on the right of an assignment.
func (w *walker) scalar(written *syntax.Word) word {
	e := expansion{whole: true}
	if written != nil {
		w.parts(&e, written.Parts)
	}
	return e.joined()
}

func (w *walker) parts(e *expansion, parts []syntax.WordPart) {
	for i, part := range parts {
		lit, isLiteral := part.(*syntax.Lit)
		if !isLiteral {
			w.part(e, part, false)
			w.checkSuffix(e, parts[i:], false)
			continue
		}
		text := lit.Value
		if i == 0 {
			text = w.wordStart(e, text, len(parts) == 1)
		}
		w.checkLiteral(text, parts[i+1:])
		if text != "" {
			e.unquoted(text, true)
		}
	}
}

// wordStart handles what is special at the start of a word, and returns the rest of its text.
func (w *walker) wordStart(e *expansion, text string, alone bool) string {
	if len(text) > 1 && text[0] == '=' && text[1] != '=' && text[1] != '~' || text == "=" && !alone {
		w.opaque("a word that starts with =, which zsh replaces by a program's path")
	}
	// bash expands the tilde of `of=~/x` too. Other programs' shells do not, and then it names nothing of note.
	if name, value, ok := strings.Cut(text, "=~/"); ok && syntax.ValidName(name) {
		e.text(name + "=")
		text = "~/" + value
	}
	if !strings.HasPrefix(text, "~") {
		return text
	}
	prefix, _, slash := strings.Cut(text, "/")
	switch {
	case prefix == "~" && (slash || alone):
		e.value(w.lookup("HOME"), true, false)
	case prefix == "~+" && (slash || alone):
		e.value(w.lookup("PWD"), true, false)
	case strings.HasSuffix(string(w.call.Home()), "/"+prefix[1:]):
		e.text(string(w.call.Home()))
	default:
		e.text("/" + string(pattern.Any))
	}
	return text[len(prefix):]
}

// checkLiteral refuses the expansions of zsh that the parser takes for plain text.
func (w *walker) checkLiteral(text string, following []syntax.WordPart) {
	if text != "$" || len(following) == 0 {
		for i := strings.IndexByte(text, '$'); i >= 0 && i+1 < len(text); i++ {
			if text[i] == '\\' {
				i++
			} else if text[i] == '$' && (i == 0 || text[i-1] != '\\') && zshFlag(text[i+1:]) {
				w.opaque("an expansion that only zsh has")
			}
		}
	} else if next, ok := following[0].(*syntax.Lit); ok && zshFlag(next.Value) {
		w.opaque("an expansion that only zsh has")
	}
}

func zshFlag(text string) bool {
	rest := strings.TrimLeft(text, "=~^+")
	return len(rest) < len(text) && rest != "" && (syntax.ValidName(rest[:1]) || strings.ContainsAny(rest[:1], "0123456789@*"))
}

// checkSuffix handles `$x[1]` and `$x:h`, which in zsh change the value of the first part.
func (w *walker) checkSuffix(e *expansion, parts []syntax.WordPart, quoted bool) {
	param, ok := parts[0].(*syntax.ParamExp)
	if !ok || !param.Short || len(parts) == 1 {
		return
	}
	next, ok := parts[1].(*syntax.Lit)
	if !ok {
		return
	}
	if subscript, ok := strings.CutPrefix(next.Value, "["); ok {
		if index, _, closed := strings.Cut(subscript, "]"); !closed || strings.Trim(index, "0123456789,-") != "" {
			w.opaque("a subscript that zsh would evaluate")
		}
	} else if len(next.Value) < 2 || next.Value[0] != ':' || !strings.Contains("aAcehlpPqQrsStuxgfFwW&", next.Value[1:2]) {
		return
	}
	e.value(word{Value: pattern.Any}, quoted, false)
}

func (w *walker) part(e *expansion, part syntax.WordPart, quoted bool) {
	switch part := part.(type) {
	case *syntax.SglQuoted:
		if part.Dollar {
			e.text(string(decodeEscapes(part.Value)))
		} else {
			e.text(part.Value)
		}
	case *syntax.DblQuoted:
		w.doubleQuoted(e, part)
	case *syntax.ParamExp:
		w.parameter(e, part, quoted)
	case *syntax.CmdSubst:
		out := w.subshell(func() stream { return w.nested(func() stream { return w.list(part.Stmts, w.stdin.consumed()) }) })
		if part.TempFile || part.ReplyVar {
			w.opaque("a substitution that runs in the current shell")
		}
		e.value(word{Value: pattern.Value(strings.TrimRight(string(out.text), "\n")), From: out.from}, quoted, false)
	case *syntax.ArithmExp:
		w.arithmetic(part.X)
		e.text(string(pattern.Number))
	case *syntax.ProcSubst:
		w.processSubstitution(e, part)
	case *syntax.ExtGlob:
		w.opaque("an extended glob")
		w.salvagePieces(part.Pattern.Value)
		e.value(word{Value: pattern.Any}, quoted, false)
	default:
		w.opaque(fmt.Sprintf("shell syntax that is not handled: %T", part))
	}
	if !w.spend(len(e.current.Value)) || len(e.current.Value) > MaxSize {
		e.current.Value = pattern.Any
	}
}

func (w *walker) doubleQuoted(e *expansion, quoted *syntax.DblQuoted) {
	if quoted.Dollar {
		// bash translates $"…", and zsh keeps the dollar.
		e.text(string(pattern.Any))
	}
	if len(quoted.Parts) == 0 {
		e.text("")
	}
	for i, part := range quoted.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			w.checkLiteral(lit.Value, quoted.Parts[i+1:])
			e.text(unescape(lit.Value, "$`\\\""))
		} else {
			w.part(e, part, true)
			w.checkSuffix(e, quoted.Parts[i:], true)
		}
	}
}

// processSubstitution gives the name of a descriptor, through which data flows in or out.
func (w *walker) processSubstitution(e *expansion, subst *syntax.ProcSubst) {
	number := strconv.Itoa(1000 + len(w.call.Actions))
	e.text("/dev/fd/" + number)
	if subst.Op == syntax.CmdIn {
		out := w.subshell(func() stream { return w.nested(func() stream { return w.list(subst.Stmts, w.stdin.consumed()) }) })
		e.from(out.from)
		return
	}
	// The pipe is an action only so that what is later written to it reaches the commands inside.
	pipe := w.action(action.Tool, "pipe")
	pipe.Standing = max(pipe.Standing, action.Incidental)
	in := unknownOutput(w.call.Add(pipe))
	in.redirected = true
	w.keepOpen(number, in.from)
	w.subshell(func() stream { return w.nested(func() stream { return w.list(subst.Stmts, in) }) })
}

// unescape drops the backslash before each of the special characters.
func unescape(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		out = append(out, text[i])
	}
	return string(out)
}

// decodeEscapes reads the escapes of $'…' and printf. From the first that shells may read
// differently, the text is unknown.
func decodeEscapes(text string) pattern.Value {
	var out []byte
	for {
		plain, rest, found := strings.Cut(text, `\`)
		if out = append(out, plain...); !found {
			return pattern.Value(out)
		}
		if text = `\` + rest; rest != "" && strings.IndexByte(`'"eE`, rest[0]) >= 0 {
			out, text = append(out, "'\"\x1b\x1b"[strings.IndexByte(`'"eE`, rest[0])]), rest[1:]
			continue
		}
		r, multibyte, tail, err := strconv.UnquoteChar(text, 0)
		if err != nil || r <= rune(pattern.Deep[0]) {
			return pattern.Value(out) + pattern.Any
		}
		if text = tail; multibyte {
			out = append(out, string(r)...)
		} else {
			out = append(out, byte(r))
		}
	}
}
