package install

import (
	"os"
	"os/exec"
	"slices"

	"rulec/internal/guard/client"
)

// InUse reports whether a client seems to be in use on this machine. It starts no program.
func (m Machine) InUse(c *client.Client) bool {
	if info, err := os.Stat(c.Settings.UserFolder(m.Home, m.Getenv)); err == nil && info.IsDir() {
		return true
	}
	onPath := func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	}
	inHome := func(glob string) bool { return len(client.FilesIn(m.Home, glob)) > 0 }
	return onPath(c.Name) || slices.ContainsFunc(c.Settings.Programs, onPath) || slices.ContainsFunc(c.Settings.Signs, inHome)
}
