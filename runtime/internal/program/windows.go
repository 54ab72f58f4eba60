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

// asAncestor respells a revision such as main~1, which would pass for the 8.3 alias of any file.
//
// Git compares a pathspec with long names. It opens an operand only to compare two files outside a repository's index.
func (c *invocation) asAncestor(b *argv.Binding, revision string) string {
	start := strings.LastIndexAny(revision, `/\`) + 1
	folder, name := revision[:start], revision[start:]
	stem, count, _ := strings.Cut(name, "~")
	if !pattern.Value(revision).Known() || hasWildcard(pattern.Value(revision)) || !pattern.Value(count).Numeric() {
		return revision
	}
	const fullAlias = 8
	switch {
	case len(name) < fullAlias: // nothing was cut from the long name but a leading dot, as in ENV~1
		c.read(b, pattern.Value(folder+"."+stem))
	case len(c.command.Operands()) > 1 || b.Splits:
		return revision
	}
	return folder + stem + "^" + count
}

// namesInput reports whether an argument tells PowerShell to run its input, as in `pwsh -` and `pwsh -Command -`.
func (c *invocation) namesInput(b *argv.Binding) bool {
	takesCode := b.Role == bytecode.RoleScript || b.Role == bytecode.RolePowerShell
	return takesCode && c.command.Language == "powershell" && b.Value == "-" && len(b.Rest) == 0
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
