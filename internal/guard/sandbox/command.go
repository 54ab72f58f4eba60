package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// Command is a program to start.
type Command struct{ Args, Env []string }

func (c *Command) get(name string) (value string) {
	for _, setting := range c.Env {
		if text, ok := strings.CutPrefix(setting, name+"="); ok {
			value = text
		}
	}
	return value
}

// set unsets a variable whose value is "".
func (c *Command) set(name, value string) {
	c.Env = slices.DeleteFunc(c.Env, func(setting string) bool { return strings.HasPrefix(setting, name+"=") })
	if value != "" {
		c.Env = append(c.Env, name+"="+value)
	}
}

// become replaces this process with a command. If that fails, it returns the status that a shell would give.
func become(c Command) int {
	err := execute(c)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(os.Stderr, "%s: command not found\n", c.Args[0])
		return 127
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", c.Args[0], cmp.Or(errors.Unwrap(err), err))
	return 126
}

// execute finds and starts a program as a shell does. It returns only if that fails.
func execute(c Command) error {
	if err := os.Setenv("PATH", cmp.Or(c.get("PATH"), "/usr/local/bin:/usr/bin:/bin")); err != nil {
		return err
	}
	program, err := exec.LookPath(c.Args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return err
	}
	err = syscall.Exec(program, c.Args, c.Env)
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #! line
		return syscall.Exec("/bin/sh", slices.Concat([]string{"sh", program}, c.Args[1:]), c.Env)
	}
	return err
}
