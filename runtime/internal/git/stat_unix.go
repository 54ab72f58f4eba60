//go:build unix

package git

import "golang.org/x/sys/unix"

func lstat(file string) (stat, bool) { return lstatAt(unix.AT_FDCWD, file) }

func lstatAt(folder int, file string) (stat, bool) {
	var s unix.Stat_t
	err := unix.Fstatat(folder, file, &s, unix.AT_SYMLINK_NOFOLLOW)
	return stat{s.Mode&unix.S_IFMT == unix.S_IFREG, s.Size, s.Mtim.Nano(), s.Ctim.Nano()}, err == nil
}

// lstatIn returns lstat for the files below a folder, and what ends its use.
// It holds the folder open, which spares the system a walk from the root for each file.
func lstatIn(dir string) (look func(file string) (stat, bool), done func()) {
	folder, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil { // a folder that cannot be listed may still be entered
		return func(file string) (stat, bool) { return lstat(dir + "/" + file) }, func() {}
	}
	return func(file string) (stat, bool) { return lstatAt(folder, file) }, func() { _ = unix.Close(folder) }
}
