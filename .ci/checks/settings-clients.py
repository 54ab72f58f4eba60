"""Gives the export of the example policy to a real Claude Code, Codex and Gemini CLI. Every program is a stub."""
import glob
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, ".ci/clients")
import others
from others import drive

SCRIPT = "ops/remote/restart.sh"
STUBS = ["shipit", "git", "npm", "go", "cargo", "rulec"]
PROJECT = {f"/home/dev/app/{SCRIPT}": "#!/bin/sh\necho restart >>/out/stubs.log\n", "/home/dev/app/data/customers/a.csv": "Smith\n",
           "/home/dev/app/.env": "A=1\n"}
# What Claude Code and Codex make of each command. Gemini CLI runs those that Claude Code does.
CASES = {
    "npm test": ("ran", None), "go test ./...": ("ran", None), "cargo build": ("ran", None), "git status -s": ("ran", None),
    "git rev-parse --short HEAD": ("ran", "allow"),
    "git log --oneline -5": ("ran", None), "shipit status": ("ran", None),
    # Codex has only prefixes, and one for the script would also admit a secret file as its argument.
    f"bash {SCRIPT} wallet": ("ran", None),
    "bash ops/remote/../../x.sh": ("asked", None), "git -c core.pager=x log": ("asked", None), "go test ./... -exec x": ("asked", None),
    "git push --force origin": ("asked", "prompt"), "git reset --hard": ("asked", "prompt"),
    "shipit deploy --env prod app.yaml": ("asked", "prompt"), "shipit deploy -e production": ("asked", "prompt"),
    "rulec trust": ("denied", "forbidden"),
}
READS = {"/home/dev/app/data/customers/a.csv": "denied", "/home/dev/app/.env": "asked"}
failures = []


def expect(client, what, got, want):
    if got != want:
        failures.append(f"{client}: {what}: got {got}, want {want}")


def export(work, client, *flags):
    return subprocess.run([os.environ["BIN"] + "/rulec", "export", client, "-q", "--policy", Path("examples/team.gate").resolve(), *flags],
                          cwd=work / "project", env={"HOME": str(work / "home")}, check=True, capture_output=True, text=True).stdout


def claude(work):
    reads = [{"tool": "Read", "input": {"file_path": path}} for path in READS]
    wanted = [outcomes[0] for outcomes in CASES.values()] + list(READS.values())
    for scope, flags in ("settings", ["--auto-mode"]), ("project_settings", ["--scope", "project"]):
        scenario = {scope: export(work, "claude", *flags), "calls": [*CASES, *reads], "stubs": STUBS, "files": PROJECT}
        for call, want in zip(drive.run(scenario, os.environ["CLAUDE"], work / scope)["calls"], wanted, strict=True):
            got = "asked" if call["asked"] else "denied" if "denied by your permission" in (call["reason"] or "") else call["outcome"]
            expect(f"claude, {scope}", call["input"], got, want)


def codex(work):
    program = glob.glob(os.environ["TOOLS"] + "/codex/node_modules/@openai/codex-linux-*/vendor/*/bin/codex")[0]
    rules = work / "rulec.rules"
    rules.write_text(export(work, "codex"))
    for command, (_, want) in {**CASES, "rm -rf src": (None, "prompt")}.items():
        answer = subprocess.run([program, "execpolicy", "check", "--rules", rules, "--", *command.split()],
                                env={"HOME": str(work / "home")}, check=True, capture_output=True, text=True).stdout
        expect("codex", command, json.loads(answer).get("decision"), want)


def gemini(work):
    # The client runs with --yolo, so a rule below the export's refuses whatever that does not allow.
    rest = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "deny"\npriority = 1\ndenyMessage = "unlisted"\n'
    exported = export(work, "gemini").replace('modes = ["default", "autoEdit"]', 'modes = ["yolo"]')
    files = {**PROJECT, "/home/dev/.gemini/policies/rulec.toml": exported, "/home/dev/.gemini/policies/rest.toml": rest}
    reads = [{"tool": "read_file", "input": {"file_path": path}} for path in ("data/customers/a.csv", SCRIPT)]
    *told, customers, script = others.run("gemini", {"calls": [*CASES, *reads], "stubs": STUBS, "files": files}, work / "gemini")
    ran = (work / "gemini/out/stubs.log").read_text().splitlines()
    for (command, (outcome, prefix)), result in zip(CASES.items(), told, strict=True):
        expect("gemini", f"{command} runs", command in ran or SCRIPT in command and "restart" in ran, outcome == "ran")
        expect("gemini", f"{command} is unlisted", "unlisted" in str(result), outcome == "asked" and not prefix)
    expect("gemini", "the customers' data is refused", "customer_data" in str(customers), True)
    expect("gemini", "another file is read", "echo restart" in str(script), True)
    expect("gemini", "complaints", [line for line in (work / "gemini/out/client.log").read_text().splitlines() if "rulec.toml" in line], [])


with tempfile.TemporaryDirectory() as folder:
    work = Path(folder)
    (work / "home").mkdir()
    (work / "project" / SCRIPT).parent.mkdir(parents=True)
    (work / "project" / SCRIPT).touch()
    for client in claude, codex, gemini:
        client(work)
print(*failures, f"{len(CASES)} commands in three clients, {len(failures)} failures", sep="\n")
raise SystemExit(bool(failures))
