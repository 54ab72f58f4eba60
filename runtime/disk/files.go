package disk

import (
	"io"
	"os"
	"unsafe"

	"rulec/internal/support/collect"
)

// Exists implements action.Disk.
func (*Disk) Exists(name string) bool {
	_, err := os.Stat(Native(name))
	return err == nil
}

// Folders implements action.Disk.
func (*Disk) Folders(dir string, limit int) (names []string, entries int) {
	// The dot makes opening anything but a folder fail.
	file, err := Open(Native(dir) + "/.")
	if err != nil {
		return nil, 0
	}
	defer file.Close()
	found, _ := file.ReadDir(limit) // what cannot be listed, a package manager cannot list either
	for _, entry := range found {
		if entry.IsDir() || mayBeLink(entry.Type()) {
			names = append(names, entry.Name())
		}
	}
	return names, len(found)
}

// head names the start of a file, and content is what was found there.
type (
	head struct {
		name  string
		limit int
	}
	content struct {
		text string
		ok   bool
	}
)

// Head implements action.Disk.
func (d *Disk) Head(name string, limit int) (string, bool) {
	found, seen := d.heads[head{name, limit}]
	if !seen {
		found.text, found.ok = readHead(name, limit)
		collect.Put(&d.heads, head{name, limit}, found)
	}
	return found.text, found.ok
}

func readHead(name string, limit int) (string, bool) {
	info, err := os.Stat(Native(name))
	if err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := Open(Native(name))
	if err != nil {
		return "", false
	}
	defer file.Close()
	text, err := Read(file, min(info.Size(), int64(limit)))
	return text, err == nil
}

// Read returns the next size bytes of a file, or as many as it has. It makes no second copy of them.
func Read(file *os.File, size int64) (string, error) {
	data := make([]byte, size)
	n, err := io.ReadFull(file, data)
	if err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint // ReadFull returns these as they are
		err = nil
	}
	return unsafe.String(unsafe.SliceData(data), n), err
}

// ReadFile implements action.Disk.
func (d *Disk) ReadFile(name string) (string, bool) {
	text, ok := d.Head(name, maxFileSize+1)
	if len(text) > maxFileSize {
		return "", false
	}
	return text, ok
}

func isFile(name string) bool {
	info, err := os.Stat(Native(name))
	return err == nil && info.Mode().IsRegular()
}
