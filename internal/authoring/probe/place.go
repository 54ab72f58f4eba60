package probe

import (
	"cmp"
	"path"
	"strings"

	"rulec/compiler"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/disk"
)

// The place of every case and example, so that results do not depend on the machine.
const (
	Home    = "/home/dev"
	Project = "/home/dev/app"
	Branch  = "feature/x"
	User    = "dev"
)

// Root returns the folder that an anchor stands for.
func Root(anchor bytecode.Form) string {
	return map[bytecode.Form]string{bytecode.UnderProject: Project, bytecode.UnderHome: Home, bytecode.UnderTemp: "/tmp"}[anchor]
}

// Call returns the call that a case stands for.
func Call(c compiler.Case) runtime.Call {
	cwd := path.Join(Project, c.Cwd)
	if rest, ok := strings.CutPrefix(c.Cwd, "~"); ok {
		cwd = path.Join(Home, rest)
	} else if path.IsAbs(c.Cwd) {
		cwd = c.Cwd
	}
	call := runtime.Call{Command: c.Command, Tool: c.Tool, Input: c.Input, Place: runtime.Place{
		Cwd: cwd, Project: Project, Home: Home, Branch: cmp.Or(c.Branch, Branch), Subagent: c.Subagent, Sandbox: c.WithSandbox,
		Stated: c.With, Account: func() action.Account { return action.Account{User: User} },
	}}
	call.Place.Undo = map[string]action.Undo{"kept": action.AssumeKept, "lost": action.AssumeLost}[c.Undo]
	if c.Listing != "" {
		call.Place.ListedBy = disk.Listing(c.Listing)
	}
	return call
}

// Asker puts many calls to an engine, and keeps its failure for the end.
type Asker struct {
	Engine *runtime.Engine
	Err    error
}

// Checked takes the engine's answer. It allows nothing on account of a failure.
func (a *Asker) Checked(d *runtime.Decision, err error) *runtime.Decision {
	if err != nil {
		a.Err = err
		return &runtime.Decision{Verdict: runtime.Unknown}
	}
	return d
}

// Decide judges a call in the place of examples.
func (a *Asker) Decide(call compiler.Call) *runtime.Decision {
	return a.Checked(a.Engine.Decide(Call(compiler.Case{Call: call})))
}

// Command is Decide for a shell command.
func (a *Asker) Command(text string) *runtime.Decision { return a.Decide(compiler.Call{Command: text}) }
