package compiler

import (
	"slices"
	"strings"

	"rulec/grammar"
	"rulec/runtime/bytecode"
	"rulec/runtime/manifest"
	"rulec/runtime/pattern"
)

// spelling returns the option that an argument spells. One with unusual characters is quoted.
func spelling(arg *grammar.Arg) string {
	if arg.Value != nil && arg.Value.String != nil && (strings.IndexAny(*arg.Value.String, "-+") == 0 || strings.HasSuffix(*arg.Value.String, "=")) {
		return *arg.Value.String
	}
	return arg.Flag
}

func (d *description) addOptions(item *grammar.Item) {
	key, rest := item.Key.Text, item.Args
	for len(rest) > 0 && spelling(rest[0]) != "" {
		rest = rest[1:]
	}
	written := item.Args[:len(item.Args)-len(rest)]
	if len(written) == 0 {
		d.errorf(BadDescription, item.Key.Pos, "`%s` needs a spelling such as -x or --name", key)
		return
	}
	option := d.optionKind(item, rest)
	groups := [][]*grammar.Arg{written}
	if strings.HasSuffix(key, "s") {
		groups = slices.Collect(slices.Chunk(written, 1))
	}
	for _, group := range groups {
		d.addOption(option, group)
	}
}

// optionKind reads all of an option's item but its spellings.
func (d *description) optionKind(item *grammar.Item, rest []*grammar.Arg) bytecode.OptionSpec {
	if strings.HasPrefix(item.Key.Text, "flag") {
		if len(rest) > 0 {
			d.errorf(BadDescription, rest[0].Pos, "a flag's spellings start with a dash; one that takes a value is an `option`")
		}
		syntax, behavior := d.traits(item.Roles)
		return bytecode.OptionSpec{Syntax: syntax, Behavior: behavior}
	}
	option := bytecode.OptionSpec{Takes: bytecode.NextValue}
	if item.Key.Text == "optional" {
		option.Takes = bytecode.AttachedValue
	}
	if len(rest) >= 2 && word(rest[0]) == "in" && rest[1].Value != nil {
		option.Allowed, rest = d.patterns(rest[1].Value, asText), rest[2:]
	}
	option.Usages = []bytecode.Usage{d.usage(item, rest)}
	return option
}

func (d *description) addOption(option bytecode.OptionSpec, written []*grammar.Arg) {
	earlier := d.options[spelling(written[0])]
	if earlier != nil && earlier.Takes == option.Takes && len(option.Usages) > 0 &&
		!slices.ContainsFunc(earlier.Usages, func(u bytecode.Usage) bool { return u.Guard == option.Usages[0].Guard }) {
		earlier.Usages = guardedFirst(slices.Concat(earlier.Usages, option.Usages))
		return
	}
	for _, arg := range written {
		name := spelling(arg)
		if d.options[name] != nil {
			d.errorf(NameTaken, arg.Pos, "%s is described twice", name)
			continue
		}
		option.Spellings = append(option.Spellings, name)
		d.options[name] = &option
	}
}

func guardedFirst(usages []bytecode.Usage) []bytecode.Usage {
	unguarded := func(u bytecode.Usage) int { return int(pattern.Certain(u.Guard == "")) }
	slices.SortStableFunc(usages, func(a, b bytecode.Usage) int { return unguarded(a) - unguarded(b) })
	return usages
}

// usage reads `[with FLAGS] : ROLES`.
func (d *description) usage(item *grammar.Item, guard []*grammar.Arg) bytecode.Usage {
	usage := bytecode.Usage{Guard: d.guard(guard), Repeat: -1}
	for i, written := range item.Roles {
		role := d.role(written.Name)
		usage.Roles += string(rune(role))
		if written.Repeats {
			if usage.Repeat >= 0 {
				d.errorf(BadDescription, written.Name.Pos, "only one role may repeat")
			}
			usage.Repeat = i
		}
		if written.Default != nil {
			usage.Default, usage.DefaultRole = *written.Default, role
		}
	}
	if usage.Roles == "" {
		if item.Key.Text == "operands" || item.Key.Text == "implies" {
			d.errorf(BadDescription, item.Key.Pos, "`%s` needs a colon and a role", item.Key.Text)
		}
		usage.Roles = string(rune(bytecode.RoleText))
	}
	if usage.Repeat < 0 {
		usage.Repeat = len(usage.Roles) - 1
	}
	return usage
}

