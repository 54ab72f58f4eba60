package tool

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
)

// leaf is a plain value in a tool's input. An array stands for each of its elements.
type leaf struct {
	path, folded string // the dotted names that lead to it
	value        gjson.Result
	empty        bool
	understood   bool
}

// isEmpty is true of a null, and of a list or an object with nothing in it. Such a field has no value,
// but must still be described, since it may tell the server to clear something.
func isEmpty(value gjson.Result) bool {
	for range value.ForEach {
		return value.Type == gjson.Null
	}
	return true
}

// maxLeaves bounds the input that is compared with a description.
const maxLeaves = 10 * action.MaxActions

// flatten gathers the leaves of a value.
func (d *described) flatten(path string, value gjson.Result) {
	switch {
	case d.tooLarge:
	case len(d.leaves) == maxLeaves || len(path) > maxToolName:
		d.tooLarge = true
	case path != "" && isEmpty(value), !value.IsArray() && !value.IsObject():
		d.leaves = append(d.leaves, &leaf{path: path, folded: bytecode.Fold(path), value: value, empty: isEmpty(value)})
	case value.IsArray():
		for _, element := range value.ForEach {
			d.flatten(path, element)
		}
	default:
		seen := map[string]bool{}
		for key, member := range value.ForEach {
			name := strings.TrimPrefix(path+"."+key.Str, ".")
			if seen[key.Str] {
				d.doubtf("the field %s is given twice", name)
			} else if key.Str == "" || strings.Contains(key.Str, ".") {
				d.doubtf("a field is named %q", key.Str)
			}
			seen[key.Str] = true
			d.flatten(name, member)
		}
	}
}

// find returns the leaves that give a field a value, in any spelling, since some servers ignore case, and others take aliases.
func (d *described) find(field string) (found []*leaf) {
	folded := bytecode.Fold(field)
	for _, l := range d.leaves {
		switch {
		case l.empty:
			l.understood = l.understood || strings.HasPrefix(field+".", l.path+".")
		case l.folded == folded:
			found = append(found, l)
		}
	}
	return found
}

// take returns the values of a field. Only its very spelling counts as understood.
func (d *described) take(field string) (values []string) {
	for _, l := range d.find(field) {
		l.understood = l.understood || l.path == field
		values = append(values, l.value.String())
	}
	return values
}

// takeAll is take for a field that may be a list. Some servers also accept a list that is written as a string.
func (d *described) takeAll(field string) []string {
	values := d.take(field)
	for _, text := range values {
		if strings.HasPrefix(text, `["`) && !nestsTooDeeply(text) && gjson.Valid(text) {
			d.doubtf("the field %s holds a list as text", field)
			for _, element := range gjson.Parse(text).Array() {
				values = append(values, element.String())
			}
		}
	}
	return values
}

// skip takes a field for plain text, with all that is nested in it.
func (d *described) skip(field string) {
	for _, l := range d.leaves {
		l.understood = l.understood || strings.HasPrefix(l.path+".", field+".") ||
			l.empty && strings.HasPrefix(field, l.path+".")
	}
}

// skipOthers takes the fields that the descriptions do not name for plain text.
func (d *described) skipOthers() {
	for _, l := range d.leaves {
		names := func(field string) bool {
			return strings.HasPrefix(l.folded+".", field+".") || strings.HasPrefix(field, l.folded+".")
		}
		l.understood = l.understood || !slices.ContainsFunc(d.named, names)
	}
}

// passes reports whether a call may be one that a description is for.
func (d *described) passes(guards []bytecode.Guard) bool {
	for _, guard := range guards {
		if !slices.ContainsFunc(d.find(guard.Field), func(l *leaf) bool { return mayBeAmong(l, guard.Values) }) {
			return false
		}
	}
	for _, guard := range guards {
		for _, l := range d.find(guard.Field) {
			exact := slices.Contains(guard.Values, l.value.String()) || slices.Contains(guard.Values, "*")
			l.understood = l.understood || exact && l.path == guard.Field
		}
	}
	return true
}

func mayBeAmong(l *leaf, values []string) bool {
	given := bytecode.Fold(strings.TrimSpace(l.value.String()))
	return slices.ContainsFunc(values, func(value string) bool { return value == "*" || bytecode.Fold(value) == given })
}
