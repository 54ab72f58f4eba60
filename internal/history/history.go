// Package history reads past tool calls: from the clients' transcripts, from the
// decision log, and from lines as `rulec eval --jsonl` takes them. It also reads the events that a Collector
// has gathered. Each line says which it is.
package history

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"rulec/internal/guard/client"
	"rulec/internal/guard/conversation"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/history/collected"
	"rulec/runtime"
	"rulec/runtime/bytecode"
	"rulec/runtime/tool"
)

// Stdin names the standard input among the files.
const Stdin = "-"

// History is a set of files, and how to read them.
type History struct {
	Files []File
	// Since leaves out the calls that are known to be older.
	Since time.Time
	// Place gives the Project, Home and Branch of a call that does not record them.
	Place runtime.Place
	// Input is what Stdin reads.
	Input io.Reader
	// Progress, if set, is given every byte that is read.
	Progress io.Writer
	// Collected is given each event of a Collector, in the order of the files. Without it, such a file is an error.
	Collected func(*collected.Event)

	transcribed map[string]bool // the conversations whose log entries would count twice
}

// File is one file of a history. Its Size is -1 if it is a stream, which can be read only once.
type File struct {
	Path string
	Size int64
}

// Call is one past call. Its place has no disk, which has changed since.
type Call struct {
	runtime.Call
	ID           string // the client's own; empty if it is not recorded
	Conversation string
	Time         time.Time // zero if it is not recorded
	// Altered says that the log kept less than the whole input.
	Altered bool
	// UserMessages are those that a line gives with its call, which may put it on hold.
	UserMessages []string

	fromTranscript bool
}

// Decide judges the call as `rulec eval` does.
func (c *Call) Decide(engine *runtime.Engine) (judged conversation.Judged, err error) {
	defer bytecode.Recover(&err)
	judged.Decision, err = engine.Decide(c.Call)
	if err == nil && len(c.UserMessages) > 0 {
		judged = conversation.New(engine.Policy(), c.UserMessages...).ApplyHolds(judged.Decision)
	}
	return judged, err
}

// Scrubbed returns a call as the log would keep it. All that is shown of a call comes from here.
func Scrubbed(engine *runtime.Engine, call runtime.Call) *decisionlog.Entry {
	var e decisionlog.Entry
	if call.Tool == "" {
		call.Tool, call.Input = tool.Shell, tool.Input("command", call.Command)
	}
	e.SetCall(engine.Redactor(), call.Tool, call.Input)
	return &e
}

// Add takes in files, and below folders the .jsonl files and those of a Collector.
func (h *History) Add(paths ...string) error {
	for _, path := range paths {
		if path == Stdin {
			h.Files = append(h.Files, File{path, -1})
			continue
		}
		switch info, err := os.Stat(path); {
		case err != nil:
			return err
		case info.Mode().IsRegular():
			h.Files = append(h.Files, File{path, info.Size()})
		case !info.IsDir():
			h.Files = append(h.Files, File{path, -1})
		default:
			before := len(h.Files)
			if err := h.addFolder(path, isHistory); err != nil {
				return err
			} else if len(h.Files) == before {
				return fmt.Errorf("%s holds no .jsonl file, and none that a Collector wrote", path)
			}
		}
	}
	return nil
}

func isJSONL(path string) (bool, error) { return strings.EqualFold(filepath.Ext(path), ".jsonl"), nil }

func isHistory(path string) (bool, error) {
	if named, _ := isJSONL(path); named {
		return true, nil
	}
	return collected.IsFile(path)
}

func (h *History) addFolder(dir string, wanted func(path string) (bool, error)) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(below string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		path := filepath.Join(dir, below)
		if info, gone := os.Stat(path); gone == nil && info.Mode().IsRegular() { // a client may just have removed it
			var take bool
			take, err = wanted(path)
			if take {
				h.Files = append(h.Files, File{path, info.Size()})
			}
		}
		return err
	})
}

// AddOwn takes in the user's transcripts, and the log's entries on the conversations that have none.
func (h *History) AddOwn(state string) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	log, err := decisionlog.In(state)
	if err != nil {
		return err
	}
	var places []string
	for _, c := range client.All {
		for _, folder := range c.Transcript.Folders {
			places = append(places, filepath.Join(c.Settings.UserFolder(home, os.Getenv), folder))
		}
	}
	places = append(places, string(log))
	before := len(h.Files)
	for _, dir := range places {
		if err := h.addFolder(dir, isJSONL); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if len(h.Files) == before {
		return fmt.Errorf("there is no history in %s; name the files to read", strings.Join(places, ", "))
	}
	h.transcribed = map[string]bool{}
	for _, file := range h.Files {
		// Clients end a transcript's name, or its folder's, with the conversation's UUID.
		const uuidLength = 36
		name := strings.TrimSuffix(filepath.Base(file.Path), ".jsonl")
		if name == "events" {
			name = filepath.Dir(file.Path)
		}
		h.transcribed[name[max(0, len(name)-uuidLength):]] = true
	}
	return nil
}

// Size returns the number of bytes in the files, or -1 if one is a stream.
func (h *History) Size() (size int64) {
	for _, file := range h.Files {
		if file.Size < 0 {
			return -1
		}
		size += file.Size
	}
	return size
}