func (d *description) guard(args []*grammar.Arg) string {
	if len(args) == 0 {
		return ""
	}
	if word(args[0]) != "with" || len(args) == 1 {
		d.errorf(BadDescription, args[0].Pos, "expected a colon, `in SET` or `with FLAGS` here")
		return ""
	}
	var guard strings.Builder
	for _, arg := range args[1:] {
		switch {
		case spelling(arg) != "":
			guard.WriteString(spelling(arg) + " ")
			d.guards[d.spec] = append(d.guards[d.spec], arg)
		case word(arg) == "and":
			guard.WriteByte(',')
		default:
			d.errorf(BadDescription, arg.Pos, "`with` takes flags, and `and` between them")
		}
	}
	return guard.String()
}

func (d *description) role(name *grammar.Name) bytecode.Role {
	role := slices.Index(bytecode.RoleNames[:], name.Text)
	if role < 0 {
		d.unknown(name.Pos, "role", name.Text, bytecode.RoleNames[:])
	}
	return bytecode.Role(max(0, role))
}

func (d *description) traits(written []*grammar.Role) (syntax bytecode.Syntax, behavior bytecode.Behavior) {
	for _, trait := range written {
		if bit := slices.Index(bytecode.SyntaxNames[:], trait.Name.Text); bit >= 0 {
			syntax |= 1 << bit
		} else if bit := slices.Index(bytecode.BehaviorNames[:], trait.Name.Text); bit >= 0 {
			behavior |= 1 << bit
		} else {
			d.unknown(trait.Name.Pos, "trait", trait.Name.Text, slices.Concat(bytecode.SyntaxNames[:], bytecode.BehaviorNames[:]))
		}
	}
	return syntax, behavior
}

func (d *description) addImplied(item *grammar.Item) {
	if len(item.Args) == 0 || item.Args[0].Value == nil || item.Args[0].Value.String == nil {
		d.errorf(BadDescription, item.Key.Pos, "write `implies \"TEXT\": ROLE`")
		return
	}
	usage := d.usage(item, item.Args[1:])
	usage.Default, usage.DefaultRole = *item.Args[0].Value.String, usage.Role(0)
	switch {
	case usage.DefaultRole == bytecode.RoleRunner && !slices.Contains(manifest.RunnerNames(), usage.Default):
		d.unknown(item.Args[0].Pos, "runner", usage.Default, manifest.RunnerNames())
	case usage.DefaultRole == bytecode.RoleMode && !slices.Contains(manifest.ModeNames[:], usage.Default):
		d.unknown(item.Args[0].Pos, "mode", usage.Default, manifest.ModeNames[:])
	}
	d.spec.Implies = append(d.spec.Implies, usage)
}

func (d *description) addDangerous(item *grammar.Item) {
	switch {
	case len(item.Args) == 0:
		d.errorf(BadDescription, item.Key.Pos, "`dangerous` needs a spelling such as -x or --name")
	case d.inStd(item.Key.Pos):
		d.spec.DangerousInStd += d.listedFlags(item.Args)
	default:
		d.spec.Dangerous += d.listedFlags(item.Args)
	}
}

func (d *description) setStdin(item *grammar.Item) {
	if len(item.Args) > 0 || len(item.Roles) != 1 || !slices.Contains([]string{"shell", "code", "sql", "write", "text"}, item.Roles[0].Name.Text) {
		d.errorf(BadDescription, item.Key.Pos, "write `stdin: shell`, `stdin: code`, `stdin: sql`, `stdin: write` or `stdin: text`")
	} else if d.spec.Stdin == bytecode.RoleNone {
		d.spec.Stdin = d.role(item.Roles[0].Name)
	}
}

