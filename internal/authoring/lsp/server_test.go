package lsp_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rulec/internal/authoring/lsp"
)

const shared = `use std
set stages = ["prod"]
program shipit {
  flag --dry-run
  command deploy { option --env }
  command status { flag --wide }
}
`

// editor is a client with a project whose .rulec folder holds shared.gate.
type editor struct {
	protocol.Server
	t         *testing.T
	file      uri.URI
	published chan *protocol.PublishDiagnosticsParams
}

type client struct {
	protocol.UnimplementedClient
	published chan<- *protocol.PublishDiagnosticsParams
}

func (c client) PublishDiagnostics(_ context.Context, p *protocol.PublishDiagnosticsParams) error {
	c.published <- p
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, policies ...string) *editor {
	t.Chdir(t.TempDir())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("USERPROFILE", os.Getenv("HOME"))
	must(0, os.Mkdir(".rulec", 0o755))
	must(0, os.WriteFile(".rulec/shared.gate", []byte(shared), 0o644))
	near, far := net.Pipe()
	done := make(chan error)
	go func() { done <- lsp.Serve(context.Background(), far, policies) }()
	e := &editor{t: t, file: uri.File(must(filepath.Abs(".rulec/new.gate"))), published: make(chan *protocol.PublishDiagnosticsParams, 1000)}
	_, conn, server := protocol.NewClient(context.Background(), client{published: e.published}, jsonrpc2.NewStream(near))
	e.Server = server
	must(e.Initialize(t.Context(), &protocol.InitializeParams{}))
	t.Cleanup(func() {
		must(0, e.Shutdown(context.Background()))
		must(0, e.Exit(context.Background()))
		if err := <-done; err != nil {
			t.Error(err)
		}
		conn.Close()
	})
	return e
}

// write replaces the file's text, and returns the place that ‸ marks in it.
func (e *editor) write(marked string) protocol.TextDocumentPositionParams {
	before, after, _ := strings.Cut(marked, "‸")
	document := protocol.TextDocumentIdentifier{URI: e.file}
	must(0, e.DidChange(e.t.Context(), &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: document},
		ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: before + after}},
	}))
	lines := strings.Split(before, "\n")
	at := protocol.Position{Line: uint32(len(lines) - 1), Character: uint32(len(utf16.Encode([]rune(lines[len(lines)-1]))))}
	return protocol.TextDocumentPositionParams{TextDocument: document, Position: at}
}

func (e *editor) diagnostics() string {
	for {
		select {
		case p := <-e.published:
			if p.URI != e.file {
				continue
			}
			var out strings.Builder
			for _, d := range p.Diagnostics {
				fmt.Fprintf(&out, "%d:%d-%d %v %v\n", d.Range.Start.Line, d.Range.Start.Character, d.Range.End.Character, d.Code, d.Message)
			}
			return out.String()
		case <-time.After(time.Minute):
			e.t.Fatal("no diagnostics came")
		}
	}
}

func TestDiagnosticsFollowTheText(t *testing.T) {
	e := start(t)
	const rule = "ask a {\r\n  when run shipit deploy and option --env in stages\r\n  matches \"shipit deploy --env prod\"\r\n  ignores \"%s\"\r\n}\r\n"
	for _, c := range [][2]string{
		{`ask a { when read "😀" and raed }`, "0:27-31 unknown-name unknown condition `raed`"},
		{fmt.Sprintf(rule, "shipit deploy --env=prod"), "3:2-36 false-claim a matches"},
		{`allow a { when read "**/.env" }`, "0:15-19 beaten-allow"},
		{`allow a { when read "**/.env" }`, "missing-case"},
		{"set a = [", "closing bracket"},
	} {
		e.write(c[0])
		if got := e.diagnostics(); !strings.Contains(got, c[1]) {
			t.Errorf("%q: got %s, want %s", c[0], got, c[1])
		}
	}
	e.write(fmt.Sprintf(rule, "shipit status"))
	if got := e.diagnostics(); got != "" {
		t.Errorf("a sound file has %s", got)
	}
}

