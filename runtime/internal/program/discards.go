package program

import (
	"slices"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// noteDiscards records which of a checkout's files the command throws away, and the pathspecs that narrow those.
func (c *invocation) noteDiscards() {
	if c.Behavior.Has(bytecode.KeepsContent) && c.command.Understood() {
		return // a dry run
	}
	if c.Behavior.Has(bytecode.Overwrites) {
		c.command.Discards = action.Overwrites
		return
	}
	if !c.Behavior.Has(bytecode.Discards | bytecode.DiscardsUntracked | bytecode.DiscardsWorktree | bytecode.Restores | bytecode.ChecksOut) {
		return
	}
	command := c.command
	dashes := slices.Index(command.Args, "--")
	namesFiles := func() bool {
		operands := command.Operands()
		return dashes >= 0 || slices.Contains(operands, ".") || c.Has(bytecode.RoleBranch) && len(operands) > 1 ||
			c.Live() && slices.ContainsFunc(operands, func(name pattern.Value) bool { return c.exists(c.Call.Place.Clean(c.cwd(), name)) })
	}
	if c.Behavior.Has(bytecode.Discards) || c.Behavior.Has(bytecode.Restores) && namesFiles() {
		command.Discards |= action.DiscardsChanges
	}
	if c.Behavior.Has(bytecode.DiscardsUntracked) {
		command.Discards |= action.DiscardsUntracked
	}
	if c.Behavior.Has(bytecode.DiscardsIgnored) {
		command.Discards |= action.DiscardsIgnored
	}
	if c.Behavior.Has(bytecode.DiscardsWorktree) {
		command.Discards |= action.DiscardsWorktree
	}
	if command.Discards == 0 && c.Behavior.Has(bytecode.ChecksOut) {
		command.Discards = action.ChecksOut
		return
	}
	command.Discarded = append(command.Discarded, c.values(bytecode.RoleDiscarded, bytecode.RoleDelete)...)
	if dashes >= 0 && command.Discarded == nil {
		command.Discarded = command.Args[dashes+1:]
	}
}
