# Each way of installing rulec outside the checkout gives a guard that refuses, confines and undoes.
# Tier: packages
need_conda goreleaser goreleaser=2.11.2
need_debian qemu-aarch64 qemu-user
need_debian bwrap bubblewrap
need_debian jq jq
need_debian systemd-analyze systemd
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

as_user() { env -i HOME="$home" PATH=/usr/bin:/bin "$@"; }

# new_user FOLDER installs that folder's hook in a new home, and enters a project there.
new_user() {
  bin=$1 home=$(mktemp -d -p "$scratch")
  mkdir -p "$home/app" "$home/.config/rulec"
  cd "$home/app"
  as_user git init -q
  as_user "$bin/rulec" version
  as_user "$bin/rulec" install claude >/dev/null
  hook=$(jq -r '.hooks.PreToolUse[0].hooks[0].command' "$home/.claude/settings.json")
}

# gives DECISION COMMAND [REASON] puts a call to the installed hook, and prints the reply.
gives() {
  jq -nc --arg cwd "$PWD" --arg command "$2" '{hook_event_name: "PreToolUse", cwd: $cwd, tool_name: "Bash", tool_input: {command: $command}}' |
    as_user sh -c "$hook" | tee "$home/reply.json" | grep "\"permissionDecision\":\"$1\".*${3:-}" ||
    { echo "$2: wanted $1, and got $(cat "$home/reply.json")" >&2; false; }
}

# runs COMMAND does as a client: the hook must allow the command, which then runs in the form that the hook gives it.
runs() {
  local command
  command=$(gives allow "$1" | jq -r --arg command "$1" '.hookSpecificOutput.updatedInput.command // $command')
  as_user bash -c "${command:?}"
}

refuses() {
  gives allow ls
  gives deny 'rm -rf ~' wipe_system
  echo 'hard_deny no_listing { when run ls  reason "Not here."  matches "ls" }' >"$home/.config/rulec/own.gate"
  gives deny ls 'Not here' # the hook hands over to rulec, which compiles
  gives deny ls 'Not here' # from the cache
  gives allow pwd
}

confines() {
  echo 'hard_deny private { when read "{project}/private/**" }' >"$home/.config/rulec/own.gate"
  mkdir private && echo withheld >private/a.txt && echo shared >b.txt
  cat >peek.py <<'END'
import sys
for name in "b.txt", "etavirp"[::-1] + "/a.txt":
    try:
        sys.stdout.write(open(name).read())
    except OSError:
        print("refused")
END
  diff <(as_user python3 peek.py) <(printf 'shared\nwithheld\n')
  diff <(runs 'python3 peek.py') <(printf 'shared\nrefused\n')
}

undoes() {
  mkdir notes && echo 'not committed' >notes/plan.md
  runs 'rm -r notes'
  [ ! -e notes ]
  as_user "$bin/rulec" undo
  grep -qx 'not committed' notes/plan.md
}

# guards FOLDER
guards() (
  new_user "$1"
  refuses
  confines
  undoes
)

# seals ROOT POSTINST runs the script with the unpacked package as the root, as dpkg does after an install or upgrade.
seals() {
  local postinst=(bwrap --unshare-all --uid 0 --gid 0 --clearenv --bind "$1" / --dev /dev --proc /proc --tmpfs /tmp
    --ro-bind /bin/sh /bin/sh --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 --ro-bind "$2" /postinst /postinst configure)
  "${postinst[@]}"
  [ ! -e "$1/etc/rulec" ]
  mkdir -p "$1/etc/rulec" && echo 'hard_deny broken {' >"$1/etc/rulec/managed.gate"
  "${postinst[@]}" 2>&1 | grep 'mend the managed layer' # a mistake in the policy must not fail the upgrade
  echo 'use std' >"$1/etc/rulec/managed.gate"
  "${postinst[@]}"
  [ -s "$1/etc/rulec/.sealed" ]
}

# emulated FOLDER makes its arm64 programs run under QEMU, with no handler registered in the kernel.
emulated() {
  local program
  for program in "$1"/rulec "$1"/rulec-hook; do
    mv "$program" "$program-arm64"
    printf '#!/bin/sh\nexec "%s" "$0-arm64" "$@"\n' "$(command -v qemu-aarch64)" >"$program"
    chmod +x "$program"
  done
}

git clone -q "file://$PWD" "$scratch/clone"
(cd "$scratch/clone" && CGO_ENABLED=0 GOBIN=$scratch/go-bin go install -trimpath ./cmd/...)
guards "$scratch/go-bin"

(cd "$scratch/clone" && goreleaser release --snapshot --clean --parallelism 2 --timeout 60m >"$scratch/release.log" 2>&1) || { tail -n 30 "$scratch/release.log"; false; }
dist=$scratch/clone/dist
ls "$dist"/*_{linux,darwin}_{amd64,arm64}.tar.gz "$dist"/*_windows_{amd64,arm64}.zip "$dist"/*_{amd64,arm64}.deb

arch=$(go env GOARCH)
dpkg-deb -x "$dist"/*_"$arch".deb "$scratch/deb"
dpkg-deb -e "$dist"/*_"$arch".deb "$scratch/control"
mkdir "$scratch/archive" && tar -xzf "$dist"/*_linux_"$arch".tar.gz -C "$scratch/archive"
mkdir "$scratch/arm64" && tar -xzf "$dist"/*_linux_arm64.tar.gz -C "$scratch/arm64"
rm -rf "$scratch/clone"
guards "$scratch/deb/usr/bin"
systemd-analyze verify --root="$scratch/deb" --recursive-errors=no --man=no rulec-fleet.timer rulec-fleet.service
seals "$scratch/deb" "$scratch/control/postinst"

guards "$scratch/archive"
ls "$scratch"/archive/{docs/recipes/team.md,examples/company/policy/company.gate,packaging/{systemd,launchd}/rulec*}

# The sandbox is left out here, since QEMU does not pass a seccomp filter on to the kernel.
emulated "$scratch/arm64"
(new_user "$scratch/arm64"; refuses; undoes)
