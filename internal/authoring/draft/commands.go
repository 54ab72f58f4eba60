package draft

import (
	"fmt"
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/internal/support/shellquote"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// command drafts the condition on one command.
type command struct {
	*drafter
	*action.Command
	values  []value  // for each raw argument
	isProse []bool   // likewise
	words   []string // the program and its arguments, prose aside
}

// run returns the condition that accepts a command with other prose and other numbers of the same things.
func (dr *drafter) run() (form, error) {
	c := command{drafter: dr, Command: dr.Action.Command}
	if !c.Genuine() && (len(c.Unsafe) == 0 || c.Altered.Cause == action.OtherName) {
		return form{}, fmt.Errorf("%s may not be the program that it seems: %s", c.Program, c.Altered.Text)
	}
	c.findProse()
	variables, settings, err := c.variables()
	if err != nil {
		return form{}, err
	}
	readsCode := c.Piped && (c.SQL != "" || IsInterpreter(c.Program) || LauncherWords.In(c.words...))
	known, err := c.widenArguments()
	if err != nil {
		return form{}, err
	}
	if !known || c.Loose || readsCode || len(c.Args) == 0 && c.Described && !c.Understood() {
		return dr.verbatim("run " + Word(c.Program) + " ..." + variables + c.folder())
	}
	when := c.byPosition()
	if c.fitsDescription() {
		when = c.byDescription()
	}
	example := shellquote.Command(append([]string{c.Program}, collect.Map(c.values, func(v value) string { return v.example })...)...)
	return form{when: when + variables + c.targets() + c.folder(), command: settings + example, closed: true}, nil
}

// spellingsBefore returns the spellings of the option of which an argument seems to be the value.
func (c *command) spellingsBefore(i int) []string {
	if i == 0 || !IsFlag(string(c.Args[i-1])) || strings.HasPrefix(string(c.Args[i]), "-") && !c.Described {
		return nil
	}
	before := string(c.Args[i-1])
	if !c.Described || !c.Understood() {
		return []string{before}
	}
	option, _ := collect.Find(c.Options, func(o action.Option) bool { return o.Is(before) && o.HasValue && o.Value == c.Args[i] })
	return strings.Fields(option.Spellings)
}

func (c *command) findProse() {
	c.words, c.isProse = []string{c.Program}, make([]bool, len(c.Args))
	for i, arg := range c.Args {
		spellings, isSentence := c.spellingsBefore(i), arg.Has(" ")
		_, isSetting := proseSetting(arg.Prefix())
		followsVerb := spellings == nil && slices.ContainsFunc(c.words[1:], proseVerbs.Has) &&
			!GraveWords.In(c.words...) && !LauncherWords.In(c.words...) && !IsInterpreter(c.Program)
		c.isProse[i] = isSetting || namesProse(spellings...) ||
			isSentence && (slices.Equal(spellings, []string{"-m"}) || followsVerb && arg[0] != '-')
		if !c.isProse[i] && !token().MatchString(string(arg)) {
			c.words = append(c.words, string(arg))
		}
	}
	for _, o := range c.Options { // -f says no less than --force
		if spelling := longestSpelling(o); strings.HasPrefix(spelling, "--") {
			c.words = append(c.words, spelling)
		}
	}
}

// isGrave reports whether another value, or another folder, could make the command do other harm.
func (c *command) isGrave() bool { return GraveWords.In(c.words...) }

// widenArguments reports false if the value of an argument that matters is not known.
func (c *command) widenArguments() (known bool, err error) {
	launches := LauncherWords.In(c.words...) || IsInterpreter(c.Program)
	routine := !c.denied && !c.isGrave() && !launches
	keeps := destroyingWords.In(c.words...)
	for i, arg := range c.Args {
		before := collect.Map(c.Args[:i], pattern.Value.String)
		spellings := c.spellingsBefore(i)
		free := leeway{numbers: routine, ids: routine, tracked: !keeps}
		free.files = routine && spellings == nil && slices.ContainsFunc(before, RoutineVerbs.Has)
		if spellings != nil {
			free.numbers = free.numbers || amounts.In(spellings...) || !keeps && trackedThings.In(spellings...)
		} else {
			free.numbers = free.numbers || !keeps && slices.ContainsFunc(before, trackedThings.Has)
		}
		v, ok := widen(string(arg), free)
		start, isSetting := proseSetting(arg.Prefix())
		switch {
		case isSetting:
			v = value{Pattern(pattern.Value(start) + pattern.Any), start + "text"}
		case c.isProse[i] && spellings != nil && c.Described:
			v = value{`"*"`, "some text"}
		case c.isProse[i]:
			v = value{notAnOption, "some text"}
		case !arg.Known():
			return false, nil
		case !ok, keeps && arg.Has(secret): // what was taken for a credential may name what is destroyed
			return false, errCredential
		case c.Program == "kill" && number().MatchString(string(arg)) && len(arg) > 2:
			v.pattern = `/^[1-9][0-9]{2,}$/` // the lowest ids are the system's own
		}
		c.values = append(c.values, v)
	}
	return true, nil
}

// patternOf returns the pattern for a word or an option's value.
func (c *command) patternOf(v pattern.Value) string {
	var patterns []string
	for i, arg := range c.Args {
		if arg == v {
			patterns = collect.AppendNew(patterns, c.values[i].pattern)
		}
	}
	if len(patterns) == 1 {
		return patterns[0]
	}
	return ""
}

// optionPattern is patternOf for a value that may be attached to its option.
func (c *command) optionPattern(o action.Option) string {
	if namesProse(strings.Fields(o.Spellings)...) {
		return `"*"`
	}
	if found := c.patternOf(o.Value); found != "" || !o.Value.Known() {
		return found
	}
	v, _ := widen(string(o.Value), leeway{numbers: amounts.In(o.Spellings)})
	return v.pattern
}

// fitsDescription reports whether the subcommands, options and operands certainly say all that the arguments do.
func (c *command) fitsDescription() bool {
	levels := c.decision.Levels(c.Command)
	if !c.Described || !c.Understood() || c.Globbed || c.Sure < len(c.Words) || len(levels) <= c.Depth {
		return false
	}
	for _, o := range c.Options {
		spelling := longestSpelling(o)
		described := slices.ContainsFunc(levels, func(level bytecode.Command) bool {
			_, ok := level.Option(spelling)
			return ok
		})
		if !described || !IsFlag(spelling) || o.Given != pattern.Yes || o.Unsure || o.HasValue && c.optionPattern(o) == "" {
			return false
		}
	}
	for _, arg := range c.Args {
		name, _, _ := strings.Cut(string(arg), "=")
		gives := func(o action.Option) bool {
			return o.Is(name) || o.HasValue && o.Value == arg || len(name) > 2 && name[1] != '-' && o.Is(name[:2])
		}
		if !slices.Contains(c.Words, arg) && !slices.ContainsFunc(c.Options, gives) {
			return false
		}
	}
	return !slices.ContainsFunc(c.Operands(), func(operand pattern.Value) bool { return c.patternOf(operand) == "" })
}

func longestSpelling(o action.Option) (longest string) {
	for spelling := range strings.FieldsSeq(o.Spellings) {
		if len(spelling) > len(longest) {
			longest = spelling
		}
	}
	return longest
}

// byDescription accepts the same options in any order and spelling.
func (c *command) byDescription() string {
	tests := []string{"run " + Word(c.Program)}
	for _, word := range c.Words[:c.Depth] {
		tests[0] += " " + Word(word)
	}
	if level := c.decision.Levels(c.Command)[c.Depth]; level.HasSubcommands() {
		tests = append(tests, "no subcommand")
	}
	if len(c.Operands()) == 0 {
		tests = append(tests, "no operands")
	} else {
		tests = append(tests, fmt.Sprint("operands ", len(c.Operands())))
	}
	for i, operand := range c.Operands() {
		tests = append(tests, fmt.Sprintf("operand %d %s", i+1, c.patternOf(operand)))
	}
	var spellings []string
	for _, o := range c.Options {
		spellings = collect.AppendNew(spellings, longestSpelling(o))
	}
	slices.Sort(spellings)
	for _, spelling := range spellings {
		var patterns []string
		for _, o := range c.Options {
			if o.Is(spelling) && o.HasValue {
				patterns = collect.AppendNew(patterns, c.optionPattern(o))
			}
		}
		if len(patterns) == 0 || slices.Contains(patterns, `"*"`) {
			tests = append(tests, "flag "+spelling)
		} else {
			tests = append(tests, "option "+spelling+" "+oneOf(patterns))
		}
	}
	if len(spellings) == 0 {
		return strings.Join(append(tests, "no options"), " and ")
	}
	return strings.Join(append(tests, "no options but "+strings.Join(spellings, " ")), " and ")
}

// byPosition accepts the same raw arguments in the same order.
func (c *command) byPosition() string {
	when := "run " + Word(c.Program)
	if c.Described {
		when += " ... and arguments"
	}
	for i, v := range c.values {
		switch text := string(c.Args[i]); {
		case v.pattern != Pattern(text):
			when += " " + v.pattern
		case IsFlag(text):
			when += " " + text
		default:
			when += " " + Word(text)
		}
	}
	return when
}

// variables names each variable that is not harmless, with its value. It also returns them as a shell sets them.
func (c *command) variables() (tests, settings string, err error) {
	for _, setting := range c.Env {
		if !slices.Contains(c.Unsafe, setting.Name) {
			continue
		}
		v, ok := widen(string(setting.Value), leeway{numbers: !c.denied && !c.isGrave() && len(setting.Value) > 1})
		switch {
		case !setting.Value.Known() && c.decision.Call.Command != "":
			// Only the call's text says where the value comes from.
			text, err := c.verbatim("")
			if err != nil {
				return "", "", err
			}
			tests += " and env " + Pattern(setting.Name) + text.when
		case !ok || !setting.Value.Known():
			return "", "", errCredential
		default:
			tests += " and env " + Pattern(setting.Name) + " " + v.pattern
			settings += setting.Name + "=" + shellquote.Word(v.example) + " "
		}
	}
	return tests, settings, nil
}

// targets keeps an exception for a push to its branches, which the words may leave to the checkout.
func (c *command) targets() string {
	if !c.denied || len(c.Targets) == 0 || slices.ContainsFunc(c.Targets, func(t pattern.Value) bool { return !t.Known() }) {
		return ""
	}
	return " and target " + oneOf(collect.Map(c.Targets, Pattern))
}

// folder keeps a command in the project, and a grave one in the very folder: what `destroy` destroys depends on that.
func (c *command) folder() string {
	cwd := c.Action.Cwd
	anchor, _ := Anchor(c.decision.Call, cwd)
	switch {
	case !c.Action.Local() || !cwd.Known():
		return ""
	case anchor == "{project}" && (!c.isGrave() || len(c.Targets) > 0):
		return ` and cwd "{project}/**"`
	}
	return " and cwd " + anchoredPath(c.decision.Call, cwd)
}
