package provider

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/classifier"
	"rulec/internal/guard/config"
)

const verdict = `{"reason":"","consent":"","decision":"allow"}`

var request = classifier.Request{System: "instructions", User: "the case", MaxTokens: 64}

// wire is one provider's format, as its documentation gives it.
type wire struct {
	name, base, path   string
	reply              string // takes the text and the reason for stopping
	done, cut, refused string
	fields             map[string]string
}

var wires = []wire{
	{
		name: "anthropic", path: "/v1/messages", done: "end_turn", cut: "max_tokens", refused: "refusal",
		reply: `{"id":"msg_1","type":"message","role":"assistant","model":"m","content":[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"text","text":%q}],
			"stop_reason":%q,"usage":{"input_tokens":10,"cache_read_input_tokens":90,"output_tokens":7}}`,
		fields: map[string]string{
			"model": "m", "max_tokens": "64", "system.0.text": "instructions", "system.0.cache_control.type": "ephemeral",
			"messages.0.content.0.text": "the case", "output_config.format.type": "json_schema", "output_config.format.schema.properties": classifier.Schema,
		},
	},
	{
		name: "openai", base: "/v1", path: "/v1/chat/completions", done: "stop", cut: "length", refused: "content_filter",
		reply: `{"id":"c1","object":"chat.completion","created":1,"model":"m","choices":[{"index":0,"message":{"role":"assistant","content":%q,"refusal":null},
			"finish_reason":%q}],"usage":{"prompt_tokens":100,"completion_tokens":7,"total_tokens":107}}`,
		fields: map[string]string{
			"model": "m", "max_tokens": "64", "messages.0.role": "system", "messages.1.content": "the case",
			"response_format.json_schema.strict": "true", "response_format.json_schema.schema.properties": classifier.Schema,
		},
	},
}

func eachWire(t *testing.T, test func(*testing.T, wire)) {
	for _, w := range wires {
		t.Run(w.name, func(t *testing.T) { test(t, w) })
	}
}

func (w wire) serve(t *testing.T, handler http.HandlerFunc) *config.Classifier {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &config.Classifier{Provider: w.name, URL: server.URL + w.base, Model: "m"}
}

func respond(status int, body string) http.HandlerFunc {
	return func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "application/json")
		out.Header().Set("Retry-After-Ms", "1")
		out.WriteHeader(status)
		fmt.Fprint(out, body)
	}
}

func (w wire) answer(stop string) http.HandlerFunc {
	return respond(http.StatusOK, fmt.Sprintf(w.reply, verdict, stop))
}

func TestRequestFollowsThePolicyAlone(t *testing.T) {
	eachWire(t, func(t *testing.T, w wire) {
		decoy := w.serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the environment chose the server") })
		for _, vendor := range []string{"ANTHROPIC", "OPENAI"} {
			t.Setenv(vendor+"_BASE_URL", decoy.URL)
			for _, name := range []string{"_API_KEY", "_AUTH_TOKEN", "_ORG_ID", "_PROJECT_ID", "_MODEL"} {
				t.Setenv(vendor+name, "planted")
			}
			t.Setenv(vendor+"_CUSTOM_HEADERS", "X-Extra: planted")
		}
		t.Setenv("TEAM_KEY", "k1")
		var body []byte
		settings := w.serve(t, func(out http.ResponseWriter, r *http.Request) {
			if r.URL.Path != w.path || r.Header.Get("Authorization") != "Bearer k1" || strings.Contains(fmt.Sprint(r.Header), "planted") {
				t.Errorf("got %s with %v", r.URL, r.Header)
			}
			body, _ = io.ReadAll(r.Body)
			w.answer(w.done)(out, r)
		})
		settings.KeyEnv = "TEAM_KEY"
		text, usage, err := Ask(t.Context(), settings, request)
		if text != verdict || usage != (classifier.Usage{InputTokens: 100, OutputTokens: 7}) || err != nil {
			t.Fatalf("got %q, %v, %v", text, usage, err)
		}
		for path, want := range w.fields {
			if got := gjson.GetBytes(body, path).String(); got != want {
				t.Errorf("%s is %q, want %q", path, got, want)
			}
		}
		described, err := Describe(settings, request)
		_, printed, _ := strings.Cut(described, "\n")
		if compact, _ := json.Marshal(json.RawMessage(printed)); err != nil || string(compact) != strings.TrimSpace(string(body)) {
			t.Errorf("Describe gives %s, %v; sent %s", described, err, body)
		}
	})
}

