package hook

import (
	"fmt"
	"os"
	"testing"

	"rulec/internal/guard/client"
	"rulec/internal/guard/folders"
)

// TestMain gives the tests an empty home folder, since the hook reads the user's files of instructions.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err == nil {
		err = folders.SetHome(home)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(home)
	for _, agent := range client.All {
		os.Unsetenv(agent.Settings.FolderVariable)
		os.Unsetenv(agent.Settings.HomeVariable)
	}
	m.Run()
}
