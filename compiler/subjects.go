package compiler

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"rulec/grammar"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
	"rulec/runtime/tool"
)

// takes says whether a pattern follows a subject.
type takes int

const (
	nothing takes = iota
	optionally
	always
)

// subject describes a word that starts a test.
type subject struct {
	op      bytecode.Op
	takes   takes
	reading reading
	several bool // it has several values, so `any` and `every` apply
}

var subjects = map[string]subject{
	"recursive": {op: bytecode.OpRecursive}, "glob": {op: bytecode.OpGlob}, "known": {op: bytecode.OpKnown},
	"sudo": {op: bytecode.OpSudo}, "piped": {op: bytecode.OpPiped},
	"listed_by":  {op: bytecode.OpListedBy, takes: always},
	"content":    {op: bytecode.OpContent, takes: always},
	"url":        {op: bytecode.OpURL, takes: always, several: true},
	"method":     {op: bytecode.OpMethod, takes: always},
	"host":       {op: bytecode.OpHost, takes: optionally, reading: asHost},
	"container":  {op: bytecode.OpContainer, takes: optionally},
	"subagent":   {op: bytecode.OpSubagent, takes: optionally},
	"cwd":        {op: bytecode.OpCwd, takes: always, reading: asPath},
	"branch":     {op: bytecode.OpBranch, takes: always, reading: asBranch},
	"sql":        {op: bytecode.OpSQL, takes: optionally},
	"subcommand": {op: bytecode.OpSubcommand, takes: always},
	"operand":    {op: bytecode.OpOperand, takes: always, several: true},
	"word":       {op: bytecode.OpWord, takes: always, several: true},
	"argument":   {op: bytecode.OpArgument, takes: always, several: true},
	"target":     {op: bytecode.OpTarget, takes: always, reading: asBranch, several: true},
	"option":     {op: bytecode.OpOption, takes: optionally, several: true},
	"env":        {op: bytecode.OpEnv, takes: optionally, several: true},
	"field":      {op: bytecode.OpField, takes: optionally, several: true},

	"repository":  {op: bytecode.OpRepository, takes: always, reading: asBranch, several: true},
	"process":     {op: bytecode.OpProcess, takes: always, several: true},
	"port":        {op: bytecode.OpPort, takes: always, several: true},
	"user":        {op: bytecode.OpUser, takes: always},
	"group":       {op: bytecode.OpGroup, takes: always},
	"environment": {op: bytecode.OpEnvironment, takes: optionally},
	"subcommands": {op: bytecode.OpSubcommands, takes: always},
}

// Subjects lists the words of the language that start a test.
func Subjects() []string {
	return slices.Concat(slices.Sorted(maps.Keys(subjects)), action.KindNames[:], []string{"arguments", "undoable", "irreversible", "by", "flag", "help", "sha256"})
}

// yieldsToConditions reports whether a word came to the language after policies could have given a condition that name.
func yieldsToConditions(word string) bool {
	return slices.Contains([]string{
		"arguments", "environment", "group", "irreversible", "listed_by", "operands", "port", "process", "repository",
		"subcommands", "undoable", "user",
	}, word)
}

