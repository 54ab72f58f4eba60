package collected

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	logs "go.opentelemetry.io/proto/otlp/logs/v1"
	"google.golang.org/protobuf/proto"

	"rulec/internal/support/bounded"
	"rulec/internal/support/collect"
)

// The parts of an OTLP batch of logs that events are read from.
type (
	resourceLogs struct {
		Resource  attributed  `json:"resource"`
		ScopeLogs []scopeLogs `json:"scopeLogs"`
	}
	scopeLogs struct {
		Scope struct {
			Name string `json:"name"`
		} `json:"scope"`
		LogRecords []attributed `json:"logRecords"`
	}
	attributed struct {
		Attributes []attribute `json:"attributes"`
	}
	attribute struct {
		Key   string `json:"key"`
		Value value  `json:"value"`
	}
	value struct {
		Text string `json:"stringValue"`
		Bool bool   `json:"boolValue"`
	}
)

func decode(batch []byte) ([]resourceLogs, error) {
	if bytes.HasPrefix(batch, []byte(zstdMagic)) {
		packed, err := newZstd(bytes.NewReader(batch))
		if err != nil {
			return nil, err
		}
		batch, err = bounded.ReadAll(packed, "it", bounded.MaxLine)
		if err != nil {
			return nil, err
		}
	}
	if bytes.HasPrefix(batch, []byte("{")) {
		return decodeJSON(batch)
	}
	return decodeProto(batch)
}

// decodeJSON does not use encoding/json, which is too slow for the gigabyte that a million events take.
func decodeJSON(line []byte) ([]resourceLogs, error) {
	var batch struct {
		ResourceLogs []resourceLogs `json:"resourceLogs"`
	}
	err := json.Unmarshal(line, &batch, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		return batch.ResourceLogs, nil
	}
	// A Collector that was killed in the middle of a line goes on after the stump.
	if next := bytes.LastIndex(line, []byte(`{"resourceLogs":`)); next > 0 {
		rest, _ := decodeJSON(line[next:]) // the line is reported as damaged either way
		return rest, err
	}
	return nil, err
}

func decodeProto(message []byte) ([]resourceLogs, error) {
	var batch logs.LogsData
	if err := proto.Unmarshal(message, &batch); err != nil {
		return nil, fmt.Errorf("it is neither JSON nor protobuf: %w", err)
	}
	return collect.Map(batch.GetResourceLogs(), func(r *logs.ResourceLogs) resourceLogs {
		return resourceLogs{attributesOf(r.GetResource().GetAttributes()), collect.Map(r.GetScopeLogs(), scopeOf)}
	}), nil
}

func scopeOf(from *logs.ScopeLogs) (s scopeLogs) {
	s.Scope.Name = from.GetScope().GetName()
	for _, record := range from.GetLogRecords() {
		s.LogRecords = append(s.LogRecords, attributesOf(record.GetAttributes()))
	}
	return s
}

func attributesOf(pairs []*common.KeyValue) attributed {
	return attributed{collect.Map(pairs, func(pair *common.KeyValue) attribute {
		return attribute{pair.GetKey(), value{pair.GetValue().GetStringValue(), pair.GetValue().GetBoolValue()}}
	})}
}
