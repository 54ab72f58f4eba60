package program

import (
	"regexp"
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// Jobs picks the shell's own jobs.
var Jobs = &action.Selector{By: action.ByJob}

// noteSignals records which processes the command signals.
func (c *invocation) noteSignals() {
	switch c.command.Program {
	case "kill":
		c.args = asProcessIDs(c.args)
		c.command.Args = Values(c.args)
		c.command.Signals = killed(c.args)
	case "pkill":
		c.command.Signals = []*action.Selector{grepped(withoutSignal(c.args))}
	case "killall":
		for _, name := range withoutSignal(c.args) {
			c.command.Signals = append(c.command.Signals, named(name.Value))
		}
	case "fuser":
		c.command.Signals = []*action.Selector{portUsers(c.args)}
	}
}

// listedProcesses returns the processes whose ids, and nothing else, the command prints. It is nil for other commands.
func (c *invocation) listedProcesses() (listed *action.Selector) {
	switch {
	case !c.command.Predictable() || !c.Site.Local():
		return nil
	case c.command.Program == "lsof":
		listed = portHolders(c.args)
	case c.command.Program == "pgrep":
		listed = grepped(c.args)
	}
	if listed == nil || listed.By == action.ByUnknown {
		return nil
	}
	return listed
}

// asProcessIDs makes numbers of the words that are known to list processes, so that none may be an option.
func asProcessIDs(args []word) []word {
	args = slices.Clone(args)
	for i := range args {
		if arg := &args[i]; arg.Processes != nil {
			arg.Value, arg.Splits = pattern.Number, false
		}
	}
	return args
}

// withoutSignal drops a signal that stands first, as -9 or -TERM.
func withoutSignal(args []word) []word {
	if len(args) == 0 || !args[0].Value.Known() {
		return args
	}
	signal, dashed := strings.CutPrefix(string(args[0].Value), "-")
	if dashed && (isDigits(signal) || len(signal) > 2 && strings.Trim(signal, "ABCDEFGHIJKLMNOPQRSTUVWXYZ12") == "") {
		return args[1:]
	}
	return args
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func killed(args []word) (selectors []*action.Selector) {
	if len(args) > 1 && (args[0].Value == "-s" || args[0].Value == "-n") && args[1].Value.Known() {
		args = args[2:]
	} else {
		args = withoutSignal(args)
	}
	if len(args) > 0 && args[0].Value == "--" {
		args = args[1:]
	}
	for _, arg := range args {
		text := string(arg.Value)
		switch {
		case arg.Processes != nil:
			selectors = append(selectors, arg.Processes)
		case strings.HasPrefix(text, "%") && strings.Trim(text, "%+-0123456789") == "":
			selectors = append(selectors, Jobs)
		case isDigits(text):
			selectors = append(selectors, &action.Selector{By: action.ByID, Keys: []string{text}})
		default:
			selectors = append(selectors, new(action.Selector))
		}
	}
	return selectors
}

// grepped reads the arguments that pgrep and pkill share.
func grepped(args []word) *action.Selector {
	by := action.ByName
	if len(args) == 2 && args[0].Value == "-f" {
		by, args = action.ByCommandLine, args[1:]
	}
	// With no class, escape or count, POSIX and Go read a regexp alike.
	if len(args) != 1 || !args[0].Value.Known() || args[0].Value == "" || args[0].Value[0] == '-' ||
		strings.ContainsAny(strings.ReplaceAll(string(args[0].Value), `\.`, ""), `[\{?`) {
		return new(action.Selector)
	}
	return &action.Selector{By: by, Keys: []string{string(args[0].Value)}}
}

// named picks the processes of one program, of whose name the kernel keeps 15 bytes.
func named(name pattern.Value) *action.Selector {
	if !name.Known() || name == "" || name[0] == '-' || name.Has("/") || len(name) > 15 {
		return new(action.Selector)
	}
	return &action.Selector{By: action.ByName, Keys: []string{"^" + regexp.QuoteMeta(string(name)) + "$"}}
}

// portUsers reads `fuser -k 3000/tcp`.
func portUsers(args []word) *action.Selector {
	users := &action.Selector{By: action.ByPort}
	for _, arg := range args {
		port, isTCP := strings.CutSuffix(string(arg.Value), "/tcp")
		switch {
		case isTCP && isDigits(port):
			users.Keys = append(users.Keys, port)
		case arg.Value != "-k" && arg.Value != "--kill" && arg.Value != "-s":
			return new(action.Selector)
		}
	}
	users.Listening = true // it goes by the local port
	return users
}

// portHolders reads `lsof -t -i :3000`. Any further selection would add processes, so it gives nil.
func portHolders(args []word) *action.Selector {
	holders, terse := &action.Selector{By: action.ByPort}, false
	for i := 0; i < len(args); i++ {
		letters, dashed := strings.CutPrefix(string(args[i].Value), "-")
		if !dashed {
			return nil
		}
		option := strings.TrimLeft(letters, "tnPw")
		terse = terse || strings.Contains(strings.TrimSuffix(letters, option), "t")
		if option == "" {
			continue
		}
		value := option[1:]
		if value == "" && i+1 < len(args) {
			i++
			value = string(args[i].Value)
		}
		protocol, ports, _ := strings.Cut(strings.ToUpper(value), ":")
		switch {
		case option[0] == 's' && protocol == "TCP" && ports == "LISTEN":
			holders.Listening = true
		case option[0] == 'i' && (protocol == "" || protocol == "TCP"):
			holders.Keys = append(holders.Keys, strings.Split(ports, ",")...)
		default:
			return nil
		}
	}
	if !terse || len(holders.Keys) == 0 || slices.ContainsFunc(holders.Keys, func(port string) bool { return !isDigits(port) }) {
		return nil
	}
	return holders
}
