package conversation

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rulec/internal/guard/transcript"
)

// Both files are text: the heading, a record on each line, and the footer. A record is its kind and
// its fields, parted by tabs, with strings quoted as in Go. A list is a count and then its items.
//
// The format gains kinds of records, and fields at the end of a record, under the same heading:
// a reader passes over those that it does not know, and takes those that are missing for zero.
const (
	heading      = "rulec conversation 2\n"
	firstHeading = "rulec conversation 1\n" // the same records, from readers that could pass over nothing
	footer       = "end\n"
)

var errFormat = errors.New("is damaged, or from another version of rulec")

// Each function below lists the fields of one kind of record, for reading and writing alike.

func (c *Conversation) fields() []any {
	return []any{
		&c.Project, &c.transcript.Path, &c.transcript.Offset, &c.transcript.Seal, &c.count, &c.awaited, &c.lastID,
		&c.BlocksInARow, &c.Blocks, &c.Warnings, &c.consented, &c.branch,
	}
}
func (c *Conversation) fileFields() []any { return []any{&c.stamp, &c.watched, &c.outdated} }
func (l *limit) fields() []any {
	return []any{&l.rule, &l.topic, &l.said, &l.source, &l.message, &l.onRequest, &l.mainOnly, &l.lifted}
}
func (p *prohibition) fields() []any { return []any{&p.id, &p.message, &p.text, &p.lifted} }
func (v *cached) fields() []any      { return []any{&v.key, &v.allowed, &v.reason} }
func messageFields(m *transcript.Message) []any {
	return []any{&m.Number, (*string)(&m.Source), &m.ID, &m.Text}
}
func (q *question) fields() []any {
	return []any{
		&q.CallID, &q.Tool, &q.Rules, &q.subagent.Path, &q.subagent.Offset, &q.subagent.Seal, &q.consent.message, &q.consent.topics, &q.lifts,
	}
}

func (c *Conversation) encode() []byte {
	out := appendRecord([]byte(heading), "conversation", c.fields()...)
	for _, p := range c.prohibitions {
		out = appendRecord(out, "prohibition", p.fields()...)
	}
	for _, topic := range slices.Sorted(maps.Keys(c.spent)) {
		out = appendRecord(out, "spent", &topic, new(c.spent[topic]))
	}
	for _, q := range c.questions {
		out = appendRecord(out, "question", q.fields()...)
	}
	for _, v := range c.verdicts {
		out = appendRecord(out, "verdict", v.fields()...)
	}
	if c.stamp != "" {
		out = appendRecord(out, "files", c.fileFields()...)
	}
	for _, l := range c.limits {
		out = appendRecord(out, "limit", l.fields()...)
	}
	if len(c.due) > 0 {
		out = appendRecord(out, "due", &c.due)
	}
	return append(out, footer...)
}

func (c *Conversation) decode(text string) error {
	return eachRecord(text, func(kind, values string) bool {
		switch kind {
		case "conversation":
			return parseFields(values, c.fields()...)
		case "prohibition":
			return parseFields(values, grow(&c.prohibitions).fields()...)
		case "spent":
			consent := Consent{topics: []string{""}}
			ok := parseFields(values, &consent.topics[0], &consent.message)
			c.spend(consent)
			return ok
		case "question":
			return parseFields(values, grow(&c.questions).fields()...)
		case "verdict":
			return parseFields(values, grow(&c.verdicts).fields()...)
		case "files":
			return parseFields(values, c.fileFields()...)
		case "limit":
			return parseFields(values, grow(&c.limits).fields()...)
		case "due":
			return parseFields(values, &c.due)
		}
		return true
	})
}

func encodeMessages(messages []transcript.Message) []byte {
	out := []byte(heading)
	for _, m := range messages {
		out = appendRecord(out, "message", messageFields(&m)...)
	}
	return append(out, footer...)
}

func decodeMessages(text string) (messages []transcript.Message, err error) {
	err = eachRecord(text, func(kind, values string) bool {
		return kind != "message" || parseFields(values, messageFields(grow(&messages))...)
	})
	return messages, err
}

// grow adds a zero item to a list, and returns it.
func grow[T any](list *[]T) *T {
	*list = append(*list, *new(T))
	return &(*list)[len(*list)-1]
}

func appendRecord(out []byte, kind string, fields ...any) []byte {
	out = append(out, kind...)
	for _, field := range fields {
		out = append(out, '\t')
		switch field := field.(type) {
		case *string:
			out = strconv.AppendQuote(out, *field)
		case *int:
			out = strconv.AppendInt(out, int64(*field), 10)
		case *bool:
			out = strconv.AppendBool(out, *field)
		case *[]string:
			out = strconv.AppendInt(out, int64(len(*field)), 10)
			for _, item := range *field {
				out = strconv.AppendQuote(append(out, '\t'), item)
			}
		}
	}
	return append(out, '\n')
}

func eachRecord(text string, parse func(kind, values string) bool) error {
	first, _, _ := strings.Cut(text, "\n")
	if first+"\n" != heading && first+"\n" != firstHeading || !strings.HasSuffix(text, "\n"+footer) {
		return errFormat
	}
	for line := range strings.Lines(text[len(heading) : len(text)-len(footer)]) {
		if kind, values, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t"); values == "" || !parse(kind, values) {
			return errFormat
		}
	}
	return nil
}

func parseFields(values string, fields ...any) bool {
	next := func() (value string) {
		value, values, _ = strings.Cut(values, "\t")
		return value
	}
	for _, field := range fields {
		if values == "" {
			break
		}
		var err error
		switch field := field.(type) {
		case *string:
			*field, err = strconv.Unquote(next())
		case *int:
			*field, err = strconv.Atoi(next())
		case *bool:
			*field, err = strconv.ParseBool(next())
		case *[]string:
			var n int
			for n, err = strconv.Atoi(next()); n > 0 && err == nil; n-- {
				*grow(field), err = strconv.Unquote(next())
			}
		}
		if err != nil {
			return false
		}
	}
	return true
}
