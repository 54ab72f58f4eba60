package reports

import (
	"fmt"
	"io"
	"strings"

	"rulec/compiler"
	"rulec/internal/support/paint"
)

// CheckFormats holds the writers of errors and warnings, by the value of --format.
var CheckFormats = map[string]func(io.Writer, compiler.Diagnostics) error{
	"text": Diagnostics, "json": diagnosticsAsJSON, "github": diagnosticsForGitHub, "sarif": diagnosticsAsSARIF,
}

func level(d compiler.Diagnostic) string {
	if d.Warning {
		return "warning"
	}
	return "error"
}

// Diagnostics writes errors and warnings for a person, each with its source line.
func Diagnostics(w io.Writer, ds compiler.Diagnostics) error {
	brush := paint.For(w)
	var out strings.Builder
	for _, d := range ds {
		colour := brush.Bad
		if d.Warning {
			colour = brush.Doubtful
		}
		fmt.Fprintf(&out, "%s %s %s%s\n", brush.Strong(d.Place()+":"), colour(level(d)+"["+d.Code+"]:"), d.Message, d.Excerpt())
		if d.Other != nil {
			fmt.Fprintf(&out, "  %s %s\n", brush.Strong(d.Other.Place()+":"), d.Other.Message)
		}
		if d.Witness != "" {
			fmt.Fprintf(&out, "  %s %s\n", brush.Strong("witness:"), d.Witness)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Details returns all that a diagnostic says, for a reader that shows only one text.
func Details(d compiler.Diagnostic) string {
	text := d.Message
	if d.Other != nil {
		text += "\n" + d.Other.Place() + ": " + d.Other.Message
	}
	if d.Witness != "" {
		text += "\nwitness: " + d.Witness
	}
	return text
}

func diagnosticsForGitHub(w io.Writer, ds compiler.Diagnostics) error {
	var out strings.Builder
	for _, d := range ds {
		out.WriteString(annotation(level(d), d.Pos, d.Code, Details(d)))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func diagnosticsAsJSON(w io.Writer, ds compiler.Diagnostics) error {
	type note struct {
		place
		Message string `json:"message"`
	}
	type finding struct {
		Level string `json:"level"`
		Code  string `json:"code"`
		note
		Other   *note  `json:"other,omitempty"`
		Witness string `json:"witness,omitempty"`
	}
	findings := make([]finding, len(ds))
	for i, d := range ds {
		findings[i] = finding{Level: level(d), Code: d.Code, note: note{placeOf(d.Pos), d.Message}, Witness: d.Witness}
		if d.Other != nil {
			findings[i].Other = &note{placeOf(d.Other.Pos), d.Other.Message}
		}
	}
	return writeJSON(w, struct {
		Version     int       `json:"version"`
		Diagnostics []finding `json:"diagnostics"`
	}{version, findings})
}
