package install

import (
	"fmt"
	"slices"

	"rulec/internal/guard/client"
)

// HigherSources returns the managed settings of this machine that outrank the client's managed files.
func (t Target) HigherSources() []client.Source {
	settings := &t.Client.Settings
	if settings.HigherSources == nil {
		return nil
	}
	user, managed := t, t
	user.Scope, managed.Scope = client.User, client.Managed
	return settings.HigherSources(settings, client.Machine{
		OS: t.OS, UserFolder: user.Folder(), ManagedFolder: managed.Folder(), Run: client.RunBriefly,
	})
}

// Displaces says how a source keeps a hook in the managed files from running, and what to do. It returns "" if it does not.
func Displaces(source client.Source) (problem, fix string) {
	if !source.Replaces || slices.ContainsFunc(Entries(source.Content.Get("hooks")), func(e Entry) bool { return e.Ours }) {
		return "", ""
	}
	fix = "copy the content of rulec's managed file into those settings"
	if source.Merge != "" {
		fix += ", or " + source.Merge + " there"
	}
	if source.Err != nil {
		return fmt.Sprintf("the managed hook may not run: %s take the place of its file, and cannot be read: %v", source.Name, source.Err), fix
	}
	return "the managed hook does not run: " + source.Name + " take the place of its file", fix
}
