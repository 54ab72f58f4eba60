package tool

import (
	"strings"

	"rulec/runtime/action"
)

// fewWords is the length up to which a skill's arguments are taken for names, and not for prose.
const fewWords = 4

// skill adds the files that Claude Code attaches to a skill's text. It reads each `@FILE` there with no hook.
func (l *lowering) skill() {
	args := l.input.Get("args").Str
	read := func(name string, standing action.Standing) {
		if name != "" && len(name) <= maxName && !l.call.Full() {
			l.addPath(action.Action{Kind: action.Read, Subject: l.path(name), Site: l.site, Standing: standing})
		}
	}
	for _, rest := range strings.Split(args, `@"`)[1:] {
		quoted, _, _ := strings.Cut(rest, `"`)
		read(withoutLines(quoted), action.Plain)
	}
	words := strings.Fields(args)
	for _, word := range words {
		_, name, mentioned := strings.Cut(word, "@")
		switch {
		case mentioned && !strings.HasPrefix(name, `"`):
			read(withoutLines(name), action.Plain)
			read(strings.TrimRight(name, `.,;:!?)]}'"`), action.Incidental) // the end of a sentence is no part of it
		case len(words) <= fewWords:
			read(withoutLines(strings.Trim(word, `'"`)), action.Guessed) // the skill's own text may put the @ before it
		}
	}
}

// withoutLines drops a range such as #L10-20.
func withoutLines(mention string) string {
	name, _, _ := strings.Cut(mention, "#")
	return name
}
