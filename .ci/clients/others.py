"""Plays tool calls to a real Codex or Gemini CLI, offline, in the jail of the Claude Code driver."""
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

DRIVER = Path(os.environ["SHARED"]) / "clients/driver"
sys.path.insert(0, str(DRIVER))
import drive  # noqa: E402

SHELL_TOOLS = {"codex": ("exec_command", "cmd"), "gemini": ("run_shell_command", "command")}
GEMINI_SETTINGS = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}


def managed_files(client):
    """The jail has no administrator, so the files are made as for an image."""
    with tempfile.TemporaryDirectory() as root:
        subprocess.run([Path(os.environ["BIN"], "rulec"), "install", client, "--managed", "--root", root, "--hook", "/home/dev/bin/rulec-hook"],
                       check=True, env={"HOME": root}, stdout=subprocess.DEVNULL)
        return {f"/{path.relative_to(root)}": path.read_text() for path in Path(root).rglob("*") if path.is_file()}


def run(client, scenario, run_dir):
    """Returns what the model was told of each call, or None where it was not reached.

    The scenario takes the driver's calls, prompt, stubs, programs, files, setup and args.
    Its mode is the options that stand in for those that let every command run, and its model those that name one.
    With a terminal, a list of [text to wait for, keys to type], the client runs as it does for a person.
    Its classifier is the answer that rulec's gets, and its subagent the message and script of one that Codex starts."""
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
