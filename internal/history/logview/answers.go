package logview

import (
	"rulec/internal/guard/decisionlog"
	"rulec/runtime/tool"
)

// maxOpen bounds the questions that a View remembers. An answer to an older one is looked up.
const maxOpen = 1000

// join gives a person's answer the input of its call, which stands in an earlier entry.
func (v *View) join(e *decisionlog.Entry) {
	key := e.Conversation + " " + e.CallID
	switch {
	case e.CallID == "":
	case e.DecidedBy == decisionlog.ByPerson:
		asked := v.open[key]
		if asked == nil {
			asked, _ = v.Log.Last(tool.Quote(e.CallID), func(other *decisionlog.Entry) bool { // failing that, its id is shown
				return other.IsQuestion() && other.CallID == e.CallID && other.Conversation == e.Conversation
			})
		}
		if asked != nil {
			e.Input, e.Cwd = asked.Input, asked.Cwd
		}
		delete(v.open, key)
	case e.IsQuestion():
		if len(v.open) >= maxOpen || v.open == nil {
			v.open = map[string]*decisionlog.Entry{}
		}
		v.open[key] = e
	}
}
