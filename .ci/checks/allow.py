"""Plays two conversations to Claude Code, with `rulec allow` between them. The calls run only stubs."""
import os
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, os.path.join(os.environ["SHARED"], "clients/driver"))
import drive

hooks = [{"hooks": [{"type": "command", "command": "/home/dev/bin/rulec-hook"}]}]
common = {
    "stubs": ["gh", "inhouse"], "on_ask": "allow", "timeout": 120,
    "programs": {name: os.path.join(os.environ["BIN"], name) for name in ("rulec", "rulec-hook")},
    "settings": {"hooks": {event: hooks for event in ("UserPromptSubmit", "PreToolUse", "PostToolUse")}},
}


def play(**scenario):
    """Returns what came of each call, the files of the log, and what the setup printed."""
    with tempfile.TemporaryDirectory() as temp:
        run = Path(temp) / "run"
        report = drive.run({**common, **scenario}, os.environ["CLAUDE"], run)
        drive.show(report)
        log = {"/" + str(file.relative_to(run)): file.read_text() for file in run.glob("home/dev/.local/state/rulec/log/*.jsonl")}
        printed = "".join(file.read_text() for file in run.glob("home/dev/printed"))
    return report["calls"], log, printed


# rulec itself asks about the first call. It leaves the second to the client, which asks too.
calls, log, _ = play(calls=["gh pr comment 12 --body fixed", "inhouse sync 7", "ls"])
assert [call["asked"] for call in calls] == [True, True, False], calls
named = re.search(r"`(rulec allow \w+)`", calls[0]["ask_reason"]).group(1)

# The person types what the prompt named, and then the bare command. Neither has a terminal.
calls, _, printed = play(
    files=log, setup=f"PATH=/home/dev/bin:$PATH; ({named} && rulec allow && rulec log) > ~/printed 2>&1",
    calls=["gh pr comment 31 --body 'Done, thanks'", "inhouse sync 8", "gh pr merge 31", "rulec allow"])
print(printed)
assert [(call["asked"], call["outcome"]) for call in calls] == [(False, "ran"), (False, "ran"), (True, "ran"), (False, "denied")], calls
assert printed.count("Allowed in the project /home/dev/app") == 2
