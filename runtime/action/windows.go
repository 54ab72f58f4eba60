package action

import (
	"cmp"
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
	for _, mount := range [...]string{"/cygdrive", "/proc/cygdrive", "/mnt"} {
		if rest, ok := pattern.Within(pattern.Value(text), mount); ok && (len(rest) == 2 || len(rest) > 2 && rest[2] == '/') {
			text = string(rest)
		}
	}
	// Git Bash has a root above the drives, and Windows has none.
	spelledForWindows := HasDrive(text) || strings.Contains(string(name), `\`)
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
	case strings.HasPrefix(string(name), `\`) && cwd != "" && (text == "/" || pattern.Value(text).Prefix() != "/"):
		text = cmp.Or(driveOf(string(cwd)), "/"+string(pattern.Any)) + text
	case startsInWindowsFolder(text):
		text = driveOf(string(cwd)) + text
	}
	names := strings.Split(text, "/")
	for i, name := range names {
		names[i] = windowsName(name)
	}
	text = strings.Join(names, "/")
	switch drive, rest, climbs := aboveDrive(string(cwd), text); {
	case climbs && spelledForWindows:
		text = drive + rest
	case climbs && rest != "/":
		text = "/" + string(pattern.Any) + rest
	}
	return pattern.Value(text)
}

// driveOf returns the `/c` of a path that starts so, or "".
func driveOf(path string) string {
	if len(path) >= 2 && path[0] == '/' && isLetter(path[1]) && (len(path) == 2 || path[2] == '/') {
		return path[:2]
	}
	return ""
}

// startsInWindowsFolder reports whether a path starts like `/Users`, which Windows looks for on
// the current drive, and Git Bash does not have.
func startsInWindowsFolder(text string) bool {
	rest, rooted := strings.CutPrefix(text, "/")
	top, _, _ := strings.Cut(rest, "/")
	switch strings.ToLower(top) {
	case "users", "windows", "programdata", "program files", "program files (x86)":
		return rooted
	}
	return false
}

// aboveDrive reports whether a path has more `..` than its drive has room for, and returns what is left without them.
func aboveDrive(cwd, text string) (drive, rest string, climbs bool) {
	if !strings.Contains(text, "..") {
		return "", "", false
	}
	if !strings.HasPrefix(text, "/") {
		text = cwd + "/" + text
	}
	drive = driveOf(text)
	if drive == "" || pattern.Value(text).Has(pattern.Any) || pattern.Value(text).Has(pattern.Deep) {
		return "", "", false
	}
	below := text[len(drive):]
	return drive, path.Clean("/" + below), strings.HasPrefix(path.Clean("."+below)+"/", "../")
}

// HasDrive reports whether text starts like `C:`.
func HasDrive(text string) bool {
	return len(text) >= 2 && text[1] == ':' && isLetter(text[0])
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func windowsName(name string) string {
	if name == "." || name == ".." {
		return name
	}
	name, _, _ = strings.Cut(name, ":") // a stream of the same file
	name = strings.TrimRight(name, ". ")
	stem, extension, _ := strings.Cut(name, ".")
	if pattern.Value(extension).Known() && strings.Contains(extension, ".") {
		return name // an alias has one dot at most, so main~2..main is none
	}
	if _, count, short := strings.Cut(stem, "~"); short && len(stem) <= 8 && pattern.Value(count).Numeric() {
		return string(pattern.Name) // an 8.3 alias, of a name that may start with a dot
	}
	return name
}
