"""Plays tool calls to a real Codex or Gemini CLI, offline, in the jail of the Claude Code driver."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

DRIVER = Path(os.environ["SHARED"]) / "clients/driver"
sys.path.insert(0, str(DRIVER))
import drive  # noqa: E402

SHELL_TOOLS = {"codex": ("exec_command", "cmd"), "gemini": ("run_shell_command", "command")}
GEMINI_SETTINGS = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}


def run(client, scenario, run_dir):
    """Returns what the model was told of each call, or None where it was not reached.

    The scenario takes the driver's calls, prompt, stubs, programs, files, setup and args.
    Its mode is the options that stand in for those that let every command run, and its model those that name one.
    With a terminal, a list of [text to wait for, keys to type], the client runs as it does for a person."""
    run_dir = Path(run_dir).resolve()
    tool, field = SHELL_TOOLS[client]
    calls = [{"tool": tool, "input": {field: c}} if isinstance(c, str) else c for c in scenario["calls"]]
    scenario = {**scenario, "client": client, "calls": calls}
    if client == "gemini":
        scenario["files"] = {"/home/dev/.gemini/settings.json": GEMINI_SETTINGS, **scenario.get("files", {})}
    drive.prepare(scenario, run_dir)
    for script in ("play.py", "terminal.py"):
        shutil.copy(Path(__file__).with_name(script), run_dir / "out")
    subprocess.run([DRIVER / "jail.sh", run_dir, Path(os.environ["TOOLS"]) / client, "python3", "-B", "/out/play.py"],
                   check=True, stdin=subprocess.DEVNULL)
    return json.loads((run_dir / "out/report.json").read_text())