func (d *description) addOutput(item *grammar.Item) {
	args := item.Args
	var output bytecode.Output
	if len(args) == 3 && word(args[1]) == "given" && args[2].Value != nil && args[2].Value.String != nil {
		output.Given, output.HasGiven, args = string(pattern.Wildcards(*args[2].Value.String, pattern.Any, false)), true, args[:1]
	}
	switch kind := firstWord(args); {
	case kind == "lines" && !output.HasGiven && (len(args) == 1 || len(args) > 2 && word(args[1]) == "despite"):
		output.Kind, output.Given = bytecode.Lines, d.listedFlags(args[min(2, len(args)):])
	case kind == "paths" && len(args) >= 3 && word(args[1]) == "with" && (len(args) == 3 || len(args) > 4 && word(args[3]) == "despite"):
		output.Kind, output.Given = bytecode.Paths, d.listedFlags(args[2:3])+d.listedFlags(args[min(4, len(args)):])
	case len(args) == 1 && kind == "number":
		output.Text = pattern.Number
	case len(args) == 1 && kind == "hash":
		// Like a number, a hash is no option and names no protected file. A command may fail to
		// print it, so this is the value that the runtime calls NumberOrNothing.
		output.Text = pattern.Number + pattern.Number
		if !output.HasGiven {
			output.Given, output.HasGiven = string(pattern.Any), true
		}
	case len(args) == 1 && kind == "numbers":
		output.Kind = bytecode.Counting
	case len(args) == 1 && kind == "digits":
		output.Kind = bytecode.Digits
	case len(args) == 1 && kind == "input" && !output.HasGiven:
		output.Kind = bytecode.Input
	case len(args) == 1 && kind == "basename" && !output.HasGiven:
		output.Kind = bytecode.Basename
	case len(args) == 1 && kind == "dirname" && !output.HasGiven:
		output.Kind = bytecode.Dirname
	case len(args) == 1 && args[0].Value != nil && args[0].Value.String != nil:
		output.Member = printedGlob(*args[0].Value.String)
	default:
		d.errorf(BadDescription, item.Key.Pos, "write `prints` and \"GLOB\", number, numbers, hash or digits, then `given \"ARGS\"` if need be; or `prints lines` or `prints paths with FLAG`, then `despite FLAGS`; or `prints` and input, basename or dirname")
	}
	d.spec.Prints = append(d.spec.Prints, output)
}

func (d *description) listedFlags(args []*grammar.Arg) (list string) {
	for _, arg := range args {
		if spelling(arg) == "" {
			d.errorf(BadDescription, arg.Pos, "expected a flag or option here")
			continue
		}
		list += spelling(arg) + " "
		d.guards[d.spec] = append(d.guards[d.spec], arg)
	}
	return list
}

func printedGlob(text string) (glob bytecode.Member) {
	if text == "{branch}" {
		return bytecode.Member{Form: bytecode.CurrentBranch}
	}
	if first, _, _ := strings.Cut(text, "/"); first != "" && anchors[first] != bytecode.TextGlob {
		glob.Form, text = anchors[first], text[len(first):]
	}
	glob.Text = pattern.Wildcards(text, pattern.Name, false)
	return glob
}

// checkGuards makes sure that each flag after `with`, `despite` or `dangerous` belongs to the program.
func (d *describer) checkGuards(program bytecode.CommandSpec) {
	tree := d.trees.Of(program.Body)
	for _, body := range tree.Bodies {
		for _, arg := range d.guards[body] {
			name := spelling(arg)
			d.note(mention{arg.Pos, name}, name == "--" || tree.Options(name) != nil, func() string {
				return program.Name + " has no flag " + name + suggestion(name, spellings(tree.Bodies))
			})
		}
	}
}
