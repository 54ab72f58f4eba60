package jsonfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/tailscale/hujson"
)

// A file with comments is edited without them. Bytes then carries the edits over into the original's tree.

// ParseWithComments is Parse for a file that may have comments, which Bytes keeps.
func ParseWithComments(data []byte) (*File, error) { return parse(data, true) }

// HasComments reports whether the file came with any.
func (f *File) HasComments() bool { return f.commented != nil }

// setCommentsAside leaves plain JSON in the text.
func (f *File) setCommentsAside() error {
	if json.Valid([]byte(f.text)) {
		return nil
	}
	tree, err := hujson.Parse([]byte(f.text + "\n")) // a comment in the last line needs its end
	if err != nil {
		return fmt.Errorf("not valid JSON, even with comments: %w", err)
	}
	tree.AfterExtra = bytes.TrimSuffix(tree.AfterExtra, []byte("\n"))
	plain := tree.Clone()
	plain.Standardize()
	f.commented, f.text = &tree, plain.String()
	return nil
}

func (f *File) withComments() string {
	if f.commented == nil {
		return f.text
	}
	edited, _ := hujson.Parse([]byte(f.text)) // edits leave it valid
	tree := f.commented.Clone()
	follow(&tree, edited)
	return tree.String()
}

// follow makes old mean the same as edited, and changes no more of it than that takes.
func follow(old *hujson.Value, edited hujson.Value) {
	if same(*old, edited) {
		return
	}
	switch was := old.Value.(type) {
	case *hujson.Object:
		if now, ok := edited.Value.(*hujson.Object); ok {
			followObject(was, now)
			return
		}
	case *hujson.Array:
		if now, ok := edited.Value.(*hujson.Array); ok {
			followArray(was, now)
			return
		}
	}
	old.Value = edited.Value
}

func followObject(old, edited *hujson.Object) {
	named := func(members []hujson.ObjectMember, name hujson.Value) int {
		return slices.IndexFunc(members, func(m hujson.ObjectMember) bool { return same(m.Name, name) })
	}
	var members []hujson.ObjectMember
	var orphans hujson.Extra
	for _, m := range old.Members {
		at := named(edited.Members, m.Name)
		if at < 0 {
			orphans = slices.Concat(orphans, commentsIn(m.Name), commentsIn(m.Value))
			continue
		}
		follow(&m.Value, edited.Members[at].Value)
		m.Name.BeforeExtra, orphans = joined(orphans, m.Name.BeforeExtra), nil
		members = append(members, m)
	}
	closing := joined(orphans, old.AfterExtra)
	for _, m := range edited.Members {
		if named(old.Members, m.Name) < 0 {
			m.Name.BeforeExtra, closing = joined(closing, m.Name.BeforeExtra), edited.AfterExtra
			members = append(members, m)
		}
	}
	old.Members, old.AfterExtra = members, closing
	if len(members) > 0 {
		endList(&members[len(members)-1].Value, &old.AfterExtra)
	}
}

// followArray takes elements that differ, at one place of lists of one length, for one that was edited.
func followArray(old, edited *hujson.Array) {
	var elements []hujson.Value
	var orphans hujson.Extra
	rest := edited.Elements
	for _, element := range old.Elements {
		if len(old.Elements) != len(edited.Elements) && (len(rest) == 0 || !same(element, rest[0])) {
			orphans = append(orphans, commentsIn(element)...)
			continue
		}
		follow(&element, rest[0])
		element.BeforeExtra, orphans = joined(orphans, element.BeforeExtra), nil
		elements, rest = append(elements, element), rest[1:]
	}
	closing := joined(orphans, old.AfterExtra)
	for _, element := range rest {
		element.BeforeExtra, closing = joined(closing, element.BeforeExtra), edited.AfterExtra
		elements = append(elements, element)
	}
	old.Elements, old.AfterExtra = elements, closing
	if len(elements) > 0 {
		endList(&elements[len(elements)-1], &old.AfterExtra)
	}
}

// endList keeps a comma from following the last value, which hujson writes if that has text of its own after it.
func endList(last *hujson.Value, closing *hujson.Extra) {
	last.AfterExtra, *closing = nil, joined(last.AfterExtra, *closing)
}

// joined puts the comments of first before second.
func joined(first, second hujson.Extra) hujson.Extra {
	comments := bytes.TrimRight(first, " \t\n")
	if len(comments) == 0 {
		return second
	}
	if !bytes.HasPrefix(second, []byte("\n")) {
		return slices.Concat(comments, []byte("\n"), second)
	}
	return slices.Concat(comments, second)
}

// commentsIn returns the comments around and within a value, so that they outlive it.
func commentsIn(value hujson.Value) hujson.Extra {
	comments := value.BeforeExtra
	switch inner := value.Value.(type) {
	case *hujson.Object:
		for _, m := range inner.Members {
			comments = joined(joined(comments, commentsIn(m.Name)), commentsIn(m.Value))
		}
		comments = joined(comments, inner.AfterExtra)
	case *hujson.Array:
		for _, element := range inner.Elements {
			comments = joined(comments, commentsIn(element))
		}
		comments = joined(comments, inner.AfterExtra)
	}
	return joined(joined(comments, value.AfterExtra), nil)
}

func same(a, b hujson.Value) bool { return reflect.DeepEqual(meaning(a), meaning(b)) }

func meaning(value hujson.Value) (meant any) {
	plain := value.Clone()
	plain.Standardize()
	_ = json.Unmarshal(plain.Pack(), &meant) // it has been parsed
	return meant
}
