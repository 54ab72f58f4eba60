package shell

import (
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// stream is what is known of a command's input or output.
type stream struct {
	text       pattern.Value   // all of it
	items      []pattern.Value // if it is a list of file names, their forms
	from       []*action.Action
	file       *word // the file that it is read from, if any
	redirected bool  // it is an input, and not the client's
	// mayBeDevice is set for an input that is neither a pipe nor a heredoc.
	mayBeDevice bool
	isCode      bool // it is an input from which the shell reads its next lines
}

// maxJoined bounds the text that is kept when the outputs of several commands are joined.
const maxJoined = 64 << 10

// gap is unknown text, on a line of its own so that known code after it can still be read.
const gap = pattern.Any + "\n"

func unknownOutput(from ...*action.Action) stream { return stream{text: pattern.Any, from: from} }

func unknownDevice(from ...*action.Action) stream {
	return stream{text: pattern.Any, from: from, mayBeDevice: true}
}

// then returns the output of s followed by next.
func (s stream) then(next stream) stream {
	if s.text == "" && s.from == nil {
		return next
	}
	joined := unknownOutput(action.Flow(s.from, next.from...)...)
	if s.text != pattern.Any && next.text != pattern.Any && len(s.text)+len(next.text) <= maxJoined {
		joined.text = s.text + next.text
	}
	return joined
}

// blurred returns s with only its origin known.
func (s stream) blurred() stream {
	if s.text == "" {
		return s
	}
	return unknownOutput(s.from...)
}

// doubted returns an output that may be cut short or mixed with other text. Its text is kept for denies.
func (s stream) doubted() stream {
	if s.text == "" || s.text == pattern.Any || len(s.text) > maxJoined {
		return s.blurred()
	}
	return stream{text: s.consumed().text + gap, from: s.from}
}

// consumed returns an input of which an earlier command may have read a part.
func (s stream) consumed() stream {
	switch {
	case len(s.text) > maxJoined:
		s.text = pattern.Any
	case s.text != pattern.Any && !strings.HasPrefix(string(s.text), string(gap)):
		s.text = gap + s.text
	}
	s.items, s.file = nil, nil
	return s
}

func (s stream) isNumber() bool {
	return s.text == pattern.Number+"\n" || s.text == numberOrNothing+"\n"
}
