package bytecode

import (
	"iter"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// CommandSpec is a program or subcommand to encode, under its first name.
type CommandSpec struct {
	Name string
	Body *BodySpec
}

// BodySpec is a description to encode. Several commands may share one.
type BodySpec struct {
	Syntax    Syntax
	Behavior  Behavior
	Stdin     Role
	Options   map[string]*OptionSpec // by each spelling
	Operands  []Usage
	Implies   []Usage
	Prints    []Output
	Installed *SetSpec
	Commands  map[string]CommandSpec // by each name
	Wildcards []CommandSpec          // Name is a compiled glob
	// The spellings, between blanks, that the policy and that std mark as dangerous.
	Dangerous, DangerousInStd string
	Environments              []EnvironmentClue
}

// Takes says where an option's value stands.
type Takes uint8

// The kinds of option.
const (
	NoValue Takes = iota
	NextValue
	AttachedValue
)

// OptionSpec is a flag or option to encode.
type OptionSpec struct {
	Spellings []string
	Takes     Takes
	Syntax    Syntax
	Behavior  Behavior
	Usages    []Usage
	Allowed   *SetSpec
}

// Usage gives arguments their roles, if the flags of its guard are given.
type Usage struct {
	Guard       string // groups of which all must hold, between commas; in each, alternatives between blanks
	Roles       string // a Role to a byte
	Repeat      int    // which role repeats
	Default     string // the implied argument, if any
	DefaultRole Role
}

// Role returns the i-th role.
func (u *Usage) Role(i int) Role { return Role(u.Roles[i]) }

// Output is what a command prints.
type Output struct {
	Kind OutputKind
	// Given is a compiled glob for the arguments, between blanks. For Lines and Paths, it lists
	// the options that may be given; for Paths, the first must be.
	Given    string
	HasGiven bool // unset for no operands and no option values
	Member
}

// OutputKind says how a command's output depends on its input.
type OutputKind uint8

// The kinds of output.
const (
	Fixed    OutputKind = iota // Member, whatever the input
	Lines                      // some lines of the input, unchanged
	Paths                      // names of the files that it reads
	Counting                   // numbers, if its operands are numbers
	Digits                     // a number, if the input is one
	Input                      // its input, given no argument
	Basename                   // the last name of its one operand
	Dirname                    // the folder of its one operand
)

const outputSize = 5

// The words of a body's record.
const (
	bodySyntax = iota
	bodyBehavior
	bodyStdin
	bodyOptions // table of (spellings, takes, syntax, behavior, usages, allowed set)
	bodyOperands
	bodyImplies
	bodyPrints // list of (kind, given, has given, form, text)
	bodyInstalled
	bodyCommands  // table of commands, each (name, body)
	bodyWildcards // list of commands
	bodyDangerous
	bodyDangerousInStd
	bodyEnvironments // list of (name, kind, texts)
	bodySize
)

const usageSize = 5

func (e *encoder) command(spec CommandSpec) uint32 {
	body := once(e.bodies, spec.Body, e.description)
	return e.record(e.text(spec.Name), body)
}

func (e *encoder) description(b *BodySpec) uint32 {
	var prints []uint32
	for _, p := range b.Prints {
		prints = append(prints, uint32(p.Kind), e.text(p.Given), uint32(pattern.Certain(p.HasGiven)), uint32(p.Form), e.text(string(p.Text)))
	}
	return e.record(uint32(b.Syntax), uint32(b.Behavior), uint32(b.Stdin), encodeTable(e, b.Options, e.option),
		e.usages(b.Operands), e.usages(b.Implies), e.list(prints), e.set(b.Installed),
		encodeTable(e, b.Commands, e.command), encodeList(e, b.Wildcards, e.command),
		e.text(b.Dangerous), e.text(b.DangerousInStd), e.environments(b.Environments))
}

func (e *encoder) option(o *OptionSpec) uint32 {
	return once(e.options, o, func(o *OptionSpec) uint32 {
		return e.record(e.text(strings.Join(o.Spellings, " ")), uint32(o.Takes), uint32(o.Syntax), uint32(o.Behavior),
			e.usages(o.Usages), e.set(o.Allowed))
	})
}

func (e *encoder) usages(usages []Usage) uint32 {
	var encoded []uint32
	for _, u := range usages {
		encoded = append(encoded, e.text(u.Guard), e.text(u.Roles), uint32(u.Repeat), e.text(u.Default), uint32(u.DefaultRole))
	}
	return e.list(encoded)
}

// Command is a view of the description of a program or subcommand.
type Command struct {
	Name string
	f    *File
	body words
}

// Program returns the description of the program with this name.
func (f *File) Program(name string) (Command, bool) {
	return f.commandIn(f.section(rootPrograms), name)
}

// ProgramNames lists the names of the described programs.
func (f *File) ProgramNames() []string { return f.keys(rootPrograms) }

func (f *File) commandIn(table Ref, name string) (Command, bool) {
	if ref, ok := f.lookUp(table, name); ok {
		return f.command(ref), true
	}
	return Command{}, false
}

func (f *File) command(ref Ref) Command {
	record := f.record(ref, 2)
	return Command{f.text(record.ref(0)), f, f.record(record.ref(1), bodySize)}
}

// Syntax returns how this level reads its arguments.
func (c *Command) Syntax() Syntax { return Syntax(c.body.at(bodySyntax)) }

// Behavior returns what this level does with them.
func (c *Command) Behavior() Behavior { return Behavior(c.body.at(bodyBehavior)) }

// Dangerous returns the spellings, between blanks, that the policy and that std mark at this level.
func (c *Command) Dangerous() (own, standard string) {
	return c.f.text(c.body.ref(bodyDangerous)), c.f.text(c.body.ref(bodyDangerousInStd))
}

// Stdin returns the role of the command's input.
func (c *Command) Stdin() Role { return Role(c.body.at(bodyStdin)) }

// HasInstalled reports whether the program counts as itself from some folders besides the system's.
func (c *Command) HasInstalled() bool { return c.body.at(bodyInstalled) != 0 }

// InstalledIn reports whether folder is one of those.
func (c *Command) InstalledIn(call *action.Call, folder pattern.Value) bool {
	return Set{c.f, c.body.ref(bodyInstalled)}.MatchPath(new(Sketch), call, PathQuery{Path: folder}) == pattern.Yes
}

// Operands returns the ways in which the command takes operands.
func (c *Command) Operands() Usages { return Usages{c.f, c.f.list(c.body.ref(bodyOperands))} }

// Implies returns the arguments that the command assumes.
func (c *Command) Implies() Usages { return Usages{c.f, c.f.list(c.body.ref(bodyImplies))} }

// Prints lists what the command is known to print.
func (c *Command) Prints() iter.Seq[Output] {
	return func(yield func(Output) bool) {
		list := c.f.list(c.body.ref(bodyPrints))
		for i := 0; i < list.len(); i += outputSize {
			member := Member{Form(list.at(i + 3)), pattern.Value(c.f.text(list.ref(i + 4)))}
			if !yield(Output{OutputKind(list.at(i)), c.f.text(list.ref(i + 1)), list.at(i+2) != 0, member}) {
				return
			}
		}
	}
}

// HasSubcommands reports whether any subcommand is described.
func (c *Command) HasSubcommands() bool {
	return c.body.at(bodyCommands) != 0 || c.body.at(bodyWildcards) != 0
}

// Subcommand returns the subcommand that a word names.
func (c *Command) Subcommand(word string) (Command, bool) {
	if sub, ok := c.f.commandIn(c.body.ref(bodyCommands), word); ok {
		return sub, true
	}
	wildcards := c.f.list(c.body.ref(bodyWildcards))
	for i := range wildcards.len() {
		if sub := c.f.command(wildcards.ref(i)); pattern.Match(pattern.Value(sub.Name), pattern.Value(word)) == pattern.Yes {
			sub.Name = word
			return sub, true
		}
	}
	return Command{}, false
}

// Option is a view of a flag or option.
type Option struct {
	Spellings string // between blanks
	Takes     Takes
	Syntax    Syntax
	Behavior  Behavior
	Usages    Usages
	Allowed   Set
}

// Option returns the option with exactly this spelling.
func (c *Command) Option(spelling string) (Option, bool) {
	if ref, ok := c.f.lookUp(c.body.ref(bodyOptions), spelling); ok {
		return c.f.option(ref), true
	}
	return Option{}, false
}

// OptionsStarting lists the options that have a spelling with this prefix.
func (c *Command) OptionsStarting(prefix string) iter.Seq[Option] {
	return func(yield func(Option) bool) {
		for spelling, ref := range c.f.entries(c.body.ref(bodyOptions)) {
			if strings.HasPrefix(spelling, prefix) && !yield(c.f.option(ref)) {
				return
			}
		}
	}
}

func (f *File) option(ref Ref) Option {
	r := f.record(ref, 6)
	usages, allowed := Usages{f, f.list(r.ref(4))}, Set{f, r.ref(5)}
	return Option{f.text(r.ref(0)), Takes(r.at(1)), Syntax(r.at(2)), Behavior(r.at(3)), usages, allowed}
}

// Usages is a view of a list of Usage.
type Usages struct {
	f     *File
	words words
}

// Len returns their number.
func (u Usages) Len() int { return u.words.len() / usageSize }

// At decodes one.
func (u Usages) At(i int) Usage {
	w := u.words[4*usageSize*i:]
	usage := Usage{u.f.text(w.ref(0)), u.f.text(w.ref(1)), int(w.at(2)), u.f.text(w.ref(3)), Role(w.at(4))}
	if usage.Repeat >= len(usage.Roles) {
		panic(ErrDamaged)
	}
	return usage
}
