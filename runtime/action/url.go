package action

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime/pattern"
)

// Request is what a Fetch or Send asks for.
type Request struct {
	URL, Method pattern.Value // URL is as it was written

	readings []Reading
}

// Reading is one thing that a URL may ask for.
type Reading struct {
	// Spellings all ask for just that, so a rule may name any of them.
	Spellings []pattern.Value
	// Likenesses are what else the URL may be taken for. A deny may rest on them, and an allow may not.
	Likenesses []pattern.Value
}

// Readings returns all that the URL may ask for.
func (r *Request) Readings() []Reading {
	if r.readings == nil {
		for _, url := range expandURL(string(r.URL)) {
			r.readings = append(r.readings, splitURL(url).readings()...)
		}
		r.readings[0].Likenesses = append(r.readings[0].Likenesses, r.URL)
	}
	return r.readings
}

// urlParts are the parts of a URL as they were written. The fragment is never sent, and is left out.
type urlParts struct {
	scheme    string // with its `://`; empty if there is none
	authority string
	path      string
	query     string // with its `?`
}

func splitURL(url string) urlParts {
	var u urlParts
	scheme, rest, _ := strings.Cut(url, ":")
	switch lower := strings.ToLower(scheme); {
	case defaultPort(lower+"://") != "" && strings.HasPrefix(rest, "/"):
		// Clients overlook a slash too few or too many.
		u.scheme, url = scheme+"://", strings.TrimLeft(rest, "/")
	case strings.HasPrefix(rest, "//") && strings.Trim(lower, "abcdefghijklmnopqrstuvwxyz0123456789+-.") == "":
		u.scheme, url = scheme+"://", rest[2:]
	}
	url, _, _ = strings.Cut(url, "#")
	url, u.query = splitBefore(url, "?")
	u.authority, u.path = splitBefore(url, "/")
	return u
}

func splitBefore(text, mark string) (before, rest string) {
	before, _, _ = strings.Cut(text, mark)
	return before, text[len(before):]
}

func defaultPort(scheme string) string {
	switch scheme {
	case "http://", "ws://":
		return "80"
	case "https://", "wss://":
		return "443"
	case "ftp://":
		return "21"
	}
	return ""
}

// server returns the authority without its user.
func (u urlParts) server() string { return u.authority[strings.LastIndexByte(u.authority, '@')+1:] }

// hostAndPort returns the host in lower case, without brackets or a final dot.
func (u urlParts) hostAndPort() (host, port string) {
	server := strings.ToLower(u.server())
	if address, rest, closed := strings.Cut(server, "]"); closed && strings.HasPrefix(address, "[") && strings.Contains(address, ":") {
		return address[1:], strings.TrimPrefix(rest, ":")
	}
	host, port, _ = strings.Cut(server, ":")
	return strings.TrimSuffix(host, "."), port
}

// usualHost returns the host as most clients resolve it.
func (u urlParts) usualHost() string {
	host, _ := u.hostAndPort()
	return usualAddress(strings.TrimSuffix(strings.ToLower(narrowed(Unescape(host))), "."))
}

// origins spells a scheme and a host with the URL's port, and also without it if it is the default.
func (u urlParts) origins(scheme, host string) []string {
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	_, port := u.hostAndPort()
	port = cmp.Or(strings.TrimLeft(port, "0"), port, defaultPort(scheme))
	switch port {
	case "":
		return []string{scheme + host}
	case defaultPort(scheme):
		return []string{scheme + host, scheme + host + ":" + port}
	}
	return []string{scheme + host + ":" + port}
}

func (u urlParts) readings() []Reading {
	host, _ := u.hostAndPort()
	scheme := strings.ToLower(u.scheme)
	origins := append(u.origins(scheme, host), u.scheme+u.server())
	alike := slices.Concat(origins, u.origins(scheme, u.usualHost()))
	if scheme == "" && (u.path+u.query != "" || strings.Contains(u.server(), ":")) {
		alike = append(alike, u.origins("http://", u.usualHost())...)
	}
	served, climbs := servedPath(u.path)
	written := Reading{
		Spellings:  spell(origins, u.path+u.query),
		Likenesses: spell(alike, u.path+u.query, served+u.query, served+Unescape(u.query), served),
	}
	if climbs {
		return []Reading{written, {Spellings: spell(origins, served+u.query)}}
	}
	return []Reading{written}
}

func spell(origins []string, targets ...string) []pattern.Value {
	var urls []pattern.Value
	for _, url := range followedBy(origins, targets...) {
		urls = collect.AppendNew(urls, pattern.Value(url))
	}
	return urls
}

// servedPath returns a path as the most lenient server reads it, and whether it may lead out of where it seems to be.
func servedPath(written string) (served string, climbs bool) {
	if pattern.Value(written).Has(pattern.Any) {
		return "/" + string(pattern.Any), true
	}
	segments := strings.Split(strings.ReplaceAll(Unescape(written), `\`, "/"), "/")
	for i := range segments {
		segments[i], _, _ = strings.Cut(segments[i], ";")
	}
	served = path.Clean("/" + strings.Join(segments, "/"))
	if last := segments[len(segments)-1]; served != "/" && (last == "" || last == "." || last == "..") {
		served += "/"
	}
	return served, slices.Contains(segments, "..")
}

// Unescape decodes percent escapes, but for broken ones and those that would read as holes.
func Unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil && !pattern.IsHole(byte(code)) {
				c, i = byte(code), i+2
			}
		}
		plain.WriteByte(c)
	}
	return plain.String()
}

// narrowed turns full-width letters, digits and dots into ASCII, as clients do in a host.
func narrowed(host string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '。' || r == '｡':
			return '.'
		case '！' <= r && r <= '～':
			return r - '！' + '!'
		}
		return r
	}, host)
}
