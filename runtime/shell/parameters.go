package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
)

// Expand returns a parameter's value. One that the call did not set comes from the environment.
func (w *walker) Expand(name string) word {
	if v := w.variable(name); v != nil {
		return v.word
	}
	switch name {
	case "?", "$", "#", "PPID":
		return word{Value: pattern.Number}
	case "RANDOM", "SECONDS", "LINENO", "UID", "EUID":
		if !w.portable {
			return word{Value: pattern.Number}
		}
		return word{Value: program.NumberOrNothing}
	case "!":
		return word{Value: program.NumberOrNothing, Processes: program.Jobs}
	case "BASHPID", "PIPESTATUS", "pipestatus", "EPOCHSECONDS":
		return word{Value: program.NumberOrNothing}
	case "HOME":
		if !w.scrubbed {
			return word{Value: w.Call.Home()}
		}
	case "PWD":
		return word{Value: w.pwd()}
	case "USERPROFILE":
		if w.Call.Place.OS == "windows" && !w.scrubbed {
			return word{Value: w.Call.Home()}
		}
	case "TMPDIR", "TEMP", "TMP":
		if w.Call.Place.OS == "windows" && w.Site.Local() && !w.scrubbed {
			return word{Value: "/tmp"} // Git Bash's name for the user's temporary folder
		}
		if temp := w.Call.Place.Temp; name == "TMPDIR" && len(temp) > 0 && w.Site.Local() && !w.scrubbed {
			return word{Value: pattern.Literal(temp[0])}
		}
	case "@", "*":
		return program.JoinWords(w.positional())
	}
	if n, err := strconv.Atoi(name); err == nil && n > 0 && w.hasParams {
		if n > len(w.params) {
			return word{}
		}
		return w.params[n-1]
	}
	if !syntax.ValidName(name) {
		return word{Value: pattern.Any, From: program.JoinWords(w.params).From}
	}
	return word{Value: pattern.Any, From: w.readVariable(name)}
}

// readVariable records the use of an environment variable, once for each place and standing.
func (w *walker) readVariable(name string) []*action.Action {
	read := w.NewAction(action.Variable, pattern.Value(name))
	if w.Standing < action.Inner {
		read.From = w.loaded
	}
	for i, earlier := range w.Call.Actions {
		if earlier.Kind == action.Variable && earlier.Subject == read.Subject && earlier.Site == read.Site &&
			earlier.Standing == read.Standing && earlier.Parent == read.Parent && earlier.Command == nil && same(earlier.From, read.From) {
			return w.Call.Actions[i : i+1 : i+1]
		}
	}
	return []*action.Action{w.Call.Add(read)}
}

func (w *walker) pwd() pattern.Value {
	if len(w.Cwds) > 1 {
		return "/" + pattern.Any
	}
	return w.Cwds[0]
}

// positional returns $1, $2… as words, of which some may stand for several.
func (w *walker) positional() []word {
	if w.hasParams {
		return w.params
	}
	return []word{{Value: pattern.Any, Splits: true, From: program.JoinWords(w.params).From}}
}

func (w *walker) setParams(params []word) {
	w.params, w.hasParams = params, !slices.ContainsFunc(params, func(p word) bool { return p.Many || p.Splits })
}

// variableValue adds a variable's value. Unquoted, a name that a glob gave is unknown if a file
// that the glob may match would be split, or globbed again.
func (w *walker) variableValue(e *expansion, v word, quoted bool) {
	if !quoted && !e.whole && (v.Value.Has(pattern.Star) || v.Value.Has(pattern.One)) && !v.Value.Has(pattern.Any) {
		for _, cwd := range w.Cwds {
			glob := w.Call.Place.Clean(cwd, v.Value)
			var names []string
			if w.Live() && !pattern.Floats(glob) {
				listing := w.Listing(glob)
				names = slices.Clip(listing.Matches)
				if listing.Coverage == action.CutShort {
					v.Value = pattern.Any
				}
			}
			for _, write := range w.Call.Writers(glob) {
				names = append(names, string(write.Subject))
			}
			if slices.ContainsFunc(names, func(name string) bool { return strings.ContainsAny(strings.TrimPrefix(name, string(cwd)), " \t\n*?[") }) {
				v.Value = pattern.Any
			}
		}
	}
	e.value(v, quoted, true)
}

