package export

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/settings/native"
)

// A settings file records what was generated, so that a later export can remove it: under this key,
// a format version, and for each generated key the fingerprints of its items in one string.
const (
	recordKey     = "rulec"
	recordVersion = 2
	// learnedKey stands in the record for no key of the file, but for Plan.learned.
	learnedKey = "learned"
	// fingerprintLength gives 30 bits, so one of a user's entries in ten million is taken for generated.
	fingerprintLength = 5
)

const blankSettings = `{
  "permissions": {
    "allow": [],
    "ask": [],
    "deny": []
  }
}
`

type record struct {
	Version   int               `json:"version"`
	Generated map[string]string `json:"generated"`
}

func fingerprint(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:fingerprintLength]
}

// Settings is a settings file of Claude Code, with its record of what was generated.
type Settings struct {
	*native.Settings
	record
}

// parseSettings reads the content of a settings file, which may be empty.
func parseSettings(name string, data []byte) (*Settings, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte(blankSettings)
	}
	parsed, err := native.ParseSettings(name, data)
	if err != nil {
		return nil, err
	}
	earlier := parsed.Get(recordKey)
	s := &Settings{parsed, record{int(earlier.Get("version").Int()), map[string]string{}}}
	if earlier.Exists() && (s.Version < 1 || s.Version > recordVersion) {
		return nil, fmt.Errorf("%s: its %q key is not of format version 1 or %d, which are those that this rulec reads", name, recordKey, recordVersion)
	}
	for key, fingerprints := range earlier.Get("generated").Map() {
		s.Generated[key] = fingerprints.Str
	}
	return s, nil
}

// wrote reports whether an earlier export put an item under a key.
func (s *Settings) wrote(key, text string) bool {
	marks := s.Generated[key]
	if s.Version == 1 { // it had five bytes in hex, between blanks
		sum := sha256.Sum256([]byte(text))
		return slices.Contains(strings.Fields(marks), hex.EncodeToString(sum[:5]))
	}
	for mark := fingerprint(text); len(marks) >= fingerprintLength; marks = marks[fingerprintLength:] {
		if strings.HasPrefix(marks, mark) {
			return true
		}
	}
	return false
}

// own returns the entries of a list that were not generated.
func (s *Settings) own(tier native.Tier) []native.Entry {
	return slices.DeleteFunc(slices.Clone(s.Permissions[tier]), func(e native.Entry) bool { return s.wrote(tier.Key(), e.Text) })
}

// itemText returns what is fingerprinted of a value: a string's content, or else its JSON with no blanks.
func itemText(item gjson.Result) string {
	if item.Type == gjson.String {
		return item.Str
	}
	return item.Get("@ugly").Raw
}
