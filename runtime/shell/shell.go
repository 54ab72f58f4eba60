// Package shell lowers shell text to actions, without running any of it.
//
// It walks the parsed text with what is known of the shell's state: the working folder,
// variables and functions. Where bash and zsh differ it takes both readings or neither, and
// whatever it cannot follow becomes an opaque action.
package shell

import (
	"fmt"

	"rulec/runtime/action"
	"rulec/runtime/argv"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// Limits on one call. Each is far above real use; past one, the call is opaque.
const (
	// MaxSize bounds the text of a command, and of any value that it builds.
	MaxSize = 1 << 20
	// maxWork bounds the statements, words and bytes that loops and functions multiply.
	maxWork = 16 << 20
	// stepWork is what a statement or word costs, against one for a byte.
	stepWork = 256
	// maxNesting bounds commands within commands: functions, wrappers, `sh -c`, scripts.
	maxNesting = 24
	// maxWords bounds the words of one command, after brace expansion.
	maxWords = 4096
)

type word = argv.Word

// Lower adds the actions of shell text to call, reading programs as policy describes them.
func Lower(call *action.Call, policy *bytecode.File, text string) {
	site := call.Start()
	w := walker{call: call, policy: policy, site: site, stdin: unknownOutput()}
	w.state = state{cwds: []pattern.Value{site.Cwd}, branch: site.Branch}
	w.source(word{Value: pattern.Literal(text)}, stream{text: pattern.Any})
	w.finish()
}

type walker struct {
	call   *action.Call
	policy *bytecode.File
	state
	site     action.Site     // Cwd and Branch are filled in from state
	standing action.Standing // the least weight that new actions have
	parent   *action.Action  // what is being looked through
	stdin    stream          // of the command whose words are being expanded
	nesting  int
	work     int
	// pending are the functions and traps that may run when the text has ended.
	pending []*function
	// descriptors are the files and sockets that `exec` has left open, by number.
	descriptors map[string][]*action.Action
	frame       *frame   // the function being called, if any
	loop        *[]state // the states in which `break` and `continue` leave the loops being walked
}

// stream is what is known of a command's input or output.
type stream struct {
	text       pattern.Value   // all of it
	items      []pattern.Value // if it is a list of file names, their forms
	from       []*action.Action
	redirected bool // it is an input, and not the client's
	file       word // the file that it is read from, if any
}

func unknownOutput(from ...*action.Action) stream { return stream{text: pattern.Any, from: from} }

// then returns the output of s followed by next.
func (s stream) then(next stream) stream {
	if s.text == "" && s.from == nil {
		return next
	}
	joined := unknownOutput(action.Flow(s.from, next.from...)...)
	if s.text != pattern.Any && next.text != pattern.Any && len(s.text)+len(next.text) <= MaxSize {
		joined.text = s.text + next.text
	}
	return joined
}

// blurred returns s with only its origin known.
func (s stream) blurred() stream {
	if s.text == "" {
		return s
	}
	return unknownOutput(s.from...)
}

// action starts an action at the current site.
func (w *walker) action(kind action.Kind, subject pattern.Value) action.Action {
	site := w.site
	site.Cwd, site.Branch, site.Switched = w.cwds[0], w.branch, w.switched
	return action.Action{Kind: kind, Subject: subject, Site: site, Standing: w.standing, Parent: w.parent}
}

func (w *walker) opaque(why string, from ...*action.Action) *action.Action {
	a := w.action(action.Opaque, pattern.Value(pattern.Value(why).String()))
	a.From = from
	return w.call.Add(a)
}

// spend charges work, and reports whether there is any left.
func (w *walker) spend(work int) bool {
	if w.work <= maxWork && w.work+work > maxWork {
		// Even while looking through a script, running out hides the rest of the call.
		a := w.action(action.Opaque, "the command expands past the limit on work")
		a.Standing, a.Parent = action.Plain, nil
		w.call.Add(a)
	}
	w.work += work
	return w.work <= maxWork && !w.call.Full()
}

// nested runs lower one level deeper, unless that is too deep.
func (w *walker) nested(lower func() stream) stream {
	if w.nesting == maxNesting {
		return unknownOutput(w.opaque(fmt.Sprintf("commands nest past the limit of %d levels", maxNesting)))
	}
	w.nesting++
	out := lower()
	w.nesting--
	return out
}

// subshell runs lower, and then forgets what it did to the shell's state.
func (w *walker) subshell(lower func() stream) stream {
	saved, site, frame, loop := w.state, w.site, w.frame, w.loop
	w.frame, w.loop = nil, nil
	out := lower()
	w.state, w.site, w.frame, w.loop = saved, site, frame, loop
	return out
}

// lookThrough runs lower for denies alone. Its actions belong to parent.
func (w *walker) lookThrough(parent *action.Action, standing action.Standing, lower func() stream) stream {
	savedStanding, savedParent := w.standing, w.parent
	if w.standing = max(w.standing, standing); w.parent == nil {
		w.parent = parent
	}
	out := w.subshell(func() stream { return w.nested(lower) })
	w.standing, w.parent = savedStanding, savedParent
	return out.blurred()
}
