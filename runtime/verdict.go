package runtime

import (
	"fmt"
	"slices"
)

// Verdict is what the rules say of an action or a call. Greater is stricter.
type Verdict uint8

// The verdicts. The zero Verdict is none of them, so that one left unset allows nothing.
const (
	Allow Verdict = iota + 1
	Unknown
	SoftDeny
	Ask
	HardDeny
)

// Verdicts lists the verdicts from loosest to strictest.
var Verdicts = [...]Verdict{Allow, Unknown, SoftDeny, Ask, HardDeny}

var verdictNames = [...]string{"", "allow", "unknown", "soft_deny", "ask", "hard_deny"}

func (v Verdict) String() string { return verdictNames[v] }

// MarshalText implements encoding.TextMarshaler.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (v *Verdict) UnmarshalText(text []byte) error {
	found := slices.Index(verdictNames[:], string(text))
	if found <= 0 {
		return fmt.Errorf("unknown verdict %q", text)
	}
	*v = Verdict(found)
	return nil
}
