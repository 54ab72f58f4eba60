package redact

import (
	"cmp"
	"strings"
)

// Credentials whose name stands in another field, as in {name: API_KEY, value: …}.

// isLabelField reports whether a field of this name says what another field holds.
func isLabelField(field string) bool {
	return oneOf(strings.TrimLeft(field, "-"), []string{
		"name", "key", "id", "label", "field", "element", "selector", "locator", "xpath", "placeholder", "type", "target",
		"header", "variable", "param", "property", "ParameterKey", "ParameterName", "OptionName", "field_name", "fieldName",
		"secret_name", "secretName", "aria_label",
	})
}

// IsValueField reports whether a field of this name holds what another field names.
func IsValueField(field string) bool {
	return oneOf(strings.TrimLeft(field, "-"), []string{"value", "values", "val", "text", "input", "keys", "ParameterValue", "defaultValue", "stringValue"})
}

// judgeLabel is judgeName for what a person or a selector calls a field: "Password input", `input[name="api_key"]`.
func judgeLabel(label string) naming {
	const longestLabel = 200
	if len(label) > longestLabel {
		return naming{}
	}
	if containsAny(label, chineseNames[:]...) {
		return naming{certain, true}
	}
	for word, end := range wordsOf(label) {
		// The words after a blank describe the field, as in "Password input in the user form".
		parted := end < len(label) && strings.IndexByte(` ]"'`, label[end]) >= 0
		if word == "PIN" || hasEnding(label[:end], codeEndings[:]) || parted && hasEnding(label[:end], passwordEndings[:]) {
			return naming{certain, true}
		}
	}
	return judgeName(label)
}

// codeEndings name the other fields of a form that take a credential.
var codeEndings = [...]string{"cardnumber", "securitycode", "verificationcode", "onetimecode", "recoverycode"}

// Labels reports whether one field of an object makes a credential of the value of another.
func Labels(labelField, label, valueField, value string) bool {
	if !isLabelField(labelField) || !IsValueField(valueField) || isVariable(value) {
		return false
	}
	// Several lines of text are a document with a title.
	return judgeLabel(label).admits(value) && (valueField != "text" || !strings.Contains(strings.TrimSpace(value), "\n"))
}

// pair is what has been seen of the fields of one object.
type pair struct {
	label string // the first field that named something
	name  naming
	value span
	end   int // of the last field
}

// maxPairGap is how far apart a name and its value may stand.
const maxPairGap = 160

// paired hides the value of a pair, once it has seen both halves.
func (s *scanner) paired(field string, start int) {
	isLabel := isLabelField(field)
	if !isLabel && !IsValueField(field) {
		return
	}
	value, p := s.fieldValue(field, start), &s.pair
	if value.end == 0 {
		return
	}
	gap := s.text[min(p.end, start):start]
	if len(gap) > maxPairGap || strings.ContainsAny(gap, "}|") || strings.Contains(gap, "- ") || strings.Contains(gap, "/>") ||
		field == p.label || p.label != "" && p.value.end > 0 && !isLabel {
		*p = pair{}
	}
	p.end = value.end
	if !isLabel {
		p.value = value
	} else if name := judgeLabel(s.text[value.start:value.end]); p.label == "" || name.strength > p.name.strength {
		p.label, p.name = cmp.Or(p.label, field), name
	}
	if p.value.end > 0 && p.name.admits(s.text[p.value.start:p.value.end]) {
		s.note(p.value)
		*p = pair{}
	}
}

// fieldValue returns the value in `field: VALUE`, `field=VALUE`, `--field VALUE` and <field>VALUE</field>.
func (s *scanner) fieldValue(field string, start int) span {
	sign := s.blanks(s.quote(s.at))
	switch after := s.skip(sign, "=>", "=", ":"); {
	case after > sign:
		value := s.given(s.blanks(after))
		// As in Name=a,Value=b.
		if comma := strings.IndexByte(s.text[value.start:value.end], ','); comma > 0 && value.start == after && isLabelField(field) {
			value.end = value.start + comma
		}
		return value
	case field[0] == '-' && s.blanks(s.at) > s.at:
		return s.value(s.blanks(s.at))
	case start > 0 && s.text[start-1] == '<' && s.skip(s.at, ">") > s.at:
		return span{s.at + 1, s.at + 1 + len(s.run(s.at+1, maxPairGap, "<\n"))}
	}
	return span{}
}
