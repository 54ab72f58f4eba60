package history

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rulec/internal/support/bounded"
	"rulec/internal/support/parallel"
)

// Bounds that keep memory flat, however long the history.
const (
	batchLines = 128
	batchBytes = 256 << 10
)

var errTooLong = fmt.Errorf("the line is longer than the limit of %d MB", bounded.MaxLine>>20)

// Summary says how a reading went.
type Summary struct {
	Calls int `json:"calls"`
	// Damaged counts the lines that could not be read or judged, and FirstDamage says where and why.
	Damaged     int    `json:"damaged"`
	FirstDamage string `json:"first_damage,omitempty"`
}

// Scan gives each call to work, on all cores, and each result to fold, in the order of the
// files. So the outcome does not depend on timing. An error of work counts as a damaged line.
func Scan[T any](h *History, work func(*Call) (T, error), fold func(*Call, T)) (summary Summary, err error) {
	type result struct {
		call  *Call
		value T
		err   error
	}
	batches := func(yield func([]line) bool) {
		err = h.split(func(batch []line) { yield(batch) }) // every result is taken
	}
	judge := func(batch []line) []result {
		results := make([]result, 0, len(batch))
		for _, l := range batch {
			calls, err := h.parse(l)
			for _, call := range calls {
				call.Place.Worktrees = append(call.Place.Worktrees, l.worktrees...)
				value, failed := work(call)
				err = cmp.Or(err, failed)
				if failed == nil {
					results = append(results, result{call: call, value: value})
				}
			}
			if err != nil {
				results = append(results, result{err: fmt.Errorf("%s:%d: %w", l.path, l.number, err)})
			}
		}
		return results
	}
	for results := range parallel.Map(batches, judge) {
		for _, r := range results {
			if r.err == nil {
				summary.Calls++
				fold(r.call, r.value)
			} else {
				summary.Damaged++
				summary.FirstDamage = cmp.Or(summary.FirstDamage, r.err.Error())
			}
		}
	}
	if err == nil && summary.Calls == 0 && summary.Damaged > 0 {
		err = fmt.Errorf("no call could be read: %s", summary.FirstDamage)
	}
	return summary, err
}

// line is a line of a file, with what the lines before it have said. Its text is nil if it was too long.
type line struct {
	text   []byte
	number int
	*source
	worktrees []string
}

// split reads the files, and hands on their lines in batches.
func (h *History) split(emit func([]line)) error {
	var batch []line
	size := 0
	for _, file := range h.Files {
		err := h.eachLine(file, func(l line) {
			batch, size = append(batch, l), size+len(l.text)
			if len(batch) == batchLines || size >= batchBytes {
				emit(batch)
				batch, size = nil, 0
			}
		})
		if err != nil {
			return err
		}
	}
	emit(batch)
	return nil
}

func (h *History) eachLine(file File, visit func(line)) error {
	input := h.Input
	if file.Path != Stdin {
		opened, err := os.Open(file.Path)
		if errors.Is(err, os.ErrNotExist) {
			return nil // its client has removed it since it was listed
		} else if err != nil {
			return err
		}
		defer opened.Close()
		input = opened
	}
	if h.Progress != nil {
		input = io.TeeReader(input, h.Progress)
	}
	lines := bufio.NewReaderSize(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), 64<<10)
	at := &source{path: file.Path}
	var worktrees []string
	for number := 1; ; number++ {
		text, size, err := bounded.ReadLine(lines)
		if size > bounded.MaxLine {
			visit(line{nil, number, at, nil})
		}
		// Files that were joined may have a byte order mark on any line.
		text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
		if len(text) > 0 {
			at = at.after(text)
			l := line{text, number, at, worktrees}
			visit(l)
			worktrees = h.worktreesAfter(l)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
	}
}
