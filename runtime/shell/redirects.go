package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// redirection is what a statement's redirects come to.
type redirection struct {
	in       stream
	fed      bool             // a redirect has set its input
	sinks    []*action.Action // the files and sockets that its output may reach
	diverted bool             // its standard output goes elsewhere
	mixed    bool             // other text joins its output
}

func (w *walker) redirected(stmt *syntax.Stmt, in stream) result {
	if len(stmt.Redirs) == 0 {
		return w.command(stmt.Cmd, in)
	}
	before, r := w.state, redirection{in: in}
	first := len(w.call.Actions)
	for _, redirect := range stmt.Redirs {
		w.redirect(&r, redirect)
	}
	opened := len(w.call.Actions)
	res := w.command(stmt.Cmd, r.in)
	for _, sink := range r.sinks {
		if sink.From = action.Flow(sink.From, res.out.from...); sink.Kind == action.Write && len(r.sinks) == 1 && !r.mixed && int(sink.Index) >= first {
			sink.Content = res.out.text
		}
	}
	w.attributeSockets(first, opened)
	if r.diverted || r.mixed {
		// zsh also writes to the pipe when the output is redirected.
		res.out = unknownOutput(res.out.from...)
	}
	// A redirect that fails stops the command from running at all.
	if len(r.sinks) > 0 || r.in.file.Value != "" {
		failed := w.failure(res)
		failed.merge(&before)
		res.failed = &failed
	}
	return res
}

// attributeSockets names the command behind each /dev/tcp among the actions from first up to opened.
func (w *walker) attributeSockets(first, opened int) {
	for _, socket := range w.call.Actions[first:opened] {
		for _, a := range w.call.Actions[opened:] {
			if socket.Request != nil && socket.Command == nil && a.Kind == action.Run {
				socket.Command = a.Command
			}
		}
	}
}

func (w *walker) redirect(r *redirection, redirect *syntax.Redirect) {
	descriptor := ""
	if redirect.N != nil {
		if descriptor = redirect.N.Value; strings.HasPrefix(descriptor, "{") {
			w.opaque("a descriptor kept in a variable")
		}
	}
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		body := w.heredoc(redirect)
		w.feed(r, descriptor, stream{text: body.Value, from: body.From})
		return
	case syntax.WordHdoc:
		body := w.scalar(redirect.Word)
		w.feed(r, descriptor, stream{text: body.Value + "\n", from: body.From})
		return
	}
	for _, target := range w.fieldsInEitherShell([]*syntax.Word{redirect.Word}) {
		if strings.HasPrefix(string(target.Value), "!") {
			w.opaque("a redirect with !, which shells read differently")
		}
		if target.Splits {
			target.Value = pattern.Any
		}
		duplicate := target.Value == "-" || target.Value.Known() && pattern.Value(strings.TrimSuffix(string(target.Value), "-")).Numeric()
		switch op := redirect.Op; {
		case (op == syntax.DplIn || op == syntax.DplOut) && duplicate:
			w.duplicate(r, descriptor, op, strings.TrimSuffix(string(target.Value), "-"))
		case op == syntax.RdrIn || op == syntax.DplIn:
			w.feed(r, descriptor, w.input(target))
		case op == syntax.RdrInOut:
			w.feed(r, descriptor, w.input(target))
			w.output(r, descriptor, target)
		default:
			w.output(r, descriptor, target)
		}
	}
}

func (w *walker) input(file word) stream {
	if file.Value == "/dev/null" {
		return stream{}
	}
	in := unknownOutput(action.Flow(file.From, w.inEachFolder(action.Read, file)...)...)
	in.file = file
	return in
}

func (w *walker) feed(r *redirection, descriptor string, in stream) {
	if descriptor != "" && descriptor != "0" {
		w.keepOpen(descriptor, in.from)
		// The command may open it as /dev/fd/N.
		r.in.from = action.Flow(r.in.from, in.from...)
		return
	}
	if r.in.redirected && len(r.in.from) > 0 || r.fed {
		// zsh reads every input in turn, the pipe included.
		in.text, in.from = r.in.text+"\n"+pattern.Any+"\n"+in.text, action.Flow(r.in.from, in.from...)
	}
	r.in, r.in.redirected, r.fed = in, true, true
}

