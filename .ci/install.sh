# Installs what a check needs, once, below $TOOLS.

# need_go PROGRAM PACKAGE@VERSION
need_go() {
  local stamp=$TOOLS/bin/.$1-${2##*@}
  [ -e "$stamp" ] || { GOBIN=$TOOLS/bin go install "$2" && touch "$stamp"; }
}

# need_debian PROGRAM PACKAGE
need_debian() {
  command -v "$1" >/dev/null || { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$2" >/dev/null; }
}

# need_npm FOLDER PACKAGE@VERSION puts a package in $TOOLS/FOLDER/node_modules.
need_npm() {
  local stamp=$TOOLS/$1/.${2##*@}
  [ -e "$stamp" ] || { npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$TOOLS/$1" "$2" && touch "$stamp"; }
}

# need_claude sets $CLAUDE to the folder of a Claude Code that the driver can run.
need_claude() {
  need_debian ip iproute2
  need_debian /usr/bin/python3 python3
  need_npm claude @anthropic-ai/claude-code@2.1.328
  export CLAUDE=$TOOLS/claude/node_modules/@anthropic-ai/claude-code-linux-x64
}

# need_newest_claude also sets $NEWEST_CLAUDE, to the folder of the newest Claude Code that npm serves.
need_newest_claude() {
  need_claude
  local version
  version=$(npm view @anthropic-ai/claude-code version)
  need_npm claude-newest "@anthropic-ai/claude-code@$version"
  export NEWEST_CLAUDE=$TOOLS/claude-newest/node_modules/@anthropic-ai/claude-code-linux-x64
}

# need_conda FOLDER PACKAGE=VERSION puts a conda-forge package's programs on PATH.
need_conda() {
  local stamp=$TOOLS/$1/.${2##*=}
  [ -e "$stamp" ] || { rm -rf "${TOOLS:?}/$1" && micromamba create --yes --quiet --prefix "$TOOLS/$1" --channel conda-forge "$2" >/dev/null && touch "$stamp"; }
  export PATH=$PATH:$TOOLS/$1/bin
}

# need_wine sets $WINE_ROOT to a Debian 13 with Wine, to be entered by chroot. Debian 12's Wine cannot start a Go program.
need_wine() {
  WINE_ROOT=$TOOLS/wine
  need_debian ip iproute2
  [ ! -e "$WINE_ROOT/.trixie" ] || return 0
  need_debian debootstrap debootstrap
  apt-get update -qq
  local source
  source=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  rm -rf "$WINE_ROOT" && mkdir -p "$WINE_ROOT"
  # What debootstrap mounts ends with it, even if it is killed.
  unshare --mount debootstrap --variant=minbase --force-check-gpg trixie "$WINE_ROOT" "${source:?apt has no Debian source}" >/dev/null
  DEBIAN_FRONTEND=noninteractive chroot "$WINE_ROOT" sh -ec \
    'apt-get update -qq; apt-get install -y -qq -o Dpkg::Use-Pty=0 --no-install-recommends wine wine64; apt-get clean' >/dev/null
  touch "$WINE_ROOT/.trixie"
}

# need_collector sets $COLLECTOR to an OpenTelemetry Collector, built from .ci/collector.
need_collector() {
  COLLECTOR=$TOOLS/bin/collector-$(cat .ci/collector/* | cksum | cut -d' ' -f1)
  export COLLECTOR
  [ -x "$COLLECTOR" ] || CGO_ENABLED=0 go build -C .ci/collector -o "$COLLECTOR" .
}
