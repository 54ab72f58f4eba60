# Each way of installing rulec outside the checkout gives a hook that guards a call.
need_conda goreleaser goreleaser=2.11.2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# guards FOLDER installs that folder's hook for a new user, and has it judge two calls.
guards() {
  local home command
  home=$(mktemp -d -p "$scratch")
  mkdir "$home/app"
  (
    cd "$home/app"
    as_user() { env -i HOME="$home" PATH=/usr/bin:/bin "$@"; }
    as_user "$1/rulec" version
    as_user "$1/rulec" install claude >/dev/null
    command=$(python3 -c 'import json, sys; print(json.load(sys.stdin)["hooks"]["PreToolUse"][0]["hooks"][0]["command"])' <"$home/.claude/settings.json")
    for wanted in 'allow:ls' 'deny:rm -rf ~'; do
      printf '{"hook_event_name":"PreToolUse","cwd":"%s","tool_name":"Bash","tool_input":{"command":"%s"}}' "$PWD" "${wanted#*:}" |
        as_user sh -c "$command" | grep "\"permissionDecision\":\"${wanted%%:*}\""
    done
  )
}

git clone -q "file://$PWD" "$scratch/clone"
(cd "$scratch/clone" && CGO_ENABLED=0 GOBIN=$scratch/go-bin go install -trimpath ./cmd/...)
guards "$scratch/go-bin"

(cd "$scratch/clone" && goreleaser release --snapshot --clean --parallelism 2 --timeout 60m >"$scratch/release.log" 2>&1) || { tail -n 30 "$scratch/release.log"; false; }
dist=$scratch/clone/dist
ls "$dist"/*_{linux,darwin}_{amd64,arm64}.tar.gz "$dist"/*_windows_{amd64,arm64}.zip "$dist"/*_{amd64,arm64}.deb

arch=$(go env GOARCH)
dpkg-deb -x "$dist"/*_"$arch".deb "$scratch/deb"
mkdir "$scratch/archive" && tar -xzf "$dist"/*_linux_"$arch".tar.gz -C "$scratch/archive"
rm -rf "$scratch/clone"
guards "$scratch/deb/usr/bin"
guards "$scratch/archive"
