package folders

import (
	"os"
	"slices"
	"strings"
)

// Within reports whether a clean path is one of the folders, or lies below one. It does not look at the disk.
func Within(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		rest, ok := strings.CutPrefix(path, dir)
		return ok && (rest == "" || os.IsPathSeparator(rest[0]) || dir != "" && os.IsPathSeparator(dir[len(dir)-1]))
	})
}

// Outermost sorts paths, and drops those that lie below another. Its result is never nil.
func Outermost(paths []string) []string {
	slices.Sort(paths)
	kept := []string{}
	for _, path := range paths {
		if !Within(path, kept...) {
			kept = append(kept, path)
		}
	}
	return kept
}
