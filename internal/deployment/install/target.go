// Package install registers the hook in the settings of coding agents, and takes it out again.
package install

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"rulec/internal/guard/client"
	"rulec/internal/guard/store"
)

// Machine is where the settings are.
type Machine struct {
	OS      string // as in GOOS
	Home    string
	Project string
	// Root stands before the paths of managed settings, to build a package or an image.
	Root   string
	Getenv func(string) string
	// LacksGitBash is true on a Windows that has only PowerShell.
	LacksGitBash bool
}

// ThisMachine takes the working folder for the project.
func ThisMachine() (Machine, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Machine{}, err
	}
	project, err := os.Getwd()
	lacksGitBash := runtime.GOOS == "windows" && GitBash() == ""
	return Machine{OS: runtime.GOOS, Home: home, Project: project, Getenv: os.Getenv, LacksGitBash: lacksGitBash}, err
}

// Target is one scope of one client.
type Target struct {
	Machine
	Client *client.Client
	Scope  client.Scope
	// KeepHooks leaves users' and projects' own hooks running beside a managed one.
	KeepHooks bool
}

// Folder returns the folder of the target's settings.
func (t Target) Folder() string {
	settings := &t.Client.Settings
	switch t.Scope {
	case client.User:
		return settings.UserFolder(t.Home, t.Getenv)
	case client.Managed:
		folder := cmp.Or(map[string]string{"darwin": settings.Darwin, "windows": settings.Windows}[t.OS], settings.Linux)
		return store.Below(t.Root, folder)
	}
	return filepath.Join(t.Project, cmp.Or(settings.ProjectFolder, settings.Folder))
}

// File returns the file that holds the target's hooks.
func (t Target) File() string {
	switch t.Scope {
	case client.Managed:
		return filepath.Join(t.Folder(), t.Client.Settings.ManagedFile)
	case client.Local:
		return filepath.Join(t.Folder(), t.Client.Settings.LocalFile)
	}
	return filepath.Join(t.Folder(), t.Client.Settings.File)
}

// Locks returns the settings that an install adds.
func (t Target) Locks() []client.Lock {
	if t.Scope != client.Managed {
		return nil
	}
	locks := slices.Clone(t.Client.Settings.Locks)
	for i, lock := range locks {
		// It is written as off, and not left out, so that doctor can tell a choice from a loss.
		if t.KeepHooks && lock.StopsOtherHooks() {
			locks[i].Value, locks[i].Why = false, "other hooks keep running, and one can rewrite a call after rulec has judged it"
		}
	}
	return locks
}

// NeedsTrust reports whether the client runs the target's hooks only if the TrustFile records them.
func (t Target) NeedsTrust() bool {
	return t.Client.Settings.TrustFile != "" && t.Scope != client.Managed
}
