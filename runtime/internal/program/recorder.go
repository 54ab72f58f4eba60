// Package program finds what a program does, from its description and its arguments.
//
// A shell embeds a Recorder, which adds actions to the call and bounds the work. For each program it calls
// Identify and then Invoke. Package argv gives each argument a role, and the roles become actions in this
// order (effects.go): where the program runs; what it reads; what its sed, awk, jq or SQL does (languages.go);
// its requests (network.go); what it writes; and what it starts (wrappers.go). Data flows in that order too.
// find and git have readers of their own, since roles cannot say what they do.
//
// Commands and shell code that a program starts go back to the shell, through the Shell interface. No shell's
// syntax is known here, so the front end of another shell can use this package as it is.
//
// To look through a script or task is to lower its code for the denies alone: the outer command needs the
// allow. That has a budget of its own, and drops the actions that no deny matches (look.go).
package program

import (
	"fmt"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/internal/argv"
	"rulec/runtime/internal/git"
	"rulec/runtime/pattern"
)

// Limits on one call. Each is far above real use; past one, the call is opaque.
const (
	// MaxSize bounds the text of a command, and of any value that it builds.
	MaxSize = 1 << 20
	// maxWork bounds the statements, words and bytes that loops and functions multiply.
	maxWork = 16 << 20
	// StepWork is what a statement or word costs, against one for a byte.
	StepWork = 256
	// VariableWork is what copying one variable costs.
	VariableWork = 16
	// diskWork is what one bounded look at the disk costs.
	diskWork = maxWork / 128
	// maxNesting bounds commands within commands: functions, wrappers, `sh -c`, scripts.
	maxNesting = 24
	// MaxUnrolled is how many words of a loop, or alternatives of a list, are followed one by one.
	MaxUnrolled = 32
)

type word = argv.Word

// Shell is what a program needs of the shell that starts it. Each method that runs something returns its output.
type Shell interface {
	// Run runs a command, without looking for a function of its name.
	Run(words []word, in Stream) Stream
	// Source runs code in this shell.
	Source(code word, in Stream) Stream
	// NewShell runs code in a new shell of that name, which inherits the exported variables. params start with $0.
	NewShell(name string, code word, params []word, in Stream, preset ...Variable) Stream
	// Subshell calls lower, and then restores the shell's state and the Recorder's Site.
	Subshell(lower func() Stream) Stream

	// Expand returns what a use of a variable gives, whoever has set it.
	Expand(name string) word
	// Variable returns the value that the call has given a variable, if any, and whether it is exported.
	Variable(name string) (value word, exported bool)
	// Exported lists the variables that the call has exported.
	Exported() []Variable
	// Environment gives a command the exported variables, and returns the origins of their values.
	Environment(command *action.Command) []*action.Action
	// Export sets and exports a variable that is given as NAME=value.
	Export(setting word)
	// Forget makes the variables whose names match unknown. With keepHome, the home and temporary folders stay known.
	Forget(names pattern.Value, keepHome bool)
	// Restart empties the shell's state, as on another machine.
	Restart(at Position)
}

// Variable is one of a shell's variables.
type Variable struct {
	Name  string
	Value word
}

// Position is the part of a shell's state that programs read and change too.
type Position struct {
	Cwds     []pattern.Value // the folders that it may be in; just one while a program runs
	Branch   pattern.Value
	Switched bool // the branch is not certainly the one that the call started on
}

// Recorder adds actions to one call, within the limits on work. A shell sets Call, Policy, Shell, At and Site.
type Recorder struct {
	Call   *action.Call
	Policy *bytecode.File
	Shell  Shell
	At     *Position   // points into the shell's current state
	Site   action.Site // the machine and the user; the rest comes from At
	// Descriptors are the files and sockets that have been opened, by number.
	Descriptors map[string][]*action.Action

	looking
	globs  map[pattern.Value]bool // those that have been paid for
	linked map[string]bool        // whether each path that was copied is or holds a link
	// repositories are those that hold the folders in which git has run.
	repositories         map[string]*git.Repository
	Links, Nesting, work int
}

func (r *Recorder) cwd() pattern.Value { return r.At.Cwds[0] }

// here returns the current site.
func (r *Recorder) here() *action.Site {
	site := r.Site
	site.Cwd, site.Branch, site.Switched = r.cwd(), r.At.Branch, r.At.Switched
	return &site
}

// NewAction starts an action at the current site.
func (r *Recorder) NewAction(kind action.Kind, subject pattern.Value) action.Action {
	return action.Action{Kind: kind, Subject: subject, Site: *r.here(), Standing: r.Standing, Parent: r.parent}
}

// Opaque adds an action for something that is not understood.
func (r *Recorder) Opaque(why string, from ...*action.Action) *action.Action {
	a := r.NewAction(action.Opaque, pattern.Value(pattern.Value(why).String()))
	a.From = from
	return r.Call.Add(a)
}

// Spend charges work, and reports whether there is any left.
func (r *Recorder) Spend(work int) bool {
	if r.Standing >= action.Inner {
		return r.spendLooking(work)
	}
	if r.work <= maxWork && r.work+work > maxWork {
		r.Opaque("the command expands past the limit on work")
	}
	r.work += work
	return r.work <= maxWork && !r.Call.Full()
}

// Nested runs lower one level deeper, unless that is too deep.
func (r *Recorder) Nested(lower func() Stream) Stream {
	if r.Nesting == maxNesting {
		return Unknown(r.PastLimit(fmt.Sprintf("commands nest past the limit of %d levels", maxNesting)))
	}
	r.Nesting++
	out := lower()
	r.Nesting--
	return out
}

// MoveTo changes folder. The new one may be another repository's, on another branch.
func (r *Recorder) MoveTo(cwds []pattern.Value) {
	was := r.Call.BranchAt(r.At.Cwds[0])
	branch := r.Call.BranchAt(cwds[0])
	for _, cwd := range cwds[1:] {
		if r.Call.BranchAt(cwd) != branch {
			branch = pattern.Any
		}
	}
	r.At.Cwds = cwds
	switch {
	case !r.Site.Local() || r.At.Switched && (branch != was || !was.Known()):
		r.At.Branch = pattern.Any
	case !r.At.Switched:
		r.At.Branch = branch
	}
}
