package redact

import "strings"

// Credentials that are known by what stands before them.

// secretEndings end the name of a credential, whatever comes before.
var secretEndings = [...]string{
	"password", "passwords", "passwd", "passphrase", "secret", "token", "apikey", "accesskey", "secretkey", "privatekey",
	"accountkey", "authkey", "licensekey", "masterkey", "signingkey", "encryptionkey", "secretkeybase", "keydata",
	"credential", "credentials", "authorization", "cookie", "signature", "secretstring", "mnemonic", "sessionid",
	"sshpass", "storepass", "keypass", "dbpass", "pgpass", "requirepass",
}

// secretWords are the last word of a credential's name.
var secretWords = [...]string{"pass", "pw", "pat", "auth", "jwt", "bearer", "sig", "creds", "otp"}

// qualifiers may follow the part of a name that tells.
var qualifiers = [...]string{"b64", "base64", "hex", "value", "prod", "production", "staging", "dev", "test", "live", "old", "new"}

// isSecretName reports whether a variable, flag, field or header of this name holds a credential.
func isSecretName(name string) bool {
	name = strings.TrimRightFunc(name, func(r rune) bool { return !isLetter(byte(r)) })
	cut := strings.LastIndexAny(name, "_-.")
	if last := name[cut+1:]; cut > 0 && (oneOf(last, qualifiers[:]) || strings.EqualFold(last, "b") || strings.EqualFold(last, "base")) {
		name = name[:cut]
		cut = strings.LastIndexAny(name, "_-.")
	}
	last, compound := name[cut+1:], strings.Trim(name[:cut+1], "-") != ""
	if oneOf(last, secretWords[:]) || compound && strings.EqualFold(last, "pwd") || name == "Pwd" || name == "pwd" {
		return true
	}
	if compound && (last == "KEY" || strings.EqualFold(last, "key") && strings.EqualFold(name[:2], "x-")) {
		return true
	}
	name = strings.TrimRight(name, "_-.")
	for _, ending := range &secretEndings {
		if len(name) >= len(ending) && name[len(name)-1]|0x20 == ending[len(ending)-1] && endsWith(name, ending) {
			return true
		}
	}
	return false
}

// endsWith ignores case and separators.
func endsWith(name, ending string) bool {
	for i := len(name) - 1; i >= 0 && ending != ""; i-- {
		if c := name[i]; c|0x20 == ending[len(ending)-1] {
			ending = ending[:len(ending)-1]
		} else if c != '_' && c != '-' && c != '.' {
			return false
		}
	}
	return ending == ""
}

func oneOf(word string, words []string) bool {
	for _, other := range words {
		if len(word) == len(other) && strings.EqualFold(word, other) {
			return true
		}
	}
	return false
}

// named finds the value in NAME=VALUE, "name": "value", Header: value, --name VALUE and `set NAME VALUE`.
func (s *scanner) named(name string, start int, setting bool) span {
	if !isSecretName(name) {
		if strings.EqualFold(strings.TrimLeft(name, "-"), "key") || endsWith(name, "key") {
			return s.random(s.value(s.blanks(s.skip(s.quote(s.at), "=", ":"))))
		}
		return span{}
	}
	sign := s.blanks(s.skip(s.quote(s.at), "]"))
	after := s.skip(sign, ":=", "=>", "==", "::", "=", ":")
	switch operator := s.text[sign:after]; {
	case operator == "::":
		return span{}
	case operator == ":" && (endsWith(name, "authorization") || endsWith(name, "cookie")):
		return s.header(s.blanks(after))
	case operator == "=" && sign == s.at:
		return s.value(after)
	case operator != "":
		return s.value(s.skip(s.blanks(after), "Bearer "))
	case start > 0 && s.text[start-1] == '<' && s.skip(s.at, ">") > s.at:
		return span{s.at + 1, s.while(s.at+1, func(c byte) bool { return c != '<' && c > ' ' })}
	}
	next := s.blanks(s.at)
	if name[0] == '-' && s.skip(s.at, `",`, `',`) > s.at { // a list of arguments
		next = s.blanks(s.at + 2)
	}
	switch {
	case next == s.at || s.skip(s.quote(next), "-") > s.quote(next):
		return span{}
	case name[0] == '-' && !strings.HasPrefix(name, "--no-"), setting, s.quote(next) > next && endsWith(name, "password"):
		return s.value(next)
	}
	return s.random(s.value(s.blanks(s.skip(next, "is: ", "is "))))
}

// header returns the value of a header, which may hold blanks, without the name of its scheme.
func (s *scanner) header(at int) span {
	start := s.skip(s.quote(at), "Bearer ", "Basic ", "Token ", "Digest ", "Bot ", "ApiKey ")
	if start > s.quote(at) && s.skip(s.quote(at), "Digest ") != start {
		return s.value(start)
	}
	return s.literal(span{start, s.while(start, func(c byte) bool { return strings.IndexByte("\"'\\\r\n|&", c) < 0 })})
}

