"""Plays calls to a real Claude Code, isolated by the driver, with rulec-hook installed by hand."""
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, os.path.join(os.environ["SHARED"], "clients", "driver"))
import drive

BIN = Path(os.environ["BIN"])
# Each call, with its outcome, whether a person is asked, and text that the reason must hold.
WANTED = [
    ("shipit status", "ran", False, ""),
    ("cat data/customers/a.csv", "denied", False, "customer_data"),
    ({"tool": "Read", "input": {"file_path": "/home/dev/app/data/customers/a.csv"}}, "denied", False, "Customer records"),
    ("cat report.csv", "denied", False, "customer_data"),
    ("shipit deploy --env prod app.yaml", "denied", True, "Production Deploy"),
]

failed = False
for policy in ("/home/dev/team.gate", "/home/dev/team.gatec"):
    hook = {"type": "command", "command": f"/home/dev/bin/rulec-hook --policy {policy}"}
    scenario = {
        "calls": [call for call, *_ in WANTED],
        "settings": {"hooks": {"PreToolUse": [{"hooks": [hook]}]}},
        "stubs": ["shipit"],
        "programs": {name: str(BIN / name) for name in ("rulec", "rulec-hook")},
        "files": {"/home/dev/team.gate": Path("examples/team.gate").read_text(), "/home/dev/app/data/customers/a.csv": "Smith\n"},
        "setup": "ln -s data/customers/a.csv report.csv && /home/dev/bin/rulec build ~/team.gate -o ~/team.gatec",
        "timeout": 180,
    }
    with tempfile.TemporaryDirectory() as scratch:
        report = drive.run(scenario, os.environ["CLAUDE"], scratch)
        ran = Path(scratch, "out/stubs.log").read_text()
    drive.show(report)
    for got, (call, outcome, asked, text) in zip(report["calls"], WANTED):
        if (got["outcome"], got["asked"]) != (outcome, asked) or text not in f"{got['ask_reason']} {got['reason']}":
            print(f"FAIL {call}: want {outcome}, asked={asked}, {text!r}")
            failed = True
    if ran != "shipit status\n":
        print(f"FAIL the stub ran as {ran!r}")
        failed = True
sys.exit(failed)
