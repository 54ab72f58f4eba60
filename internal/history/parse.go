package history

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/client"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/guard/transcript"
	"rulec/internal/history/calls"
)

// source is a file, and what its earlier lines say of the later ones. It is replaced, never changed.
type source struct {
	path string
	transcript.Context
}

// after returns the source as a line leaves it. It runs on one core for every line, so it looks before it parses.
func (s *source) after(text []byte) *source {
	for _, c := range client.All {
		if c.Transcript.Context == nil {
			continue
		}
		if next, changed := c.Transcript.Context(text, s.Context); changed {
			return &source{s.path, next}
		}
	}
	if s.FirstCwd == "" && bytes.Contains(text, []byte(`"cwd"`)) {
		next := *s
		next.FirstCwd = gjson.GetBytes(text, "cwd").Str
		return &next
	}
	return s
}

// parse returns the calls of a line. Most lines of a transcript have none.
func (h *History) parse(l line) (found []*Call, err error) {
	switch {
	case l.damage != nil:
		return nil, l.damage
	case decisionlog.IsEntry(l.text):
		found, err = h.fromLog(l)
	case !gjson.ValidBytes(l.text) || l.text[0] != '{':
		return nil, notAnObject(l.text)
	case !gjson.GetBytes(l.text, "type").Exists():
		found, err = fromCallLine(l)
	default:
		found, err = fromRecord(l)
	}
	for _, call := range found {
		call.Conversation = cmp.Or(call.Conversation, l.path)
		h.complete(&call.Place, l.source)
	}
	return slices.DeleteFunc(found, func(c *Call) bool { return !c.Time.IsZero() && c.Time.Before(h.Since) }), err
}

func notAnObject(text []byte) error {
	switch {
	case text[0] == '[':
		return errors.New("the line starts a JSON array; write one object on each line, as `jq -c '.[]'` does")
	case bytes.Contains(text, []byte("}\r{")):
		return errors.New("lines end in a bare carriage return; convert them to line feeds")
	}
	return errors.New("the line is not a JSON object")
}

func (h *History) fromLog(l line) ([]*Call, error) {
	e, err := decisionlog.Parse(l.text)
	// A person's approval is a second entry on the same call.
	if err != nil || e.Tool == "" || e.DecidedBy == decisionlog.ByPerson || h.transcribed[e.Conversation] {
		return nil, err
	}
	return []*Call{{Call: e.Call(), ID: e.CallID, Conversation: e.Conversation, Time: e.Time, Altered: e.Partial || e.Redacted}}, nil
}

func fromCallLine(l line) ([]*Call, error) {
	parsed, err := calls.Parse(l.text)
	if err != nil {
		return nil, err
	}
	project, cwd := parsed.ProjectRoot, parsed.Cwd
	parsed.ProjectRoot = "/" // so that neither the disk nor the environment is consulted
	call, err := parsed.Call()
	call.Place.Project, call.Place.Cwd = project, cwd
	return []*Call{{Call: call, Conversation: gjson.GetBytes(l.text, "conversation").Str, UserMessages: parsed.UserMessages}}, err
}

// fromRecord reads a line that has a type, as those of transcripts do.
func fromRecord(l line) (found []*Call, err error) {
	kind := gjson.GetBytes(l.text, "type").Str
	for _, c := range client.All {
		switch kind {
		case "":
		case c.Transcript.UserType:
			return nil, nil
		case c.Transcript.CallType:
			step, err := c.Transcript.Step(gjson.ParseBytes(l.text), l.Context)
			for _, call := range step.Calls {
				found = append(found, &Call{Call: call.Call, ID: call.ID, Conversation: call.Conversation, Time: call.Time, fromTranscript: true})
			}
			return found, err
		}
	}
	has := func(field string) bool { return gjson.GetBytes(l.text, field).Exists() }
	if !has("sessionId") && (has("command") || has("tool")) {
		return fromCallLine(l)
	}
	return nil, nil
}