func (w *walker) parameter(e *expansion, p *syntax.ParamExp, quoted bool) {
	if p.Param == nil || p.Excl || p.Names != 0 || p.Width || p.Flags != nil || len(p.Modifiers) > 0 {
		e.value(word{Value: pattern.Any, From: []*action.Action{w.Opaque("an indirect or flagged parameter expansion")}}, quoted, false)
		return
	}
	name := p.Param.Value
	plain := !p.Length && p.Slice == nil && p.Repl == nil && p.Exp == nil
	all := name == "@" || name == "*" && !quoted
	if index, ok := p.Index.(*syntax.Word); ok && (index.Lit() == "@" || index.Lit() == "*") {
		all = true
	} else {
		w.subscript(p.Index)
	}
	switch {
	case p.Length:
		e.text(string(pattern.Number))
	case all && plain && p.Index == nil && !e.whole && w.hasParams:
		for i, param := range w.params {
			if i > 0 {
				e.endField()
			}
			w.variableValue(e, param, quoted)
		}
	case all && plain && w.lookupIsNumber(name):
		e.value(word{Value: program.NumberOrNothing}, false, false)
	case all:
		e.value(word{Value: pattern.Any, From: w.operate(p).From}, false, false)
	case p.Index != nil && !w.lookupIsNumber(name):
		e.value(word{Value: pattern.Any, From: w.operate(p).From}, quoted, false)
	default:
		w.variableValue(e, w.operate(p), quoted)
	}
}

func (w *walker) lookupIsNumber(name string) bool {
	return strings.EqualFold(name, "PIPESTATUS") && w.variable(name) == nil
}

// operate applies an expansion's operator, where the result can be known.
func (w *walker) operate(p *syntax.ParamExp) word {
	name := p.Param.Value
	if p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull) {
		// The variable's own value is not used.
		return word{Value: pattern.Any, From: w.operand(p.Exp.Word).From}
	}
	value := w.Expand(name)
	unknown := word{Value: pattern.Any, From: value.From}
	switch {
	case p.Slice != nil:
		w.arithmetic(p.Slice.Offset)
		w.subscript(p.Slice.Length)
		return unknown
	case p.Repl != nil:
		w.operand(p.Repl.Orig)
		unknown.From = action.Flow(unknown.From, w.operand(p.Repl.With).From...)
		return unknown
	case p.Exp == nil:
		return value
	}
	operand := w.operand(p.Exp.Word)
	unknown.From = action.Flow(unknown.From, operand.From...)
	isSet := strings.Trim(string(program.WithoutNumbers(value.Value)), string(pattern.Any)) != ""
	switch p.Exp.Op {
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		if !isSet {
			w.jump(aborts)
		}
		return value
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		if isSet {
			return value
		}
		if value.Value.Numeric() && operand.Value.Numeric() {
			return word{Value: program.NumberOrNothing, From: unknown.From}
		}
		if value.Value == "" && p.Exp.Op == syntax.DefaultUnsetOrNull && p.Exp.Word != nil && isPlain(p.Exp.Word.Lit()) {
			return operand
		}
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if isSet {
			return value
		}
		w.assign(name, unknown, false)
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.RemSmallPrefix, syntax.RemLargePrefix:
		if value.Value.Known() && operand.Value.Known() && p.Exp.Word != nil && !strings.ContainsAny(p.Exp.Word.Lit(), `[\()|~^#<`) && p.Exp.Word.Lit() != "" {
			w.Spend(min(len(value.Value), maxTrimmed) * min(len(value.Value), maxTrimmed) / 4)
			value.Value = trim(value.Value, pattern.Wildcards(string(operand.Value), pattern.Any, false), p.Exp.Op)
			return value
		}
	case syntax.OtherParamOps:
		w.Opaque("a parameter transformation, which can run code")
	}
	return unknown
}

func isPlain(text string) bool { return text != "" && !strings.ContainsAny(text, " \t\n*?[\\~{") }

// operand expands the word inside `${x:-word}`, where shells find substitutions that the parser does not.
func (w *walker) operand(written *syntax.Word) word {
	if written == nil {
		return word{}
	}
	for _, part := range written.Parts {
		text := ""
		switch part := part.(type) {
		case *syntax.Lit:
			text = strings.ReplaceAll(part.Value, "{", "(") // zsh pairs braces
		case *syntax.SglQuoted:
			// Inside double quotes these do not quote, and a brace between them ends the expansion.
			text = strings.NewReplacer("}", "(", `"`, "(", "$", "(").Replace(part.Value)
		}
		if strings.ContainsAny(text, "(`") {
			w.Opaque("brackets or quotes inside a parameter expansion, which shells read differently")
			w.salvagePieces(text)
		}
	}
	// It is expanded only if it is needed.
	before := w.state
	defer w.merge(&before)
	return w.scalar(written)
}

// maxTrimmed bounds the values that trim works out, since it tries every cut.
const maxTrimmed = 1024

func trim(value, glob pattern.Value, op syntax.ParExpOperator) pattern.Value {
	if len(value) > maxTrimmed || len(glob) > program.MaxUnrolled {
		return pattern.Any
	}
	for step := range len(value) + 1 {
		n := step
		if op == syntax.RemLargePrefix || op == syntax.RemLargeSuffix {
			n = len(value) - step
		}
		removed, kept := value[:n], value[n:]
		if op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix {
			kept, removed = value[:len(value)-n], value[len(value)-n:]
		}
		if pattern.Match(glob, removed) == pattern.Yes {
			return kept
		}
	}
	return value
}
