package program

import (
	"encoding/base64"
	"encoding/binary"
	"path"
	"strings"
	"unicode/utf16"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/internal/argv"
	"rulec/runtime/pattern"
)

// The names under which Shell.NewShell knows the shells that are not POSIX ones. No program can have them.
const (
	PowerShell = "/powershell"
	// Cmd takes all that follows the program's name on its command line, such as "/c dir".
	Cmd = "/cmd"
)

// InvokeCmdlet is Invoke for a command whose arguments the shell has bound. It returns the Run action.
func (r *Recorder) InvokeCmdlet(l *Launch, description bytecode.Command, named *argv.Named) *action.Action {
	l.description, l.described, l.named = description, true, named
	run, _ := r.Invoke(l)
	return run
}

// WindowsCommandLine joins words as PowerShell 5.1 does: it puts quotes around one with a blank, and escapes nothing.
func WindowsCommandLine(words []word) word {
	quoted := make([]word, len(words))
	for i, w := range words {
		inQuotes, hasBlank := false, false
		for _, r := range w.Value {
			inQuotes = inQuotes != (r == '"')
			hasBlank = hasBlank || !inQuotes && strings.ContainsRune(" \t\r\n", r)
		}
		quoted[i] = word{Value: w.Value, From: w.From}
		if hasBlank {
			quoted[i].Value = `"` + w.Value + `"`
		}
	}
	return JoinWords(quoted)
}

// windowsCode runs the code that an argument gives to PowerShell or cmd.
func (c *invocation) windowsCode(role bytecode.Role, b *argv.Binding) Stream {
	words := append([]word{b.Word}, b.Rest...)
	switch role {
	case bytecode.RoleCmd:
		return c.Shell.NewShell(Cmd, WindowsCommandLine(words), nil, c.in)
	case bytecode.RoleEncoded:
		return c.Shell.NewShell(PowerShell, word{Value: decoded(b.Value), From: b.From}, nil, c.in)
	}
	return c.Shell.NewShell(PowerShell, JoinWords(words), nil, c.in)
}

// decoded reads UTF-16 in base64.
func decoded(encoded pattern.Value) pattern.Value {
	bytes, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(string(encoded)), ""))
	if err != nil || len(bytes)%2 != 0 {
		return pattern.Any
	}
	units := make([]uint16, len(bytes)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(bytes[2*i:])
	}
	return pattern.Literal(string(utf16.Decode(units)))
}

// windowsShellOf returns the shell that reads a script, going by its extension, and what stands before its text.
func windowsShellOf(file pattern.Value) (shell string, start pattern.Value) {
	switch strings.ToLower(path.Ext(string(file))) {
	case ".ps1":
		return PowerShell, ""
	case ".bat", ".cmd":
		return Cmd, "/c rem\n"
	}
	return "", ""
}
