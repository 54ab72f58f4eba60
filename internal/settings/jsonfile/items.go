package jsonfile

import (
	"strings"

	"github.com/tidwall/gjson"
)

// DeleteItems removes the items of a list that a test picks. The others keep their text and their layout.
func (f *File) DeleteItems(path string, picks func(item gjson.Result) bool) error {
	list := f.Get(path)
	if !list.IsArray() {
		return nil
	}
	var kept strings.Builder
	rest, opening, deleted := list.Raw[1:], "", false
	for i, item := range list.Array() {
		var before string // the blanks, and the comma after the item before
		before, rest, _ = strings.Cut(rest, item.Raw)
		if i == 0 {
			opening = before
		}
		switch {
		case picks(item):
			deleted = true
		case kept.Len() == 0:
			kept.WriteString(opening + item.Raw)
		default:
			kept.WriteString(before + item.Raw)
		}
	}
	if !deleted {
		return nil
	} else if kept.Len() == 0 {
		return f.replace(path, "[]")
	}
	return f.replace(path, "["+kept.String()+rest)
}
