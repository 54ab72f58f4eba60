package client

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"rulec/runtime/disk"
)

// geminiBypasses reports whether Gemini CLI may be approving every call. Neither its payload nor its environment says so.
func geminiBypasses(s *Settings, e *Event) bool {
	return mayBeYolo(os.DirFS("/proc"), os.Getppid()) && !yoloDisabled(s, e.Call.Place.Home, e.Project)
}

// mayBeYolo is false only for a run that has no terminal, and whose command line is known and asks for another mode.
// In a terminal or an editor, the person can switch the mode at any time.
func mayBeYolo(proc fs.FS, parent int) bool {
	pid, args := clientProcess(proc, parent)
	isGemini := func(arg string) bool { return strings.Contains(arg, "gemini") }
	if !slices.ContainsFunc(args, isGemini) || asksForYolo(args) {
		return true
	}
	headless := false
	for _, arg := range args {
		switch flag, _, _ := strings.Cut(arg, "="); flag {
		case "--acp", "--experimental-acp", "--experimentalAcp", "-i", "--prompt-interactive", "--promptInteractive":
			return true
		case "-p", "--prompt":
			headless = true
		}
	}
	input, _ := fs.ReadLink(proc, pid+"/fd/0") // one that cannot be read may be a terminal
	return !headless && input != "/dev/null" && !strings.HasPrefix(input, "pipe:")
}

// yoloDisabled reports whether the administrator's settings rule that mode out, or else the user's.
// A project's settings can undo the user's.
func yoloDisabled(s *Settings, home, project string) bool {
	setting := func(file string) gjson.Result {
		text, _ := new(disk.Disk).ReadFile(file)
		return gjson.Get(withoutComments(text), "security.disableYoloMode")
	}
	if managed := setting(geminiSystemFile(s)); managed.Exists() {
		return managed.Type == gjson.True
	}
	return setting(filepath.Join(s.UserFolder(home, os.Getenv), s.File)).Type == gjson.True &&
		!setting(filepath.Join(project, s.Folder, s.File)).Exists()
}

func withoutComments(settings string) string { return string(pretty.Spec([]byte(settings))) }

func asksForYolo(args []string) bool {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		bundle := strings.HasPrefix(name, "-") && strings.Contains(name, "y") && len(name) <= len("-dsyp") && name[1] != '-'
		if (name == "--yolo" || bundle) && value != "false" || (name == "--approval-mode" || name == "--approvalMode") && value == "yolo" {
			return true
		}
	}
	return false
}
