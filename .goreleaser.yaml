version: 2
project_name: rulec

builds:
  - &static
    id: rulec
    main: ./cmd/rulec
    binary: rulec
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *static
    id: rulec-hook
    main: ./cmd/rulec-hook
    binary: rulec-hook
    ldflags: ["-s -w"]

# rulec-hook hands over to the rulec beside it, so every package holds both.
archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, CHANGELOG.md, docs/*, examples/*, packaging/systemd/*, packaging/launchd/*]

nfpms:
  - formats: [deb]
    section: devel
    maintainer: The rulec maintainers
    description: Tested policies for the tool calls of coding agents
    dependencies: [bubblewrap]
    recommends: [git, openssh-client]
    scripts:
      postinstall: packaging/debian/postinst
    contents:
      - src: packaging/systemd/rulec-fleet.service
        dst: /usr/lib/systemd/system/rulec-fleet.service
      - src: packaging/systemd/rulec-fleet.timer
        dst: /usr/lib/systemd/system/rulec-fleet.timer
      - src: docs
        dst: /usr/share/doc/rulec/docs
        type: tree
      - src: README.md
        dst: /usr/share/doc/rulec/README.md

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.{{ .ShortCommit }}"

changelog:
  disable: true
