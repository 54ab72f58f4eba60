package client

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/support/collect"
	"rulec/runtime/disk"
)

// What several clients look up on the disk and in /proc.

func below(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	if name != "" && os.IsPathSeparator(name[0]) { // on Windows, from the top of dir's drive
		return filepath.VolumeName(dir) + name
	}
	return filepath.Join(dir, name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// FilesIn returns the files that match a pattern below a folder, whose own name is no pattern.
func FilesIn(folder, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(folder), pattern) // the pattern is well formed
	return collect.Map(names, func(name string) string { return filepath.Join(folder, name) })
}

// readJSON returns what a file holds, or nothing if it cannot be read.
func readJSON(file string) gjson.Result {
	text, _ := new(disk.Disk).ReadFile(file)
	return gjson.Parse(text[max(strings.IndexByte(text, '{'), 0):])
}

// clientProcess returns the ID and the command line of the client that runs the hook. The line is empty if it is unknown.
func clientProcess(proc fs.FS, parent int) (string, []string) {
	const maxBetween = 2 // the client's shell, and the rulec-hook that handed over
	pid := strconv.Itoa(parent)
	for range maxBetween + 1 {
		line, _ := fs.ReadFile(proc, pid+"/cmdline") // a process that cannot be read has no arguments
		args := strings.Split(string(line), "\x00")
		if !slices.Contains([]string{"sh", "bash", "rulec-hook"}, path.Base(args[0])) {
			return pid, args
		}
		status, _ := fs.ReadFile(proc, pid+"/status")
		_, after, _ := strings.Cut(string(status), "\nPPid:\t")
		pid, _, _ = strings.Cut(after, "\n")
	}
	return "", nil
}
