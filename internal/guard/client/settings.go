package client

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"
)

// Scope says whose settings hold the hook.
type Scope string

// The scopes. rulec reads Local, one person's settings for a project, but never writes it.
const (
	Managed Scope = "managed"
	User    Scope = "user"
	Project Scope = "project"
	Local   Scope = "local"
)

// Settings say where and how the hook is installed in a client.
type Settings struct {
	// Folder holds the settings, in a project and in the home folder.
	Folder string
	// ProjectFolder is set if a project's folder has another name.
	ProjectFolder string
	// ConfigHome says that the user's folder is in ~/.config, which XDG_CONFIG_HOME moves.
	ConfigHome bool
	// Programs on PATH, and globs in the home folder, show that the client is in use, as its name on PATH and its folder do.
	Programs, Signs []string
	// FolderVariable moves the user's Folder, and HomeVariable the folder that holds it.
	FolderVariable, HomeVariable string
	// The folders of the managed settings, on each system.
	Linux, Darwin, Windows string
	// The files that hold hooks, as JSON or TOML. LocalFile is empty for a client without that scope.
	File, ManagedFile, LocalFile string
	// Allowlist says that the files also hold entries such as `Bash(git *)`, as internal/settings/native reads them.
	Allowlist bool
	// Comments says that the client takes comments in its JSON.
	Comments bool
	// OtherFiles and OtherManagedFiles are globs of further settings that bear on the hook.
	OtherFiles, OtherManagedFiles []string
	// RemoteFile, in the user's folder, holds the managed settings that come from a server.
	RemoteFile string
	// TrustFile, in the user's folder, must record each hook that is not managed.
	TrustFile string

	// Flat says that the file lists each event's handlers with no groups around them, and has a version.
	Flat bool
	// FailClosed says that an entry has a switch of that name, and holds a plain command.
	FailClosed bool
	// Plugin, if set, is the program that File holds in place of entries. It starts the hook that PluginHook stands for.
	Plugin *string
	// PluginList, in the managed folder, must name a managed plugin.
	PluginList string
	// OffVariable, if it is set in the environment, keeps the hook from running.
	OffVariable string

	// Flags are further arguments of the hook.
	Flags []string
	// HookName names the entry, and TimeoutUnit is that of its timeout.
	HookName    string
	TimeoutUnit time.Duration
	// OnFailure is the entry's word for refusing a call when the hook fails. A client without one needs a message.
	OnFailure string
	// Locks go into the managed settings. OnlyManagedHooks says that they stop all other hooks.
	Locks            []Lock
	OnlyManagedHooks bool
	// Advice follows any install, and the others one in their scope.
	UserAdvice, ProjectAdvice, ManagedAdvice, Advice string
	// Examine, if set, reports what in a file would defeat the hook.
	Examine func(File)
	// HigherSources, if set, finds the managed settings that outrank the managed files.
	HigherSources func(s *Settings, m Machine) []Source
}

// PluginHook stands in a Plugin for the hook's program and arguments, as a JSON list.
const PluginHook = "RULEC_HOOK"

// Lock is a managed setting that closes a way around the hook.
type Lock struct {
	Key   string
	Value bool
	Why   string
}

const noOtherHooks = "no other hook can rewrite a call after rulec has judged it; users' and projects' own hooks stop running"

// StopsOtherHooks reports whether it is the lock that leaves only managed hooks running.
func (l Lock) StopsOtherHooks() bool { return l.Why == noOtherHooks }

// File is a file of settings that `rulec doctor` examines.
type File struct {
	gjson.Result
	Scope    Scope
	Handlers []gjson.Result // of all its hooks
	// HasHook says that rulec's hook is in this file, and HookIsManaged that it is in a managed one.
	HasHook, HookIsManaged bool
	// Problem reports what the file does, in words that follow its path. SwitchedOff reports a key that stops the hook.
	Problem     func(fix, what string)
	SwitchedOff func(key string)
}

// UserFolder returns the folder of the user's settings.
func (s *Settings) UserFolder(home string, getenv func(string) string) string {
	if s.ConfigHome {
		return filepath.Join(cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), s.Folder)
	}
	return cmp.Or(getenv(s.FolderVariable), filepath.Join(cmp.Or(getenv(s.HomeVariable), home), s.Folder))
}
