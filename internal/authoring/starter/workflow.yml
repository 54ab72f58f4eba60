# Checks the policy in .rulec. Set the Actions variable RULEC_REPOSITORY to the owner/name
# of the repository that holds rulec's source, and RULEC_REF to the commit or tag to use.
name: rulec
on:
  pull_request:
  push:
    paths: [".rulec/**", "testdata/golden/**", ".github/workflows/rulec.yml"]
permissions:
  contents: read
jobs:
  policy:
    runs-on: ubuntu-latest
    steps:
      - if: vars.RULEC_REPOSITORY == ''
        run: echo "::error::Set the Actions variable RULEC_REPOSITORY." && exit 1
      - uses: actions/checkout@v4
        with:
          path: project
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.RULEC_REPOSITORY }}
          ref: ${{ vars.RULEC_REF }}
          path: rulec
      - uses: actions/setup-go@v5
        with:
          go-version-file: rulec/go.mod
          cache-dependency-path: rulec/go.sum
      - run: go install ./cmd/rulec
        working-directory: rulec
      - run: rulec fetch .rulec && rulec fmt --check .rulec && rulec test .rulec
        working-directory: project
