package install

import (
	"io/fs"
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
	inHome := func(glob string) bool {
		found, _ := fs.Glob(os.DirFS(m.Home), glob) // it fails only on a bad pattern
		return len(found) > 0
	}
	return onPath(c.Name) || slices.ContainsFunc(c.Settings.Programs, onPath) || slices.ContainsFunc(c.Settings.Signs, inHome)
}