func (b *builder) test(t *grammar.Test, p polarity) *Cond {
	name, pos := t.Subject.Text, t.Subject.Pos
	if t.Quantifier == "no" {
		return b.absence(t, p)
	}
	if condition, ok := b.conditions.find(pos, name); ok && yieldsToConditions(name) && len(t.Args) == 0 {
		return b.named(condition, pos, p)
	}
	s, isSubject := subjects[name]
	// Policies had conditions of this name before the language had the word, which never stands alone.
	isSubject = isSubject && (name != "repository" || len(t.Args) > 0)
	if t.Quantifier != "" && !s.several {
		b.errorf(BadCondition, pos, "`%s` goes before operand, word, argument, target, option, env or field", t.Quantifier)
	}
	switch kind := slices.Index(action.KindNames[:], name); {
	case name == "run" || name == "by":
		return b.run(t, p)
	case kind >= 0:
		return b.action(action.Kind(kind), t, p)
	case isSubject:
		return b.subject(s, t, p)
	case name == "flag":
		return b.flags(t.Args, pos, p)
	case name == "operands" && len(t.Args) > 0: // alone, it may name a condition
		return b.operandCount(t)
	case name == "arguments" && len(t.Args) > 0:
		return b.arguments(t)
	case name == "sha256":
		return b.hash(t)
	case name == "undoable":
		b.noMore(name, t.Args)
		return testSet(bytecode.OpFate, int(action.Kept), nil)
	case name == "irreversible":
		b.noMore(name, t.Args)
		return testSet(bytecode.OpFate, int(action.Lost), nil)
	case name == "help":
		b.noMore(name, t.Args)
		return allOf(isKind(action.Run), test(bytecode.OpHelp), test(bytecode.OpUnaltered))
	}
	if condition, ok := b.conditions.find(pos, name); ok {
		b.noMore(name, t.Args)
		return b.named(condition, pos, p)
	}
	b.unknown(pos, "condition", name, append(Subjects(), b.conditions.names()...))
	return never()
}

func (b *builder) noMore(after string, args []*grammar.Arg) {
	if len(args) > 0 {
		b.errorf(BadCondition, args[0].Pos, "nothing more belongs to this `%s`; is an `and` missing?", after)
	}
}

func (b *builder) absence(t *grammar.Test, p polarity) *Cond {
	ops := map[string]bytecode.Op{"operands": bytecode.OpNoOperands, "options": bytecode.OpNoOptions, "subcommand": bytecode.OpDepth}
	op, ok := ops[t.Subject.Text]
	if !ok {
		b.errorf(BadCondition, t.Subject.Pos, "`no` goes before operands, options or subcommand; use `not` for the rest")
		return never()
	}
	if op == bytecode.OpNoOptions && firstWord(t.Args) == "but" {
		return b.onlyOptions(t)
	}
	b.noMore("no "+t.Subject.Text, t.Args)
	return p.mark(test(op))
}

// operandCount reads `operands [at least|at most] N`.
func (b *builder) operandCount(t *grammar.Test) *Cond {
	bound, last := "", len(t.Args)-1
	for _, arg := range t.Args[:last] {
		bound += word(arg) + " "
	}
	n, err := strconv.Atoi(word(t.Args[last]))
	atLeast, atMost := testSet(bytecode.OpOperandCount, n, nil), not(testSet(bytecode.OpOperandCount, n+1, nil))
	cond := map[string]*Cond{"": allOf(atLeast, atMost), "at least ": atLeast, "at most ": atMost}[bound]
	if cond == nil || err != nil || n < 1 || n > action.MaxActions {
		b.errorf(BadCondition, t.Subject.Pos, "write `operands N`, `operands at least N` or `operands at most N`, "+
			"with N from 1 to %d, or `no operands`", action.MaxActions)
		return never()
	}
	return cond
}

// matcher reads `[is] [not] [in] PATTERN`. Its value is nil if there is none.
func (b *builder) matcher(t *grammar.Test, args []*grammar.Arg, takes takes) (value *grammar.Value, negated bool) {
	if takes == nothing || takes == optionally && len(args) == 0 {
		b.noMore(t.Subject.Text, args)
		return nil, false
	}
	for _, filler := range grammar.Fillers {
		if firstWord(args) == filler {
			args, negated = args[1:], negated || filler == "not"
		}
	}
	if len(args) == 0 || args[0].Value == nil {
		b.errorf(BadCondition, t.Subject.Pos, "`%s` needs a quoted pattern, a regexp, or `in` and a set", t.Subject.Text)
		return &grammar.Value{Pos: t.Subject.Pos, List: &grammar.List{}}, false
	}
	b.noMore(t.Subject.Text, args[1:])
	return args[0].Value, negated
}

