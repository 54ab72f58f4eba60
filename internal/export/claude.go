package export

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rulec/internal/native"
)

// A settings file records which of its entries were generated, so that a later export can remove
// them: under this key, a format version and a fingerprint of each entry of each list.
const (
	recordKey     = "rulec"
	recordVersion = 1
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

func fingerprint(entry string) string {
	sum := sha256.Sum256([]byte(entry))
	return hex.EncodeToString(sum[:5])
}

// Output is an export for one client.
type Output struct {
	Content []byte
	// Notes are remarks that hold for this client only. The last sums up.
	Notes []string
}

// Claude merges the entries into the content of a settings file, which may be empty.
func (p *Plan) Claude(name string, old []byte, autoMode bool) (Output, error) {
	if len(old) == 0 {
		old = []byte(blankSettings)
	}
	settings, err := native.ParseSettings(name, old)
	if err != nil {
		return Output{}, err
	}
	if earlier := settings.Get(recordKey); earlier.Exists() && earlier.Get("version").Int() != recordVersion {
		return Output{}, fmt.Errorf("%s: its %q key is not of format version %d, which is the one that this rulec reads", name, recordKey, recordVersion)
	}
	lists, keys := map[string][]string{}, []string{}
	var counts tally
	for tier, entries := range p.Permissions() {
		key := native.Tier(tier).Key()
		keys, counts[tier] = append(keys, key), len(entries)
		for _, entry := range entries {
			lists[key] = append(lists[key], entry.Text)
		}
	}
	for _, tier := range native.AutoModeTiers {
		if keys = append(keys, "autoMode."+tier); autoMode {
			lists["autoMode."+tier] = p.prose(tier)
		}
	}
	m := merger{settings, map[string]string{}, map[string]string{}}
	for key, fingerprints := range settings.Get(recordKey + ".generated").Map() {
		m.before[key] = fingerprints.Str
	}
	for _, key := range keys {
		if err := m.merge(key, lists[key]); err != nil {
			return Output{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	if !maps.Equal(m.before, m.after) {
		err = settings.Set(recordKey, record{recordVersion, m.after})
	}
	notes := p.widerEntries(settings.Permissions[native.Allow], m.before[native.Allow.Key()], lists[native.Allow.Key()])
	return Output{settings.Bytes(), append(notes, summary(counts, "allow", "ask", "deny")+" entries")}, err
}

func (p *Plan) widerEntries(entries []native.Entry, generated string, wanted []string) (notes []string) {
	for _, entry := range entries {
		if strings.Contains(generated, fingerprint(entry.Text)) || slices.Contains(wanted, entry.Text) {
			continue
		}
		if witness := p.Wider(entry); witness != "" && entry.Redacted() == entry.Text {
			notes = append(notes, fmt.Sprintf("Kept your own %s, which admits %s although the policy does not.", native.OneLine(entry.Text), witness))
		}
	}
	return notes
}

type merger struct {
	*native.Settings
	before, after map[string]string // the fingerprints of each list's generated entries
}

// merge puts the user's own entries first, and leaves a list alone that already holds the right ones.
func (m merger) merge(key string, wanted []string) error {
	list := m.Get(key)
	if list.Value() != nil && !list.IsArray() {
		return fmt.Errorf("%s is not a list", key)
	}
	generated, own, present := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for mark := range strings.FieldsSeq(m.before[key]) {
		generated[mark] = true
	}
	merged := []any{}
	for _, item := range list.Array() {
		if text, ok := item.Value().(string); ok && generated[fingerprint(text)] && !present[text] {
			present[text] = true
		} else {
			merged, own[item.Str] = append(merged, item.Value()), true
		}
	}
	// A list of the user's own that lacks the defaults replaces them on purpose.
	if strings.HasPrefix(key, "autoMode.") && len(wanted) > 0 && (len(merged) == 0 || present[native.Defaults]) {
		wanted = append([]string{native.Defaults}, wanted...)
	} else if strings.HasPrefix(key, "autoMode.") && len(merged) > 0 && present[native.Defaults] {
		wanted = []string{native.Defaults}
	}
	var marks []string
	now := map[string]bool{}
	for _, text := range wanted {
		if !own[text] && !now[text] {
			merged, marks, now[text] = append(merged, text), append(marks, fingerprint(text)), true
		}
	}
	if len(marks) > 0 {
		m.after[key] = strings.Join(marks, " ")
	}
	switch {
	case maps.Equal(now, present):
		return nil
	case len(merged) == 0 && strings.HasPrefix(key, "autoMode."):
		return m.Delete(key) // an empty autoMode list would switch off the client's own rules
	}
	return m.Set(key, merged)
}
