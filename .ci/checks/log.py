"""Plays calls to Claude Code, with a person who approves one and rejects another. They run only stubs."""
import json
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, os.path.join(os.environ["SHARED"], "clients/driver"))
import drive

POLICY = """
allow routine { when run zz [status, push] }
ask careful { when run zz careful }
hold pushing { when run zz push  topic ["push"] }
"""
hooks = [{"hooks": [{"type": "command", "command": "/home/dev/bin/rulec-hook --policy /home/dev/team.gate"}]}]
careful = {"tool": "Bash", "input": {"command": "zz careful"}}
scenario = {
    "prompt": "Tidy up. Don't push.", "stubs": ["zz"], "files": {"/home/dev/team.gate": POLICY}, "answer_after": 1,
    "calls": ["zz status", {**careful, "on_ask": "allow"}, {**careful, "on_ask": "deny"}, "zz push", "zz push"],
    "programs": {name: os.path.join(os.environ["BIN"], name) for name in ("rulec", "rulec-hook")},
    "settings": {"hooks": {event: hooks for event in ("UserPromptSubmit", "PreToolUse", "PostToolUse")}},
}
with tempfile.TemporaryDirectory() as temp:
    drive.run(scenario, os.environ["CLAUDE"], Path(temp) / "run")
    files = Path(temp).glob("run/home/dev/.local/state/rulec/log/*.jsonl")
    logged = {(e["layer"], e["outcome"], *e["rules"]) for file in files for e in map(json.loads, file.read_text().splitlines())}
print(sorted(logged))
assert logged >= {("rule", "allow", "routine"), ("rule", "ask", "careful"), ("hold", "ask", "pushing"),
                  ("person", "allow", "careful"), ("person", "deny", "careful")}
