package git

import (
	"os"

	"rulec/runtime/disk"
)

func lstat(file string) (stat, bool) {
	info, err := os.Lstat(disk.Native(file))
	if err != nil {
		return stat{}, false
	}
	return stat{regular: info.Mode().IsRegular(), size: info.Size(), modified: info.ModTime().UnixNano()}, true
}

// lstatIn returns lstat for the files below a folder, and what ends its use.
func lstatIn(dir string) (look func(file string) (stat, bool), done func()) {
	return func(file string) (stat, bool) { return lstat(dir + "/" + file) }, func() {}
}
