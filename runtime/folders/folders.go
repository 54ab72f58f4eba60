// Package folders says where rulec keeps its files. They do not follow XDG variables, which a
// repository can set for the hook.
package folders

import (
	"os"
	"path/filepath"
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
