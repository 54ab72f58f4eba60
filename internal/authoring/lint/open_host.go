package lint

import (
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/probe"
	"rulec/internal/support/shellquote"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// stranger is a domain that no policy means.
const stranger = "stranger.test"

// checkOpenHosts finds the allows whose pattern for a host or URL also fits a domain that anyone can register.
func (l *linter) checkOpenHosts() {
	for _, r := range l.own {
		if r.Tier != bytecode.Allow {
			continue
		}
		for _, line := range r.lines {
			if witness := l.firstAllowed(r, lookalikes(line)); witness != nil {
				l.warn(OpenHost, l.at(line.pos, "`%s` also allows a host that only looks like yours; "+
					`write "example.com" or "*.example.com" after `+"`fetch` or `send`, and end a URL's host with /", r.Name), nil, witness)
			}
		}
	}
}

func (l *linter) firstAllowed(r *rule, urls []string) *example {
	for _, url := range urls {
		for _, command := range []string{"curl ", "curl -d x "} {
			found := l.confirm(r, compiler.Case{Call: compiler.Call{Command: command + shellquote.Word(url)}})
			if found != nil && found[0].finding.Verdict == runtime.Allow {
				return &found[0]
			}
		}
	}
	return nil
}

// lookalikes returns URLs of strangers that a line's patterns may fit.
func lookalikes(line line) (urls []string) {
	if line.isAbout(action.Fetch) || line.isAbout(action.Send) {
		for _, m := range membersOf(bytecode.OpSubject, line) {
			for _, host := range lookalikeHosts(m) {
				urls = append(urls, "https://"+host+"/")
			}
		}
	}
	for _, m := range membersOf(bytecode.OpURL, line) {
		scheme, rest, ok := strings.Cut(probe.Matching(m), "://")
		host, _, _ := strings.Cut(rest, "/")
		if ok && !m.Exact() && strings.Contains(host, ".") {
			urls = append(urls, scheme+"://"+stranger+"/?"+scheme+"://"+rest)
			// Without a slash, the pattern may run on into a longer name.
			if !strings.Contains(rest, "/") {
				urls = append(urls, scheme+"://"+host+"."+stranger+"/")
			}
		}
	}
	return urls
}

func lookalikeHosts(m bytecode.Member) (hosts []string) {
	host := probe.Matching(m)
	if m.Exact() || !strings.Contains(host, ".") {
		return nil
	}
	if m.Form == bytecode.Regexp || m.Text[len(m.Text)-1:] == pattern.Any {
		hosts = append(hosts, host+"."+stranger)
	}
	openAtStart := m.Text[:1] == pattern.Any && m.Text[1] != '.' || m.Form == bytecode.Regexp && m.Text[0] != '^'
	if openAtStart && host[0] != '.' && strings.Count(host, ".") == 1 {
		hosts = append(hosts, "not"+host)
	}
	return hosts
}
