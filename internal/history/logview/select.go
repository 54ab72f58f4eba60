// Package logview finds entries of the decision log, and shows them to a person.
package logview

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"rulec/internal/guard/decisionlog"
)

// Filter selects entries. Each list holds alternatives, and an empty one selects all.
type Filter struct {
	Since                                               time.Time
	Verdicts, Outcomes, Deciders, Clients, Tools, Rules []string
	Conversation                                        string // a prefix
	Text                                                string // part of the call, in any case
}

func (f *Filter) selects(e *decisionlog.Entry) bool {
	among := func(wanted []string, values ...string) bool {
		return len(wanted) == 0 || slices.ContainsFunc(values, func(value string) bool { return slices.Contains(wanted, value) })
	}
	return !e.Time.Before(f.Since) && among(f.Verdicts, e.Verdict) && among(f.Outcomes, e.Outcome) && among(f.Deciders, e.DecidedBy) &&
		among(f.Clients, e.Client) && among(f.Tools, e.Tool) && among(f.Rules, slices.Concat(e.Rules, e.ShadowRules)...) &&
		strings.HasPrefix(e.Conversation, f.Conversation) &&
		(f.Text == "" || strings.Contains(strings.ToLower(e.Subject()), strings.ToLower(f.Text)))
}

// View reads a log through a filter, and remembers how far it has come.
type View struct {
	Log    decisionlog.Log
	Filter Filter
	// AsStored leaves a person's answer without the call that it is about.
	AsStored bool
	// Damaged counts the lines that were no entry.
	Damaged int
	offsets map[string]int64
	open    map[string]*decisionlog.Entry // the questions that have no answer yet
}

// Last shows the latest n entries, oldest first, or all of them if n is 0.
func (v *View) Last(n int, show func(*decisionlog.Entry) error) error {
	v.offsets = map[string]int64{}
	if n == 0 {
		return v.showNew(show)
	}
	files, err := v.files()
	if err != nil {
		return err
	}
	var latest []*decisionlog.Entry
	for _, file := range slices.Backward(files) {
		var older []*decisionlog.Entry
		// Reading ever longer tails keeps the usual case independent of the file's size.
		for tail := int64(256 << 10); ; tail *= 16 {
			start, err := decisionlog.TailStart(file, tail)
			if err != nil {
				return err
			}
			damaged := v.Damaged
			older, v.offsets[file] = nil, start
			err = v.read(file, func(e *decisionlog.Entry) error {
				older = append(older, e)
				older = older[max(0, len(older)+len(latest)-n):]
				return nil
			})
			if err != nil {
				return err
			}
			if start == 0 || len(older)+len(latest) == n {
				break
			}
			v.Damaged = damaged
		}
		latest = append(older, latest...)
		if len(latest) == n {
			v.Filter.Since = maxTime(v.Filter.Since, decisionlog.Day(file)) // Follow must not go back to the files before
			break
		}
	}
	for _, e := range latest {
		if err := show(e); err != nil {
			return err
		}
	}
	return nil
}

func maxTime(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// Follow shows the entries that come after those of Last, until the context ends.
func (v *View) Follow(ctx context.Context, show func(*decisionlog.Entry) error) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(200 * time.Millisecond):
		}
		if err := v.showNew(show); err != nil {
			return err
		}
	}
}

func (v *View) showNew(show func(*decisionlog.Entry) error) error {
	files, err := v.files()
	for _, file := range files {
		if err := v.read(file, show); err != nil && !errors.Is(err, fs.ErrNotExist) { // it may just have been pruned
			return err
		}
	}
	return err
}

func (v *View) files() ([]string, error) {
	files, err := v.Log.Files()
	return slices.DeleteFunc(files, func(file string) bool { return file < v.Log.File(v.Filter.Since) }), err
}

func (v *View) read(file string, show func(*decisionlog.Entry) error) error {
	return decisionlog.Read(file, v.offsets[file], func(line []byte, next int64) error {
		v.offsets[file] = next
		e, err := decisionlog.Parse(line)
		if err == nil && !v.AsStored {
			v.join(e)
		}
		switch {
		case errors.Is(err, decisionlog.ErrNewer):
			return &fs.PathError{Op: "read", Path: file, Err: err}
		case err != nil:
			v.Damaged++
		case v.Filter.selects(e):
			return show(e)
		}
		return nil
	})
}
