package provider

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"rulec/internal/guard/classifier"
)

func (e exchange) anthropic(ctx context.Context) (text string, usage classifier.Usage, err error) {
	options := []option.RequestOption{
		option.WithEnvironmentProduction(), option.WithHTTPClient(e.client), option.WithMaxRetries(retries), option.WithoutOpenTelemetry(),
	}
	if e.URL != "" {
		options = append(options, option.WithBaseURL(e.URL))
	}
	if e.key != "" {
		options = append(options, option.WithAPIKey(e.key))
	}
	params := anthropic.MessageNewParams{
		Model: e.Model, MaxTokens: int64(e.MaxTokens),
		System:   []anthropic.TextBlockParam{{Text: e.System, CacheControl: anthropic.NewCacheControlEphemeralParam()}},
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(e.User))},
		OutputConfig: anthropic.OutputConfigParam{
			Effort: anthropic.OutputConfigEffort(e.Effort), Format: anthropic.JSONOutputFormatParam{Schema: schema()},
		},
	}
	// Models think unless they are told otherwise, and that counts towards the limit. Only Haiku can be told not to.
	if e.Effort == "" && strings.Contains(e.Model, "haiku") {
		params.Thinking.OfDisabled = new(anthropic.NewThinkingConfigDisabledParam())
	} else if e.Effort == "" && e.Quick {
		params.OutputConfig.Effort = anthropic.OutputConfigEffortLow
	}
	service := anthropic.NewMessageService(options...)
	message, err := service.New(ctx, params)
	if err != nil && e.Effort == "" && (e.rejection.names("effort") || e.rejection.names("thinking")) {
		params.Thinking, params.OutputConfig.Effort = anthropic.ThinkingConfigParamUnion{}, ""
		message, err = service.New(ctx, params)
	}
	if err != nil || message == nil {
		return "", usage, cmp.Or(err, errEmpty)
	}
	used := message.Usage
	usage.InputTokens = int(used.InputTokens + used.CacheCreationInputTokens + used.CacheReadInputTokens)
	usage.OutputTokens = int(used.OutputTokens)
	switch message.StopReason {
	case anthropic.StopReasonEndTurn:
	case anthropic.StopReasonMaxTokens:
		return "", usage, classifier.ErrTruncated
	case anthropic.StopReasonRefusal:
		return "", usage, refusal(string(message.StopDetails.Category), message.StopDetails.Explanation)
	default:
		return "", usage, fmt.Errorf("the model stopped for the reason %q", message.StopReason)
	}
	for _, block := range message.Content {
		if block.Type == "text" {
			text += block.Text
		}
	}
	return text, usage, nil
}
