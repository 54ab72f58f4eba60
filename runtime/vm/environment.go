package vm

import (
	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/internal/environment"
	"rulec/runtime/pattern"
)

// touch is one environment of one command.
type touch struct {
	command *action.Command
	name    string
}

// environment tests what an action's command touches. Each is looked for once, however many rules ask.
func (m *Matcher) environment(in bytecode.Instruction, a *action.Action) pattern.Truth {
	key := touch{a.Command, in.Name()}
	value, seen := m.touched[key]
	if !seen {
		value = environment.Of(m.policy, m.call, a, key.name)
		collect.Put(&m.touched, key, value)
	}
	return m.present(in, value)
}
