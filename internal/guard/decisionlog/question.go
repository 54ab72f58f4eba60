package decisionlog

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"rulec/runtime"
)

// The values of an entry's Outcome.
const (
	Allowed   = "allow"
	Asked     = "ask"
	Denied    = "deny"
	Abstained = "abstain"
)

// IsQuestion reports whether a call was refused or put to a person, or left to the client for want of a rule.
func (e *Entry) IsQuestion() bool {
	return e.Tool != "" && e.DecidedBy != ByPerson && e.Outcome != Allowed &&
		(e.Outcome != Abstained || e.Verdict != runtime.Allow.String())
}

const idBytes = 4

// QuestionID names an entry's call. It follows from what is logged, so older entries have one too.
func (e *Entry) QuestionID() string {
	sum := sha256.Sum256([]byte(strings.Join([]string{e.Conversation, e.CallID, e.Cwd, e.Tool, string(e.Input)}, "\x00")))
	return hex.EncodeToString(sum[:idBytes])
}

// IsQuestionID reports whether text has the form of a QuestionID.
func IsQuestionID(text string) bool {
	decoded, err := hex.DecodeString(text)
	return err == nil && len(decoded) == idBytes
}
