// Package decisionlog keeps one line of JSON for each decision of the hook, in a file for each day.
//
// Files are only appended to, with one write a line, and never renamed. So parallel hooks need
// no lock, and a reader's position in a file stays true.
package decisionlog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"rulec/runtime"
)

// Version is the format of an entry. New fields do not change it.
const Version = 1

// What can settle a call: the values of an entry's DecidedBy.
const (
	ByRule       = "rule"
	ByClassifier = "classifier"
	ByConsent    = "consent"
	ByHold       = "hold"
	ByFallback   = "fallback"
	ByFailure    = "failure"
	ByPerson     = "person"
	// ByUpdate marks no call, but an attempt to update a fleet's policy. Its Outcome is that of the attempt.
	ByUpdate = "update"
)

// Entry is one decision. Its call has the field names that `rulec eval --jsonl` takes.
type Entry struct {
	Version      int       `json:"v"`
	Time         time.Time `json:"time"`
	Client       string    `json:"client"`
	Conversation string    `json:"conversation,omitempty"`
	CallID       string    `json:"call_id,omitempty"`
	Mode         string    `json:"mode,omitempty"`

	Tool     string          `json:"tool,omitempty"`
	Input    json.RawMessage `json:"input,omitempty"`
	Redacted bool            `json:"redacted,omitempty"` // Input held a credential
	Partial  bool            `json:"partial,omitempty"`  // Input is cut short, or lacks the text of a file

	Cwd       string   `json:"cwd,omitempty"`
	Project   string   `json:"project_root,omitempty"`
	Worktrees []string `json:"worktrees,omitempty"`
	Home      string   `json:"home,omitempty"`
	Temp      []string `json:"temp,omitempty"`
	Branch    string   `json:"branch,omitempty"`
	OS        string   `json:"os,omitempty"`
	Subagent  string   `json:"subagent,omitempty"`
	With      []string `json:"with,omitempty"` // the environments and the account, if a rule asked

	Verdict   string   `json:"verdict,omitempty"` // empty if the rules were not reached
	Outcome   string   `json:"outcome"`
	DecidedBy string   `json:"layer"`
	Rules     []string `json:"rules,omitempty"`
	Category  string   `json:"category,omitempty"`
	Reason    string   `json:"reason,omitempty"`

	Shadow        bool     `json:"shadow,omitempty"`         // the client was not told the Outcome
	Sandbox       string   `json:"sandbox,omitempty"`        // the profile in which the call ran
	ShadowVerdict string   `json:"shadow_verdict,omitempty"` // the verdict, had the ShadowRules applied
	ShadowRules   []string `json:"shadow_rules,omitempty"`

	Classifier    string `json:"classifier_verdict,omitempty"`
	InputTokens   int64  `json:"input_tokens,omitempty"`
	OutputTokens  int64  `json:"output_tokens,omitempty"`
	Policy        string `json:"policy,omitempty"`
	PolicyVersion string `json:"policy_version,omitempty"` // of a fleet's policy
	Commit        string `json:"commit,omitempty"`         // that an update was offered
	Microseconds  int64  `json:"duration_us,omitempty"`
	Telemetry     string `json:"telemetry,omitempty"` // the Destination that it is owed to

	PolicyPath string `json:"policy_path,omitempty"` // what --policy named; only of a question
}

// Call returns the call that was decided, as far as the log has it. It does not look at the disk.
func (e *Entry) Call() runtime.Call {
	return runtime.Call{Tool: e.Tool, Input: string(e.Input), Place: runtime.Place{
		Cwd: e.Cwd, Project: e.Project, Worktrees: e.Worktrees, Home: e.Home, Temp: e.Temp,
		Branch: e.Branch, OS: e.OS, Subagent: e.Subagent, Sandbox: e.Sandbox != "", Now: time.Now(), Stated: e.With,
	}}
}

// lineStart begins every entry, of any version.
const lineStart = `{"v":`

// IsEntry reports whether a line starts as an entry does.
func IsEntry(line []byte) bool { return bytes.HasPrefix(line, []byte(lineStart)) }

// ErrNewer means that an entry is in a format of a later rulec.
var ErrNewer = errors.New("the entry was written by a newer rulec")

// Parse reads a line of the log. Of a line that starts with the stump of a failed write, it reads the rest.
func Parse(line []byte) (*Entry, error) {
	if version := gjson.GetBytes(line, "v").Int(); version > Version {
		return nil, fmt.Errorf("%w, in format %d", ErrNewer, version)
	}
	var e Entry
	err := json.Unmarshal(line, &e)
	if next := bytes.LastIndex(line, []byte(lineStart+strconv.Itoa(Version)+`,"time":`)); err != nil && next > 0 {
		return Parse(line[next:])
	}
	if err == nil && (e.Version != Version || e.Outcome == "") {
		err = errors.New("not an entry of the decision log")
	}
	return &e, err
}

// maxField bounds every text but the input. No path is longer.
const maxField = 4096

// Line returns the entry in JSON, without its empty fields. It reads their names from the tags, as
// encoding/json does, whose setting up costs more than the rest of the hook.
func (e *Entry) Line() []byte {
	line := append(make([]byte, 0, 768+len(e.Input)+len(e.Reason)), lineStart+strconv.Itoa(Version)+`,"time":"`...)
	line = append(e.Time.UTC().AppendFormat(line, time.RFC3339Nano), '"')
	fields := reflect.ValueOf(e).Elem()
	for i := 2; i < fields.NumField(); i++ { // after the version and the time
		field := fields.Field(i)
		if field.IsZero() || field.Kind() == reflect.Slice && field.Len() == 0 {
			continue
		}
		name, _, _ := strings.Cut(fields.Type().Field(i).Tag.Get("json"), ",")
		line = append(append(append(line, `,"`...), name...), `":`...)
		switch value := field.Addr().Interface().(type) {
		case *string:
			line = gjson.AppendJSONString(line, head(*value, maxField))
		case *bool:
			line = append(line, "true"...)
		case *int64:
			line = strconv.AppendInt(line, *value, 10)
		case *json.RawMessage:
			line = append(line, *value...)
		case *[]string:
			line = append(line, '[')
			for _, item := range *value {
				line = append(gjson.AppendJSONString(line, item), ',')
			}
			line[len(line)-1] = ']'
		}
	}
	return append(line, "}\n"...)
}
