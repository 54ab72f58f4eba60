package compiler

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"rulec/grammar"
)

// setKinds read what is added to a set that says what it holds, as `set registries: urls = […]` does. Each returns
// the further patterns that a natural spelling stands for, or says why that spelling could never match.
var setKinds = map[string]func(text string) (more []term, problem string){
	"urls": urlSpellings, "hosts": hostSpellings, "paths": pathSpellings, "branches": branchSpellings,
	"variables": variableSpellings, "ports": portSpellings, "names": nameSpellings, "tools": toolSpellings,
}

// SetKinds lists the words that may follow the colon after a set's name.
func SetKinds() []string { return slices.Sorted(maps.Keys(setKinds)) }

func (r *resolver) checkSetKind(set *grammar.Set) {
	switch {
	case set.Kind == nil:
	case set.Extend:
		r.errorf(BadPattern, set.Kind.Pos, "only the definition of a set says what it holds")
	case setKinds[set.Kind.Text] == nil:
		r.unknown(set.Kind.Pos, "kind of set", set.Kind.Text, SetKinds())
	}
}

// spellings returns a member that `extend` adds to a set, with all that it stands for.
func (r *resolver) spellings(s *set, t term) []term {
	if s.kind == nil || setKinds[s.kind.Text] == nil || t.regexp {
		return []term{t}
	}
	more, problem := setKinds[s.kind.Text](t.text)
	if problem != "" {
		r.errorf(BadPattern, t.pos, "%q would match nothing in `%s`: %s", t.text, s.name.Text, problem)
	}
	for i := range more {
		more[i].pos = t.pos
	}
	return append(more, t)
}

// urlSpellings takes a host, or a URL with no wildcard in its path, for all that lies below it. A host means HTTPS.
// The result is a regexp, since the star of a glob could reach from the host into the path, or over a second URL.
func urlSpellings(text string) ([]term, string) {
	scheme, rest, hasScheme := strings.Cut(text, "://")
	if !hasScheme {
		scheme, rest = "https", text
	}
	host, folder, _ := strings.Cut(rest, "/")
	switch {
	case strings.HasPrefix(host, ".") && strings.Trim(host, ".") != "":
		return hostSpellings(host)
	case !hasScheme && strings.Contains(folder, "*"):
		return []term{{text: scheme + "://" + text}}, ""
	case host == "" || strings.ContainsAny(scheme+folder, "*?") || strings.Trim(host, ".") == "":
		return nil, ""
	}
	source := `^(?i:` + regexp.QuoteMeta(scheme) + `://([\w.~%+=:-]*@)?` + strings.ReplaceAll(regexp.QuoteMeta(host), `\*`, `[\w.-]*`) + `)`
	if scheme == "https" && !strings.Contains(host, ":") {
		source += `(:443)?`
	}
	if folder != "" {
		source += regexp.QuoteMeta("/" + strings.TrimSuffix(folder, "/"))
	}
	// No name may climb out of the folder, and nothing may start another URL of a list.
	return []term{{text: source + `(/([\w@~+-][\w@~+.%=-]*)?)*$`, regexp: true}}, ""
}

func hostSpellings(text string) ([]term, string) {
	switch {
	case strings.HasPrefix(text, "."):
		return nil, "write " + grammar.Quote("*"+text) + " for the hosts of a domain"
	case strings.ContainsAny(text, " ,@"):
		return nil, "a member is one host's name, with no user"
	}
	return nil, ""
}

// pathSpellings takes a folder for all that is in it.
func pathSpellings(text string) ([]term, string) {
	if text == "" || strings.HasSuffix(text, "/") || strings.ContainsAny(text[strings.LastIndexByte(text, '/')+1:], `*?\`) {
		return nil, ""
	}
	if _, anchored := anchors[text]; !anchored && text != "." && !strings.ContainsAny(text, "/{$") {
		text = "{project}/**/" + text // a bare name stands at any depth
	}
	return []term{{text: text + "/**"}}, ""
}

func branchSpellings(text string) ([]term, string) {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/origin/", "origin/"} {
		if branch, found := strings.CutPrefix(text, prefix); found {
			return []term{{text: branch}}, ""
		}
	}
	return nil, ""
}

func variableSpellings(text string) ([]term, string) {
	if strings.ContainsAny(text, "= ,") {
		return nil, "a member is one variable's name, with no value"
	}
	if name := strings.Trim(text, "${}%"); name != text {
		return []term{{text: name}}, ""
	}
	return nil, ""
}

func portSpellings(text string) ([]term, string) {
	if strings.Trim(text, "0123456789*?") != "" || strings.ContainsAny(text, "-:., ") {
		return nil, `a member is a port's number, such as "8080" or "80??"`
	}
	return nil, ""
}

func nameSpellings(text string) ([]term, string) {
	if strings.Contains(text, " ") {
		return nil, "a member is one name, with no command before it"
	}
	return nil, ""
}

// toolSpellings takes an MCP server for all its tools, as clients' own settings do.
func toolSpellings(text string) ([]term, string) {
	if server, isMCP := strings.CutPrefix(text, "mcp__"); isMCP && server != "" && !strings.Contains(server, "__") {
		return []term{{text: text + "__*"}}, ""
	}
	if strings.ContainsAny(text, "( ") {
		return nil, "a member is a tool's name alone"
	}
	return nil, ""
}
