package export

import (
	"fmt"
	"io"
	"slices"

	"rulec/compiler"
	"rulec/internal/settings/native"
	"rulec/internal/support/visible"
)

// Topic is a way in which the entries differ from the policy.
type Topic int

// The topics, in the order of the report.
const (
	Wider Topic = iota
	Kept
	Narrower
	Inexpressible
	Missed
	GaveWay
	Blocks
	LeftOut
	Narrowed
	Expiring
	Unneeded
	Guards
)

var headings = [...]string{
	Wider:         "The sandbox is wider than the policy",
	Kept:          "Entries of your own that are wider than the policy",
	Narrower:      "The sandbox is narrower than the policy",
	Inexpressible: "No entry can say these rules; only the hook applies them",
	Missed:        "Refused by the policy, but matched by no ask or deny entry",
	GaveWay:       "Left in part to the client's own prompt, to keep an exception",
	Blocks:        "Stopped although the policy allows them",
	LeftOut:       "Allowed by the policy, but left to prompt",
	Narrowed:      "Narrowed to exact entries",
	Expiring:      "Entries do not expire; export again after these days",
	Unneeded:      "Left in part to the client's own prompt, which bypass mode skips",
	Guards:        "Asked for, since the client looks through these before an allow and the policy does not",
}

// Remark is one difference. Its text may be empty, where no example is known.
type Remark struct {
	Topic Topic
	Rule  *compiler.Rule
	Text  string
}

// Report holds the differences between the entries and the policy.
type Report struct {
	Remarks []Remark
	made    map[Remark]bool // each remark, also without its text
}

func (r *Report) noted(topic Topic, rule *compiler.Rule) bool { return r.made[Remark{topic, rule, ""}] }

// note keeps one remark on a rule for each topic, but every one on the sandbox or on a stopped call.
func (r *Report) note(topic Topic, rule *compiler.Rule, format string, args ...any) {
	remark := Remark{topic, rule, fmt.Sprintf(format, args...)}
	several := remark.Text != "" && (rule == nil || topic == Blocks || topic == Wider || topic == Narrower)
	if several && !r.made[remark] || !r.noted(topic, rule) {
		r.Remarks, r.made[remark], r.made[Remark{topic, rule, ""}] = append(r.Remarks, remark), true, true
	}
}

func shown(call compiler.Call) string {
	text := native.OneLine(native.Shown(call))
	if call.Tool == "" {
		return "`" + text + "`"
	}
	return text
}

// The size of the brief report. With the notes after it, it fits on a screen.
const (
	screenLines = 20
	screenWidth = 120
)

// Print writes the report. In brief it leaves out std, and shortens the least important topics until it fits.
func (r *Report) Print(w io.Writer, brief bool) {
	sections, total, omitted := r.sections(brief)
	for brief && total >= screenLines {
		topic := mostSparable(sections)
		sections[topic], total, omitted = sections[topic][:len(sections[topic])-1], total-1, omitted+1
		if len(sections[topic]) == 0 {
			total-- // its heading
		}
	}
	for topic, lines := range sections {
		if len(lines) > 0 {
			fmt.Fprintf(w, "%s:\n", headings[topic])
		}
		for _, line := range lines {
			if brief {
				line = visible.Clipped(line, screenWidth-2)
			}
			fmt.Fprintf(w, "  %s\n", visible.Line(line))
		}
	}
	if omitted > 0 {
		fmt.Fprintf(w, "-v gives %d more remarks, those on std among them.\n", omitted)
	}
}

// mostSparable returns the last of the longest topics. What makes the sandbox wider may be longer than the others.
func mostSparable(sections [][]string) (found int) {
	const widerLead = 5
	longest := len(sections[Wider]) - widerLead
	for topic := int(Wider) + 1; topic < len(sections); topic++ {
		if length := len(sections[topic]); length >= max(longest, 1) {
			found, longest = topic, length
		}
	}
	return found
}

// sections returns the lines of each topic, how many those are with their headings, and how many remarks were left out.
func (r *Report) sections(brief bool) (sections [][]string, total, omitted int) {
	sections = make([][]string, len(headings))
	for topic := range sections {
		var general, own, ofStd, names []string
		for _, remark := range r.Remarks {
			switch rule := remark.Rule; {
			case int(remark.Topic) != topic:
			case brief && (remark.Topic == Guards || rule != nil && standard(rule)):
				omitted++
			case rule == nil:
				general = append(general, remark.Text)
			case remark.Text == "":
				names = append(names, rule.Name)
			case standard(rule):
				ofStd = append(ofStd, rule.Name+": "+remark.Text)
			default:
				own = append(own, rule.Name+": "+remark.Text)
			}
		}
		if Topic(topic) == Blocks && len(names) > 0 {
			names = append([]string{"possibly by:"}, names...)
		}
		sections[topic] = slices.Concat(general, own, ofStd, wrapped(names))
		total += len(sections[topic]) + min(1, len(sections[topic]))
	}
	return sections, total, omitted
}

func wrapped(words []string) (lines []string) {
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < screenWidth-4 {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

func summary(counts tally, names ...string) string {
	return fmt.Sprintf("%d %s, %d %s, %d %s", counts[0], names[0], counts[1], names[1], counts[2], names[2])
}