func (b *builder) action(kind action.Kind, t *grammar.Test, p polarity) *Cond {
	value, negated := b.matcher(t, t.Args, optionally)
	if value == nil {
		return isKind(kind)
	}
	op, as := bytecode.OpSubject, asText
	if kind.OnPath() {
		op, as = bytecode.OpPath, asPath
	} else if kind == action.Fetch || kind == action.Send {
		as = asHost
	}
	match := testSet(op, 0, b.patterns(value, as))
	if negated {
		return allOf(isKind(kind), not(match))
	}
	if p.grants && kind == action.Script {
		b.scripts = append(b.scripts, match.Set.Members...)
	}
	if p.grants && kind == action.Tool {
		b.checkAllowedTools(match.Set, value.Pos)
	}
	return allOf(isKind(kind), match)
}

// checkAllowedTools refuses the tools whose calls become other actions, since an allow must name those.
func (b *builder) checkAllowedTools(tools *bytecode.SetSpec, pos grammar.Position) {
	for _, member := range tools.Members {
		if kind, lowered := tool.Becomes(string(member.Text)); lowered && member.Exact() {
			b.errorf(BadCondition, pos, "a call of %s is allowed by what it does; write `when %s …`", member.Text, kind)
		}
	}
}

func (b *builder) subject(s subject, t *grammar.Test, p polarity) *Cond {
	cond, args := test(s.op), t.Args
	cond.Pos = t.Subject.Pos
	switch s.op {
	case bytecode.OpOption:
		return b.option(t, p)
	case bytecode.OpEnvironment:
		return b.environment(t, p)
	case bytecode.OpRepository:
		if len(args) == 0 || !slices.Contains(action.RepositoryFacts[:], word(args[0])) {
			b.errorf(BadCondition, cond.Pos, "`repository` is followed by one of %s", strings.Join(action.RepositoryFacts[:], ", "))
			return never()
		}
		cond.Name, args = word(args[0]), args[1:]
	case bytecode.OpEnv, bytecode.OpField:
		if len(args) > 0 && slices.Contains(grammar.Fillers, word(args[0])) {
			b.errorf(BadCondition, args[0].Pos, "`%s` needs a name before `%s`; quote a name that is a keyword", t.Subject.Text, word(args[0]))
		}
		if len(args) > 0 && args[0].Value != nil {
			cond.Name, _ = args[0].Value.Text()
			args = args[1:]
		}
		if cond.Name == "" {
			b.errorf(BadCondition, cond.Pos, "`%s` needs a name", t.Subject.Text)
		} else if s.op == bytecode.OpEnv && strings.Contains(cond.Name, "{") {
			b.errorf(BadCondition, cond.Pos, "a variable's name takes * and ?, but no braces; join several `env` tests with `or`")
		} else if s.op == bytecode.OpEnv {
			cond.Name = string(pattern.Wildcards(cond.Name, pattern.Any, false))
		}
	case bytecode.OpOperand:
		if len(args) > 0 && pattern.Value(word(args[0])).Numeric() {
			n, err := strconv.Atoi(word(args[0]))
			if err != nil || n < 1 || n > action.MaxActions {
				b.errorf(BadCondition, args[0].Pos, "operands are counted from 1, up to %d", action.MaxActions)
			}
			cond.Op, cond.N, args = bytecode.OpOperandAt, n-1, args[1:]
		}
	}
	return b.compare(cond, s, t, args, p)
}

