package redact

import (
	"slices"
	"strings"
)

// Credentials that are known by what stands before them.

// named finds the value in NAME=VALUE, "name": "value", Header: value, --name VALUE and `set NAME VALUE`.
func (s *scanner) named(name string, start int, setting bool) span {
	verdict := judgeName(name)
	if endsWith(name, "login") && s.skip(s.at, "=") > s.at { // a user's name, or a token in its place
		if value := s.value(s.at + 1); isKey(s.text[value.start:value.end]) {
			return value
		}
	}
	if verdict.strength == ordinary || verdict.strength < certain && isFileName(name) && hasSourceExtension(name) {
		return span{}
	}
	s.sawName = s.sawName || verdict.strength >= likely
	value, sure := s.valueAfter(name, start, setting)
	text := s.text[value.start:value.end]
	switch {
	case value.end == 0:
		return span{}
	case !sure && verdict.strength < certain && !endsWith(name, "key"):
		return span{}
	case !sure, verdict.strength == likely && s.mayBeCode(name, value):
		verdict.strength = possible
	}
	if !verdict.admits(text) {
		return span{}
	}
	s.hideItems(value, verdict)
	return value
}

func hasSourceExtension(name string) bool {
	extension := name[strings.LastIndexByte(name, '.')+1:]
	return oneOf(extension, []string{"go", "py", "js", "ts", "tsx", "jsx", "rs", "rb", "java", "c", "h", "php", "md", "json", "yaml", "yml", "txt", "sh"})
}

// mayBeCode reports whether a bare value may be an expression, as in `token_list = tokens`.
func (s *scanner) mayBeCode(name string, value span) bool {
	before := s.text[value.start-1]
	if before == '"' || before == '\'' || name == strings.ToUpper(name) && before == '=' {
		return false
	}
	text := s.text[value.start:value.end]
	return strings.ContainsAny(text, "([.") || name[0] != '-' && s.skip(s.blanks(s.at), ":") == s.blanks(s.at) && before == ' '
}

// valueAfter returns the value that a name is given. It is not sure of one that merely follows the name.
func (s *scanner) valueAfter(name string, start int, setting bool) (value span, sure bool) {
	sign := s.blanks(s.skip(s.quote(s.at), "]"))
	after := s.skip(sign, ":=", "?=", "=>", "==", "::", "=", ":")
	switch operator := s.text[sign:after]; {
	case operator == "::":
		return span{}, false
	case operator == ":" && (endsWith(name, "authorization") || endsWith(name, "cookie")):
		return s.header(s.blanks(after)), true
	case operator == "=" && sign == s.at:
		return s.assigned(start, after), true
	case operator != "":
		return s.given(s.blanks(s.pastType(after))), true
	case start > 0 && s.text[start-1] == '<' && s.skip(s.at, ">") > s.at:
		return span{s.at + 1, s.while(s.at+1, func(c byte) bool { return c != '<' && c > ' ' })}, true
	}
	next := s.blanks(s.at)
	if closed := s.quote(s.at); closed > s.at {
		// A list of arguments, a call such as setenv("NAME", "VALUE"), or `set "NAME" "VALUE"`.
		if comma := s.skip(closed, ","); comma > closed && (name[0] == '-' || s.opensCall(start)) {
			next = s.blanks(comma)
			setting = s.quote(next) > next
		} else if setting && s.blanks(closed) > closed {
			next = s.blanks(closed)
		}
	}
	switch {
	case next == s.at || s.skip(s.quote(next), "-") > s.quote(next):
		return span{}, false
	case name[0] == '-' && !strings.HasPrefix(name, "--no-"), setting, s.quote(next) > next && endsWith(name, "password"):
		return s.value(next), true
	}
	return s.value(s.blanks(s.skip(next, "is: ", "is "))), false
}

// opensCall reports whether a name lies in the string that is a call's first argument.
func (s *scanner) opensCall(start int) bool {
	before := s.text[max(0, start-lookAhead):start]
	quote := strings.LastIndexAny(before, `"'`)
	return quote > 0 && !strings.Contains(before[quote:], " ") && strings.HasSuffix(strings.TrimRight(before[:quote], `\`), "(")
}

// pastType moves past the type in `password: str = "…"`.
func (s *scanner) pastType(at int) int {
	if sign := s.skip(s.blanks(at), "str = ", "string = ", "&str = "); sign > s.blanks(at) {
		return sign
	}
	return at
}

// assigned returns the value in NAME=VALUE. Where one quote holds both, as in -e "NAME=a b", it reaches to that quote's end.
func (s *scanner) assigned(start, at int) span {
	value := s.given(at)
	if start == 0 || value.start != at || s.quote(start-1) != start {
		return value
	}
	before := s.text[:start-1]
	whole := s.text[start] == '-' || endsInAny(before, " -e ", "--env ", "--env=", "export ", "--build-arg ", "--set ", "-var ", "- ", "-literal=")
	if end := s.closingQuote(start - 1); whole && end > value.end && !strings.ContainsAny(s.text[at:end], "|`") {
		return s.literal(span{at, end})
	}
	return value
}

func endsInAny(text string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(text, ending) })
}

