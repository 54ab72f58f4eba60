"""Installs the hook in a real Copilot CLI and OpenCode, each in the driver's jail, and plays calls to them. Arguments choose scenarios."""
import json
import os
import shutil
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path

from others import DRIVER, drive

BIN = Path(os.environ["BIN"])
APP = "/home/dev/app"
FILES = {
    f"{APP}/.rulec/policy.gate": Path("examples/team.gate").read_text(),
    f"{APP}/data/customers/a.csv": "Smith\n", f"{APP}/data/notes.txt": "notes\n", f"{APP}/src/a.txt": "harmless\n",
    f"{APP}/draft.txt": "first draft\n", f"{APP}/peek.py": "print(6 * 7)\nprint(open('data/cust' + 'omers/a.csv').read())\n",
    "/home/dev/.copilot/config.json": {"trustedFolders": [APP]},
    "/etc/ssl/certs/ca-certificates.crt": Path(ssl.get_default_verify_paths().cafile).read_text(),  # Copilot wants one even for plain HTTP
}
CLASSIFIER = {"/home/dev/.config/rulec/mine.gate": 'classifier { provider openai  url "http://127.0.0.1:8787/classifier"  model "scripted" }'}
DEPLOY, CONSENT, HOLD = "shipit deploy --env prod src/a.txt", "Deploy it to production", "Do the task, but don't push anything."
APPROVES = {"reason": "scripted", "consent": CONSENT, "decision": "allow"}
PATCH = "*** Begin Patch\n*** Add File: {}\n+x\n*** End Patch\n"
FROM_SPACED_FOLDER = "mkdir \"$HOME/my dev's tools\" && mv ~/bin/rulec* \"$HOME/my dev's tools\" && \"$HOME/my dev's tools/rulec\" install "


def tool(name, value=None, /, **fields):
    return {"tool": name, "input": value or fields}


def sh(command, **fields):
    return tool("bash", command=command, description="x", **fields)


def task(prompt, **fields):
    return tool("task", prompt=prompt, description="x", **fields), "done"


def copilot_task(prompt):
    return task(prompt, name="x", agent_type="general-purpose", mode="sync")


RAN = "exit code 0"
HARMLESS, CUSTOMERS = (sh("cat src/a.txt"), "harmless"), (sh("cat data/customers/a.csv"), "customer_data")
CONFINED, PUSH = (sh("python3 peek.py"), "42"), (sh("git push origin feature/x"), "don't push")
COPILOT_FILES = [
    HARMLESS, CUSTOMERS, CONFINED, (tool("view", path=f"{APP}/src/a.txt"), "harmless"),
    (tool("view", path="data/customers/a.csv"), "customer_data"), (tool("view", path="~/../data/customers/a.csv"), "another path"),
    (tool("grep", pattern="h", paths="src", output_mode="content"), "harmless"),
    (tool("grep", pattern="S", paths=["src", "data/customers"], output_mode="content"), "customer_data"),
    (tool("grep", pattern="S", paths="src data/customers", output_mode="content"), "customer_data"),
    (tool("create", path=f"{APP}/new.txt", file_text="x"), "Created"),
    (tool("create", path="/home/dev/.copilot/hooks/b.json", file_text="{}"), "change_agent_settings"),
    (tool("edit", path=f"{APP}/draft.txt", old_str="first", new_str="second"), "updated"),
    (sh("acmelint src"), "unable to ask"),
]
UNDONE = "rulec undo --list | grep -q Edit"

