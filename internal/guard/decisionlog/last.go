package decisionlog

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
)

// Last returns the latest entry that is wanted, or nil. It parses only the lines that hold the clue, and passes over damage.
func (l Log) Last(clue string, wanted func(*Entry) bool) (found *Entry, err error) {
	files, err := l.Files()
	for _, file := range slices.Backward(files) {
		err = Read(file, 0, func(line []byte, _ int64) error {
			if !bytes.Contains(line, []byte(clue)) {
				return nil
			}
			e, err := Parse(line)
			if errors.Is(err, ErrNewer) {
				return &fs.PathError{Op: "read", Path: file, Err: err}
			}
			if err == nil && wanted(e) {
				found = e
			}
			return nil
		})
		if found != nil || err != nil {
			break
		}
	}
	return found, err
}
