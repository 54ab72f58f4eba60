package hook

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// handOver has `rulec hook` answer. It runs the rulec beside this binary, never one from PATH,
// which a repository can set.
func (c *call) handOver(payload string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	full := filepath.Join(filepath.Dir(self), "rulec"+filepath.Ext(self))
	left := max(c.Deadline-time.Since(c.started), time.Millisecond)
	cmd := exec.Command(full, "hook", "--client", c.Client, "--policy", c.Policy, "--state", c.State, "--project", c.Project, "--deadline", left.String())
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(payload), &stderr
	reply, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("this call needs %s, which failed: %w %s", full, err, strings.TrimSpace(stderr.String()))
	}
	return string(reply), nil
}
