package client

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/transcript"
	"rulec/internal/support/bounded"
)

// Gemini CLI's transcript does not say who wrote a prompt. But its terminal, and nothing else, also
// writes each one to logs.json, as it was typed, just before it sends it.

// typingLag bounds the time from that entry to the prompt, in which the files that it mentions are read.
const typingLag = time.Minute

// lastTyped returns the conversation's last entry in logs.json, if it was written just before a moment.
func lastTyped(e *Event, moment time.Time) gjson.Result {
	if e.Transcript == "" {
		return gjson.Result{}
	}
	log, _ := bounded.ReadFile(filepath.Join(e.Transcript, "../../logs.json"), bounded.MaxFile) // without it, nothing was typed
	for _, entry := range slices.Backward(transcript.Parse(log).Array()) {
		if entry.Get("sessionId").Str != e.Conversation || entry.Get("type").Str != "user" {
			continue
		}
		if lag := moment.Sub(entry.Get("timestamp").Time()); 0 <= lag && lag < typingLag {
			return entry
		}
		break
	}
	return gjson.Result{}
}

// readGeminiPrompt drops the files that Gemini CLI has added to a prompt, and notes whether a person typed the rest.
func readGeminiPrompt(e *Event, sent time.Time) {
	e.Prompt, _, _ = strings.Cut(e.Prompt, "\n--- Content from referenced files ---")
	entry := lastTyped(e, sent)
	typed := entry.Get("message").Str
	sameWord := func(a, b string) bool { return a == b || a[0] == '@' && b[0] == '@' } // a mentioned path is respelt
	if entry.Exists() && slices.EqualFunc(strings.Fields(typed), strings.Fields(e.Prompt), sameWord) {
		e.Prompt, e.TypedID = typed, e.Conversation+"."+transcript.Digest([]byte(entry.Get("timestamp").Str+typed))
	}
}

// geminiHasTerminal reports whether the turn began with a prompt from the terminal. Elsewhere, a question would hang the run.
func geminiHasTerminal(e *Event) bool {
	prompt, _ := transcript.Last(e.Transcript, func(record []byte) bool {
		return bytes.Contains(record, []byte(`"user"`)) && gjson.GetBytes(record, "type").Str == "user" &&
			len(gjson.GetBytes(record, "content.#.functionResponse").Array()) == 0
	})
	return prompt != nil && lastTyped(e, gjson.GetBytes(prompt, "timestamp").Time()).Exists()
}
