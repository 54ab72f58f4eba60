package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/internal/program"
)

// salvage matches what can be understood of text that does not parse, so that a stray quote hides nothing.
func (w *walker) salvage(text string) {
	text = text[:min(len(text), program.MaxSalvaged)]
	for _, ending := range [...]string{"'", `"`, ")", "`"} {
		if file, err := parse(text + ending); err == nil {
			w.Subshell(func() stream { return w.list(file.Stmts, program.Unknown()) })
			break
		}
	}
	w.salvagePieces(text)
}

// salvagePieces reads each line by itself, or failing that each stretch between operators.
func (w *walker) salvagePieces(text string) {
	text = text[:min(len(text), program.MaxSalvaged)]
	if !w.Spend(program.StepWork + len(text)) {
		return
	}
	w.Subshell(func() stream {
		return w.Nested(func() stream {
			for line := range strings.Lines(text) {
				if w.Spend(program.StepWork) {
					w.salvageLine(line)
				}
			}
			return stream{}
		})
	})
}

func (w *walker) salvageLine(line string) {
	if file, err := parse(line); err == nil && misread(line, file) == "" {
		w.list(file.Stmts, program.Unknown())
		return
	}
	for piece := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }) {
		w.salvagePiece(piece)
	}
}

func (w *walker) salvagePiece(piece string) {
	for {
		first, rest, _ := strings.Cut(strings.TrimSpace(piece), " ")
		if !syntax.IsKeyword(first) && first != "repeat" {
			break
		}
		piece = rest
	}
	if !w.Spend(program.StepWork) {
		return
	}
	file, err := parse(piece)
	if err != nil {
		unquote := strings.NewReplacer(`"`, "", "'", "", "#", "", "\r", " ", "\x00", "", "<<", " ")
		file, err = parse(strings.TrimRight(unquote.Replace(piece), `\}<> `))
	}
	if err == nil {
		w.list(file.Stmts, program.Unknown())
	}
}
