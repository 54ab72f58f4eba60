package lsp

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rulec/compiler"
	"rulec/internal/authoring/golden"
	"rulec/internal/authoring/lint"
	"rulec/runtime/bytecode"
)

// findings are diagnostics, by file.
type findings map[uri.URI][]protocol.Diagnostic

// publish sends the findings on each policy that has an open file, and takes back the old ones.
func (s *server) publish(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	all, done, started := findings{}, map[*policy]bool{}, time.Now()
	for path, u := range s.uris {
		if all[u] == nil {
			all[u] = []protocol.Diagnostic{}
		}
		if err := s.examine(path, all, done); err != nil {
			all.add(protocol.Location{URI: u}, protocol.DiagnosticSeverityError, "", err.Error())
		}
	}
	s.pause = min(maxPause, time.Since(started)/2)
	published := slices.Collect(maps.Keys(all))
	for _, u := range s.published {
		if _, still := all[u]; !still {
			all[u] = []protocol.Diagnostic{}
		}
	}
	s.published = published
	for u, diagnostics := range all {
		// A failure means that the editor has left, which Serve reports.
		_ = s.client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{URI: u, Diagnostics: diagnostics})
	}
}

func (f findings) add(at protocol.Location, severity protocol.DiagnosticSeverity, code, message string) *protocol.Diagnostic {
	d := protocol.Diagnostic{Range: at.Range, Severity: severity, Source: protocol.NewOptional("rulec"), Message: protocol.String(message)}
	if code != "" {
		d.Code = protocol.String(code)
	}
	f[at.URI] = append(f[at.URI], d)
	return &f[at.URI][len(f[at.URI])-1]
}

func (s *server) examine(path string, all findings, done map[*policy]bool) (err error) {
	defer bytecode.Recover(&err)
	p, err := s.policyOf(path)
	if err != nil || done[p] {
		return err
	}
	done[p] = true
	diagnostics := p.Errors
	if p.engine != nil {
		diagnostics = lint.Check(p.Analysis, p.engine, time.Now())
		if err := s.addFailures(p, all); err != nil {
			return err
		}
	}
	for _, d := range diagnostics {
		if err := s.addDiagnostic(p, d, all); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) addDiagnostic(p *policy, d compiler.Diagnostic, all findings) error {
	at, err := s.locate(p, d.Pos)
	if err != nil {
		return err
	}
	severity := protocol.DiagnosticSeverityError
	if d.Warning {
		severity = protocol.DiagnosticSeverityWarning
	}
	if d.Witness != "" {
		d.Message += "\nwitness: " + d.Witness
	}
	added := all.add(at, severity, d.Code, d.Message)
	if d.Other != nil {
		// Without a cache folder for a copy of std, the warning stands without its link.
		if other, err := s.locate(p, d.Other.Pos); err == nil {
			added.RelatedInformation = []protocol.DiagnosticRelatedInformation{{Location: other, Message: d.Other.Message}}
		}
	}
	return nil
}

// addFailures runs the cases of the policy. Golden files are left to `rulec test`.
func (s *server) addFailures(p *policy, all findings) error {
	for _, rule := range golden.OwnRules(p.Policy) {
		failures, _, err := golden.Claims(p.engine, rule)
		if err != nil {
			return err
		}
		for _, failure := range failures {
			u, _ := s.uriOf(rule.Source) // only a file of std can fail
			r, rest := restOfLine(rule.Source, failure.Pos)
			r.End.Character = r.Start.Character + units(strings.TrimRight(rest, " \t{"))
			severity := protocol.DiagnosticSeverityError
			if failure.Kind == golden.MissingCase {
				severity = protocol.DiagnosticSeverityWarning
			}
			all.add(protocol.Location{URI: u, Range: r}, severity, string(failure.Kind), failure.Message)
		}
	}
	return nil
}
