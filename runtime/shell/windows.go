package shell

import (
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
	"rulec/runtime/powershell"
)

// LowerPowerShell adds the actions of PowerShell text to call. A walker of POSIX text stands by, for the scripts and
// tasks that its programs run. It notes no process, since no launcher can be written into such text.
func LowerPowerShell(call *action.Call, policy *bytecode.File, text string) {
	w := newWalker(call, policy)
	w.started.inside = true
	powershell.Lower(&w.Recorder, word{Value: pattern.Literal(text)}, program.Unknown())
	w.settleLoaded()
}

// sourceIn lowers code in the language of the named shell.
func (w *walker) sourceIn(shell string, code word, in stream) stream {
	switch shell {
	case program.PowerShell:
		return powershell.Lower(&w.Recorder, code, in)
	case program.Cmd:
		return powershell.LowerCmd(&w.Recorder, code, in)
	}
	return w.Source(code, in)
}

// Environment completes program.Shell.
func (w *walker) Environment(command *action.Command) []*action.Action {
	return w.environment(&w.state, command)
}
