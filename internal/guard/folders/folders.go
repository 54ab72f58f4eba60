// Package folders says where rulec keeps its files. They do not follow XDG variables, which a
// repository can set for the hook.
package folders

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// State returns the folder for conversations, trust and the log: the one given, or else the user's.
func State(given string) (string, error) {
	if given != "" {
		return given, nil
	}
	return inHome(".local", "state", "rulec")
}

// Cache returns the folder for compiled policies, which is inside the state folder if one is given.
func Cache(state string) (string, error) {
	if state != "" {
		return filepath.Join(state, "cache"), nil
	}
	return inHome(".cache", "rulec")
}

func inHome(names ...string) (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, filepath.Join(names...)), err
}

// Project is the name of the folder that holds a project's policy.
const Project = ".rulec"

// User returns the folder of the user's policy.
func User() (string, error) { return inHome(".config", "rulec") }

// Allowed returns the folder of the rules that `rulec allow` saves. It does not move with the state folder,
// which may be given a place where the agent can write.
func Allowed() (string, error) { return inHome(".local", "state", "rulec", "allowed") }

// Managed returns the folder of the administrator's policy.
func Managed() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/rulec"
	case "windows":
		return `C:\Program Files\rulec` // any user may create a folder in ProgramData
	}
	return "/etc/rulec"
}

// SetHome makes dir the home folder of this process and those it starts, whatever a repository has set.
func SetHome(dir string) error {
	if runtime.GOOS == "windows" {
		return os.Setenv("USERPROFILE", dir)
	}
	return os.Setenv("HOME", dir)
}

// PlaceholderMode marks an empty folder that stands in for a protected path while a confined command runs.
const PlaceholderMode = fs.ModeSticky | 0o755

// IsPlaceholder reports whether a path is such a folder, and so as good as absent.
func IsPlaceholder(path string, info fs.FileInfo) bool {
	if !info.IsDir() || info.Mode()&fs.ModeSticky == 0 || info.Mode()&0o002 != 0 {
		return false
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}
