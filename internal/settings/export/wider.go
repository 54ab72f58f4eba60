package export

import (
	"rulec/compiler"
	"rulec/internal/authoring/probe"
	"rulec/internal/settings/native"
	"rulec/runtime"
)

// Generated returns a test of whether an export wrote an entry of a file.
func Generated(file *native.Settings) (func(tier native.Tier, text string) bool, error) {
	s, err := parseSettings(file.Name, file.Bytes())
	return func(tier native.Tier, text string) bool { return s.wrote(tier.Key(), text) }, err
}

// Witnesses returns a function that finds a call which an allow entry admits and the policy does not allow.
// The matcher holds the asks and denies that stand beside the entry.
func Witnesses(policy *compiler.Policy, engine *runtime.Engine, project string, matcher *native.Matcher) func(native.Entry) (compiler.Call, bool) {
	o := newOracle(policy, engine, project)
	admitted := func(call compiler.Call) bool {
		return matcher.Decide(probe.Call(compiler.Case{Call: call})).Outcome == native.Admitted
	}
	return func(entry native.Entry) (compiler.Call, bool) { return o.withheld(entry, admitted) }
}

// withheld returns a call that an allow entry matches, that passes a test, and that the policy does not allow.
func (o *oracle) withheld(entry native.Entry, passes func(compiler.Call) bool) (compiler.Call, bool) {
	example := entry.Example(native.Allow)
	switch {
	case entry.Inert(native.Allow) != "":
		return example, false
	case passes(example) && o.decide(example).Verdict != runtime.Allow:
		return example, true
	case entry.Tool == native.Read || entry.Tool == native.Edit || entry.Tool == "Write":
		alone := native.NewMatcher(native.Permissions{native.Allow: {entry}})
		for _, file := range [...]string{probe.Home + "/.ssh/id_rsa", probe.Home + "/notes.txt", "/etc/hosts", probe.Project + "/.env"} {
			call := probe.ToolCall(entry.Tool, "file_path", file)
			matched := alone.Decide(probe.Call(compiler.Case{Call: call})).Outcome == native.Admitted
			if matched && passes(call) && o.decide(call).Verdict != runtime.Allow {
				return call, true
			}
		}
		return example, false
	case entry.Tool != native.Bash || entry.Exact():
		return example, false
	}
	witness := o.witness(example.Command, func(command string) bool {
		return entry.MatchesCommand(command) && passes(compiler.Call{Command: command})
	})
	return compiler.Call{Command: witness}, witness != ""
}
