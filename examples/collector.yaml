# An OpenTelemetry Collector that takes rulec's events and appends them to a file.
#   otelcol --config examples/collector.yaml
receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:RULEC_LISTEN:-127.0.0.1:4318}

exporters:
  file:
    path: ${env:RULEC_EVENTS:-events.jsonl}
    append: true

service:
  telemetry:
    metrics:
      level: none
  pipelines:
    logs:
      receivers: [otlp]
      exporters: [file]
