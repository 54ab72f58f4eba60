package shell

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/pattern"
)

var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.KeepComments(true)) }}

// maxParseFrames bounds the parser's recursion, since a stack overflow cannot be recovered.
// It admits over a hundred levels of brackets.
const maxParseFrames = 4000

var errTooDeep = errors.New("it nests past the limit")

// shallowReader fails once the parser that reads it has recursed too far.
type shallowReader struct {
	strings.Reader
}

func (r *shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if r.Len() < int(r.Size()) && r.Len() > 0 && runtime.Callers(maxParseFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}

// parse returns the statements before the first error.
func parse(text string) (file *syntax.File, err error) {
	parser, _ := parsers.Get().(*syntax.Parser)
	defer func() {
		if cause := recover(); cause != nil {
			file, err = &syntax.File{}, fmt.Errorf("the parser failed: %v", cause)
		}
	}()
	var reader shallowReader
	reader.Reset(text)
	file, err = parser.Parse(&reader, "")
	parsers.Put(parser)
	return file, err
}

// source lowers shell code in the current shell.
func (w *walker) source(code word, in stream) stream {
	text := string(code.Value)
	if len(text) > MaxSize {
		w.opaque(fmt.Sprintf("the command is longer than the limit of %d bytes", MaxSize))
		text = text[:MaxSize]
	}
	if !w.spend(len(text)) {
		return unknownOutput()
	}
	if !code.Value.Inert() {
		unknown := w.opaque("shell code that is not fully known", code.From...)
		if strings.TrimSpace(strings.ReplaceAll(text, string(pattern.Any), "")) == "" {
			w.foreign = true
			return unknownOutput(unknown)
		}
	} else if len(code.From) > 0 {
		w.codeFrom(code)
	}
	file, err := parse(text)
	if err != nil {
		w.opaque("shell syntax that is not understood: "+err.Error(), code.From...)
		w.salvage(text)
		return unknownOutput()
	}
	if problem := misread(text, file); problem != "" {
		w.opaque("shell syntax that shells read differently: "+problem, code.From...)
		w.salvagePieces(text)
	}
	return w.list(file.Stmts, in)
}

// salvage matches what can be understood of text that does not parse, so that a stray quote hides nothing.
func (w *walker) salvage(text string) {
	for _, ending := range [...]string{"'", `"`, ")", "`"} {
		if file, err := parse(text + ending); err == nil {
			w.subshell(func() stream { return w.list(file.Stmts, unknownOutput()) })
			break
		}
	}
	w.salvagePieces(text)
}

// salvagePieces reads each line by itself, or failing that each stretch between operators.
func (w *walker) salvagePieces(text string) {
	unquote := strings.NewReplacer(`"`, "", "'", "", "#", "", "\r", " ", "\x00", "", "<<", " ")
	w.subshell(func() stream {
		for line := range strings.Lines(text) {
			if file, err := parse(line); err == nil && misread(line, file) == "" {
				w.list(file.Stmts, unknownOutput())
				continue
			}
			for piece := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }) {
				w.salvagePiece(piece, unquote)
			}
			if !w.spend(stepWork) {
				break
			}
		}
		return stream{}
	})
}

func (w *walker) salvagePiece(piece string, unquote *strings.Replacer) {
	for {
		first, rest, _ := strings.Cut(strings.TrimSpace(piece), " ")
		if !syntax.IsKeyword(first) && first != "repeat" {
			break
		}
		piece = rest
	}
	if !w.spend(stepWork) {
		return
	}
	file, err := parse(piece)
	if err != nil {
		file, err = parse(strings.TrimRight(unquote.Replace(piece), `\}<> `))
	}
	if err == nil {
		w.list(file.Stmts, unknownOutput())
	}
}

// misread says why bash or zsh might see commands in text that the parser did not, or "".
// What can be told from one word is checked where that word is expanded.
func misread(text string, file *syntax.File) string {
	switch {
	case strings.ContainsAny(text, "\r\x00"):
		return "a carriage return or NUL"
	case !strings.ContainsAny(text, "#`") && !strings.Contains(text, "<<"):
		return ""
	}
	problem := ""
	syntax.Walk(file, func(node syntax.Node) bool {
		if problem != "" {
			return false
		}
		switch node := node.(type) {
		case *syntax.Comment:
			problem = misreadComment(text, node)
		case *syntax.CmdSubst:
			if node.Backquotes && strings.ContainsAny(between(text, node.Left.Offset()+1, node.Right.Offset()), "`\\#\n") {
				problem = "an escape, comment or line break between backquotes"
			}
		case *syntax.Redirect:
			if node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc {
				problem = misreadHeredoc(text, node)
			}
		}
		return true
	})
	return problem
}

func between(text string, start, end uint) string {
	end = min(end, uint(len(text)))
	return text[min(start, end):end]
}

func misreadComment(text string, comment *syntax.Comment) string {
	at := min(int(comment.Hash.Offset()), len(text))
	line, _, _ := strings.Cut(text[at:], "\n")
	switch {
	case at > 0 && !strings.Contains(" \t\n;", text[at-1:at]), strings.HasSuffix(text[:at], "\\\n"):
		return "a # that may not start a comment"
	case strings.HasSuffix(line, `\`):
		return "a comment that ends in a backslash"
	}
	return ""
}

// heredocEnd returns a heredoc's delimiter, if it is a plain word that is bare or wholly quoted.
func heredocEnd(r *syntax.Redirect) (end string, quoted, ok bool) {
	if len(r.Word.Parts) != 1 {
		return "", false, false
	}
	switch part := r.Word.Parts[0].(type) {
	case *syntax.Lit:
		end, quoted = strings.CutPrefix(part.Value, `\`)
	case *syntax.SglQuoted:
		if quoted = true; !part.Dollar {
			end = part.Value
		}
	case *syntax.DblQuoted:
		if quoted = true; !part.Dollar {
			end = (&syntax.Word{Parts: part.Parts}).Lit()
		}
	}
	return end, quoted, end != "" && !strings.ContainsAny(end, "\\$`\"'()\n\t") && pattern.Value(end).Known()
}

func misreadHeredoc(text string, r *syntax.Redirect) string {
	end, quoted, ok := heredocEnd(r)
	if !ok {
		return "a heredoc's delimiter is not a plain word"
	}
	if r.Hdoc == nil {
		return ""
	}
	// The body runs up to and including the line of its delimiter.
	body := between(text, r.Hdoc.Pos().Offset(), r.Hdoc.End().Offset())
	joined, lines := "", strings.Split(body, "\n")
	for i, line := range lines {
		trimmed := strings.TrimLeft(joined+line, "\t")
		switch {
		case !quoted && strings.HasSuffix(line, `\`):
			joined = (joined + line[:len(line)-1])[:min(len(joined)+len(line)-1, 256+len(end))]
			continue
		case joined != "" && (trimmed == end || strings.TrimLeft(line, "\t") == end):
			return "a heredoc's delimiter follows a line continuation"
		case i < len(lines)-1 && strings.HasPrefix(trimmed, end) && strings.ContainsAny(trimmed, ")`"):
			return "a line of a heredoc starts with its delimiter"
		case i < len(lines)-1 && (line == end || r.Op == syntax.DashHdoc && trimmed == end):
			return "a heredoc's delimiter stands inside a substitution"
		}
		joined = ""
	}
	return ""
}
