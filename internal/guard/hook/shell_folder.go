package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rulec/internal/guard/client"
	"rulec/internal/guard/folders"
	"rulec/internal/guard/transcript"
	"rulec/internal/support/atomicfile"
	"rulec/runtime"
	"rulec/runtime/tool"
)

// An editor's terminal stays where a call leaves it, and the next payload still names the project.
// So the hook notes where each call ends, and judges the next there too.

// unknownFolder stands for a folder that is not known. No relative path is allowed from there.
const unknownFolder = "/"

// shellFolders are those, besides the project, in which the shell may be before a call and after it.
type shellFolders struct {
	before, after []string
	decisive      bool // the call is judged more strictly in one of them
}

// followShell takes the strictest decision of those in the folders where the shell may be.
func (f *flow) followShell() (s shellFolders, err error) {
	if !f.event.KeepsFolder {
		return s, nil
	}
	noted, _ := os.ReadFile(f.shellFile()) // it is there only while the shell is away
	s.before = strings.FieldsFunc(string(noted), func(r rune) bool { return r == 0 })
	starts := []string{f.event.Call.Place.Cwd}
	if filepath.Clean(f.event.Cwd) == filepath.Clean(f.event.Project) { // else the call names its folder
		starts = append(starts, s.before...)
	}
	for i, start := range starts {
		call := f.event.Call
		call.Place.Cwd = start
		end := f.endFolder(call)
		if !slices.Contains(s.after, end) && end != f.event.Call.Place.Project && (i > 0 || len(starts) == 1) {
			s.after = append(s.after, end)
		}
		if i == 0 {
			continue
		}
		there, err := f.engine.Decide(call)
		if err != nil {
			return s, err
		}
		if there.Verdict >= f.Decision.Verdict {
			f.Decision, s.decisive = there, s.decisive || there.Verdict > f.Decision.Verdict
		}
	}
	return s, nil
}

// endFolder returns the folder in which a command after this call's would run.
func (f *flow) endFolder(call runtime.Call) string {
	call.Input = tool.Input("command", f.Decision.Call.Command+"\npwd")
	lowered, err := f.engine.Lower(call)
	if err != nil || len(lowered.Actions) == 0 {
		return unknownFolder
	}
	if end := lowered.Actions[len(lowered.Actions)-1].Cwd; end.Known() {
		return string(end)
	}
	return unknownFolder
}

// keepFolders notes where the shell is once the call is settled. One that is put to the person may not run.
func (f *flow) keepFolders(s shellFolders) {
	if s.decisive && f.Reason != "" {
		f.Reason += "\nAn earlier call left the terminal outside the project's top folder. Start with `cd` and a whole path to say where this one runs."
	}
	if !f.event.KeepsFolder || f.Outcome == client.Deny || f.shellFile() == "" {
		return
	}
	if f.Outcome == client.Ask {
		s.after = slices.Compact(slices.Sorted(slices.Values(append(s.after, s.before...))))
	}
	switch {
	case slices.Equal(s.before, s.after):
	case len(s.after) == 0:
		_ = os.Remove(f.shellFile()) // if it stays, calls are only judged more strictly
	default:
		if atomicfile.WriteAll(f.shellFile(), []byte(strings.Join(s.after, "\x00")), 0o600, 0o700) != nil && f.Outcome != client.Ask {
			f.Outcome, f.Reason = client.Deny, FailurePrefix+"the folder that it changes to could not be noted. Change folder in a subshell."
		}
	}
}

// shellFile lies among the conversations, and so is removed with the old ones.
func (f *flow) shellFile() string {
	state, err := folders.State(f.State)
	if err != nil {
		return ""
	}
	return filepath.Join(state, "conversations", transcript.Digest([]byte(f.event.Conversation))+".shell")
}
