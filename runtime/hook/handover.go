package hook

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// handOver has `rulec hook` answer. It runs the rulec beside this binary, never one from PATH,
// which a repository can set.
func handOver(o Options, payload string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	full := filepath.Join(filepath.Dir(self), "rulec"+filepath.Ext(self))
	cmd := exec.Command(full, "hook", "--client", o.Client, "--policy", o.Policy, "--state", o.State)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(payload), &stderr
	reply, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("this call needs %s, which failed: %w %s", full, err, strings.TrimSpace(stderr.String()))
	}
	return string(reply), nil
}