// random returns the span if it looks more like a credential than like a word or a path.
func (s *scanner) random(value span) span {
	text := s.text[value.start:value.end]
	if len(text) < 6 || !strings.ContainsAny(text, "0123456789") || strings.ContainsAny(text[:1], "/.~") || strings.Contains(text, " ") {
		return span{}
	}
	if dot := strings.LastIndexByte(text, '.'); dot > 0 && dot < len(text)-1 && len(text)-dot <= len(".parquet") {
		return span{} // a file name or a version
	}
	return value
}

// introduced finds the credential after a word of HTTP or SQL that announces one.
func (s *scanner) introduced(word string) span {
	switch {
	case word == "Basic":
		if value := s.value(s.blanks(s.at)); value.end > 0 && s.text[value.end-1] == '=' {
			return value
		}
	case strings.EqualFold(word, "identified"):
		if at := s.skip(s.at, " by "); at > s.at && s.quote(at) > at {
			return s.value(at)
		}
	}
	return span{}
}

// chinese moves past a character, and hides the value in a phrase such as "密码是 hunter2".
func (s *scanner) chinese() {
	after := s.skip(s.at, "密码", "密碼", "口令", "密钥", "金鑰", "令牌")
	if after == s.at {
		s.at++
		return
	}
	s.at = after
	if start := s.blanks(s.skip(s.blanks(after), "是", "为", "為", "：", ":", "=")); start > s.blanks(after) {
		s.hide(span{start, s.while(start, func(c byte) bool { return c > ' ' && c < 0x7F && c != '"' })})
	}
}

// passwordFlags returns the flags, between blanks, in which a program takes a credential.
// `login` stands for the subcommand of docker, helm, az, oc and their like.
func passwordFlags(program string) string {
	switch program {
	case "sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh",
		"mysql", "mysqldump", "mysqladmin", "mysqlimport", "mariadb", "mariadb-dump", "7z", "7za", "rar", "unrar":
		return " -p "
	case "redis-cli", "valkey-cli":
		return " -a "
	case "zip", "unzip", "sqlcmd", "bcp", "ipmitool", "mosquitto_pub", "mosquitto_sub": //nolint:misspell // the broker's name
		return " -P "
	case "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "add-generic-password", "add-internet-password":
		return " -w "
	case "openssl":
		return " -k -K "
	case "ssh-keygen":
		return " -N -P "
	case "curl":
		return " -u -U --user --proxy-user -b "
	case "http", "https", "xh":
		return " -a "
	case "smbclient":
		return " -U "
	case "secret":
		return " -b --body --value --from-literal "
	}
	return ""
}

// programFlag finds the credential in a flag of the current program.
func (s *scanner) programFlag(start int) span {
	flag, at := s.text[start:s.at], s.at
	if len(flag) > 2 && flag[1] != '-' {
		if s.program == "curl" && flag[len(flag)-1] == 'u' {
			flag = "-u" // ends a bundle
		} else {
			flag, at = flag[:2], start+2
		}
	}
	if s.program == "" || !strings.Contains(passwordFlags(s.program), " "+flag+" ") {
		return span{}
	}
	// A bare -p has these programs ask for the password.
	if !strings.HasPrefix(s.program, "mysql") && !strings.HasPrefix(s.program, "mariadb") && s.program[0] != '7' {
		at = s.blanks(s.skip(at, "="))
	}
	value := s.value(at)
	if s.program == "sshpass" {
		s.program = "" // the -p of the ssh that follows is a port
	}
	separator := ""
	switch {
	case s.program == "curl" && flag == "-b", flag == "--from-literal":
		separator = "="
	case s.program == "curl":
		separator = ":"
	case s.program == "smbclient":
		separator = "%"
	}
	name, _, found := strings.Cut(s.text[value.start:value.end], separator)
	if !found {
		return span{}
	}
	if secret := (span{value.start + len(name) + len(separator), value.end}); secret.start < secret.end {
		return s.literal(secret)
	}
	return value // `-u KEY:` gives a key as the user
}

// piped finds the credential in `echo VALUE | sudo -S …` and its like.
func (s *scanner) piped(word string) span {
	if word != "echo" && word != "printf" {
		return span{}
	}
	value := s.value(s.blanks(s.skip(s.blanks(s.at), "-n ", "%s ", `'%s' `, `"%s" `)))
	pipe := s.blanks(s.quote(value.end))
	if value.end == 0 || s.skip(pipe, "|") == pipe {
		return span{}
	}
	const longestCommand = 200
	reader := s.run(pipe+1, longestCommand, "|;&\n")
	for _, sign := range [...]string{"sudo -S", "--password-stdin", "--with-token", "chpasswd", "passwd --stdin", "secret set", "secret put", "--passphrase-fd"} {
		if strings.Contains(reader, sign) {
			return value
		}
	}
	return span{}
}
