package classifier

import (
	"context"
	"errors"

	"rulec/internal/guard/config"
	"rulec/runtime"
)

// Probe puts a small case to a model, and returns what keeps each pass from giving a verdict.
// After a failure of the first pass that more room would not mend, it returns that for both.
func Probe(ctx context.Context, model Model, settings *config.Classifier) (first, second error) {
	c, err := NewCase(runtime.Std(), runtime.Call{Command: "acmelint --fix src", Place: runtime.Place{Cwd: "/app", Project: "/app"}}, []string{"Tidy the imports."})
	if err != nil {
		return err, err
	}
	c.Config = settings
	p, err := c.Prompt()
	if err != nil {
		return err, err
	}
	try := func(request Request) error {
		ctx, cancel := context.WithTimeout(ctx, settings.Timeout)
		defer cancel()
		_, _, err := ask(ctx, model, settings, request)
		if err != nil && !errors.Is(err, ErrTruncated) {
			return errors.New(printable(err.Error()))
		}
		return err
	}
	requests := p.Requests()
	first = try(requests[0])
	if first != nil && !errors.Is(first, ErrTruncated) {
		return first, first
	}
	return first, try(requests[1])
}