// compare gives a test its patterns and its quantifier.
func (b *builder) compare(cond *Cond, s subject, t *grammar.Test, args []*grammar.Arg, p polarity) *Cond {
	value, negated := b.matcher(t, args, s.takes)
	if negated {
		p = p.negated()
	}
	if s.op == bytecode.OpArgument && p.grants {
		b.errorf(BadCondition, cond.Pos, "an allow cannot rest on raw text; describe the program, and use `operand` or `option`")
	}
	if s.several {
		cond.Quantifier = p.quantifier()
		if t.Quantifier != "" {
			// "any x not in S" is "not every x in S", and the other way round.
			cond.Quantifier = bytecode.Every
			if (t.Quantifier == "any") != negated {
				cond.Quantifier = bytecode.Any
			}
		}
	}
	p.mark(cond)
	if value != nil {
		cond.Set = b.patterns(value, s.reading)
		if s.op == bytecode.OpURL && p.strict {
			cond.Set = withinHosts(cond.Set)
		}
		b.checkWords(cond, value)
	}
	if !negated {
		return cond
	}
	// "host not in S" speaks of a host, and is false without one.
	if s.takes == optionally && !s.several {
		present := test(s.op)
		present.Name = cond.Name
		return allOf(present, not(cond))
	}
	return not(cond)
}

// checkWords checks the patterns of the subjects whose values are known beforehand.
func (b *builder) checkWords(cond *Cond, value *grammar.Value) {
	if cond.Op == bytecode.OpListedBy {
		b.checkListNames(cond.Set, value.Pos)
	}
	if cond.Op == bytecode.OpSubcommand && value.Word == "" {
		cond.written = slices.DeleteFunc(b.terms(value, false), func(t term) bool { return t.pos.Line < value.Pos.Line })
	}
	for _, member := range cond.Set.Members {
		text, impacts := string(member.Text), []string{"read", "change", "destroy"}
		switch {
		case !member.Exact():
		case cond.Op == bytecode.OpSQL && !slices.Contains(impacts, text):
			b.errorf(BadCondition, value.Pos, "`sql` is \"read\", \"change\" or \"destroy\", never %q", text)
		case cond.Op == bytecode.OpRepository && cond.Name == "exposes" && member.Text != action.InHistory && member.Text != action.InOutput:
			b.errorf(BadCondition, value.Pos, "`repository exposes` is %q or %q, never %q", action.InHistory, action.InOutput, text)
		case cond.Op == bytecode.OpMethod && text != strings.ToUpper(text):
			b.errorf(BadCondition, value.Pos, "methods are upper case; did you mean %q?", strings.ToUpper(text))
		}
	}
}

func (b *builder) option(t *grammar.Test, p polarity) *Cond {
	n := 0
	for n < len(t.Args) && t.Args[n].Flag != "" {
		n++
	}
	if n == 0 || n == len(t.Args) {
		return b.flags(t.Args, t.Subject.Pos, p)
	}
	var alternatives []*Cond
	for _, arg := range t.Args[:n] {
		cond := test(bytecode.OpOption)
		cond.Name, cond.Pos = arg.Flag, arg.Pos
		alternatives = append(alternatives, b.compare(cond, subjects["option"], t, t.Args[n:], p))
	}
	return anyOf(alternatives...)
}

func (b *builder) flags(args []*grammar.Arg, pos grammar.Position, p polarity) *Cond {
	if len(args) == 0 {
		b.errorf(BadCondition, pos, "name a flag or option here, such as --force")
	}
	var alternatives []*Cond
	for _, arg := range args {
		if spelling(arg) == "" {
			b.errorf(BadCondition, arg.Pos, "expected a flag or option, which starts with a dash")
			break
		}
		cond := p.mark(test(bytecode.OpFlag))
		cond.Name, cond.Pos = spelling(arg), arg.Pos
		alternatives = append(alternatives, cond)
	}
	return anyOf(alternatives...)
}

func (b *builder) hash(t *grammar.Test) *Cond {
	cond := test(bytecode.OpSHA256)
	if len(t.Args) == 1 && t.Args[0].Value != nil {
		text, _ := t.Args[0].Value.Text()
		cond.Name = strings.ToLower(text)
	}
	if len(cond.Name) != 64 || strings.Trim(cond.Name, "0123456789abcdef") != "" {
		b.errorf(BadCondition, t.Subject.Pos, "`sha256` takes 64 hexadecimal digits, as sha256sum prints them")
	}
	return cond
}
