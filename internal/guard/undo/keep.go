package undo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"rulec/internal/support/collect"
	"rulec/runtime/disk"
	"rulec/runtime/loss"
)

// Keep copies the files of a survey, and records them as a call's. It fills in the call's ID and time.
func (s *Store) Keep(call *Call, survey *loss.Survey, settings loss.Settings) error {
	more := collect.Map(survey.MovedTo, func(path string) Path { return Path{Path: Name(path), Kind: MovedTo} })
	lock, err := s.share()
	if err != nil {
		return err
	}
	added, err := s.keep(call, survey.Files, more)
	due := s.count(added, settings)
	err = errors.Join(err, lock.Close())
	// After a failure, this frees what was copied in vain. Otherwise that would stay on a disk that is full.
	if due || err != nil {
		_ = s.Expire(settings, time.Now()) // a later call tries again
	}
	return err
}

func (s *Store) lockFile() string { return filepath.Join(s.dir, "lock") }

// share keeps objects from expiring while a record that names them is written or used.
func (s *Store) share() (*flock.Flock, error) {
	lock := flock.New(s.lockFile())
	err := lock.RLock()
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(s.dir, 0o700) == nil {
		err = lock.RLock()
	}
	return lock, err
}

// keep returns how many bytes it has added to the store.
func (s *Store) keep(call *Call, files []loss.File, more []Path) (added int64, err error) {
	call.Version, call.ID, call.Time = Version, fmt.Sprintf("%06x", rand.Uint32N(1<<24)), time.Now()
	record := call.appendJSON(nil)
	known := s.stampsFor(call.Project, files)
	for _, file := range files {
		path := Path{Path: Name(file.Path), Kind: File, Mode: permissions(file.Info), InCase: !file.Foreseen}
		path.Modified = file.Info.ModTime().UnixNano()
		switch {
		case file.Info.IsDir():
			path.Kind = Dir
		case file.Info.Mode()&fs.ModeSymlink != 0:
			var target string
			target, err = os.Readlink(file.Path)
			path.Kind, path.Mode, path.Target = Link, 0, Name(target)
		default:
			path.Size, path.Hash = file.Info.Size(), known.hash(file)
			if !s.has(path.Hash, path.Size) {
				path.Hash, err = s.store(file)
				added += path.Size
			}
			known.note(file, path.Hash)
		}
		switch {
		case err == nil:
			record = path.appendJSON(record)
		case needsNoCopy(file):
			err = nil
		default:
			return added, err
		}
	}
	for _, path := range more {
		record = path.appendJSON(record)
	}
	known.save()
	call.file = filepath.Join(s.callsFolder(), fmt.Sprintf("%020d-%s", call.Time.UnixNano(), call.ID))
	file, err := create(s.callsFolder())
	if err != nil {
		return added, err
	}
	_, err = file.Write(record)
	// A later time on the record says when the call ended.
	err = errors.Join(err, os.Chtimes(file.Name(), call.Time, call.Time))
	return added + int64(len(record)), complete(file, call.file, err)
}

// needsNoCopy reports whether a file has gone since the survey, or is kept only in case and cannot be read.
// It looks again, since a damaged store gives the same errors.
func needsNoCopy(file loss.File) bool {
	if _, err := os.Lstat(file.Path); err != nil || file.Foreseen {
		return disk.IsAbsent(err)
	}
	source, err := disk.Open(file.Path)
	if err == nil {
		_ = source.Close() // nothing was written
	}
	return errors.Is(err, fs.ErrPermission)
}

func permissions(info fs.FileInfo) fs.FileMode {
	return info.Mode() & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
}

// smallFile is read whole, so that nothing is written for one that the store has already.
const smallFile = 256 << 10

// store copies a file's content, and returns its hash.
func (s *Store) store(file loss.File) (hash string, err error) {
	source, err := disk.Open(file.Path)
	if err != nil {
		return "", err
	}
	defer source.Close()
	if file.Info.Size() <= smallFile {
		content := bytes.NewBuffer(make([]byte, 0, file.Info.Size()+bytes.MinRead))
		if _, err := content.ReadFrom(source); err != nil {
			return "", err
		}
		hash, _ = hashOf(bytes.NewReader(content.Bytes())) // reading memory cannot fail
		if s.has(hash, int64(content.Len())) {
			return hash, nil
		}
		return hash, writeWhole(s.object(hash), content.Bytes())
	}
	copied, err := clone(source, filepath.Dir(s.object("x")))
	if err != nil {
		return "", err
	}
	// The copy is hashed, since the file itself may be changing.
	hash, err = hashOf(io.NewSectionReader(copied, 0, 1<<62))
	return hash, complete(copied, s.object(hash), err)
}

// copyInto is clone by way of io.Copy, for which Linux shares the blocks where the disk can.
func copyInto(source *os.File, dir string) (*os.File, error) {
	copied, err := create(dir)
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(copied, source); err != nil {
		return nil, complete(copied, "", err)
	}
	return copied, nil
}

// The hook writes its records by hand, since encoding/json's first use costs it a tenth of its time.

func (c *Call) appendJSON(to []byte) []byte {
	to = fmt.Appendf(to, `{"v":%d,"id":%q,"time":%q,"undoes":%q,"partly":%t,"project":`, c.Version, c.ID, c.Time.UTC().Format(time.RFC3339Nano), c.Undoes, c.Partly)
	to = append(gjson.AppendJSONString(to, c.Project), `,"text":`...)
	return append(gjson.AppendJSONString(to, c.Text), "}\n"...)
}

func (p *Path) appendJSON(to []byte) []byte {
	to = p.Path.appendJSON(append(to, `{"path":`...))
	to = fmt.Appendf(to, `,"kind":%q,"mode":%d,"size":%d,"sha256":%q,`, p.Kind, p.Mode, p.Size, p.Hash)
	to = fmt.Appendf(to, `"modified":%d,"in_case":%t,"target":`, p.Modified, p.InCase)
	return append(p.Target.appendJSON(to), "}\n"...)
}
