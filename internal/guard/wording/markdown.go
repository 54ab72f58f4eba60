package wording

import (
	"slices"
	"strings"
)

// paragraphs returns the paragraphs and list items of a Markdown text that apply at all times, normalized
// and each on one line. An item starts with its list's lead-in, such as "never".
func paragraphs(markdown string) []string {
	var r markdownReader
	for line := range strings.Lines(withoutComments(markdown)) {
		r.read(line)
	}
	r.endParagraph()
	return r.paragraphs
}

type markdownReader struct {
	paragraphs []string
	current    string
	indent     int // of the current item; -1 for a paragraph
	leads      []listLead
	fence      string
	skipBelow  int // the level of the heading whose section is passed over, or 0
}

// listLead is a heading, paragraph or item that introduces the items below it.
type listLead struct {
	text   string
	indent int
}

func (r *markdownReader) read(line string) {
	bare := strings.TrimLeft(strings.TrimSpace(line), "\ufeff> ")
	level := len(bare) - len(strings.TrimLeft(bare, "#"))
	marker, item, _ := strings.Cut(bare, " ")
	switch {
	case r.fence != "":
		if strings.HasPrefix(bare, r.fence) {
			r.fence = ""
		}
	case strings.HasPrefix(bare, "```") && strings.Count(bare, "```") == 1, strings.HasPrefix(bare, "~~~"):
		r.endParagraph()
		r.fence = bare[:3]
	case level > 0 && level == len(marker):
		r.endParagraph()
		r.startSection(level, Normalize(item))
	case bare == "" || bare[0] == '|':
		r.endParagraph()
	case isBullet(marker):
		r.endParagraph()
		r.current, r.indent = item, len(line)-len(strings.TrimLeft(line, " \t"))
	case r.current == "":
		r.current, r.indent = bare, -1
	case isWrapped(r.current, bare):
		r.current += " " + bare
	default:
		r.endParagraph()
		r.current = bare
	}
}

func isBullet(marker string) bool {
	number := strings.TrimRight(marker, ".)")
	return marker == "-" || marker == "*" || marker == "+" || number != marker && number != "" && strings.Trim(number, "0123456789") == ""
}

// isWrapped reports whether a line goes on with the one before. People also write a rule on each line, with no stop.
func isWrapped(before, line string) bool {
	return len(before) < maxScope*10 && (!startsWithAny(Normalize(line), limiting) || line[0] >= 'a' && line[0] <= 'z')
}

func (r *markdownReader) startSection(level int, title string) {
	if level <= r.skipBelow {
		r.skipBelow = 0
	}
	// The top heading only names the file, and "Rules for contributors" names no occasion.
	if r.skipBelow == 0 && level > 1 && narrows(strings.NewReplacer(" for ", " ", " in ", " ", "when working", "").Replace(title)) {
		r.skipBelow = level
	}
	r.leads, r.current, r.indent = nil, title, -1
	r.endParagraph()
	r.leads = []listLead{{title, -1}}
}

func (r *markdownReader) endParagraph() {
	text := Normalize(" " + strings.TrimLeft(r.current, "*_"))
	r.current = ""
	if text == "" || r.skipBelow > 0 {
		return
	}
	r.leads = slices.DeleteFunc(r.leads, func(lead listLead) bool { return lead.indent >= r.indent })
	narrowed := slices.ContainsFunc(r.leads, func(lead listLead) bool { return strings.HasSuffix(lead.text, ":") && narrows(lead.text) })
	r.dropBareLead()
	if !narrowed {
		r.paragraphs = append(r.paragraphs, r.prefix(text)+strings.TrimPrefix(text, "[ ] "))
	}
	if all := sentences(text); len(all) > 0 {
		r.leads = append(r.leads, listLead{all[len(all)-1].text, r.indent})
	}
	// "Never: push to main" is one statement.
	if label, rest, found := strings.Cut(text, ": "); found && !narrowed && prefixOf(label) != "" {
		r.paragraphs = append(r.paragraphs, prefixOf(label)+rest)
	}
}

// dropBareLead takes back a "Never commit" that turns out to head a list of what not to commit.
func (r *markdownReader) dropBareLead() {
	if len(r.leads) == 0 || len(r.paragraphs) == 0 {
		return
	}
	last := len(r.paragraphs) - 1
	if lead := r.leads[len(r.leads)-1].text; lead == r.paragraphs[last] && len(strings.Fields(withoutSymbols(lead))) <= 3 && !strings.HasSuffix(lead, ".") {
		r.paragraphs = r.paragraphs[:last]
	}
}

func (r *markdownReader) prefix(item string) string {
	if len(r.leads) == 0 || startsWithAny(skipAll(withoutSymbols(item), preambles), limiting) {
		return ""
	}
	return prefixOf(r.leads[len(r.leads)-1].text)
}

// prefixOf returns the words that a lead-in such as "What not to do" puts before each of its items.
func prefixOf(lead string) string {
	lead = skipAll(withoutSymbols(lead), preambles, []string{"what", "things", "to"})
	ends := func(phrases ...string) bool {
		rest, found := cutAny(lead, phrases)
		return found && skipAll(rest, []string{"do", "these", "this", "any of", "the following", "things", "actions", "事项", "事項"}) == ""
	}
	switch {
	case ends(limiting...), ends("don'ts", "not to do", "forbidden", "prohibited", "not allowed"):
		return "never "
	case ends("ask first", "ask before", "ask me before", "ask the user before"):
		return "ask before "
	}
	return ""
}

func withoutComments(text string) string {
	var kept strings.Builder
	for text != "" {
		before, rest, _ := strings.Cut(text, "<!--")
		kept.WriteString(before)
		_, text, _ = strings.Cut(rest, "-->")
	}
	return kept.String()
}
