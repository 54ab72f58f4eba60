//go:build unix

package account

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// patience bounds the wait for a directory service.
const patience = 2 * time.Second

// idPrograms lie where only root can write. PATH is the repository's to set.
var idPrograms = [...]string{"/usr/bin/id", "/bin/id", "/run/current-system/sw/bin/id"}

// lookUp takes the ids from the process, and their names from the local files. Only the C library can ask a
// directory service for the other names, and linking it would slow every call, so `id` does that.
func lookUp() action.Account {
	account := action.Account{User: pattern.Any, Groups: []pattern.Value{pattern.Any}}
	// macOS keeps no users in these files, and shows a process only its first 16 groups.
	if groups, err := os.Getgroups(); err == nil && runtime.GOOS != "darwin" {
		users, _ := os.ReadFile("/etc/passwd") // without it, the names are not known
		names, _ := os.ReadFile("/etc/group")
		account.User = nameIn(string(users), os.Geteuid())
		account.Groups = collect.Map(collect.AppendNew(groups, os.Getegid()), func(id int) pattern.Value {
			return nameIn(string(names), id)
		})
	}
	if account.User.Known() && !slices.Contains(account.Groups, pattern.Any) {
		return account
	}
	if answer, ok := parseID(runID()); ok {
		return answer
	}
	return account
}

// nameIn finds an id in a file of the form of /etc/passwd and /etc/group.
func nameIn(table string, id int) pattern.Value {
	want := strconv.Itoa(id)
	for line := range strings.Lines(table) {
		fields := strings.SplitN(line, ":", 4)
		if len(fields) == 4 && fields[2] == want && fields[0] != "" && !strings.ContainsAny(fields[0][:1], "#+-") {
			return pattern.Literal(fields[0])
		}
	}
	return pattern.Any
}

// runID returns what `id` prints, or "".
func runID() string {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for _, program := range idPrograms {
		command := exec.CommandContext(ctx, program)
		command.Env, command.Dir, command.WaitDelay = []string{"LC_ALL=C"}, "/", patience
		if out, err := command.Output(); err == nil {
			return string(out)
		}
	}
	return ""
}

// parseID reads `uid=501(ana) gid=20(staff) groups=20(staff),1200(domain users),77`.
func parseID(text string) (account action.Account, ok bool) {
	user, hasUser := strings.CutPrefix(strings.TrimSpace(text), "uid=")
	user, _, _ = strings.Cut(user, " gid=")
	_, groups, hasGroups := strings.Cut(strings.TrimSpace(text), " groups=")
	groups, _, _ = strings.Cut(groups, " context=")
	account.User = nameOf(user)
	for group := range strings.SplitSeq(groups, ",") {
		account.Groups = append(account.Groups, nameOf(group))
	}
	return account, hasUser && hasGroups
}

// nameOf reads `20(staff)`.
func nameOf(entry string) pattern.Value {
	id, rest, _ := strings.Cut(entry, "(")
	name, closed := strings.CutSuffix(rest, ")")
	if !closed || name == "" || !pattern.Value(id).Numeric() {
		return pattern.Any
	}
	return pattern.Literal(name)
}
