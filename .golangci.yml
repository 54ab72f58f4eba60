version: "2"
run:
  tests: true
  timeout: 15m
linters:
  enable: [errorlint, misspell, unconvert, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
