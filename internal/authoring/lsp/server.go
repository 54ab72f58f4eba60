// Package lsp is the language server for .gate files.
package lsp

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"rulec/grammar"
	"rulec/runtime/bytecode"
)

// maxPause bounds how long typing must stop before the policy is checked again.
const maxPause = 100 * time.Millisecond

type server struct {
	protocol.UnimplementedServer
	client protocol.Client
	exited chan struct{}

	mu sync.Mutex // held by each request, and by the check that follows a change
	workspace
	timer     *time.Timer
	pause     time.Duration // half of what the last check took, so that only a large policy waits for typing to stop
	published []uri.URI
	started   bool
	shutDown  bool
}

// codec lets a connection speak the protocol's union types.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// Serve answers one editor until it leaves. Each of policies is a file or folder that is the
// whole policy of the files that it takes in.
func Serve(ctx context.Context, editor io.ReadWriteCloser, policies []string) error {
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(editor), jsonrpc2.WithCodec(codec{}))
	s := &server{client: protocol.ClientDispatcher(conn), exited: make(chan struct{}), workspace: newWorkspace()}
	for _, policy := range policies {
		path, err := filepath.Abs(policy)
		if err != nil {
			return err
		}
		s.roots = append(s.roots, withUpperDrive(path))
	}
	s.timer = time.AfterFunc(maxPause, func() { s.publish(ctx) })
	defer s.timer.Stop()
	// Messages are handled one at a time and in order, since each change builds on the last.
	handle := protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	conn.Go(ctx, func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		result, err := s.answer(ctx, handle, request)
		if !request.IsCall() {
			return nil, nil // a notification gets no answer, and an error would end the connection
		}
		return result, err
	})
	select {
	case <-s.exited:
	case <-conn.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.shutDown {
		return errors.Join(errors.New("the editor left without a shutdown"), conn.Err())
	}
	return nil
}

func (s *server) answer(ctx context.Context, handle jsonrpc2.Handler, request *jsonrpc2.Request) (_ any, err error) {
	defer bytecode.Recover(&err)
	if err := s.outOfTurn(request.Method()); err != nil {
		return nil, err
	}
	return handle(ctx, request)
}

// outOfTurn returns the protocol's error for a message that comes before initialize or after shutdown.
func (s *server) outOfTurn(method string) error {
	switch {
	case method == protocol.MethodExit:
		return nil
	case s.shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has been shut down")
	case s.started && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has been initialized already")
	case !s.started && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "the server has not been initialized")
	}
	return nil
}

func (s *server) Initialize(context.Context, *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.started = true
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "rulec"},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: protocol.Boolean(true),
			},
			CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{"-"}},
			HoverProvider:              protocol.Boolean(true),
			DefinitionProvider:         protocol.Boolean(true),
			DocumentFormattingProvider: protocol.Boolean(true),
		},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.shutDown = true
	s.timer.Stop()
	return nil
}

func (s *server) Exit(context.Context) error {
	close(s.exited)
	return nil
}

func (s *server) DidOpen(_ context.Context, p *protocol.DidOpenTextDocumentParams) error {
	s.open(p.TextDocument.URI, p.TextDocument.Text)
	return s.changed()
}

func (s *server) DidChange(_ context.Context, p *protocol.DidChangeTextDocumentParams) error {
	for _, change := range p.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok {
			s.open(p.TextDocument.URI, whole.Text)
		}
	}
	return s.changed()
}

func (s *server) DidClose(_ context.Context, p *protocol.DidCloseTextDocumentParams) error {
	s.close(p.TextDocument.URI)
	return s.changed()
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	return s.changed()
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	return s.changed()
}

func (s *server) changed() error {
	clear(s.checked)
	s.timer.Reset(s.pause)
	return nil
}

// Formatting leaves a file that does not parse as it is; its diagnostics say why.
func (s *server) Formatting(_ context.Context, p *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	path := s.pathOf(p.TextDocument.URI)
	text := s.texts[path]
	formatted, err := grammar.Format(path, text)
	if err != nil || formatted == text {
		return nil, nil
	}
	return []protocol.TextEdit{{Range: protocol.Range{End: positionAt(text, len(text))}, NewText: formatted}}, nil
}
