package shell

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
)

type parser struct {
	*syntax.Parser
	reader shallowReader
}

var parsers = sync.Pool{New: func() any { return &parser{Parser: syntax.NewParser(syntax.KeepComments(true))} }}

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
	p, _ := parsers.Get().(*parser)
	defer func() {
		if cause := recover(); cause != nil {
			file, err = &syntax.File{}, fmt.Errorf("the parser failed: %v", cause)
		}
	}()
	p.reader.Reset(text)
	file, err = p.Parse(&p.reader, "")
	parsers.Put(p)
	return file, err
}

// treeWork is what the tree of inner code costs, since it is held together with the trees around it.
func treeWork(text string) (work int) {
	for i := range len(text) {
		if strings.IndexByte(" \t\n;&|<>$`'\"", text[i]) >= 0 {
			work += program.StepWork / 2
		}
	}
	return work
}

// Source lowers shell code in the current shell.
func (w *walker) Source(code word, in stream) stream {
	text := w.Bounded(code)
	if !w.Spend(len(text)) || w.Nesting > 0 && !w.Spend(treeWork(text)) {
		return program.Unknown()
	}
	if !code.Value.Inert() {
		unknown := w.Opaque("shell code that is not fully known", code.From...)
		if strings.TrimSpace(strings.ReplaceAll(text, string(pattern.Any), "")) == "" {
			w.foreign = true
			return program.Unknown(unknown)
		}
	} else if len(code.From) > 0 {
		w.CodeFrom(code)
	}
	file, err := parse(text)
	if err != nil {
		w.Opaque("shell syntax that is not understood: "+err.Error(), code.From...)
		if len(text) > program.MaxSalvaged {
			w.StopLooking("a long script that does not parse: " + err.Error())
		}
		w.salvage(text)
		return program.Unknown()
	}
	if w.Standing >= action.Inner && len(text) > program.MaxFollowed {
		w.skim(file.Stmts)
		return program.Unknown()
	}
	if problem := misread(text, file); problem != "" {
		w.Opaque("shell syntax that shells read differently: "+problem, code.From...)
		w.salvagePieces(text)
	}
	if w.portable {
		if problem := unportable(file); problem != "" {
			w.Opaque("shell syntax that sh reads differently: "+problem, code.From...)
			w.salvagePieces(text)
		}
	}
	if w.started.text == nil {
		w.started.text = file
	}
	unseen := w.unseen
	w.unseen = action.Flow(unseen, code.From...)
	out := w.lines(file.Stmts, in)
	w.unseen = unseen
	return out
}