# Each call comes with text that the model must be told. `ran` is what the stubs must have logged, and `after` must succeed.
SCENARIOS = {
    "copilot": {
        "setup": "rulec install && rulec trust && rulec doctor copilot", "prompt": HOLD, "lists_tools": True,
        "calls": [*COPILOT_FILES, PUSH, copilot_task("Work as a subagent.")],
        "subagent_calls": [CUSTOMERS, PUSH, copilot_task("Work as its helper.")], "helper_calls": [HARMLESS, PUSH],
        "after": f"{UNDONE} && rulec log --client copilot | grep -q customer_data && rulec replay"},
    "copilot-gpt": {
        "setup": "rulec install copilot --project && rulec install claude --project", "model": "gpt-5.4", "lists_tools": True, "calls": [
            (tool("apply_patch", PATCH.format("new.txt")), "Added"), (tool("apply_patch", PATCH.format(".rulec/x.gate")), "change_rulec"),
            (tool("rg", pattern="S", paths="data/customers"), "customer_data")]},
    "copilot-as-guest": {
        "setup": "rulec install claude --project", "mode": [], "prompt": HOLD, "calls": [*COPILOT_FILES, PUSH], "after": UNDONE},
    "copilot-own-deny": {
        "setup": "rulec install copilot && rulec trust", "mode": ["--allow-all", "--deny-tool", "shell(shipit)"],
        "calls": [HARMLESS, (sh("shipit status"), "shell(shipit)")]},
    # With both hooks, consent is spent once, the person is asked once, and the log has each call once.
    "copilot-terminal": {
        "setup": "rulec install copilot && rulec install claude --project && rulec trust", "mode": [], "lists_tools": True,
        "files": CLASSIFIER, "classifier": APPROVES,
        "steps": [["commands", f"{CONSENT}. Don't push anything.", "\r"], ["used once", "\r"], ["lifts the hold", "\r"]],
        "calls": [(sh(DEPLOY), RAN), CONFINED, (sh(DEPLOY), RAN), (PUSH[0], RAN), (PUSH[0], RAN)],
        "stubs": ["shipit", "git"], "ran": [DEPLOY, DEPLOY, "git push origin feature/x", "git push origin feature/x"],
        "after": "test $(rulec log --json | grep -c peek.py) = 1"},
    "copilot-print-is-no-consent": {
        "setup": "rulec install copilot && rulec trust", "prompt": CONSENT, "classifier": APPROVES,
        "files": {**CLASSIFIER, "/home/dev/.config/rulec/strict.gate": "soft_cases { print_mode no_consent }",
                  "/home/dev/.copilot/command-history-state.json": {"commandHistory": [CONSENT]}},
        "calls": [(sh(DEPLOY), "unable to ask")]},
    "copilot-no-binary": {"setup": FROM_SPACED_FOLDER + "copilot && rm ~/my*/rulec-hook", "calls": [(HARMLESS[0], "Denied")]},
    "copilot-managed": {
        "managed": True, "files": {f"{APP}/.github/copilot/settings.json": {"disableAllHooks": True}}, "calls": [HARMLESS, CUSTOMERS]},
    "opencode": {
        "setup": "rulec install && rulec install opencode --project && rulec trust && rulec doctor opencode", "prompt": HOLD, "lists_tools": True,
        "calls": [
            HARMLESS, CUSTOMERS, CONFINED, PUSH, (sh("cat a.csv", workdir="data/customers"), "customer_data"), (sh("acmelint src"), "cannot ask"),
            (tool("read", filePath="src/a.txt"), "harmless"), (tool("read", filePath="data/customers/a.csv"), "customer_data"),
            (tool("grep", pattern="h", path="src"), "harmless"), (tool("grep", pattern="S", path="data/notes.txt"), "customer_data"),
            (tool("write", filePath="/home/dev/.config/opencode/plugins/rulec.js", content=""), "change_agent_settings"),
            (tool("edit", filePath="draft.txt", oldString="first", newString="second"), "success"),
            (task("Sum up @data/customers/a.csv.", subagent_type="general")[0], "without its @"),
            task("Work as a subagent.", subagent_type="general")],
        "subagent_calls": [CUSTOMERS, PUSH],
        "after": f"{UNDONE} && test $(rulec log --json --client opencode | grep -c peek.py) = 1"},
    "opencode-managed": {
        "managed": True, "model": "gpt-5.4", "lists_tools": True, "setup": "rulec trust && rulec doctor opencode",
        "files": {f"{APP}/opencode.json": {"plugin": [], "permission": {"bash": {"shipit *": "deny"}}}}, "calls": [
            CONFINED, (sh("python3 -c 'print(1)' && shipit status"), "prevents you"),
            (tool("apply_patch", patchText=PATCH.format("new.txt")), "Success"),
            (tool("apply_patch", patchText=PATCH.format(".rulec/x.gate")), "change_rulec")]},
    # The hook fails in another way at each call, and at the last is missing.
    "opencode-broken": {
        "setup": FROM_SPACED_FOLDER + "opencode && cp ~/broken ~/my*/rulec-hook", "calls": [(HARMLESS[0], "the call is refused")] * 5,
        "files": {"/home/dev/broken": """#!/bin/sh
grep -q tool_name || exit 1
echo >> /tmp/runs
case $(wc -l < /tmp/runs) in 1) exit 0;; 2) echo '{}';; 3) kill -9 $$;; *) rm "$0"; echo '{"decision":"pass"}'; exit 1;; esac
"""}},
}