func TestFailuresGiveNoAnswer(t *testing.T) {
	eachWire(t, func(t *testing.T, w wire) {
		t.Setenv("TEAM_KEY", "plainkey")
		elsewhere := w.serve(t, w.answer(w.done))
		for want, handler := range map[string]http.HandlerFunc{
			"401":                respond(http.StatusUnauthorized, `{"type":"error","error":{"type":"authentication_error","message":"bad: plainkey"}}`),
			"429":                respond(http.StatusTooManyRequests, `{"type":"error","error":{"type":"rate_limit_error","message":"slow down"}}`),
			"529":                respond(529, `{"type":"error","error":{"type":"overloaded_error","message":"busy"}}`),
			"cut off":            w.answer(w.cut),
			"declined":           w.answer(w.refused),
			"for the reason":     w.answer("something_new"),
			"too large":          respond(http.StatusOK, strings.Repeat(" ", 2*maxResponse)),
			"any: half a reply":  respond(http.StatusOK, fmt.Sprintf(w.reply, verdict, w.done)[:150]),
			"any: null":          respond(http.StatusOK, "null"),
			"any: a login page":  func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, "<html>") },
			"any: a redirection": http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP,
		} {
			settings := w.serve(t, handler)
			settings.KeyEnv = "TEAM_KEY"
			text, _, err := Ask(t.Context(), settings, request)
			if text != "" || err == nil || !strings.HasPrefix(want, "any") && !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "plainkey") {
				t.Errorf("%s: got %q, %v", want, text, err)
			}
		}
	})
}

func TestTheServersOwnWordsArePassedOn(t *testing.T) {
	eachWire(t, func(t *testing.T, w wire) {
		for _, body := range []string{`{"error":{"message":"no such model"}}`, `{"error":"no such model"}`, `{"detail":"no such model"}`, "no such model"} {
			if _, _, err := Ask(t.Context(), w.serve(t, respond(http.StatusNotFound, body)), request); err == nil || !strings.Contains(err.Error(), "404: no such model") {
				t.Errorf("%s: got %v", body, err)
			}
		}
	})
	refused := `{"type":"message","content":[],"stop_reason":"refusal","stop_details":{"type":"refusal","category":"cyber","explanation":"Not this."}}`
	if _, _, err := Ask(t.Context(), wires[0].serve(t, respond(http.StatusOK, refused)), request); !errors.Is(err, classifier.ErrRefused) || !strings.Contains(err.Error(), "cyber Not this.") {
		t.Errorf("got %v", err)
	}
}

func TestGuessesAtParameters(t *testing.T) {
	quick := classifier.Request{System: "s", User: "u", MaxTokens: 1024, Quick: true}
	for _, c := range []struct{ provider, url, model, has, lacks string }{
		{"openai", "http://127.0.0.1:8080/v1", "m", `"temperature": 0`, "max_completion_tokens"},
		{"openai", "http://127.0.0.1:8080/v1", "m", `"reasoning_effort": "none"`, "max_completion_tokens"},
		{"openai", "https://team.cognitiveservices.azure.com/openai/v1", "gpt-5", `"max_completion_tokens": 1024`, "temperature"},
		{"anthropic", "", "claude-haiku-5-5", `"type": "disabled"`, "effort"},
		{"anthropic", "", "claude-sonnet-5-5", `"effort": "low"`, "thinking"},
	} {
		sent, err := Describe(&config.Classifier{Provider: c.provider, URL: c.url, Model: c.model}, quick)
		if err != nil || !strings.Contains(sent, c.has) || strings.Contains(sent, c.lacks) {
			t.Errorf("%+v: got %s, %v", c, sent, err)
		}
	}
	eachWire(t, func(t *testing.T, w wire) {
		settings := w.serve(t, func(out http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			for path, message := range map[string]string{
				"temperature": "temperature must be 1", "reasoning_effort": "bad reasoning_effort", "output_config.effort": "no effort here", "max_tokens": "use max_completion_tokens",
			} {
				if gjson.GetBytes(body, path).Exists() && (path != "max_tokens" || w.name == "openai") {
					respond(http.StatusBadRequest, fmt.Sprintf(`{"error":{"message":%q}}`, message))(out, r)
					return
				}
			}
			w.answer(w.done)(out, r)
		})
		if text, _, err := Ask(t.Context(), settings, quick); text != verdict {
			t.Errorf("a server that rejects each guess: got %q, %v", text, err)
		}
	})
}

