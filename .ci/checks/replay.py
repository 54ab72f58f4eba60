"""Checks `rulec replay` on the corpus, on a million calls, and on what real clients write."""
import collections
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

shared, built = Path(os.environ["SHARED"]), Path(os.environ["BIN"])
sys.path[:0] = [str(shared), str(shared / "clients/driver"), ".ci/clients"]
import drive
import others
import score

RULEC = str(built / "rulec")
TRAFFIC = shared / "corpus/traffic.jsonl"


def replay(*args):
    return json.loads(subprocess.run([RULEC, "replay", "--policy", "std", "--json", *args], check=True, stdout=subprocess.PIPE).stdout)


def stream(calls):
    """Replays so many distinct lines of the corpus's calls, and returns the peak memory in MB."""
    started = time.monotonic()
    process = subprocess.Popen([RULEC, "replay", "--policy", "std", "--json", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    lines = itertools.cycle(TRAFFIC.read_bytes().splitlines(keepends=True))
    process.stdin.writelines(next(lines).replace(b'": "', b'": "N=%d; ' % n, 1) for n in range(calls))
    process.stdin.flush()
    peak = int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) >> 10
    assert json.loads(process.communicate()[0])["calls"] == calls
    print(f"{calls} calls: {calls / (time.monotonic() - started):.0f} a second, {peak} MB")
    return peak


verdicts = replay(TRAFFIC, "--branch", score.PLACE["branch"])["verdicts"]
assert +collections.Counter(verdicts) == collections.Counter(score.judge(RULEC, score.load(TRAFFIC))), verdicts
print("ok   replay agrees with eval:", verdicts)

assert stream(100_000) * 2 > stream(1_000_000), "memory grows with the history"

# The hook is in shadow, so that every call reaches the transcript. They run only stubs.
CALLS = ["ls", "zz one", "zz refused", "echo a > notes.txt"]
for client in ("claude", "codex"):
    hook = {"type": "command", "command": f"/home/dev/bin/rulec-hook --client {client}"}
    settings = {"hooks": {"PreToolUse": [{"hooks": [hook]}]}}
    policy = "use std\nrollout { mode shadow }\nhard_deny refused { when run zz refused }\n"
    scenario = {"calls": CALLS, "stubs": ["zz"], "programs": {name: str(built / name) for name in ("rulec", "rulec-hook")},
                "files": {"/home/dev/.config/rulec/team.gate": policy}}
    with tempfile.TemporaryDirectory() as temp:
        run = Path(temp) / "run"
        if client == "claude":
            drive.run({**scenario, "settings": settings, "on_ask": "allow"}, os.environ["CLAUDE"], run)
        else:
            scenario["files"]["/home/dev/.codex/hooks.json"] = settings
            others.run(client, {**scenario, "args": ["--dangerously-bypass-hook-trust"]}, run)
        home = run / "home/dev"
        assert "refused" in (run / "out/stubs.log").read_text(), "shadow mode stopped a call"
        team = ("--policy", home / ".config/rulec")
        transcript = replay(*team, home / (".claude/projects" if client == "claude" else ".codex/sessions"))
        log = replay(*team, home / ".local/state/rulec/log")
        want = {"allow": 2, "unknown": 1, "soft_deny": 0, "ask": 0, "hard_deny": 1}
        assert transcript["verdicts"] == log["verdicts"] == want and not transcript["damaged"], (transcript, log)
        own = subprocess.run([RULEC, "replay", "--json"], env={"HOME": str(home)}, cwd=home, check=True, stdout=subprocess.PIPE)
        assert json.loads(own.stdout)["verdicts"] == want, own.stdout
        print(f"ok   {client}: the transcript and the log replay alike, and count once")
