package action

import (
	"slices"

	"rulec/runtime/pattern"
)

// Process is a command that the call's own shell starts as a program, and that a sandbox can so be put around.
// A command in a loop or a function has one for each time that it is reached.
type Process struct {
	// At is the place in the call's text before which a launcher can be written.
	At int
	// Name is the command's first word, if the shell looks that up among its aliases and functions.
	Name string
	// First and End bound the indexes of its actions, and of those of all that it starts.
	First, End int32
	// Sourced says that it is no program, but `source` of an activation script or a file of variables.
	Sourced bool
}

// ProcessOf returns the process that does an action, or nil if the shell does it itself.
func (c *Call) ProcessOf(a *Action) *Process {
	for i := range c.Processes {
		if p := &c.Processes[i]; p.First <= a.Index && a.Index < p.End {
			return p
		}
	}
	return nil
}

// CheckoutsOf returns the project, and those of its worktrees in which the call starts or one of these actions happens.
func (p *Place) CheckoutsOf(actions []*Action) (checkouts []string) {
	paths := []pattern.Value{p.Clean("", pattern.Literal(p.Cwd))}
	for _, a := range actions {
		if a.Standing < Inner && a.Kind.OnPath() {
			paths = append(paths, a.Subject)
		}
		paths = append(paths, a.Cwd)
	}
	holdsOne := func(root string) bool {
		return slices.ContainsFunc(paths, func(path pattern.Value) bool { return pattern.Inside(path, root) })
	}
	for _, dir := range append([]string{p.Project}, p.Worktrees...) {
		// Roots leaves out a folder that is too wide to be a project, such as home.
		alone := Place{Project: dir, Home: p.Home, OS: p.OS, Disk: p.Disk}
		roots := alone.Roots().Project
		if len(roots) > 0 && !slices.Contains(checkouts, dir) && (dir == p.Project || slices.ContainsFunc(roots, holdsOne)) {
			checkouts = append(checkouts, dir)
		}
	}
	return checkouts
}
