package redact

import "strings"

// Credentials in addresses.

// userInfo finds the password, or the token in a user's place, of the URL whose authority starts at a position.
func (s *scanner) userInfo(start int) span {
	// A password may hold an unescaped / or @, but an @ in the path must not hide the real host.
	const longestAuthority = 512
	authority := s.run(start, longestAuthority, " \t\r\n\"'`\\<>|")
	user, rest, hasPassword := strings.Cut(authority, ":")
	if !hasPassword || strings.ContainsAny(user, "/?#[") {
		user, _, found := strings.Cut(authority, "@")
		if found && len(user) >= shortestToken && !strings.ContainsAny(user, "/?#") {
			return s.literal(span{start, start + len(user)})
		}
		return span{}
	}
	at := strings.IndexByte(rest, '@')
	if afterPort := strings.TrimLeft(rest, "0123456789"); at < 0 || len(afterPort) < len(rest) && strings.ContainsAny(afterPort[:1], "/?") {
		return span{}
	}
	host, _, _ := strings.Cut(rest[at:], "/")
	at += strings.LastIndexByte(host, '@')
	if at == 0 || rest[:at] == "x-oauth-basic" {
		return s.literal(span{start, start + len(user)})
	}
	start += len(user) + 1
	return s.literal(span{start, start + at})
}

// dataSource finds the password in an address that has no scheme, such as user:PASSWORD@tcp(host)/db,
// user:PASSWORD@host:5432 and Oracle's user/PASSWORD@host:1521. The user is the word.
func (s *scanner) dataSource(start int) span {
	from := s.skip(s.at, ":", "/")
	if from == s.at || start > 0 && s.text[start-1] == '/' {
		return span{}
	}
	const longestAddress = 200
	address := s.run(from, longestAddress, " \t\r\n\"'`<>|")
	at := strings.LastIndexByte(address, '@')
	if at <= 0 || strings.Contains(address, "://") || address[0] == '/' {
		return span{}
	}
	host, slashed := address[at+1:], s.text[s.at] == '/'
	network, _, bracketed := strings.Cut(host, "(")
	_, port, _ := strings.Cut(host, ":")
	port, _, _ = strings.Cut(strings.ReplaceAll(port, ":", "/"), "/")
	switch {
	case bracketed && oneOf(network, []string{"", "tcp", "tcp4", "tcp6", "unix", "cloudsql"}), strings.HasPrefix(host, "/"):
	case len(port) > 1 && len(port) <= len("65535") && strings.Trim(port, "0123456789") == "":
	default:
		return span{}
	}
	// In jdbc:oracle:thin:user/PASSWORD@… the user comes later.
	if oneOf(s.text[start:s.at], []string{"jdbc", "oracle", "thin", "oci"}) || slashed && strings.Contains(address[:at], "/") {
		return span{}
	}
	return s.literal(span{from, from + at})
}

// keyBearers are parts of the addresses at which a long identifier is itself the credential.
var keyBearers = [...]string{
	"hook", "/bot", "rpc", "key", "token", "secret", "ping", "ingest", "trigger", "heartbeat", "/push/", "/receiver/", "/input",
	"mainnet", "testnet", "sepolia", "alchemy", "infura", "quiknode", "chainstack", "getblock",
}

// keysInPath hides the keys in the path and query of the URL whose authority starts at a position.
func (s *scanner) keysInPath(start int) {
	const longestURL = 1024
	url := s.run(start, longestURL, " \t\r\n\"'`\\<>|;)")
	s.tried += len(url)
	previous, depth := "", 0
	for at := strings.IndexAny(url, "/?"); at >= 0 && at < len(url); depth++ {
		sign, part := url[at], s.run(start+at+1, len(url)-at-1, "/?&=#,")
		at++
		if len(part) >= shortestPathKey && (sign == '/' || sign == '=' && (isKey(part) || previous == "appid")) &&
			isKeyInPath(strings.ToLower(url[:at]), previous, part, depth) {
			s.note(s.literal(span{start + at, start + at + len(part)}))
		}
		previous, at = part, at+len(part)
	}
}

const shortestPathKey = 12

// isKeyInPath tells a key from the identifier of a commit, a document or a record, by what leads up to it.
func isKeyInPath(lead, previous, part string, depth int) bool {
	const commitLength, shortestHex = 40, 32
	if isFileName(part) || strings.HasPrefix(part, "0x") ||
		oneOf(previous, []string{"commit", "commits", "blob", "tree", "raw", "compare", "archive", "tx", "block", "address", "d"}) {
		return false
	}
	hex := len(part) >= shortestHex && strings.Trim(strings.ToLower(part), "0123456789abcdef-@") == ""
	afterVersion := len(previous) == len("v1") && previous[0] == 'v' && isDigit(previous[1])
	switch bearer := afterVersion || containsAny(lead, keyBearers[:]...); {
	case hex && len(part) == commitLength:
		return bearer && !strings.Contains(lead, "git")
	case bearer:
		digit := strings.IndexAny(part, "0123456789")
		mixed := digit >= 0 && digit < len(part)/2 && strings.Trim(part, "0123456789") != "" && !strings.ContainsAny(part, "-_%")
		return hex || isKey(part) || mixed
	case hex:
		ofService := depth == 0 || strings.HasPrefix(lead, "api.") && !strings.HasSuffix(previous, "s")
		return ofService && !strings.Contains(part, "-")
	}
	return isKey(part) && !strings.HasSuffix(previous, "s")
}

// webhook finds the path of a URL that is itself a credential.
func (s *scanner) webhook(host string) span {
	start := s.at
	switch host {
	case "hooks.slack.com":
		start = s.skip(start, "/services/", "/workflows/", "/triggers/")
	case "discord.com", "discordapp.com":
		start = s.skip(start, "/api/webhooks/")
	case "api.telegram.org":
		start = s.skip(start, "/bot")
	}
	if start == s.at {
		return span{}
	}
	return span{start, s.while(start, func(c byte) bool { return isWordByte(c) || c == '/' || c == ':' })}
}
