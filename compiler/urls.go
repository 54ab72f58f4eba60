package compiler

import (
	"regexp"
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// withinHosts keeps a star inside a URL's host from running on into the path, where anyone can repeat the rest:
// "https://*.example.com/*" must not vouch for https://stranger.test/.example.com/.
func withinHosts(set *bytecode.SetSpec) *bytecode.SetSpec {
	members := collect.Map(set.Members, withinHost)
	if slices.Equal(members, set.Members) {
		return set
	}
	return &bytecode.SetSpec{Members: members}
}

// withinHost turns a glob with such a star into a regexp, since a glob has no star that stops at a slash.
func withinHost(m bytecode.Member) bytecode.Member {
	const star = string(pattern.Any)
	scheme, rest, ok := strings.Cut(string(m.Text), "://")
	host, _, _ := strings.Cut(rest, "/")
	// A star at the end of the host, as in "http://localhost:*", may stand for the path too.
	host = strings.TrimRight(host, star)
	start := scheme + "://" + host
	if !ok || m.Form != bytecode.TextGlob || !strings.Contains(start, star) {
		return m
	}
	translate := func(glob, class string) string {
		return strings.NewReplacer(star, class+"*", string(pattern.One), class).Replace(regexp.QuoteMeta(glob))
	}
	source := "(?s)^" + translate(start, `[^/?#\\]`) + translate(rest[len(host):], ".") + "$"
	return bytecode.Member{Form: bytecode.Regexp, Text: pattern.Value(source)}
}
