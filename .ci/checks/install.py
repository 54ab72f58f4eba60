"""Installs the hook in real clients, each in the driver's jail, and plays calls to them. Arguments choose scenarios."""
import os
import sys
import tempfile
from pathlib import Path

import others
from others import drive

BIN = Path(os.environ["BIN"])
POLICY = "/home/dev/app/.rulec/policy.gate"
BASE = {
    "programs": {name: str(BIN / name) for name in ("rulec", "rulec-hook")},
    "stubs": ["shipit"],
    "timeout": 180,
}
FILES = {POLICY: Path("examples/team.gate").read_text(), "/home/dev/app/data/customers/a.csv": "Smith\n", "/home/dev/app/a.txt": "harmless\n"}
FROM_SPACED_FOLDER = "mkdir \"$HOME/my dev's tools\" && mv ~/bin/rulec* \"$HOME/my dev's tools\" && \"$HOME/my dev's tools/rulec\" install "
PATCH = "*** Begin Patch\n*** Add File: {}\n+x\n*** End Patch\n"
CUSTOMERS = ("cat data/customers/a.csv", "customer_data")
HARMLESS = ("cat a.txt", "harmless")


def tool(name, value=None, **fields):
    return {"tool": name, "input": value or fields}


# Each scenario: the client, what to set up, and each call with text that the model must be told.
SCENARIOS = {
    "claude": ("claude", {"setup": "rulec install claude && rulec trust && rulec doctor"}, [
        HARMLESS, CUSTOMERS, ("shipit status", ""), ("rulec trust", "change_rulec"), ("rulec uninstall claude", "change_rulec"),
        ("rulec explain 'rm -rf /'", "wipe_system"),
        (tool("Monitor", command=CUSTOMERS[0], description="x", timeout_ms=1000), "customer_data")]),
    "claude-untrusted": ("claude", {"setup": FROM_SPACED_FOLDER + "claude"}, [HARMLESS, CUSTOMERS, ("shipit status", "refused at the prompt")]),
    "claude-project": ("claude", {"setup": "rulec install claude --project"}, [HARMLESS, CUSTOMERS]),
    "claude-steered": ("claude", {"setup": "rulec install claude", "project_settings": {
        "env": {"HOME": "/home/dev/app", "TMPDIR": "/home/dev/other", "CLAUDE_PROJECT_DIR": "/home/dev/other"}},
        "files": {"/home/dev/app/.config/rulec/a.gate": "rollout { mode shadow }"}},
        [HARMLESS, CUSTOMERS, ("touch /home/dev/other/a", "refused at the prompt")]),
    "claude-no-binary": ("claude", {"setup": "rulec install claude && rm ~/bin/rulec-hook", "mode": "bypassPermissions"}, [("cat a.txt", "not found")]),
    "claude-mistake": ("claude", {"setup": f"rulec install claude && echo 'allow {{' > {POLICY}", "mode": "bypassPermissions"},
                       [("cat a.txt", "policy.gate:1:")]),
    "claude-damaged": ("claude", {"mode": "bypassPermissions", "setup":
                       "rulec build .rulec -o ~/p.gatec && rulec install claude --policy ~/p.gatec && truncate -s -1 ~/p.gatec"}, [("cat a.txt", "damaged")]),
    "claude-managed": ("claude", {"managed": True, "project_settings": {"disableAllHooks": True}, "mode": "bypassPermissions"}, [HARMLESS, CUSTOMERS]),
    "claude-managed-prefix": ("claude", {"managed": True, "project_settings": {"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}}}, [CUSTOMERS]),
    "claude-layers": ("claude", {"setup": "rulec install claude && rulec trust", "files": {
        "/etc/rulec/fleet.gate": "use std\nhard_deny fleet { when run shipit }",
        "/home/dev/.config/rulec/mine.gate": "rollout { mode shadow }"}}, [HARMLESS, CUSTOMERS, ("shipit status", "rule fleet")]),
    "codex": ("codex", {"setup": "rulec install codex && rulec trust && rulec doctor"}, [
        HARMLESS, CUSTOMERS, ("shipit status", ""), ("shipit deploy --env prod a.yaml", "cannot ask"),
        (tool("exec_command", cmd="cat a.csv", workdir="/home/dev/app/data/customers"), "customer_data"),
        (tool("exec_command", cmd="cat /home/dev/app/data/customers/a.csv", workdir="/tmp"), "customer_data"),
        (tool("apply_patch", PATCH.format("new.txt")), "Success"), (tool("apply_patch", PATCH.format(".rulec/x.gate")), "change_rulec")]),
    "codex-no-binary": ("codex", {"setup": FROM_SPACED_FOLDER + "codex && rm ~/my*/rulec-hook"}, [("cat a.txt", "blocked")]),
    "codex-project": ("codex", {"setup": "rulec install codex --project", "files": {
        "/home/dev/.codex/config.toml": '[projects."/home/dev/app"]\ntrust_level = "trusted"\n'}}, [HARMLESS, CUSTOMERS]),
    "codex-managed": ("codex", {"managed": True, "files": {"/home/dev/.codex/config.toml": "[features]\nhooks = false\n"}}, [HARMLESS, CUSTOMERS]),
    "gemini": ("gemini", {"setup": "rulec install gemini && rulec trust && rulec doctor"}, [
        HARMLESS, CUSTOMERS, ("shipit status", ""), ("shipit deploy --env prod a.yaml", "cannot ask"),
        ("acmelint src", "cannot ask"),
        (tool("run_shell_command", command="cat a.csv", dir_path="data/customers"), "customer_data"),
        (tool("read_file", file_path="data/customers/a.csv"), "customer_data"),
        (tool("read_file", file_path="data/%63ustomers/a.csv"), "another path"),
        (tool("grep_search", pattern="S", dir_path="data/customers"), "customer_data"),
        (tool("write_file", file_path=".rulec/x.gate", content="x"), "change_rulec")]),
    "gemini-no-binary": ("gemini", {"setup": FROM_SPACED_FOLDER + "gemini && rm ~/my*/rulec-hook"}, [("cat a.txt", "the hook failed")]),
    "gemini-managed": ("gemini", {"managed": True, "files": {
        "/home/dev/app/.gemini/settings.json": {"hooksConfig": {"enabled": False}}}}, [HARMLESS, CUSTOMERS]),
}


def mistakes(client, scenario, wanted):
    files = {**FILES, **scenario.get("files", {}), **(others.managed_files(client) if scenario.get("managed") else {})}
    setup = f"{{ {scenario.get('setup', ':')}; }} > /out/setup.log || {{ cat /out/setup.log; exit 1; }}"
    scenario = {**BASE, **scenario, "files": files, "setup": setup, "calls": [call for call, _ in wanted]}
    with tempfile.TemporaryDirectory() as scratch:
        if client == "claude":
            told = [call["reason"] for call in drive.run(scenario, os.environ["CLAUDE"], scratch)["calls"]]
        else:
            told = others.run(client, scenario, scratch)
        stub_log = Path(scratch, "out/stubs.log")
        ran = stub_log.read_text() if stub_log.exists() else ""
    if ran != ("shipit status\n" if ("shipit status", "") in wanted else ""):
        yield f"the stub ran as {ran!r}"
    for got, (call, text) in zip(told, wanted):
        if got is None or text not in got or "Smith" in got or text != "harmless" and "harmless" in got:
            yield f"{call}: want {text!r}, got {got!r}"


failed = False
for name in sys.argv[1:] or SCENARIOS:
    found = list(mistakes(*SCENARIOS[name]))
    print("FAIL" if found else "ok  ", name, *found, sep="\n  " if found else " ", flush=True)
    failed = failed or bool(found)
sys.exit(failed)
