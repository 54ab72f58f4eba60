// Package telemetry sends the decision log to an OpenTelemetry Collector. The log is the queue:
// a cursor moves past an entry only once the Collector has taken it.
package telemetry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"rulec/internal/guard/config"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/support/atomicfile"
	"rulec/internal/support/bounded"
	"rulec/internal/support/plainjson"
	"rulec/runtime"
)

// Bounds on a request, well within what a Collector takes.
const (
	batchEvents = 500
	batchBytes  = 1 << 20
)

// lockWait is how long a sender waits for one that is still at work.
const lockWait = time.Minute

// Result counts what a delivery did.
type Result struct {
	Sent, Damaged int
	// Rejections are the Collector's words on events that it refused for good.
	Rejections []error
}

// Send delivers the entries that are owed to the policy's endpoint. With backfill it delivers the
// others instead: those logged under no endpoint, or another. After a failure, the next Send goes on from there.
func Send(ctx context.Context, log decisionlog.Log, settings config.Config, backfill bool) (result Result, err error) {
	if settings.Telemetry.Endpoint == "" {
		return result, errors.New("the policy has no `telemetry { endpoint … }`")
	}
	if files, err := log.Files(); len(files) == 0 {
		return result, err
	}
	path := cursorPath(log, settings, backfill)
	lock := flock.New(path + ".lock")
	waiting, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if _, err := lock.TryLockContext(waiting, 100*time.Millisecond); err != nil {
		return result, fmt.Errorf("waiting for another sender: %w", err)
	}
	defer lock.Close()
	s := sender{settings: settings, backfill: backfill, repositories: repositories{}}
	s.cursor, err = loadCursor(path)
	if err != nil {
		return result, err
	}
	if err := s.send(ctx, log); err != nil {
		s.cursor.Failure = runtime.Redact(err.Error())
		return s.Result, errors.Join(fmt.Errorf("%s; the events that remain are kept for the next try", s.cursor.Failure), s.cursor.save())
	}
	s.cursor.Failure = ""
	if backfill {
		return s.Result, s.cursor.save()
	}
	return s.Result, errors.Join(s.cursor.save(), log.Prune(time.Now(), settings.KeepDays))
}

// LastFailure returns why the last delivery failed, or "".
func LastFailure(log decisionlog.Log, settings config.Config) string {
	c, err := loadCursor(cursorPath(log, settings, false))
	if err != nil {
		return err.Error()
	}
	return c.Failure
}

type sender struct {
	Result
	settings     config.Config
	backfill     bool
	cursor       *cursor
	repositories repositories
}

func (s *sender) send(ctx context.Context, log decisionlog.Log) (err error) {
	logger, pending, err := connect(ctx, s.settings)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, pending.Shutdown(ctx)) }()
	files, err := log.Files()
	if err != nil {
		return err
	}
	maps.DeleteFunc(s.cursor.Offsets, func(name string, _ int64) bool { return !slices.Contains(files, filepath.Join(string(log), name)) })
	destination, withInput := s.settings.Telemetry.Destination, s.settings.Telemetry.WithInput
	for _, file := range files {
		name := filepath.Base(file)
		reached, size := s.cursor.Offsets[name], 0
		flush := func() error {
			events := len(pending.records)
			if err := pending.ForceFlush(ctx); partlyAccepted(err) {
				s.Rejections = append(s.Rejections, err)
			} else if err != nil {
				return err
			}
			s.Sent, s.cursor.Offsets[name], size = s.Sent+events, reached, 0
			if events == 0 {
				return nil
			}
			return s.cursor.save()
		}
		err := decisionlog.Read(file, reached, func(line []byte, next int64) error {
			switch e, err := decisionlog.Parse(line); {
			case errors.Is(err, decisionlog.ErrNewer):
				return err
			case err != nil:
				s.Damaged++
			case (e.Telemetry == destination) != s.backfill:
				logger.Emit(ctx, event(e, line, s.repositories.of(e), withInput))
				size += len(line)
			}
			reached = next
			if len(pending.records) < batchEvents && size < batchBytes {
				return nil
			}
			return flush()
		})
		if err != nil {
			return err
		}
		if err := flush(); err != nil {
			return err
		}
	}
	return nil
}

const cursorVersion = 1

// cursor records how much of each of the log's files has been delivered.
type cursor struct {
	Version int              `json:"v"`
	Offsets map[string]int64 `json:"offsets"`
	Failure string           `json:"failure,omitempty"`
	path    string
}

func cursorPath(log decisionlog.Log, settings config.Config, backfill bool) string {
	if backfill {
		return filepath.Join(string(log), settings.Telemetry.Destination+".backfill")
	}
	return filepath.Join(string(log), settings.Telemetry.Destination+".sent")
}

// loadCursor starts afresh from a damaged file, since sending twice loses nothing.
func loadCursor(path string) (*cursor, error) {
	text, err := bounded.ReadFile(path, bounded.MaxFile)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	c := &cursor{path: path}
	if err := json.Unmarshal(text, c); c.Version > cursorVersion {
		return nil, fmt.Errorf("%s was written by a newer rulec", path)
	} else if err != nil || c.Offsets == nil {
		c = &cursor{Version: cursorVersion, Offsets: map[string]int64{}, path: path}
	}
	return c, nil
}

func (c *cursor) save() error {
	return atomicfile.Write(c.path, []byte(plainjson.Text(c)+"\n"), 0o600)
}
