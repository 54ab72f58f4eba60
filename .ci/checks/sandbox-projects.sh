# Small real projects build and pass their tests in the build profile, as the hook rewrites their commands.
# Tier: clients
need_debian bwrap bubblewrap
need_debian ip iproute2
need_debian make make
need_debian /usr/bin/cc gcc
need_debian /usr/bin/cargo cargo
need_debian /usr/bin/pytest python3-pytest
need_debian /usr/bin/pre-commit pre-commit
need_debian /usr/bin/virtualenv virtualenv
need_npm projects lint-staged@15.5.2
need_npm projects pnpm@9.15.9
need_npm projects npm@10.9.2
[ -e "$TOOLS/projects/husky-9.1.7.tgz" ] || npm pack --silent --pack-destination "$TOOLS/projects" husky@9.1.7 >/dev/null
# The jail hides /usr/local, where Go usually is.
[ -e "$TOOLS/projects/go" ] || { rm -rf "$TOOLS/projects/go.new" && cp -RL "$(go env GOROOT)" "$TOOLS/projects/go.new" && mv "$TOOLS/projects/go"{.new,}; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/home/dev/bin" "$scratch/out" "$scratch/etc"
cp "$BIN"/rulec{,-hook} "$scratch/home/dev/bin"
cp .ci/clients/projects.py "$scratch/out"
cp -a /etc/alternatives "$scratch/etc"
"$SHARED/clients/driver/jail.sh" "$scratch" "$TOOLS/projects" python3 -B /out/projects.py
