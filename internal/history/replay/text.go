package replay

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"rulec/runtime"
)

// Text returns the report for a terminal.
func (r *Report) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Calls: %d. Conversations: %d.", r.Calls, r.Interruptions.Conversations)
	if r.judged() {
		fmt.Fprintf(&out, " Policy: %.12s.", r.Policy)
	}
	out.WriteString("\n")
	if r.Fleet != nil {
		fmt.Fprintf(&out, "From a Collector, with the verdicts that they had and not judged again: %d.\n", r.Fleet.Calls)
	}
	if r.Calls == 0 && r.Fleet == nil {
		return out.String()
	}
	out.WriteString("\n")
	for _, verdict := range runtime.Verdicts {
		fmt.Fprintf(&out, "  %-9s %8d  %5.1f%%", verdict, r.Verdicts[verdict], percent(r.Verdicts[verdict], r.Calls))
		if change := r.Shadow[verdict] - r.Verdicts[verdict]; r.Shadow != nil && change != 0 {
			fmt.Fprintf(&out, "  %+d with the rules in shadow", change)
		}
		out.WriteString("\n")
	}
	d := r.Interruptions
	fmt.Fprintf(&out, "\nInterruptions in a conversation: mean %.1f, median %d, 90th percentile %d, most %d.\n", d.Mean, d.Median, d.P90, d.Max)
	if r.Fleet != nil {
		r.Fleet.write(&out, r.top)
	}
	for _, list := range r.rankings() {
		fmt.Fprintf(&out, "\n%s\n", list.Title)
		for _, item := range list.Items {
			fmt.Fprintf(&out, "  %8d  %s\n", item.Calls, strings.TrimSpace(item.Tier+" "+item.Name))
		}
	}
	if len(r.NeverHit)+len(r.NeverHitStd) > 0 {
		out.WriteString("\nRules that never matched\n")
	}
	for _, name := range r.NeverHit {
		fmt.Fprintf(&out, "  %s\n", name)
	}
	if len(r.NeverHitStd) > 0 {
		fmt.Fprintf(&out, "  %d of std, which --json and --html list\n", len(r.NeverHitStd))
	}
	if r.Altered > 0 {
		fmt.Fprintf(&out, "\nCalls judged without the credentials and file text that the log leaves out: %d.\n", r.Altered)
	}
	return out.String()
}

func (f *Fleet) write(out *strings.Builder, top int) {
	fmt.Fprintf(out, "\n%s\n", strings.Join(f.summary(), "\n"))
	attention := f.attention()
	attention.write(out, len(attention.Rows))
	for _, t := range f.breakdowns() {
		t.write(out, top)
	}
}

// write prints so many rows, with the columns lined up.
func (t table) write(out *strings.Builder, limit int) {
	if len(t.Rows) == 0 {
		return
	}
	rows := append([][]string{t.Heads}, t.Rows[:min(len(t.Rows), limit)]...)
	widths := make([]int, len(t.Heads))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	fmt.Fprintf(out, "\n%s\n", t.Title)
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			if t.Numeric && i > 0 {
				line += fmt.Sprintf("  %*s", widths[i], cell)
			} else {
				line += fmt.Sprintf("  %-*s", widths[i], cell)
			}
		}
		fmt.Fprintln(out, strings.TrimRight(line, " "))
	}
	if more := len(t.Rows) - limit; more > 0 {
		fmt.Fprintf(out, "  and %d more, which --json and --html list\n", more)
	}
}
