package history

import (
	"bytes"

	"rulec/internal/guard/client"
	"rulec/internal/guard/decisionlog"
)

// Answers returns whether a person approved each call that was put to one, by the call's id.
func (h *History) Answers() (map[string]bool, error) {
	approved := map[string]bool{}
	quiet := History{Input: h.Input} // this reading is no part of the progress
	for _, file := range h.Files {
		err := quiet.eachLine(file, func(l line) { noteAnswers(approved, l.text) })
		if err != nil {
			return nil, err
		}
	}
	return approved, nil
}

func noteAnswers(approved map[string]bool, text []byte) {
	if decisionlog.IsEntry(text) {
		if !bytes.Contains(text, []byte(decisionlog.ByPerson)) {
			return
		}
		if e, err := decisionlog.Parse(text); err == nil && e.DecidedBy == decisionlog.ByPerson {
			approved[e.CallID] = e.Outcome == decisionlog.Allowed
		}
		return
	}
	for _, c := range client.All {
		if c.Transcript.Results == nil {
			continue
		}
		for _, result := range c.Transcript.Results(text) {
			if result.ByPerson {
				approved[result.CallID] = result.Ran
			}
		}
	}
}