// given returns a value, or the first item of a list or of a block of YAML.
func (s *scanner) given(at int) span {
	if item := s.lineBreaks(s.skip(at, "[", "(")); item > at && s.skip(at, "[", "(") > at && s.quote(item) > item {
		return s.value(item)
	}
	lineEnd := s.skip(at, "|-", ">-", "|", ">")
	if line := s.lineBreaks(lineEnd); line > s.blanks(lineEnd) && (lineEnd > at || s.skip(line, "- ") > line) {
		// In a shell the next line is a command, which must stay.
		value := s.value(s.skip(line, "- "))
		if text := s.text[value.start:value.end]; !looksRandom(text) || strings.HasSuffix(text, ":") {
			return span{}
		}
		return value
	}
	return s.value(s.skip(at, "Bearer "))
}

// hideItems hides the further items of the list that starts with a credential.
func (s *scanner) hideItems(first span, verdict naming) {
	before := strings.TrimRight(s.text[max(0, first.start-lookAhead):first.start], `"'\`)
	dashed, bracketed := strings.HasSuffix(before, "- "), endsInAny(strings.TrimSpace(before), "[", "(")
	for item := first; item.end > 0; {
		next := s.lineBreaks(s.quote(item.end))
		switch {
		case dashed && s.skip(next, "- ") > next:
			item = s.value(next + len("- "))
			verdict.strength = possible
		case bracketed && s.skip(next, ",") > next && s.quote(s.lineBreaks(next+1)) > s.lineBreaks(next+1):
			item = s.value(s.lineBreaks(next + 1))
		default:
			return
		}
		if verdict.admits(s.text[item.start:item.end]) {
			s.note(item)
		}
	}
}

// header returns the value of a header, which may hold blanks, without the name of its scheme.
func (s *scanner) header(at int) span {
	start := s.skip(s.quote(at), "Bearer ", "Basic ", "Token ", "Digest ", "Bot ", "ApiKey ")
	if start > s.quote(at) && s.skip(s.quote(at), "Digest ") != start {
		return s.value(start)
	}
	return s.literal(span{start, s.while(start, func(c byte) bool { return strings.IndexByte("\"'\\\r\n|&", c) < 0 })})
}

// introduced finds the credential after a word of HTTP or SQL that announces one, or that a browser types into its field.
func (s *scanner) introduced(word string) span {
	switch {
	case word == "Basic":
		if value := s.value(s.blanks(s.at)); value.end > 0 && s.text[value.end-1] == '=' {
			return value
		}
	case strings.EqualFold(word, "identified"):
		at := s.at
		if plugin := s.skip(at, " with "); plugin > at {
			at = s.while(plugin, isWordByte)
		}
		if by := s.skip(at, " by "); by > at && s.quote(by) > by {
			return s.value(by)
		}
	case s.skip(s.at, "(") > s.at && (word == "login" || strings.HasSuffix(word, ".login")):
		// As in login(user, "…").
		comma := s.at + len(s.run(s.at, lookAhead, ",)\n"))
		if at := s.blanks(s.skip(comma, ",")); at > comma && s.quote(at) > at {
			return s.value(at)
		}
	case s.sawName && s.skip(s.at, "(") > s.at && endsInAny(word, ".fill", ".type", ".send_keys", ".sendKeys", ".setValue"):
		if at := s.at + 1; s.quote(at) > at {
			return s.value(at)
		}
	}
	return span{}
}

// chinese moves past a character, and hides the value in a phrase such as "密码是 hunter2".
func (s *scanner) chinese() {
	after := s.skip(s.at, chineseNames[:]...)
	if after == s.at {
		s.at++
		return
	}
	s.at = after
	if start := s.blanks(s.skip(s.blanks(after), "是", "为", "為", "：", ":", "=")); start > s.blanks(after) {
		s.hide(span{start, s.while(start, func(c byte) bool { return c > ' ' && c < 0x7F && c != '"' })})
	}
}

var chineseNames = [...]string{"密码", "密碼", "口令", "密钥", "金鑰", "令牌"}

// piped finds the credential in `echo VALUE | sudo -S …` and its like.
func (s *scanner) piped(word string) span {
	if word != "echo" && word != "printf" {
		return span{}
	}
	value := s.value(s.blanks(s.skip(s.blanks(s.at), "-n ", "%s ", `'%s' `, `"%s" `, `'%s\n' `, `"%s\n" `)))
	pipe := s.blanks(s.quote(value.end))
	if value.end == 0 || s.skip(pipe, "|") == pipe {
		return span{}
	}
	const longestCommand = 200
	if takesSecretInput(s.run(pipe+1, longestCommand, "|;&\n")) {
		return value
	}
	return span{}
}

// hereString finds the credential in `sudo -S … <<< VALUE`, where the scanner stands at the operator.
func (s *scanner) hereString() span {
	const longestCommand = 200
	command := s.text[max(0, s.at-longestCommand):s.at]
	if !takesSecretInput(command[strings.LastIndexAny(command, "|;&\n")+1:]) {
		return span{}
	}
	return s.value(s.blanks(s.at + len("<<<")))
}

func takesSecretInput(command string) bool {
	return containsAny(command,
		"sudo -S", "password-stdin", "token-stdin", "--with-token", "--with-api-key", "chpasswd", "passwd --stdin", "secret set",
		"secret put", "secret create", "secrets create", "secrets versions add", "--passphrase-fd", " login", "env add")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