func (w *walker) output(r *redirection, descriptor string, file word) {
	sinks := w.inEachFolder(action.Write, file)
	r.sinks = append(r.sinks, sinks...)
	r.diverted = r.diverted || descriptor == "" || descriptor == "1"
	r.mixed = r.mixed || len(sinks) > 0 && descriptor != "" && descriptor != "1"
	w.keepOpen(descriptor, sinks)
}

func (w *walker) duplicate(r *redirection, descriptor string, op syntax.RedirOperator, other string) {
	if op == syntax.DplIn || descriptor == "0" {
		w.feed(r, descriptor, unknownOutput(w.descriptors[other]...))
	}
	if op == syntax.DplOut {
		r.sinks = append(r.sinks, w.descriptors[other]...)
		r.diverted = r.diverted || descriptor == "" || descriptor == "1"
	}
}

func (w *walker) keepOpen(descriptor string, actions []*action.Action) {
	if len(actions) == 0 || descriptor == "" || descriptor == "1" || descriptor == "2" {
		return
	}
	if w.descriptors == nil {
		w.descriptors = map[string][]*action.Action{}
	}
	w.descriptors[descriptor] = action.Flow(w.descriptors[descriptor], actions...)
}

// inEachFolder opens a redirect's file from each folder that the shell may be in.
func (w *walker) inEachFolder(kind action.Kind, file word) (opened []*action.Action) {
	for _, prefix := range [...]string{"/dev/tcp/", "/dev/udp/"} {
		if address, ok := strings.CutPrefix(string(file.Value), prefix); ok {
			a := w.action(action.Send, "")
			a.From = file.From
			first := len(w.call.Actions)
			w.call.AddRequest(a, pattern.Value("tcp://"+strings.Replace(address, "/", ":", 1)), pattern.Any)
			return slices.Clip(w.call.Actions[first:])
		}
	}
	for _, cwd := range w.cwds {
		a := w.action(kind, file.Value)
		a.Cwd, a.Content = cwd, pattern.Any
		if opened = action.Flow(opened, w.path(a)...); strings.HasPrefix(string(file.Value), "/") {
			break
		}
	}
	return opened
}

// path adds an action on a path, unless that only names a stream.
func (w *walker) path(a action.Action) []*action.Action {
	name := string(a.Subject)
	if device, ok := strings.CutPrefix(name, "/dev/"); ok && a.Kind != action.Delete && a.Kind != action.Script {
		if number, ok := strings.CutPrefix(device, "fd/"); ok && pattern.Value(number).Numeric() {
			return w.descriptors[number]
		}
		switch device {
		case "null", "stdin", "stdout", "stderr", "tty":
			return nil
		case "zero", "random", "urandom":
			if a.Kind != action.Write {
				return nil
			}
		}
	}
	if name == "" {
		return nil
	}
	return w.call.AddPath(a)
}

func (w *walker) heredoc(r *syntax.Redirect) word {
	if r.Hdoc == nil {
		return word{}
	}
	_, quoted, _ := heredocEnd(r)
	var e expansion
	for _, part := range r.Hdoc.Parts {
		if lit, ok := part.(*syntax.Lit); ok && quoted {
			e.text(lit.Value)
		} else if ok {
			e.text(unescape(lit.Value, "$`\\"))
		} else {
			w.part(&e, part, true)
		}
	}
	body := e.joined()
	if r.Op == syntax.DashHdoc {
		var stripped strings.Builder
		for line := range strings.Lines(string(body.Value)) {
			stripped.WriteString(strings.TrimLeft(line, "\t"))
		}
		body.Value = pattern.Value(stripped.String())
	}
	return body
}
