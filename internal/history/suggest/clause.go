package suggest

import (
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"rulec/grammar"
	"rulec/internal/authoring/draft"
	"rulec/internal/history"
	"rulec/internal/support/collect"
	"rulec/internal/support/shellquote"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// clause is one `when` that could be suggested, with its cases. These are made from the
// condition, so they hold nothing of the history that it does not.
type clause struct {
	rule             string // the name of the rule that it would join
	when             string
	matches, ignores string
}

const inProject = ` and cwd "{project}/**"`

// clauseFor returns the narrow condition that allows an action, or the zero clause if there should be none.
func clauseFor(policy *bytecode.File, d *runtime.Decision, a *action.Action) clause {
	call := d.Call
	if a.Sudo || !a.Local() {
		return clause{}
	}
	switch a.Kind {
	case action.Run:
		// What a program does with no arguments depends on its input.
		if c := a.Command; !c.Genuine() || len(c.Args) == 0 ||
			!pattern.Inside(history.Anchored(call, a.Cwd), "{project}") || !spellable(c.Program) {
			return clause{}
		} else if c.Described {
			return describedRun(d, *c, runsProjectScript(call, c))
		}
		return undescribedRun(policy, d, a.Command)
	case action.Script:
		return projectScript(history.Anchored(call, a.Subject))
	case action.Read, action.List:
		return readInHome(a, history.Anchored(call, a.Subject))
	case action.Fetch, action.Send:
		return request(a)
	case action.Tool:
		return connectedTool(string(a.Subject))
	}
	return clause{}
}

func ruleName(words ...string) string { return strings.Join(draft.Parts(words...), "_") }

func command(words ...string) string { return grammar.Quote(shellquote.Command(words...)) }

func texts(values []pattern.Value) []string {
	return collect.Map(values, func(value pattern.Value) string { return string(value) })
}

// undescribedRun allows any arguments after a routine verb, and else only the very same words.
func undescribedRun(policy *bytecode.File, d *runtime.Decision, c *action.Command) clause {
	const maxLeading, maxExact = 3, 4
	args := texts(c.Args)
	leading := args
	if other := slices.IndexFunc(args, func(arg string) bool { return !plainWord().MatchString(arg) && !plainFlag().MatchString(arg) }); other >= 0 {
		leading = args[:other]
	}
	words, fit := args, draft.Exact
	if verb := slices.IndexFunc(leading, draft.RoutineVerbs.Has); verb >= 0 && verb < maxLeading {
		// After a wrapper that nobody described, `ls` or `test` would be a program.
		isProgram := func(word string) bool { _, known := policy.Program(word); return known }
		if head := leading[:verb+1]; !slices.ContainsFunc(head, isProgram) && !draft.IsInterpreter(c.Program) && !slices.Contains(args, "--") {
			words, fit = head, draft.Open
		}
	}
	all := append([]string{c.Program}, words...)
	if fit == draft.Exact && (len(leading) < len(args) || len(args) > maxExact || draft.IsInterpreter(c.Program) || c.Piped) ||
		draft.GraveWords.In(all...) || draft.LauncherWords.In(all...) {
		return clause{}
	}
	when := draft.Run(d, &action.Command{Program: c.Program, Args: c.Args[:len(words)]}, fit)
	return clause{ruleName("use", c.Program), when + inProject, command(all...), command(c.Program, "delete")}
}

// runsProjectScript reports whether a command's first operand is a script of the project.
func runsProjectScript(call *action.Call, c *action.Command) bool {
	return len(c.Operands()) > 0 && slices.ContainsFunc(call.Actions, func(a *action.Action) bool {
		return a.Kind == action.Script && a.Command == c && a.Subject == call.Resolve(&a.Site, c.Operands()[0]) &&
			pattern.Inside(history.Anchored(call, a.Subject), "{project}")
	})
}

// describedRun spells out a command's subcommands, operands and options. It leaves open only the
// arguments of a script, which needs a rule of its own.
func describedRun(d *runtime.Decision, c action.Command, script bool) clause {
	const maxArgs = 6
	args, operands := texts(c.Args), texts(c.Operands())
	fit, rest := draft.Exact, inProject
	if script {
		args, operands = args[:slices.Index(args, operands[0])+1], operands[:1]
		c.Words, fit = c.Words[:c.Depth+1], draft.Open
		if len(c.Options) == 0 {
			rest = " and no options" + rest
		}
	}
	unspellable := func(option action.Option) bool {
		spelling, _, _ := strings.Cut(strings.TrimSpace(option.Spellings), " ")
		return !plainFlag().MatchString(spelling) || option.Given != pattern.Yes || option.HasValue && !spellable(string(option.Value))
	}
	if !c.Understood() || c.Loose || len(args) > maxArgs || draft.GraveWords.In(args...) ||
		!spellable(operands...) || slices.ContainsFunc(args, path.IsAbs) || slices.ContainsFunc(c.Options, unspellable) {
		return clause{}
	}
	example := command(append([]string{c.Program}, args...)...)
	return clause{ruleName("use", c.Program), draft.Run(d, &c, fit) + rest, example, example + ` in "~"`}
}

func projectScript(file pattern.Value) clause {
	name, inside := strings.CutPrefix(string(file), "{project}/")
	if !inside || !spellable(name) || draft.GraveWords.In(name) || draft.LauncherWords.In(strings.TrimSuffix(path.Base(name), path.Ext(name))) {
		return clause{}
	}
	return clause{"project_scripts", `script "{project}/` + draft.Pattern(name)[1:], command("./" + name), command("./" + name + ".old")}
}

// readInHome allows one folder of the user's other work, or one file of what a program keeps for itself.
func readInHome(a *action.Action, file pattern.Value) clause {
	name, inside := strings.CutPrefix(file.Prefix(), "~/")
	top, _, _ := strings.Cut(strings.ToLower(name), "/")
	if !inside || slices.Contains([]string{"library", "appdata", "documents", "desktop", "downloads"}, top) || draft.GraveWords.In(name) {
		return clause{}
	}
	example, below := "", ""
	if strings.Contains("/"+name, "/.") {
		if !file.Known() || a.Recursive || !strings.Contains(name, "/") {
			return clause{}
		}
	} else {
		if !file.Known() || !a.Recursive && a.Kind == action.Read {
			name = path.Dir(name)
		}
		example, below = "/file.txt", "/**"
		if !strings.Contains(name, "/") {
			return clause{}
		}
	}
	if !spellable(name) {
		return clause{}
	}
	program := map[action.Kind]string{action.Read: "cat", action.List: "ls"}[a.Kind]
	return clause{
		"read_outside_project", a.Kind.String() + " " + grammar.Quote("~/"+pattern.Escape(name)+below),
		grammar.Quote(program + " ~/" + shellquote.Word(name+example)), grammar.Quote(program + " ~/" + shellquote.Word(name+".old"+example)),
	}
}

// request allows reading from one HTTPS site or one server of the local network, or posting to one port of this machine.
func request(a *action.Action) clause {
	if a.Request == nil || !a.Subject.Known() {
		return clause{}
	}
	host := string(a.Subject)
	address, err := url.Parse(a.Request.URL.Prefix())
	if err != nil || !spellable(address.Host) || address.User != nil {
		return clause{}
	}
	site := address.Scheme + "://" + address.Host + "/"
	within := " and url " + grammar.Quote(pattern.Escape(site)+"*")
	number, notNumber := netip.ParseAddr(host)
	public := address.Scheme == "https" && notNumber != nil && strings.Contains(host, ".")
	nearby := strings.HasPrefix(address.Scheme, "http") && number.Is4() && number.IsPrivate()
	switch local := host == "localhost" || host == "127.0.0.1"; {
	case a.Kind == action.Fetch && (public || nearby):
		return clause{"read_sites", "fetch " + draft.Pattern(host) + within + ` and method in ["GET", "HEAD"]`, command("curl", site), command("curl", "-X", "DELETE", site)}
	case a.Kind == action.Send && local && a.Request.Method == http.MethodPost && address.Port() != "" && strings.HasPrefix(address.Scheme, "http") && !draft.GraveWords.In(address.Path):
		return clause{"post_to_local_servers", "send " + draft.Pattern(host) + within + ` and method "POST"`, command("curl", "-d", "x", site), command("curl", "-X", "DELETE", site)}
	}
	return clause{}
}

// connectedTool allows one MCP tool whose name says that it only looks.
func connectedTool(name string) clause {
	server, tool, ok := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__")
	if !ok || !strings.HasPrefix(name, "mcp__") || !spellable(name) || draft.GraveWords.In(name) || draft.LauncherWords.In(tool) {
		return clause{}
	}
	words := draft.Parts(tool)
	if len(words) > 1 && slices.Contains(draft.Parts(server), words[0]) {
		words = words[1:]
	}
	if len(words) == 0 || !draft.RoutineVerbs.Has(words[0]) {
		return clause{}
	}
	return clause{ruleName("use", server), "tool " + draft.Pattern(name), draft.Word(name) + " {}", draft.Word("mcp__"+server+"__delete") + " {}"}
}
