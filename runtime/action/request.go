package action

import (
	"strings"

	"rulec/runtime/pattern"
)

// AddRequest records a request to a URL or host: a Fetch, or a Send and the Fetch of its answer.
// A `file:` URL is a read or a write. It returns the actions that yield data.
func (c *Call) AddRequest(a Action, url, method pattern.Value) []*Action {
	if scheme, rest, _ := strings.Cut(string(url), ":"); strings.EqualFold(scheme, "file") {
		return c.addFileURL(a, rest)
	}
	a.Subject, a.Request = HostOf(url), &Request{URL: url, Method: method}
	if a.Kind == Send {
		c.Add(a)
		a.Kind, a.Standing = Fetch, max(a.Standing, Incidental)
	}
	return []*Action{c.Add(a)}
}

func (c *Call) addFileURL(a Action, rest string) []*Action {
	if authority, ok := strings.CutPrefix(rest, "//"); ok {
		_, rest, _ = strings.Cut(authority, "/")
		rest = "/" + rest
	}
	// Clients decode escapes, expand ranges and drop queries, each in its own way.
	if a.Subject = pattern.Value(rest); strings.ContainsAny(rest, "%?#{[") {
		a.Subject = pattern.Any
	}
	if a.Kind == Send {
		a.Kind, a.Content = Write, pattern.Any
	} else {
		a.Kind = Read
	}
	return c.AddPath(a)
}

// HostOf returns the host of a URL or of `user@host:port`, in lower case. Where clients
// could disagree on which host is meant, it is unknown.
func HostOf(url pattern.Value) pattern.Value {
	text := string(url)
	if scheme, rest, ok := strings.Cut(text, "://"); ok && strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz0123456789+-.") == "" {
		text = rest
	}
	if end := strings.IndexAny(text, "/?#"); end >= 0 {
		text = text[:end]
	}
	if !pattern.Value(text).Inert() || strings.ContainsAny(text, "\\{} \t\n") || strings.Count(text, "@") > 1 {
		return pattern.Any
	}
	text = text[strings.IndexByte(text, '@')+1:]
	if address, _, closed := strings.Cut(text, "]"); closed && address != "" && address[0] == '[' && strings.Contains(address, ":") {
		return pattern.Value(strings.ToLower(address[1:]))
	}
	text, _, _ = strings.Cut(text, ":")
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r == '%' || r == '[' }) {
		return pattern.Any
	}
	return pattern.Value(strings.ToLower(strings.TrimSuffix(text, ".")))
}
