// Package environment finds the cluster, account or workspace that a command will touch, as its description says.
// It runs only when a rule asks, so no other call reads a file for it.
package environment

import (
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// maxDepth bounds the environments that rest on one another, as a namespace does on a context.
const maxDepth = 4

// Of returns the environment of this name that an action's command touches, or "" if it touches none.
func Of(policy *bytecode.File, call *action.Call, a *action.Action, name string) pattern.Value {
	s := search{policy: policy, call: call, action: a, command: a.Command, name: name}
	// All the actions of a command get one answer: that for where and when it starts.
	if run, ok := collect.Find(call.Actions, func(b *action.Action) bool { return b.Kind == action.Run && b.Command == a.Command }); ok {
		s.action = run
	}
	found, touches := s.run()
	if touches {
		call.Note(action.Fact{Name: name, Value: found.value, Why: found.why, Command: a.Command})
	}
	return found.value
}

// answer is a value with its source, or with the reason for doubt. The zero answer leaves it to the next clue.
type answer struct {
	value pattern.Value
	why   string
}

func doubt(why string) answer { return answer{pattern.Any, why} }

type search struct {
	policy  *bytecode.File
	call    *action.Call
	action  *action.Action
	command *action.Command
	name    string
	depth   int
}

// clues returns what a command's description says of the environment, the deepest subcommand's first.
func (s *search) clues(c *action.Command) (clues []bytecode.EnvironmentClue) {
	program, described := s.policy.Program(c.Program)
	if !described {
		return nil
	}
	levels := []bytecode.Command{program}
	for _, word := range c.Words[:c.Depth] {
		for _, level := range slices.Backward(levels) { // a group's subcommands are its parent's
			if sub, ok := level.Subcommand(string(word)); ok {
				levels = append(levels, sub)
				break
			}
		}
	}
	for _, level := range slices.Backward(levels) {
		clues = slices.AppendSeq(clues, level.Environment(s.name))
	}
	return clues
}

func (s *search) run() (_ answer, touches bool) {
	clues := slices.DeleteFunc(s.clues(s.command), bytecode.EnvironmentClue.IsChange)
	switch {
	case len(clues) == 0, s.leavesAlone(clues[0]), s.command.Help:
		return answer{}, false
	case s.call.Place.Anywhere:
		return doubt("the call may be made anywhere"), true
	case s.command.Loose:
		return doubt("an argument of unknown value may choose it"), true
	case s.depth > maxDepth:
		return doubt("its description refers to itself"), true
	}
	if other := s.changedBy(bytecode.Redefines); other != "" {
		return doubt(other + " may change what its name means"), true
	}
	for _, clue := range clues {
		if found := s.follow(clue); found.value != "" {
			return found, true
		}
	}
	if stated := s.stated(); stated.value != "" {
		return stated, true
	}
	return doubt("nothing chooses it"), true
}

func (s *search) leavesAlone(clue bytecode.EnvironmentClue) bool {
	return clue.Kind == bytecode.Untouched && (len(clue.Args) == 0 || s.doubtIf(clue.Args).value == "")
}

func (s *search) follow(clue bytecode.EnvironmentClue) answer {
	switch clue.Kind {
	case bytecode.FromOption:
		return agreed(clue.Args, s.option)
	case bytecode.FromVariable:
		return s.fromVariables(clue.Args)
	case bytecode.FromYAML, bytecode.FromJSON, bytecode.FromText:
		return s.fromFile(clue)
	case bytecode.FromDefault:
		if stated := s.stated(); stated.value != "" {
			return stated
		}
		return answer{pattern.Literal(clue.Args[0]), "by default"}
	case bytecode.DefinedIn:
		return s.checkDefinitions(clue.Args)
	case bytecode.DoubtIf:
		return s.doubtIf(clue.Args)
	case bytecode.DoubtOperand:
		return s.doubtOperands(clue.Args)
	}
	return answer{}
}

// agreed returns what several sources of equal rank give, of which any may be silent.
func agreed(sources []string, read func(string) answer) (found answer) {
	for _, source := range sources {
		switch next := read(source); {
		case next.value == "":
		case found.value == "":
			found = next
		case found.value != next.value:
			return doubt(strings.Join(sources, " and ") + " differ")
		}
	}
	return found
}

func (s *search) option(spelling string) (found answer) {
	seen := false
	for i := range s.command.Options {
		switch o := &s.command.Options[i]; {
		case !o.Is(spelling):
		case o.Counts(true) != pattern.Yes || !o.HasValue:
			return doubt("the value of " + spelling + " is not certain")
		case seen && found.value != o.Value:
			return doubt(spelling + " is given twice")
		default:
			found, seen = answer{o.Value, "from " + spelling}, true
		}
	}
	return found
}

// live reports whether this machine's variables and files are those that the command will see.
func (s *search) live() bool { return s.call.Place.Disk != nil && s.ownSite() }

func (s *search) ownSite() bool { return s.action.Local() && !s.action.Sudo && !s.call.ByServer }

// stated returns what the place gives instead of the machine's variables and files.
func (s *search) stated() answer {
	switch values := s.call.Place.StatedValues(s.name); {
	case len(values) == 0 || !s.ownSite():
		return answer{}
	case len(values) > 1 || !values[0].Known():
		return doubt("it is stated so")
	default:
		return answer{values[0], "as stated"}
	}
}

// unseen is the doubt where the machine's variables or files would decide, and cannot be looked at.
func (s *search) unseen() answer {
	if !s.ownSite() {
		return doubt("it runs with the settings of another user, machine or server")
	}
	return doubt("the call does not choose it, and is not live")
}

// exported returns what the call itself has made of a variable, and false if it has left it alone.
func (s *search) exported(name string) (answer, bool) {
	named := func(setting action.Setting) bool { return setting.Name == name }
	inEnv, inShell := slices.IndexFunc(s.command.Env, named), slices.IndexFunc(s.command.Unexported, named)
	switch {
	case inEnv >= 0 && inShell < 0:
		return answer{s.command.Env[inEnv].Value, "from $" + name}, true
	case s.command.EnvUnsure, s.command.Altered.Cause == action.UnseenCode, inEnv >= 0:
		return doubt("the call may have changed $" + name), true
	case inShell < 0:
		return answer{}, false
	case s.command.Unexported[inShell].Value == "", s.live() && s.call.Place.Disk.Variable(name) == "":
		return answer{}, true
	}
	// Setting a variable that was inherited changes it for programs too.
	return doubt("$" + name + " may be exported"), true
}

// variable returns the call's own value, or else the agent's.
func (s *search) variable(name string) answer {
	if own, set := s.exported(name); set {
		return own
	}
	if !s.live() || s.stated().value != "" {
		return answer{}
	}
	return answer{pattern.Literal(s.call.Place.Disk.Variable(name)), "from the agent's $" + name}
}

func (s *search) fromVariables(names []string) answer {
	found := agreed(names, s.variable)
	if found.value == "" && !s.live() && s.stated().value == "" {
		return s.unseen()
	}
	return found
}

func (s *search) doubtIf(causes []string) answer {
	if len(causes) == 0 {
		return doubt("the command may choose it in a way that is not followed")
	}
	for _, cause := range causes {
		if name, isVariable := strings.CutPrefix(cause, "$"); isVariable {
			if s.variable(name).value != "" {
				return doubt(cause + " may lead elsewhere")
			}
		} else if s.command.Given(cause) != pattern.No {
			return doubt(cause + " may lead elsewhere")
		}
	}
	return answer{}
}

func (s *search) doubtOperands(globs []string) answer {
	for _, operand := range slices.Concat(s.command.Operands(), s.command.Skipped) {
		folded := pattern.Value(strings.ToLower(string(operand)))
		if matchesAny(globs, operand) || matchesAny(globs, folded) {
			return doubt("an operand may lead elsewhere")
		}
	}
	return answer{}
}

func matchesAny(globs []string, v pattern.Value) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return pattern.Match(pattern.Value(glob), v) != pattern.No })
}