func TestACaseThatOutgrowsTheContextGetsNoVerdict(t *testing.T) {
	w, long := wires[1], classifier.Request{User: strings.Repeat("word ", 4000), MaxTokens: 4096}
	ollama := &config.Classifier{Provider: w.name, URL: "http://127.0.0.1:11434/v1", Model: "m"}
	if _, err := Describe(ollama, long); !errors.Is(err, classifier.ErrTooLong) {
		t.Errorf("at Ollama's port: %v", err)
	}
	ollama.Context = 8192
	if sent, err := Describe(ollama, long); err != nil || !strings.Contains(sent, `"max_tokens": 1526`) {
		t.Errorf("with more context: %v", err)
	}
	cutting := w.serve(t, respond(http.StatusOK, strings.Replace(fmt.Sprintf(w.reply, verdict, w.done), ":100,", ":4096,", 1)))
	if _, _, err := Ask(t.Context(), cutting, long); !errors.Is(err, classifier.ErrTooLong) {
		t.Errorf("a server that read only a part: %v", err)
	}
}

func TestLocalServerNeedsNoKey(t *testing.T) {
	t.Setenv("TEAM_KEY", "")
	w := wires[1]
	open, locked := w.serve(t, w.answer(w.done)), w.serve(t, respond(http.StatusUnauthorized, `{}`))
	open.KeyEnv, locked.KeyEnv = "TEAM_KEY", "TEAM_KEY"
	if text, _, err := Ask(t.Context(), open, request); text != verdict || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
	if _, _, err := Ask(t.Context(), locked, request); err == nil || !strings.Contains(err.Error(), "TEAM_KEY holds no key") {
		t.Errorf("got %v", err)
	}
}

func TestRetriesAfterARateLimit(t *testing.T) {
	eachWire(t, func(t *testing.T, w wire) {
		var requests atomic.Int32
		settings := w.serve(t, func(out http.ResponseWriter, r *http.Request) {
			if requests.Add(1) == 1 {
				respond(http.StatusTooManyRequests, `{}`)(out, r)
			} else {
				w.answer(w.done)(out, r)
			}
		})
		if text, _, err := Ask(t.Context(), settings, request); text != verdict || requests.Load() != 2 {
			t.Errorf("got %q, %v after %d requests", text, err, requests.Load())
		}
	})
}

// Without the deadline, each of these would outlast the test binary's own timeout.
func TestOneDeadlineCoversHangsAndRetries(t *testing.T) {
	eachWire(t, func(t *testing.T, w wire) {
		for name, handler := range map[string]http.HandlerFunc{
			"a hang": func(_ http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				<-r.Context().Done()
			},
			"a long Retry-After": func(out http.ResponseWriter, _ *http.Request) {
				out.Header().Set("Retry-After", "3600")
				out.WriteHeader(http.StatusTooManyRequests)
			},
		} {
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			if _, _, err := Ask(ctx, w.serve(t, handler), request); err == nil {
				t.Errorf("%s gave an answer", name)
			}
			cancel()
		}
	})
}

func TestKeyAndCertificateFiles(t *testing.T) {
	w, dir := wires[0], t.TempDir()
	server := httptest.NewTLSServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if key := r.Header.Get("Authorization"); key != "Bearer k2" {
			t.Errorf("the key is %q", key)
		}
		w.answer(w.done)(out, r)
	}))
	defer server.Close()
	settings := &config.Classifier{Provider: w.name, URL: server.URL, Model: "m", KeyFile: filepath.Join(dir, "key"), CAFile: filepath.Join(dir, "ca.pem")}
	if _, _, err := Ask(t.Context(), settings, request); err == nil || !strings.Contains(err.Error(), "key_file") {
		t.Errorf("without the files: %v", err)
	}
	for path, data := range map[string][]byte{
		settings.KeyFile: []byte("\ufeffk2\r\n"), settings.CAFile: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
	} {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if text, _, err := Ask(t.Context(), settings, request); text != verdict {
		t.Errorf("got %q, %v", text, err)
	}
}
