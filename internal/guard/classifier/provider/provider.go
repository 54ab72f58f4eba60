// Package provider reaches a model through Anthropic's or OpenAI's SDK, or through Claude Code. It builds
// the SDKs' services directly, since their clients take an address, keys and headers from environment
// variables that a repository can set.
package provider

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"rulec/internal/guard/classifier"
	"rulec/internal/guard/config"
	"rulec/internal/support/bounded"
	"rulec/runtime/redact"
)

// The SDKs retry after a lost connection, 408, 409, 429 and 5xx, within the caller's deadline.
const retries = 2

// maxResponse is far above the longest answer that is asked for.
const maxResponse = 1 << 20

var errEmpty = errors.New("the server's reply holds no answer")

// exchange is one request to one provider.
type exchange struct {
	*config.Classifier
	classifier.Request
	key       string
	client    *http.Client
	rejection *rejection // of the latest attempt
}

func (e exchange) send(ctx context.Context) (string, classifier.Usage, error) {
	switch e.Provider {
	case "anthropic":
		return e.anthropic(ctx)
	case "claude":
		return e.claude(ctx)
	}
	return e.openAI(ctx)
}

// Ask is a classifier.Model.
func Ask(ctx context.Context, settings *config.Classifier, request classifier.Request) (string, classifier.Usage, error) {
	key, keyErr := readKey(settings)
	transport, err := newTransport(settings)
	if err := errors.Join(keyErr, err); err != nil {
		return "", classifier.Usage{}, err
	}
	defer transport.CloseIdleConnections()
	rejected := new(rejection)
	client := &http.Client{
		Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			response, err := transport.RoundTrip(r)
			*rejected = rejection{}
			if err == nil {
				response.Body = http.MaxBytesReader(nil, response.Body, maxResponse)
				rejected.read(response)
			}
			return response, err
		}),
		// A redirect would take the prompt and the key to an address that the policy does not name.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	text, usage, err := exchange{settings, request, key, client, rejected}.send(ctx)
	if err != nil && rejected.status != 0 {
		err = rejected
	}
	if err != nil && key != "" && strings.Contains(err.Error(), key) {
		err = errors.New(strings.ReplaceAll(err.Error(), key, redact.Mark)) // some servers repeat a key that they reject
	} else if err != nil && key == "" && settings.KeyEnv != "" {
		err = fmt.Errorf("%w; the variable %s holds no key", err, settings.KeyEnv)
	}
	return text, usage, err
}

// Describe returns the address and the body that Ask would send. It sends nothing, and needs no key.
func Describe(settings *config.Classifier, request classifier.Request) (string, error) {
	if settings.Provider == "claude" {
		return exchange{Classifier: settings, Request: request}.describeClaude(), nil
	}
	var described bytes.Buffer
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	client := &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		cancel()
		body, err := io.ReadAll(r.Body)
		fmt.Fprintln(&described, r.Method, r.URL.Redacted())
		return nil, errors.Join(err, json.Indent(&described, bytes.TrimSpace(body), "", "  "), context.Canceled)
	})}
	if _, _, err := (exchange{Classifier: settings, Request: request, client: client, rejection: new(rejection)}).send(ctx); described.Len() == 0 {
		return "", err
	}
	return described.String(), nil
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// newTransport takes its proxy from the policy, and not from HTTPS_PROXY.
func newTransport(settings *config.Classifier) (*http.Transport, error) {
	// Go would take the certificates that it trusts from these.
	if err := errors.Join(os.Unsetenv("SSL_CERT_FILE"), os.Unsetenv("SSL_CERT_DIR")); err != nil {
		return nil, err
	}
	transport := &http.Transport{ForceAttemptHTTP2: true}
	if settings.Proxy != "" {
		proxy, err := url.Parse(settings.Proxy)
		if err != nil {
			return nil, err
		}
		transport.Proxy = http.ProxyURL(proxy)
	}
	if settings.CAFile != "" {
		pem, err := readFile(settings.CAFile)
		if err != nil {
			return nil, fmt.Errorf("ca_file: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(pem)) {
			return nil, fmt.Errorf("ca_file %s holds no certificate in PEM form", settings.CAFile)
		}
	}
	return transport, nil
}

func readKey(settings *config.Classifier) (string, error) {
	key, place := strings.TrimSpace(os.Getenv(settings.KeyEnv)), "the variable "+settings.KeyEnv
	if settings.KeyFile != "" {
		var err error
		key, err = readFile(settings.KeyFile)
		if err != nil {
			return "", fmt.Errorf("key_file: %w", err)
		}
		place = settings.KeyFile
	}
	// One policy serves people whose own OpenAI-compatible server needs no key.
	if key == "" && (settings.KeyFile != "" || settings.KeyEnv != "" && settings.Provider != "openai") {
		return "", fmt.Errorf("%s holds no key", place)
	}
	return key, nil
}

func expandHome(path string) (string, error) {
	rest, inHome := strings.CutPrefix(path, "~/")
	if !inHome {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}

func readFile(path string) (string, error) {
	path, err := expandHome(path)
	if err != nil {
		return "", err
	}
	data, err := bounded.ReadFile(path, bounded.MaxFile)
	return strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff")), err
}

func schema() map[string]any {
	return map[string]any{
		"type": "object", "properties": json.RawMessage(classifier.Schema),
		"required": []string{"reason", "not_applying", "consent", "decision"}, "additionalProperties": false,
	}
}
