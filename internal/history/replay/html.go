package replay

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"rulec/internal/support/visible"
	"rulec/runtime"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// maxDays bounds the chart of days to what fits its width.
const maxDays = 90

type column struct {
	Label    string
	Total    int
	Verdicts Verdicts
}

// HTML returns the report as one page, which loads nothing and may run no script but its own.
func (r *Report) HTML() ([]byte, error) {
	page, err := template.New("page").Funcs(template.FuncMap{
		"percent": func(part, whole int) string { return strconv.FormatFloat(percent(part, whole), 'f', 1, 64) },
		"tallest": func(columns []column) int {
			return slices.MaxFunc(columns, func(a, b column) int { return a.Total - b.Total }).Total
		},
		"last": func(columns []column) column { return columns[len(columns)-1] },
	}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var rows [][]any
	for _, c := range r.rows {
		rows = append(rows, []any{c.Key.Verdict, c.Count, visible.Clipped(c.Key.Subject, maxSubject), visible.Clipped(c.Key.Rules, maxSubject)})
	}
	hash := sha256.Sum256([]byte(pageScript))
	var out bytes.Buffer
	data := map[string]any{
		"Judged": r.judged(), "Meanings": meanings(),
		"Report": r, "Order": runtime.Verdicts, "Rankings": r.rankings(), "Days": r.days(), "Spread": r.Interruptions.spread(),
		"Rows": rows, "RowsLeft": r.rowsLeft, "Style": template.CSS(pageStyle), "Script": template.JS(pageScript),
		"Security": "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'",
	}
	if f := r.Fleet; f != nil {
		data["Summary"], data["Attention"], data["Breakdowns"] = f.summary(), f.attention(), f.breakdowns()
	}
	err = page.Execute(&out, data)
	return out.Bytes(), err
}

// meanings explains the verdicts to a reader who has never written a rule.
func meanings() map[runtime.Verdict]string {
	return map[runtime.Verdict]string{
		runtime.Allow:    "A rule allows all that the call does. It runs with no question.",
		runtime.Unknown:  "No rule speaks of some part of it. It is left to the agent's own permissions, or to the classifier.",
		runtime.SoftDeny: "It is risky, and runs only if the person consents: in their own words, or when they are asked.",
		runtime.Ask:      "A person decides each time. This includes a call that may match a hard_deny, but not for certain.",
		runtime.HardDeny: "It is refused. No approval lifts that.",
	}
}

func (r *Report) days() (columns []column) {
	days := slices.Sorted(maps.Keys(r.Days))
	for _, day := range days[max(0, len(days)-maxDays):] {
		c := column{Label: day, Verdicts: r.Days[day]}
		for _, calls := range c.Verdicts {
			c.Total += calls
		}
		columns = append(columns, c)
	}
	return columns
}

// spread counts the conversations with 0, 1, 2–3, 4–7… interruptions.
func (d Interruptions) spread() []column {
	columns := make([]column, bits.Len(uint(d.Max))+1)
	for i := range columns {
		columns[i].Label = strconv.Itoa(i)
		if i > 1 {
			columns[i].Label = fmt.Sprintf("%d–%d", 1<<(i-1), 1<<i-1)
		}
	}
	for _, n := range d.counts {
		columns[bits.Len(uint(n))].Total++
	}
	return columns
}
