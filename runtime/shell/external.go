package shell

import (
	"rulec/runtime/action"
	"rulec/runtime/internal/program"
	"rulec/runtime/pattern"
)

// external lowers a program, or a builtin that acts like one.
func (w *walker) external(words []word, in stream) stream {
	args := words[1:]
	command := program.NewCommand(args, in)
	inputs := action.Flow(action.Flow(w.environment(&w.state, command), in.From...), w.execIn...)
	inputs = action.Flow(inputs, w.takeLoaded()...)
	for i := range args {
		inputs = action.Flow(inputs, args[i].From...)
		if len(w.unseen) > 0 && args[i].Value.Has(pattern.Any) {
			inputs = action.Flow(inputs, w.unseen...)
		}
	}
	launch := program.Launch{Command: command, Name: words[0], Args: args, In: in, Inputs: inputs}
	w.Identify(&launch)
	if in.IsCode && command.Program != "echo" && command.Program != "printf" {
		command.DoubtBecause(action.SharedInput, "it may read the shell code that follows it on the same input")
	}

	state, process := w.state, w.process
	w.jumps, w.traps = nil, nil
	run, out := w.Invoke(&launch)
	for _, sink := range w.execOut {
		sink.From = action.Flow(sink.From, run)
	}
	state.Position = w.Position
	w.state, w.process = state, process

	if command.Described && command.Altered.Cause != action.RunByPath {
		w.actAsBuiltin(command, args, &out)
	}
	return out
}