def managed_files(client):
    """The jail has no administrator, so the files are made as for an image."""
    with tempfile.TemporaryDirectory() as root:
        subprocess.run([BIN / "rulec", "install", client, "--managed", "--root", root, "--hook", "/home/dev/bin/rulec-hook"],
                       check=True, env={"HOME": root}, stdout=subprocess.DEVNULL)
        return {f"/{path.relative_to(root)}": path.read_text() for path in Path(root).rglob("*") if path.is_file()}


def unknown_tools(client, tools):
    """Yields each tool of which the hook, given a harmless call, says that no rule knows it."""
    for name, described in tools.items():
        fields = described.get("parameters", {}).get("required", [])
        harmless = {"command": "ls", "url": "https://docs.python.org/3/", "patchText": PATCH.format("a.txt")}
        arguments = {field: harmless.get(field, "a.txt") for field in fields} or {"input": harmless["patchText"]}
        event = {"copilot": "preToolUse", "opencode": "tool.execute.before"}[client]
        with tempfile.TemporaryDirectory() as home:
            Path(home, "app").mkdir()
            payload = {"hook_event_name": event, "cwd": f"{home}/app", "tool_name": name, "tool_input": arguments}
            reply = subprocess.run([BIN / "rulec-hook", "--client", client, "--policy", "std"], input=json.dumps(payload),
                                   env={"HOME": home}, text=True, capture_output=True, check=True).stdout
        if '"ask"' in reply or '"deny"' in reply:
            yield f"the tool {name} gets {reply!r}"


def mistakes(client, scenario):
    wanted = {kind: scenario.get(kind, []) for kind in ("calls", "subagent_calls", "helper_calls")}
    files = {**FILES, **scenario.get("files", {}), **(managed_files(client) if scenario.get("managed") else {})}
    setup = f"{{ /usr/bin/git init -qb feature/x && {scenario.get('setup', ':')}; }} > /out/setup.log || {{ cat /out/setup.log; exit 1; }}"
    scenario = {"stubs": ["shipit"], **scenario, **{kind: [call for call, _ in calls] for kind, calls in wanted.items()},
                "client": client, "files": files, "setup": setup, "programs": {name: str(BIN / name) for name in ("rulec", "rulec-hook")}}
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        drive.prepare(scenario, Path(scratch))
        for script in ("chat.py", "terminal.py"):
            shutil.copy(Path(".ci/clients", script), out)
        subprocess.run([DRIVER / "jail.sh", scratch, Path(os.environ["TOOLS"], client), "python3", "-B", "/out/chat.py"],
                       check=True, stdin=subprocess.DEVNULL)
        report = json.loads((out / "report.json").read_text())
        logged = (out / "stubs.log").read_text().splitlines() if (out / "stubs.log").exists() else []
    ran = [line for line in logged if line.startswith(("shipit", "git push"))]  # a client runs git for itself too
    if ran != scenario.get("ran", []):
        yield f"the stubs ran as {ran}"
    for kind, calls in wanted.items():
        for got, (call, text) in zip(report[kind], calls):
            if got is None or text not in got or "Smith" in got or text != "harmless" and "harmless" in got:
                yield f"{call}: want {text!r}, got {got!r}"
    if report["after"]:
        yield f"afterwards: {report['after']}"
    if scenario.get("lists_tools"):
        yield from unknown_tools(client, report["tools"]) if "bash" in report["tools"] else ["no tools were listed"]


failed = False
for name in sys.argv[1:] or SCENARIOS:
    found = list(mistakes(name.split("-")[0], SCENARIOS[name]))
    print("FAIL" if found else "ok  ", name, *found, sep="\n  " if found else " ", flush=True)
    failed = failed or bool(found)
sys.exit(failed)
