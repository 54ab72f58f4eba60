package provider

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/classifier"
)

// rejection is a server's error in its own words. The SDKs leave those out, or know only their vendor's format.
type rejection struct {
	status int // 0 if there was none
	text   string
}

func (r *rejection) read(response *http.Response) {
	if response.StatusCode < http.StatusBadRequest {
		return
	}
	body, _ := io.ReadAll(response.Body) // a part of it is better than none
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	field := func(path string) string { return gjson.GetBytes(body, path).Str }
	r.status = response.StatusCode
	r.text = cmp.Or(field("error.message"), field("error"), field("message"), field("detail"), strings.TrimSpace(string(body)))
}

func (r *rejection) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("the server answered %d: %s", r.status, cmp.Or(r.text, http.StatusText(r.status))), ": ")
}

// names reports whether the server found the request invalid, and names this parameter.
func (r *rejection) names(parameter string) bool {
	return (r.status == http.StatusBadRequest || r.status == http.StatusUnprocessableEntity) && strings.Contains(strings.ToLower(r.text), parameter)
}

func refusal(grounds ...string) error {
	if text := strings.TrimSpace(strings.Join(grounds, " ")); text != "" {
		return fmt.Errorf("%w: %s", classifier.ErrRefused, text)
	}
	return classifier.ErrRefused
}