func TestAFileBelongsToThePolicyThatTakesItIn(t *testing.T) {
	e := start(t, "main.gate")
	must(0, os.WriteFile("main.gate", []byte("use \"part.gate\"\nset hosts = [\"a\"]"), 0o644))
	for name, wantsError := range map[string]bool{"part.gate": false, "alone.gate": true} {
		must(0, os.WriteFile("part.gate", nil, 0o644))
		e.file = uri.File(must(filepath.Abs(name)))
		e.write("ask a { when fetch in hosts }")
		if got := e.diagnostics(); strings.Contains(got, "unknown set") != wantsError {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestCompletion(t *testing.T) {
	e := start(t)
	// What the file defined when it last compiled is still offered while it does not.
	must(e.Completion(t.Context(), &protocol.CompletionParams{TextDocumentPositionParams: e.write("set mine = []\n‸")}))
	for _, c := range []struct{ text, want, not string }{
		{"sof‸", "soft_deny", "when"},
		{"extend server ‸", "github", "gh"},
		{"extend server = [‸", "mine", "github"},
		{"server a {\n  ‸", "tool", "when"},
		{"server a { tool b { c: ‸", "upload", "sed"},
		{"use ‸", "std/git", "allow"},
		{"extend ‸", "protected_branches", "git"},
		{"allow a overrides read_secret, ‸", "git_force_push", "git_inspect"},
		{"ask a {\n  ‸", "when", "read"},
		{"ask a {\n  when read\n  rea‸\n}", "reason", "read"},
		{"ask a {\n  when read and\n  not ‸\n}", "in_project", "reason"},
		{"ask a { when run shi‸", "shipit", "stages"},
		{"ask a { when run [git, ‸", "shipit", "stages"},
		{"ask a { when run shipit ‸", "deploy", "git"},
		{"ask a { when run git stash ‸", "drop", "commit"},
		{"ask a { when run shipit deploy and flag --‸", "--dry-run", "--wide"},
		{"ask a { when run shipit [deploy, status] -‸", "--wide", "--force"},
		{"ask a { when run shipit and option ‸", "--env", "--dry-run"},
		{"ask a { when run shipit and option --env in ‸", "stages", "shipit"},
		{"ask a { when read in [\"a\", ‸", "mine", "shipit"},
		{"ask a { matches \"x\" gives ‸", "hard_deny", "when"},
		{"program p {\n  option -o: ‸", "write", "wrapper"},
		{"program p {\n  command c { traits: ‸", "wrapper", "write"},
		{"ask a { when run \"shi‸", "", "shipit"},
		{"ask a { when run # ‸", "", "shipit"},
	} {
		items, _ := must(e.Completion(t.Context(), &protocol.CompletionParams{TextDocumentPositionParams: e.write(c.text)})).(protocol.CompletionItemSlice)
		offers := func(label string) bool {
			return slices.ContainsFunc(items, func(item protocol.CompletionItem) bool { return item.Label == label })
		}
		if c.want != "" && !offers(c.want) || offers(c.not) {
			t.Errorf("%q: %d offers; want %q and not %q", c.text, len(items), c.want, c.not)
		}
	}
}

func TestDefinition(t *testing.T) {
	e := start(t)
	for text, want := range map[string]string{
		"ask a { when branch in sta‸ges }":             "stages = ",
		"ask a { when run \"ship‸it\" }":               "shipit {",
		"ask a { when branch in ‸protected_branches }": "protected_branches: branches = ",
		"ask a { when read and in_project‸ }":          "in_project {",
		"allow a overrides read_sec‸ret { when read }": "read_secret {",
		"ask a { when run shipit dep‸loy }":            "",
	} {
		found := ""
		if at, ok := must(e.Definition(t.Context(), &protocol.DefinitionParams{TextDocumentPositionParams: e.write(text)})).(*protocol.Location); ok {
			found = strings.Split(string(must(os.ReadFile(at.URI.FsPath()))), "\n")[at.Range.Start.Line][at.Range.Start.Character:]
		}
		if !strings.HasPrefix(found, want) || want == "" && found != "" {
			t.Errorf("%q leads to %q, want %q", text, found, want)
		}
	}
}

func TestHover(t *testing.T) {
	e := start(t)
	for text, want := range map[string]string{
		"ask a { when run shipit matches \"ls\" ignores \"cat .e‸nv\" }": "soft_deny\n\nsoft_deny rule read_secret",
		"ask a { when branch in sta‸ges }":                               "set stages = [\"prod\"]\n\nshared.gate:2",
	} {
		hover := must(e.Hover(t.Context(), &protocol.HoverParams{TextDocumentPositionParams: e.write(text)}))
		if content, ok := hover.Contents.(*protocol.MarkupContent); !ok || !strings.HasPrefix(content.Value, want) {
			t.Errorf("%q: got %+v, want %q", text, hover.Contents, want)
		}
	}
}

func TestFormatting(t *testing.T) {
	e := start(t)
	edits := must(e.Formatting(t.Context(), &protocol.DocumentFormattingParams{TextDocument: e.write("use  std\nset a=[\"😀\"]").TextDocument}))
	want := protocol.TextEdit{Range: protocol.Range{End: protocol.Position{Line: 1, Character: 12}}, NewText: "use std\nset a = [\"😀\"]\n"}
	if len(edits) != 1 || edits[0] != want {
		t.Errorf("got %+v", edits)
	}
	if edits := must(e.Formatting(t.Context(), &protocol.DocumentFormattingParams{TextDocument: e.write("set a = [").TextDocument})); len(edits) > 0 {
		t.Errorf("a file that does not parse got %+v", edits)
	}
}

func TestCompletionAnswersAtEveryPointOfTyping(t *testing.T) {
	const text = "use std/git\nextend program a { flag -x: wrapper } ) ] }\nallow a overrides b, c {\n when (run [git, \"a\"] in s -x or not [ in [a]) and any option\n matches T { a: [] } gives ask }\n{ when"
	e := start(t)
	document := e.write(text).TextDocument
	for line, content := range strings.Split(text, "\n") {
		for column := range len(content) + 2 {
			at := protocol.TextDocumentPositionParams{TextDocument: document, Position: protocol.Position{Line: uint32(line), Character: uint32(column)}}
			if _, err := e.Completion(t.Context(), &protocol.CompletionParams{TextDocumentPositionParams: at}); err != nil {
				t.Errorf("at %d:%d: %v", line, column, err)
			}
		}
	}
}
