package lsp_test

import (
	"errors"
	"net"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"rulec/internal/authoring/lsp"
)

func TestRequestsOutOfTurn(t *testing.T) {
	ctx := t.Context()
	near, far := net.Pipe()
	done := make(chan error)
	go func() { done <- lsp.Serve(ctx, far, nil) }()
	_, conn, server := protocol.NewClient(ctx, protocol.UnimplementedClient{}, jsonrpc2.NewStream(near))
	defer conn.Close()
	expect := func(method string, want jsonrpc2.Code) {
		t.Helper()
		// Notifications are dropped in silence, whether they are out of turn or unknown.
		must(0, conn.Notify(ctx, protocol.MethodTextDocumentDidSave, struct{}{}))
		must(0, conn.Notify(ctx, "$/unknown", struct{}{}))
		_, err := conn.Call(ctx, method, struct{}{}, nil)
		if coded, ok := errors.AsType[*jsonrpc2.Error](err); !ok || coded.Code != want {
			t.Errorf("%s: got %#v, want code %d", method, err, want)
		}
	}
	const notInitialized = -32002
	expect(protocol.MethodTextDocumentHover, notInitialized)
	expect(protocol.MethodShutdown, notInitialized)
	must(server.Initialize(ctx, &protocol.InitializeParams{}))
	expect(protocol.MethodInitialize, jsonrpc2.InvalidRequest)
	expect(protocol.MethodTextDocumentRename, jsonrpc2.MethodNotFound)
	expect("unknown", jsonrpc2.MethodNotFound)
	must(0, server.Shutdown(ctx))
	expect(protocol.MethodTextDocumentHover, jsonrpc2.InvalidRequest)
	must(0, server.Exit(ctx))
	must(0, <-done)
}
