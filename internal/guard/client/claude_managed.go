package client

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/sandbox"
	"rulec/internal/guard/transcript"
	"rulec/internal/support/bounded"
	"rulec/runtime/disk"
)

// Machine is where to look for a client's managed settings.
type Machine struct {
	OS                        string // as in GOOS
	UserFolder, ManagedFolder string
	// Run returns what a program prints.
	Run func(program string, args ...string) ([]byte, error)
}

// Source is managed settings that come from elsewhere than the managed files.
type Source struct {
	Name    string
	Content gjson.Result
	Err     error // why it could not be read
	// Replaces says that the client reads it in place of those files, and Merge how to have it read both, if there is a way.
	Replaces bool
	Merge    string
}

// RunBriefly is the Run of a real Machine.
func RunBriefly(program string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second
	return cmd.Output()
}

// claudeSources follows Claude Code's order. The first source that has any settings counts alone, unless it says to merge.
// If that one names a policyHelper, the helper's settings count in place of all.
func claudeSources(s *Settings, m Machine) []Source {
	remote := filepath.Join(m.UserFolder, s.RemoteFile)
	sources := slices.DeleteFunc([]Source{fileSource("the server-managed settings in ", remote), claudeProfile(m)},
		func(source Source) bool { return source.Err == nil && len(source.Content.Map()) == 0 })
	helper := claudeFilesHelper(s, m)
	if len(sources) > 0 {
		helper = sources[0].Content.Get("policyHelper.path").Str
		if sources[0].Content.Get("managedSourcesBehavior").Str != "merge" {
			sources = sources[:1]
			sources[0].Replaces, sources[0].Merge = true, `set managedSourcesBehavior to "merge"`
		}
	}
	if !filepath.IsAbs(helper) { // Claude Code runs no other
		return sources
	}
	output, err := m.Run(helper)
	computed := transcript.Parse(output).Get("managedSettings")
	if err == nil && !computed.IsObject() {
		return sources
	}
	return []Source{{Name: "the settings from the policyHelper " + helper, Content: computed, Err: err, Replaces: true}}
}

// claudeFilesHelper returns the policyHelper that the managed files name. A later drop-in wins, and any over the main file.
func claudeFilesHelper(s *Settings, m Machine) string {
	for _, glob := range s.OtherManagedFiles {
		for _, file := range slices.Backward(FilesIn(m.ManagedFolder, glob)) {
			if helper := fileSource("", file).Content.Get("policyHelper.path").Str; helper != "" {
				return helper
			}
		}
	}
	return ""
}

func fileSource(description, file string) Source {
	data, err := bounded.ReadFile(file, bounded.MaxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return Source{}
	}
	return Source{Name: description + file, Content: transcript.Parse(data), Err: err}
}

// claudeProfile returns the settings that device management has put on this machine.
func claudeProfile(m Machine) Source {
	const preferences, key = "/Library/Managed Preferences", `HKLM\SOFTWARE\Policies\ClaudeCode`
	switch m.OS {
	case "darwin":
		const name = "com.anthropic.claudecode.plist"
		// The user's own profile comes before the device's.
		for _, file := range [...]string{preferences + "/" + filepath.Base(filepath.Dir(m.UserFolder)) + "/" + name, preferences + "/" + name} {
			output, err := m.Run("/usr/bin/plutil", "-convert", "json", "-o", "-", file)
			if err == nil || exists(file) {
				return Source{Name: "the MDM settings in " + file, Content: transcript.Parse(output), Err: err}
			}
		}
	case "windows":
		output, _ := m.Run("reg", "query", key, "/v", "Settings") // it fails where there is no such value
		if start := strings.IndexByte(string(output), '{'); start >= 0 {
			return Source{Name: "the MDM settings in " + key, Content: transcript.Parse(output[start:])}
		}
	}
	return Source{}
}

// checkClaudeSettings looks for Claude Code's own sandbox, of which no payload tells.
func checkClaudeSettings(s *Settings, home, project string) error {
	user := s.UserFolder(home, os.Getenv)
	files := []string{filepath.Join(user, s.RemoteFile)}
	for _, glob := range s.OtherManagedFiles {
		found := FilesIn(s.managedFolder(), glob)
		slices.Reverse(found)
		files = append(files, found...)
	}
	files = append(files, filepath.Join(project, s.Folder, s.LocalFile), filepath.Join(project, s.Folder, s.File), filepath.Join(user, s.File))
	// The first file that says anything decides.
	for _, file := range files {
		text, _ := new(disk.Disk).ReadFile(file)
		switch gjson.Get(text, "sandbox.enabled").Type {
		case gjson.True:
			return sandbox.NestedIn(file)
		case gjson.False:
			return nil
		}
	}
	return nil
}
