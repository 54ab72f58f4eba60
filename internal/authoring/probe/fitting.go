package probe

import (
	"cmp"
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/logic"
	"rulec/internal/support/collect"
	"rulec/internal/support/shellquote"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// facts are what must be true of one action.
type facts []logic.Fact

func (fs facts) find(op bytecode.Op) (logic.Fact, bool) {
	return collect.Find(fs, func(f logic.Fact) bool { return f.Op == op })
}

// value returns a value for the first fact on op, or "" if there is none.
func (fs facts) value(op bytecode.Op) string {
	if f, ok := fs.find(op); ok {
		return valueOf(f)
	}
	return ""
}

// Fitting makes up a call with an action of which these facts are true.
func Fitting(known []logic.Fact) compiler.Case {
	fs := facts(known)
	c := compiler.Case{Branch: fs.value(bytecode.OpBranch), Subagent: fs.value(bytecode.OpSubagent), Cwd: fs.value(bytecode.OpCwd)}
	for _, f := range fs {
		name := map[bytecode.Op]string{bytecode.OpEnvironment: f.Name, bytecode.OpUser: action.UserFact, bytecode.OpGroup: action.GroupFact}[f.Op]
		if name != "" && len(f.Values) > 0 {
			c.With = append(c.With, name+"="+valueOf(f))
		}
	}
	if c.Cwd == "." || c.Cwd == Filler {
		c.Cwd = ""
	}
	if fs.value(bytecode.OpKind) == "tool" {
		c.Call = ToolCall(cmp.Or(fs.value(bytecode.OpSubject), Filler), fs.fields()...)
	} else {
		c.Command = fs.command()
	}
	return c
}

// fields returns names and values for ToolCall. A field that only has to exist yields to one that has a value.
func (fs facts) fields() (fields []string) {
	for _, f := range fs {
		if f.Op == bytecode.OpField && len(f.Values) == 0 {
			fields = slices.Insert(fields, 0, f.Name, Filler)
		} else if f.Op == bytecode.OpField {
			fields = append(fields, f.Name, valueOf(f))
		}
	}
	return fields
}

func (fs facts) command() string {
	kind := cmp.Or(fs.value(bytecode.OpKind), "run")
	subject := cmp.Or(fs.value(bytecode.OpPath), fs.value(bytecode.OpURL), fs.value(bytecode.OpSubject), Filler)
	if (kind == "fetch" || kind == "send") && !strings.Contains(subject, "://") {
		subject = "https://" + subject
	}
	command := fs.run()
	switch {
	case kind == "run":
	case fs.value(bytecode.OpProgram) != "":
		command += " " + quote(subject)
	default:
		command = fs.usualCommand(kind, subject)
	}
	if from, ok := fs.find(bytecode.OpFrom); ok {
		command = facts(from.Source).command() + " | " + command
	}
	_, sudo := fs.find(bytecode.OpSudo)
	host, container := pattern.Value(fs.value(bytecode.OpHost)), pattern.Value(fs.value(bytecode.OpContainer))
	return AtSite(action.Site{Sudo: sudo, Host: host, Container: container}, command)
}

// AtSite returns a command that runs another as root, in a container or on a host, as far as the site says so.
func AtSite(site action.Site, command string) string {
	if site.Sudo {
		command = "sudo " + command
	}
	if site.Container != "" {
		command = "docker exec " + shellquote.Word(site.Container) + " " + command
	}
	if site.Host != "" {
		command = "ssh " + shellquote.Word(site.Host) + " " + shellquote.Word(command)
	}
	return command
}

// usualCommand returns the plainest command that has an action of this kind.
func (fs facts) usualCommand(kind, subject string) string {
	programs := map[string]string{
		"script": "bash", "code": "python3 -c", "read": "cat", "list": "ls", "delete": "rm", "variable": "printenv",
		"fetch": "curl", "send": "curl -d @-", "write": "echo " + quote(cmp.Or(fs.value(bytecode.OpContent), Filler)) + " >",
	}
	if _, ok := fs.find(bytecode.OpRecursive); ok {
		programs["read"], programs["list"], programs["delete"] = "grep -r "+Filler, "find", "rm -r"
	}
	if method := fs.value(bytecode.OpMethod); method != "" {
		programs[kind] += " -X " + quote(method)
	}
	return programs[kind] + " " + quote(subject)
}

// run puts the words that have a place first, then the others, then the options.
func (fs facts) run() string {
	var env, words, operands, loose, options []string
	place := func(list []string, f logic.Fact) []string {
		for len(list) <= f.N {
			list = append(list, Filler)
		}
		list[f.N] = quote(valueOf(f))
		return list
	}
	_, literal := fs.find(bytecode.OpArgAt)
	for _, f := range fs {
		hasValue := func(other logic.Fact) bool { return other.Variable == f.Variable && len(other.Values) > 0 }
		switch {
		case len(f.Values) == 0 && slices.ContainsFunc(fs, hasValue):
		case f.Op == bytecode.OpEnv:
			env = append(env, Example(pattern.Value(f.Name))+"="+quote(valueOf(f)))
		case f.Op == bytecode.OpWordAt, f.Op == bytecode.OpArgAt:
			words = place(words, f)
		case f.Op == bytecode.OpOperandAt:
			operands = place(operands, f)
		case f.Op == bytecode.OpTarget:
			loose = append(loose, "origin", quote(valueOf(f)))
		case f.Op == bytecode.OpSubcommand, f.Op == bytecode.OpWord, f.Op == bytecode.OpOperand, f.Op == bytecode.OpArgument:
			loose = append(loose, quote(valueOf(f)))
		case f.Op == bytecode.OpHelp:
			options = append(options, "--help")
		case f.Op == bytecode.OpOption && !literal:
			options = append(options, f.Name)
			if len(f.Values) > 0 {
				options = append(options, quote(valueOf(f)))
			}
		}
	}
	return strings.Join(slices.Concat(env, []string{quote(cmp.Or(fs.value(bytecode.OpProgram), Filler))}, words, operands, loose, options), " ")
}

// quote leaves a leading ~ for the shell to expand.
func quote(text string) string {
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		return "~/" + shellquote.Word(rest)
	} else if text == "~" {
		return text
	}
	return shellquote.Word(text)
}

// valueOf returns a value that fits a fact. A path is written as it is typed in the project.
func valueOf(f logic.Fact) string {
	if len(f.Values) == 0 {
		return Filler
	}
	switch m := f.Values[0]; {
	case m.Form == bytecode.CurrentBranch:
		return Branch
	case m.Form == bytecode.UnderHome:
		return "~" + Example(m.Text)
	case m.Form == bytecode.UnderProject, m.Form == bytecode.UnderRoot && pattern.Floats(m.Text):
		return cmp.Or(strings.TrimPrefix(Example(m.Text), "/"), ".")
	case m.Form == bytecode.UnderRoot && m.Text == "":
		return "/"
	default:
		return Matching(m)
	}
}
