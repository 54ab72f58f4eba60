package action

import (
	"path"
	"strings"

	"rulec/runtime/pattern"
)

// windowsPath respells a Windows or Git Bash path with forward slashes, and a drive as `/c`.
// Names that Windows treats as the same become the same.
func windowsPath(cwd, name pattern.Value) pattern.Value {
	text := strings.ReplaceAll(string(name), `\`, "/")
	for _, prefix := range [...]string{"//?/", "//./", "/??/"} {
		switch rest, isDevice := strings.CutPrefix(text, prefix); {
		case !isDevice:
		case HasDrive(rest):
			text = rest
		default:
			// A volume, a share or a device, whose own name may take up any number of the names.
			text = "/" + string(pattern.Any) + "/" + path.Base(rest)
		}
	}
	for _, mount := range [...]string{"/cygdrive", "/mnt"} {
		if rest, ok := pattern.Within(pattern.Value(text), mount); ok && (len(rest) == 2 || len(rest) > 2 && rest[2] == '/') {
			text = string(rest)
		}
	}
	switch {
	case HasDrive(text) && (len(text) == 2 || text[2] == '/'):
		text = "/" + text[:1] + text[2:]
	case HasDrive(text):
		// `C:x` is relative to a folder that only the process knows.
		text = string(pattern.Any) + "/" + text[2:]
	case strings.HasPrefix(text, "//"):
		// A share may be this machine's own disk under another name.
		text = "/" + string(pattern.Any) + text[1:]
		if names := strings.SplitN(text, "/", 5); len(names) == 5 {
			text = "/" + string(pattern.Any) + "/" + names[4]
		}
	case strings.HasPrefix(string(name), `\`) && len(cwd) >= len("/c") && pattern.Value(text).Prefix() != "/":
		text = string(cwd[:len("/c")]) + text
	}
	names := strings.Split(text, "/")
	for i, name := range names {
		names[i] = windowsName(name)
	}
	return pattern.Value(strings.Join(names, "/"))
}

// HasDrive reports whether text starts like `C:`.
func HasDrive(text string) bool {
	return len(text) >= 2 && text[1] == ':' && 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z'
}

func windowsName(name string) string {
	if name == "." || name == ".." {
		return name
	}
	name, _, _ = strings.Cut(name, ":") // a stream of the same file
	name = strings.TrimRight(name, ". ")
	stem, _, _ := strings.Cut(name, ".")
	if _, count, short := strings.Cut(stem, "~"); short && len(stem) <= 8 && pattern.Value(count).Numeric() {
		return string(pattern.Name) // an 8.3 alias, of a name that may start with a dot
	}
	return name
}
