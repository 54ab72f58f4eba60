package reports

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"rulec/internal/authoring/golden"
	"rulec/internal/support/collect"
	"rulec/internal/support/paint"
)

// TestFormats holds the writers of a test run, by the value of --format.
var TestFormats = map[string]func(io.Writer, *golden.Report) error{
	"text": testsAsText, "json": testsAsJSON, "junit": testsAsJUnit, "github": testsForGitHub,
}

func failureLine(f golden.Failure) string {
	return fmt.Sprintf("%s:%d: %s", f.Pos.Filename, f.Pos.Line, f.Message)
}

func testsAsText(w io.Writer, r *golden.Report) error {
	brush := paint.For(w)
	var out strings.Builder
	for _, result := range r.Results {
		if len(result.Failures) > 0 {
			fmt.Fprintln(&out, brush.Bad("FAIL"), brush.Strong(result.Name))
		}
		for _, failure := range result.Failures {
			fmt.Fprintf(&out, "  %s\n", strings.ReplaceAll(failureLine(failure), "\n", "\n  "))
		}
	}
	_, err := io.WriteString(w, out.String()+summary(r, brush))
	return err
}

func summary(r *golden.Report, brush paint.Brush) string {
	var out strings.Builder
	updated := collect.Count(r.Results, func(result golden.Result) bool { return result.Updated })
	if updated > 0 {
		fmt.Fprintln(&out, "updated", Count(updated, "golden file"))
	}
	if len(r.Removed) > 0 {
		fmt.Fprintln(&out, "removed", Count(len(r.Removed), "orphaned golden file"))
	}
	if r.Respellings != nil {
		fmt.Fprintf(&out, "%s, %d escaped\n", Count(r.Respellings.Tried, "respelling"), r.Respellings.Escaped)
	}
	for _, tally := range r.Mutants {
		fmt.Fprintf(&out, "%s of %ss, %d survived", Count(tally.Tried, "mutant"), tally.Kind, tally.Survived)
		if tally.Silenced > 0 {
			fmt.Fprintf(&out, ", %d silenced", tally.Silenced)
		}
		out.WriteByte('\n')
	}
	colour := brush.Good
	if r.Failed() > 0 {
		colour = brush.Bad
	}
	return out.String() + colour(fmt.Sprintf("%d passed, %d failed", len(r.Results)-r.Failed(), r.Failed())) + "\n"
}

func testsForGitHub(w io.Writer, r *golden.Report) error {
	var out strings.Builder
	for _, result := range r.Results {
		for _, failure := range result.Failures {
			out.WriteString(annotation("error", failure.Pos, fmt.Sprintf("%s (%s)", result.Name, failure.Kind), failure.Message))
		}
	}
	_, err := io.WriteString(w, out.String()+summary(r, paint.For(w)))
	return err
}

func testsAsJSON(w io.Writer, r *golden.Report) error {
	type failure struct {
		Kind golden.Kind `json:"kind"`
		place
		Message string `json:"message"`
	}
	type result struct {
		Name string `json:"name"`
		place
		Cases    int       `json:"cases"`
		Updated  bool      `json:"updated,omitempty"`
		Failures []failure `json:"failures"`
	}
	results := []result{}
	for _, each := range r.Results {
		failures := []failure{}
		for _, f := range each.Failures {
			failures = append(failures, failure{f.Kind, placeOf(f.Pos), f.Message})
		}
		results = append(results, result{each.Name, placeOf(each.Pos), each.Cases, each.Updated, failures})
	}
	return writeJSON(w, struct {
		Version     int                 `json:"version"`
		Passed      int                 `json:"passed"`
		Failed      int                 `json:"failed"`
		Removed     []string            `json:"removed,omitempty"`
		Mutants     []golden.Tally      `json:"mutants,omitempty"`
		Respellings *golden.Respellings `json:"respellings,omitempty"`
		Results     []result            `json:"results"`
	}{version, len(results) - r.Failed(), r.Failed(), r.Removed, r.Mutants, r.Respellings, results})
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Kind    golden.Kind `xml:"type,attr"`
	Message string      `xml:"message,attr"`
	Text    string      `xml:",chardata"`
}

// testsAsJUnit writes a suite for each file and a test for each rule. Most readers show one
// failure of a test, so that one holds them all.
func testsAsJUnit(w io.Writer, r *golden.Report) error {
	var suites []junitSuite
	for _, result := range r.Results {
		file := placeOf(result.Pos).File
		i := slices.IndexFunc(suites, func(s junitSuite) bool { return s.Name == file })
		if i < 0 {
			i, suites = len(suites), append(suites, junitSuite{junitCounts: junitCounts{Name: file}})
		}
		test := junitCase{Name: result.Name, Class: file, File: file, Line: result.Pos.Line}
		for _, failure := range result.Failures {
			if test.Failure == nil {
				message, _, _ := strings.Cut(failure.Message, "\n")
				test.Failure, test.Line = &junitFailure{Kind: failure.Kind, Message: message}, failure.Pos.Line
				suites[i].Failures++
			}
			test.Failure.Text += failureLine(failure) + "\n"
		}
		suites[i].Tests, suites[i].Cases = suites[i].Tests+1, append(suites[i].Cases, test)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}{junitCounts: junitCounts{Name: "rulec", Tests: len(r.Results), Failures: r.Failed()}, Suites: suites}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
