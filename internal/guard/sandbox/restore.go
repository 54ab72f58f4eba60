package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// restore undoes, once the command has ended, the changes that no mount can prevent.
func (p *Plan) restore() {
	for dir, mode := range p.modes {
		restoreMode(dir, mode, p.modes)
	}
	for _, path := range p.absent {
		moveAside(path)
	}
	for link, target := range p.links {
		if now, _ := os.Readlink(link); now == target {
			continue
		}
		moveAside(link)
		if err := os.Symlink(target, link); err != nil {
			fmt.Fprintf(os.Stderr, "rulec: the protected link %q could not be put back: %v\n", link, err)
		}
	}
}

func moveAside(path string) {
	aside := fmt.Sprintf("%s.refused-%d", path, os.Getpid())
	if os.Rename(path, aside) == nil {
		fmt.Fprintf(os.Stderr, "rulec: the command wrote the protected path %q; what it put there is now %q\n", path, aside)
	}
}

// noteModes records the modes of the folders on the way to a file of the guard. With a network, only Landlock
// limits writes, and it lets a command close such a folder, after which the hook could not start.
func (p *planner) noteModes(path string) {
	for dir := filepath.Dir(p.files.real(path)); p.Network && len(dir) > 1; dir = filepath.Dir(dir) {
		if info := p.files.info(dir); info != nil {
			p.modes[dir] = info.Mode()
		}
	}
}

// restoreMode starts with the folders above, through which this one is reached.
func restoreMode(dir string, mode fs.FileMode, modes map[string]fs.FileMode) {
	info, err := os.Lstat(dir)
	if above, noted := modes[filepath.Dir(dir)]; err != nil && noted {
		restoreMode(filepath.Dir(dir), above, modes)
		info, err = os.Lstat(dir)
	}
	if err == nil && info.IsDir() && mode&^info.Mode()&0o700 != 0 && os.Chmod(dir, mode) == nil {
		fmt.Fprintf(os.Stderr, "rulec: the command closed %q, which holds the guard's files; it is open again\n", dir)
	}
}
