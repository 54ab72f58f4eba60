package program

import (
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// Stream is what is known of a command's input or output.
type Stream struct {
	Text       pattern.Value   // all of it
	Items      []pattern.Value // if it is a list of file names, their forms
	From       []*action.Action
	Processes  *action.Selector // if it is a list of their ids
	File       *word            // the file that it is read from, if any
	Redirected bool             // it is an input, and not the client's
	// MayBeDevice is set for an input that is neither a pipe nor a heredoc.
	MayBeDevice bool
	IsCode      bool // it is an input from which the shell reads its next lines
}

// maxJoined bounds the text that is kept when the outputs of several commands are joined.
const maxJoined = 64 << 10

// Gap is unknown text, on a line of its own so that known code after it can still be read.
const Gap = pattern.Any + "\n"

// Unknown returns an output of which only the origin is known.
func Unknown(from ...*action.Action) Stream { return Stream{Text: pattern.Any, From: from} }

// UnknownDevice is Unknown for an input that may be a terminal or another device.
func UnknownDevice(from ...*action.Action) Stream {
	return Stream{Text: pattern.Any, From: from, MayBeDevice: true}
}

// Then returns the output of s followed by next.
func (s Stream) Then(next Stream) Stream {
	if s.Text == "" && s.From == nil {
		return next
	}
	joined := Unknown(action.Flow(s.From, next.From...)...)
	if s.Text != pattern.Any && next.Text != pattern.Any && len(s.Text)+len(next.Text) <= maxJoined {
		joined.Text = s.Text + next.Text
	}
	return joined
}

// OriginOnly returns s with only its origin known.
func (s Stream) OriginOnly() Stream {
	if s.Text == "" {
		return s
	}
	return Unknown(s.From...)
}

// Uncertain returns an output that may be cut short or mixed with other text. Its text is kept for denies.
func (s Stream) Uncertain() Stream {
	if s.Text == "" || s.Text == pattern.Any || len(s.Text) > maxJoined {
		return s.OriginOnly()
	}
	return Stream{Text: s.Consumed().Text + Gap, From: s.From}
}

// Consumed returns an input of which an earlier command may have read a part.
func (s Stream) Consumed() Stream {
	switch {
	case len(s.Text) > maxJoined:
		s.Text = pattern.Any
	case s.Text != pattern.Any && !strings.HasPrefix(string(s.Text), string(Gap)):
		s.Text = Gap + s.Text
	}
	s.Items, s.File, s.Processes = nil, nil, nil
	return s
}

// IsNumber reports whether s is one line, with a number or nothing on it.
func (s Stream) IsNumber() bool {
	return s.Text == pattern.Number+"\n" || s.Text == NumberOrNothing+"\n"
}

// NumberOrNothing stands for a number or for no text, as `wc -l <file` prints if it fails. It is safe in
// arithmetic, but `$n/etc` may be /etc, and a word of it may vanish and shift the others.
const NumberOrNothing = pattern.Number + pattern.Number

// WithoutNumbers returns v as it is if each such number is missing.
func WithoutNumbers(v pattern.Value) pattern.Value {
	return pattern.Value(strings.ReplaceAll(string(v), string(NumberOrNothing), ""))
}

// JoinWords joins words with blanks, as `eval` and `echo` do.
func JoinWords(words []word) word {
	if len(words) == 1 && !words[0].Many {
		return words[0]
	}
	var joined word
	var text strings.Builder
	for i, next := range words {
		if i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(string(next.Value))
		if next.Many {
			text.WriteString(string(pattern.Any))
		}
		joined.From = action.Flow(joined.From, next.From...)
	}
	joined.Value = pattern.Value(text.String())
	return joined
}

// Values returns the value of each word.
func Values(words []word) []pattern.Value {
	all := make([]pattern.Value, len(words))
	for i := range words {
		all[i] = words[i].Value
	}
	return all
}
