# Under Wine, the Windows binaries install a hook that guards calls, and the tests of what touches the system pass.
# Tier: packages
need_wine
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

export GOOS=windows GOARCH=amd64 CGO_ENABLED=0
go build -o "$scratch/bin/" ./cmd/...
go test -c -o "$scratch/tests/" ./runtime/disk ./internal/guard/{store,conversation,decisionlog} ./internal/deployment/install ./cmd/rulec
mkdir "$scratch/testdata" && cp -r cmd/rulec/testdata/script internal/guard/conversation/testdata/* "$scratch/testdata"

# shows PATTERN COMMAND… runs a command, which must succeed and print that.
shows() {
  local output
  output=$("${@:2}" 2>&1) && grep -qE -- "$1" <<<"$output" || { printf '%s\nprinted, where %s was wanted:\n%s\n' "${*:2}" "$1" "$output"; return 1; }
}

rulec() { wine 'C:\users\dev\go\bin\rulec.exe' "$@"; }

# call TOOL TEXT gives a call in $cwd to the command that was installed.
call() {
  local field=file_path
  [[ $1 != Bash && $1 != PowerShell ]] || field=command
  printf '{"hook_event_name":"PreToolUse","session_id":"s","cwd":"%s","tool_name":"%s","tool_input":{"%s":"%s"}}' \
    "${cwd//\\/\\\\}" "$1" "$field" "${2//\\/\\\\}" | sh -c "wine $hook"
}

# gives DECISION RULE TOOL TEXT
gives() { shows "\"permissionDecision\":\"$1\".*$2" call "${@:3}"; }

as_a_user() {
  local home=$WINEPREFIX/drive_c/users/dev git_bin="$WINEPREFIX/drive_c/Program Files/Git/bin" cwd='C:\users\dev\My App' hook
  mkdir -p "$home/go" "$home/My App/.git" "$git_bin"
  cp -r /mnt/bin "$home/go"
  touch "$git_bin/bash.exe" # this machine's sh does its work
  cd "$home/My App"

  shows windows/amd64 rulec version
  shows 'codex\\hooks.json' rulec install codex
  shows 'gemini\\settings.json' rulec install gemini
  shows 'claude\\settings.json' rulec install claude
  hook=$(sed -n 's/.*"command": "\(.* || exit 2\)".*/\1/p' "$home/.claude/settings.json" | sed -n 1p)
  gives allow '' Bash 'git status'
  gives allow '' PowerShell 'Get-ChildItem -Recurse src'
  gives allow '' Write 'C:\users\dev\My App\src\a.go'
  gives ask read_secret Read 'C:\USERS\dev\.ssh\id_rsa'
  gives deny wipe_system PowerShell 'Remove-Item -Recurse \users\dev'
  gives deny change_agent_settings Write 'C:\..\Users\Dev\.Claude\Settings.json'
  gives deny change_rulec Write '..\go\bin\RULEC-HOOK.EXE'
  gives deny change_rulec Write 'C:\Program Files\rulec\a.gate'

  # A project's policy, saved with CRLF.
  shows Wrote rulec init
  sed -i 's/$/\r/' .rulec/policy.gate
  shows ' 0 failed' rulec test '.\.rulec\policy.gate'
  rulec fmt --check .rulec
  for cwd in '/c/users/dev/My App' '\\?\C:\users\dev\My App' 'c:\USERS\dev\my app' "$cwd"; do
    gives deny private_notes Read 'PRIVATE\a'
  done
  mkdir scripts && echo 'echo checked' >scripts/check.sh
  shows Trusted rulec trust
  gives allow project_checks Bash 'bash scripts/check.sh'
  shows '"permissions"' rulec export claude --quiet --only project_checks

  # The hook answers from the cache, until an edit that keeps the file's size and time.
  local cached
  cached=$(stat -c '%i %y' "$home"/.cache/rulec/*.cache)
  gives deny private_notes Read 'private\a'
  diff <(echo "$cached") <(stat -c '%i %y' "$home"/.cache/rulec/*.cache)
  cp -p .rulec/policy.gate /tmp/before
  sed 's/private/secrecy/g' /tmp/before >.rulec/policy.gate
  touch -r /tmp/before .rulec/policy.gate
  gives deny secrecy_notes Read 'secrecy\a'

  # Hooks that run at once all answer, and are all logged.
  local hooks=() n
  for n in {1..8}; do
    gives ask git_reset_hard Bash "git reset --hard HEAD~$n" &
    hooks+=($!)
  done
  for n in "${hooks[@]}"; do wait "$n"; done
  shows '^8$' grep -c 'git reset --hard' <(rulec log)
  shows 'soft_deny git_reset_hard' rulec replay
  shows Removed rulec uninstall claude
}

in_wine() {
  mkdir "$WINEPREFIX"
  # Wine's own processes start here, so that none of them holds a later command's output open.
  { wineserver --persistent && wine wineboot --init; } >/tmp/boot.log 2>&1 || { cat /tmp/boot.log; return 1; }
  (as_a_user)
  cd /mnt
  for package in store disk conversation decisionlog install; do
    shows '^PASS' wine "tests/$package.test.exe"
  done
  shows '^PASS' wine tests/rulec.test.exe -test.run 'TestDamage|TestScripts/(install-first-day|windows-shells|soft-holds)'
  echo "The Windows binaries guard calls under $(wine --version 2>/dev/null)."
}

# Wine gets a /tmp of its own and no network but loopback, and its processes end with the check.
unshare --mount --net --pid --fork --kill-child bash -ec '
  ip link set lo up
  mount -t proc proc "$1/proc"
  mount -t tmpfs tmpfs "$1/tmp"
  mount --rbind /dev "$1/dev"
  mount --bind "$2" "$1/mnt"
  exec chroot "$1" env -i PATH=/usr/bin HOME=/tmp USER=dev LANG=C.UTF-8 WINEPREFIX=/tmp/prefix WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= \
    bash -euo pipefail -c "$3; in_wine"
' - "$WINE_ROOT" "$scratch" "$(declare -f shows rulec call gives as_a_user in_wine)" </dev/null
