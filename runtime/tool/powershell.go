package tool

import "rulec/runtime/shell"

func (l *lowering) powerShell() {
	if command, ok := l.text("command"); ok {
		shell.LowerPowerShell(l.call, l.policy, command)
	}
}
