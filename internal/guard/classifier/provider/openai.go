package provider

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"

	"rulec/internal/guard/classifier"
)

// openAI needs no marker for caching: these servers reuse whatever prefix they have seen.
func (e exchange) openAI(ctx context.Context) (text string, usage classifier.Usage, err error) {
	options := []option.RequestOption{option.WithBaseURL(e.URL), option.WithHTTPClient(e.client), option.WithMaxRetries(retries)}
	if e.key != "" {
		options = append(options, option.WithAPIKey(e.key))
	}
	params := openai.ChatCompletionNewParams{
		Model: e.Model, ReasoningEffort: shared.ReasoningEffort(e.Effort),
		Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(e.System), openai.UserMessage(e.User)},
		ResponseFormat: openai.ChatCompletionNewParamsResponseFormatUnion{OfJSONSchema: &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "verdict", Strict: openai.Bool(true), Schema: schema()},
		}},
	}
	if err := e.tune(&params); err != nil {
		return "", usage, err
	}
	service := openai.NewChatCompletionService(options...)
	completion, err := service.New(ctx, params)
	for renamed := false; err != nil && e.adapt(&params, &renamed); {
		completion, err = service.New(ctx, params)
	}
	if err != nil {
		return "", usage, err
	}
	if completion == nil || len(completion.Choices) != 1 {
		return "", usage, errEmpty
	}
	usage = classifier.Usage{InputTokens: int(completion.Usage.PromptTokens), OutputTokens: int(completion.Usage.CompletionTokens)}
	switch choice := completion.Choices[0]; {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		return "", usage, refusal(choice.Message.Refusal)
	case e.wasCut(usage.InputTokens):
		return "", usage, tooLong(usage.InputTokens)
	case choice.FinishReason == "length":
		return "", usage, classifier.ErrTruncated
	case choice.FinishReason != "stop":
		return "", usage, fmt.Errorf("the model stopped for the reason %q", choice.FinishReason)
	default:
		return choice.Message.Content, usage, nil
	}
}

// tune sets the parameters on which servers differ, by a guess at which kind of server it is.
func (e exchange) tune(params *openai.ChatCompletionNewParams) error {
	server, err := url.Parse(e.URL)
	if err != nil {
		return err
	}
	limit, window := e.MaxTokens, e.Context
	if window == 0 && server.Port() == ollamaPort {
		window = ollamaContext
	}
	if window > 0 {
		limit = min(limit, window-e.tokens())
		if limit < min(e.MaxTokens, leastAnswer) {
			return tooLong(window)
		}
	}
	hosted := slices.ContainsFunc([]string{".openai.com", ".azure.com", ".azure.us", ".azure.cn", ".azure-api.net"}, func(suffix string) bool {
		return strings.HasSuffix(server.Hostname(), suffix)
	})
	// OpenAI's reasoning models reject the older name of this limit, and Ollama knows no other.
	if hosted {
		params.MaxCompletionTokens = openai.Int(int64(limit))
	} else {
		params.MaxTokens = openai.Int(int64(limit))
	}
	// Left out, the temperature is 1, and the same case gets different verdicts. Those reasoning models take no other.
	if !hosted || strings.HasPrefix(e.Model, "gpt-4") {
		params.Temperature = openai.Float(0)
	}
	if !hosted && e.Quick && e.Effort == "" {
		params.ReasoningEffort = shared.ReasoningEffortNone
	}
	return nil
}

// adapt takes back a guess of tune that the server has rejected by name. It reports whether there was one.
func (e exchange) adapt(params *openai.ChatCompletionNewParams, renamed *bool) bool {
	switch {
	case params.Temperature.Valid() && e.rejection.names("temperature"):
		params.Temperature = param.Opt[float64]{}
	case params.ReasoningEffort != "" && e.Effort == "" && (e.rejection.names("reasoning") || e.rejection.names("think")):
		params.ReasoningEffort = ""
	case !*renamed && e.rejection.names("max_completion_tokens"):
		params.MaxTokens, params.MaxCompletionTokens, *renamed = params.MaxCompletionTokens, params.MaxTokens, true
	default:
		return false
	}
	return true
}

// Ollama drops the start of a prompt that does not fit, the instructions with it, and answers all the same.
// This API has no way to ask it for more room.
const (
	ollamaPort    = "11434"
	ollamaContext = 4096
	leastAnswer   = 300
)

// tokens errs towards too many: JSON and Chinese take about three bytes for each.
func (e exchange) tokens() int { return (len(e.System) + len(e.User)) / 3 }

// wasCut reports whether the server read just as much of a long prompt as fills one of the usual contexts.
func (e exchange) wasCut(read int) bool {
	const slack = 4
	return slices.ContainsFunc([]int{2048, 4096, 8192}, func(window int) bool {
		return e.tokens() > window && window > e.Context/2 && max(read-window, window-read) <= slack
	})
}

func tooLong(window int) error {
	return fmt.Errorf("%w of %d tokens; give the server more, as by OLLAMA_CONTEXT_LENGTH, and set the classifier's `context` to match", classifier.ErrTooLong, window)
}
