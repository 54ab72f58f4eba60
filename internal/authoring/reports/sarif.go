package reports

import (
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/lint"
)

type object = map[string]any

// SARIF reads [a](1) in a message as a link.
var sarifText = strings.NewReplacer("[", `\[`, "]", `\]`)

func sarifLocation(d *compiler.Diagnostic) object {
	at := placeOf(d.Pos)
	return object{"physicalLocation": object{
		"artifactLocation": object{"uri": (&url.URL{Path: at.File}).String()},
		"region":           object{"startLine": max(1, at.Line), "startColumn": max(1, at.Column)},
	}}
}

// diagnosticsAsSARIF writes SARIF 2.1.0, which code scanning services take in.
func diagnosticsAsSARIF(w io.Writer, ds compiler.Diagnostics) error {
	describe := func(id, title, level string) object {
		text := object{"text": title}
		return object{"id": id, "shortDescription": text, "fullDescription": text, "help": text, "defaultConfiguration": object{"level": level}}
	}
	var rules []object
	errorTitles := compiler.ErrorTitles()
	for _, code := range slices.Sorted(maps.Keys(errorTitles)) {
		rules = append(rules, describe(code, errorTitles[code], "error"))
	}
	for _, code := range slices.Sorted(maps.Keys(lint.Titles)) {
		rules = append(rules, describe(code, lint.Titles[code], "warning"))
	}
	results := make([]object, len(ds))
	for i, d := range ds {
		results[i] = object{
			"ruleId": d.Code, "level": level(d),
			"message": object{"text": sarifText.Replace(Details(d))}, "locations": []object{sarifLocation(&d)},
		}
		// The files of std are not in the repository.
		if d.Other != nil && !strings.HasPrefix(d.Other.Pos.Filename, compiler.Std+"/") {
			other := sarifLocation(d.Other)
			other["message"] = object{"text": sarifText.Replace(d.Other.Message)}
			results[i]["relatedLocations"] = []object{other}
		}
	}
	return writeJSON(w, object{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": []object{{
		"tool": object{"driver": object{"name": "rulec", "rules": rules}}, "columnKind": "unicodeCodePoints", "results": results,
	}}})
}