// changedBy names another command of the call that makes this kind of change, or is empty.
// A later one counts too, since a loop, a trap or a background job may run it first.
func (s *search) changedBy(kind bytecode.ClueKind) string {
	for _, other := range s.call.Actions {
		if other.Kind != action.Run || other.Command == s.command {
			continue
		}
		for _, clue := range s.clues(other.Command) {
			if clue.Kind == kind && matchesAny(clue.Args, joined(other.Command.Words)) {
				return other.Command.Program
			}
		}
	}
	return ""
}

func joined(words []pattern.Value) (all pattern.Value) {
	for _, word := range words {
		all += " " + word
	}
	return pattern.Value(strings.TrimPrefix(string(all), " "))
}

// followsUnseenCode reports whether something whose effects are not known runs before the command.
func (s *search) followsUnseenCode() bool {
	if s.action.Standing >= action.Inner {
		return false // inside a script only a certain deny counts, so doubt would lose it
	}
	for _, earlier := range s.call.Actions {
		switch {
		case earlier == s.action:
			return false
		case earlier.Standing >= action.Inner:
		case earlier.Kind == action.Script, earlier.Kind == action.Code, earlier.Kind == action.Opaque:
			return true
		case earlier.Kind == action.Run && earlier.Standing == action.Plain:
			if !earlier.Command.Understood() || earlier.Command.RunsTasks {
				return true
			}
		}
	}
	return false
}
