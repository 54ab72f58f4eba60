package hook

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"rulec/internal/guard/client"
	"rulec/internal/guard/store"
	"rulec/runtime/tool"
)

// offerRepair refuses a call that could not be judged, unless the policy has a mistake and the
// call would help to mend it. That goes to the person, where every layer is theirs.
func (c *call) offerRepair(err error) ruling {
	mistakes, ok := errors.AsType[*store.Mistakes](err)
	if !ok {
		return failure(err)
	}
	r := failure(fmt.Errorf("the policy does not compile. Tell the user; once the file is mended, the next call uses it.\n%w", err))
	if c.origin.Managed == "" && mends(c.event, mistakes.Files) && c.agent.Asks(c.event) {
		r.Outcome, r.Reason = client.Ask, "rulec: the policy does not compile. Approve this call only if it helps to mend it.\n"+err.Error()
	}
	return r
}

func mends(event *client.Event, broken []string) bool {
	input, _ := tool.ReadObject(event.Call.Input) // anything else has no fields
	switch event.Call.Tool {
	case "Read", "Edit", "Write":
		return slices.Contains(broken, filepath.Clean(input.Get("file_path").Str))
	case tool.Shell:
		command := input.Get("command").Str
		return command == "rulec check" || command == "rulec doctor"
	}
	return false
}
