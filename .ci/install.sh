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

# need_conda FOLDER PACKAGE=VERSION puts a conda-forge package's programs on PATH.
need_conda() {
  local stamp=$TOOLS/$1/.${2##*=}
  [ -e "$stamp" ] || { rm -rf "${TOOLS:?}/$1" && micromamba create --yes --quiet --prefix "$TOOLS/$1" --channel conda-forge "$2" >/dev/null && touch "$stamp"; }
  export PATH=$PATH:$TOOLS/$1/bin
}
