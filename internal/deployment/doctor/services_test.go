package doctor

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"rulec/internal/guard/config"
)

func TestClassifierProbe(t *testing.T) {
	const verdict = `{"decision":"allow"}`
	for _, c := range []struct {
		status                int
		text, cutIf, mentions string
		want                  Level
	}{
		{http.StatusOK, verdict, "never", "both passes", OK},
		{http.StatusUnauthorized, verdict, "never", "401", Problem},
		{http.StatusOK, "Sure!", "never", "not the JSON", Problem},
		{http.StatusOK, verdict, "", "the answers of m are cut off", Problem},
		{http.StatusOK, verdict, "First pass", "short answers", Problem},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			stop := map[bool]string{true: "length", false: "stop"}[strings.Contains(string(body), c.cutIf) && c.cutIf != "never"]
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(c.status)
			fmt.Fprintf(w, `{"choices": [{"finish_reason": %q, "message": {"role": "assistant", "content": %q}}]}`, stop, c.text)
		}))
		d := &doctor{}
		d.probeClassifier(&config.Classifier{Provider: "openai", URL: server.URL, Model: "m", Timeout: time.Minute})
		server.Close()
		if d.findings[0].Level != c.want || !strings.Contains(fmt.Sprint(d.findings), c.mentions) {
			t.Errorf("%+v: got %+v", c, d.findings)
		}
	}
}
