package disk

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/windows"

	"rulec/runtime/action"
)

// gitBashTemp is Git Bash's name for the user's temporary folder.
const gitBashTemp = "/tmp"

// Folder returns the system's usual spelling of a folder that a client names as Git Bash does,
// with the prefix `\\?\`, or by short names.
func Folder(dir string) string {
	if dir == "" {
		return ""
	}
	switch rest, prefixed := strings.CutPrefix(dir, `\\?\`); {
	case prefixed && action.HasDrive(rest):
		dir = rest
	case prefixed && strings.HasPrefix(rest, `UNC\`):
		dir = `\` + rest[len("UNC"):]
	case strings.HasPrefix(dir+"/", gitBashTemp+"/"):
		dir = os.TempDir() + dir[len(gitBashTemp):]
	case strings.HasPrefix(dir, "/"):
		dir = Native(strings.TrimPrefix(dir, "/cygdrive"))
	}
	return longName(filepath.Clean(dir))
}

// longName leaves a path that does not exist as it is.
func longName(path string) string {
	short, err := windows.UTF16PtrFromString(path)
	if err != nil || !strings.Contains(path, "~") {
		return path
	}
	long := make([]uint16, windows.MAX_LONG_PATH)
	if n, err := windows.GetLongPathName(short, &long[0], uint32(len(long))); err != nil || int(n) >= len(long) {
		return path
	}
	return windows.UTF16ToString(long)
}

// patience is how long a file may be busy. Hooks and virus scanners hold one for milliseconds.
const patience = 2 * time.Second

// Patiently tries an operation on a file again while another process is in its way. Windows
// neither replaces a file that is open, nor opens one that is being replaced.
func Patiently(operation func() error) error {
	for started := time.Now(); ; time.Sleep(time.Millisecond) {
		err := operation()
		busy := errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
		if !busy || time.Since(started) > patience {
			return err
		}
	}
}

// readLink takes a clean path, and spells the target likewise.
func readLink(name string) (string, error) {
	if name == gitBashTemp {
		return linkTarget(name, os.TempDir()), nil
	}
	target, err := os.Readlink(Native(name))
	if IsAbsent(err) {
		// Readlink says the same of a reparse point that is no link, such as a folder in the cloud.
		_, err = os.Lstat(Native(name))
	}
	return linkTarget(name, target), err
}

func linkTarget(name, target string) string {
	if strings.HasPrefix(target, `\`) && !strings.HasPrefix(target, `\\`) {
		target = filepath.VolumeName(Native(name)) + target
	}
	if action.HasDrive(target) {
		target = "/" + target[:1] + longName(target)[2:]
	}
	return filepath.ToSlash(target)
}
