"""Calls the hook while a Collector runs, is down, and runs again. Every decision must arrive."""
import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from collector import Collector, wait_until

temp = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)  # the last sender may still be at work
work = Path(temp.name)
collector = Collector(work / "events.jsonl")
env = {"HOME": str(work)}
policy = work / "team.gate"
policy.write_text(f'use std\ntelemetry {{\n  endpoint "{collector.endpoint}"\n  interval "500ms"\n}}\n')


def hook(n):
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_use_id": str(n), "permission_mode": "default",
               "cwd": "/srv/app", "tool_name": "Bash", "tool_input": {"command": "rm -rf /" if n % 2 else "ls docs"}}
    subprocess.run([os.path.join(os.environ["BIN"], "rulec-hook"), "--policy", policy], env=env, check=True, text=True,
                   input=json.dumps(payload), stdout=subprocess.PIPE)


def hooks(numbers):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(hook, numbers))


def events():
    lines = collector.events.read_text().split("\n")[:-1]
    return [{a["key"]: next(iter(a["value"].values())) for a in record["attributes"]}
            for line in lines for source in json.loads(line)["resourceLogs"] for scope in source["scopeLogs"] for record in scope["logRecords"]]


def delivered(count):
    return {event["tool_use_id"] for event in events()} == {str(n) for n in range(count)}


with collector.running():
    hook(0)
    hooks(range(1, 100))
    wait_until("100 events have arrived", lambda: delivered(100))
hooks(range(100, 200))
wait_until("a delivery has failed", lambda: "failure" in next(work.glob(".local/state/rulec/log/*.sent")).read_text())
with collector.running():
    hook(200)
    wait_until("the 100 events of the outage have arrived too", lambda: delivered(201))

print(f"{len(events())} events for 201 decisions")
for event in events():
    want = ("reject", "hard_deny") if int(event["tool_use_id"]) % 2 else ("accept", "allow")
    assert (event["decision"], event["tier"]) == want, event
    assert (event["event.name"], event["source"], event["permission_mode"]) == ("tool_decision", "hook", "default"), event
    assert "rm -rf" not in str(event) and "ls docs" not in str(event), event


def rulec(*args):
    return subprocess.run([os.path.join(os.environ["BIN"], "rulec"), *args], env=env, check=True, stdout=subprocess.PIPE).stdout


# The same decisions are sent ten times over, to exporters that write them in each way and rotate after a megabyte.
FORMS = {"rotated": {"rotation": {"max_megabytes": 1}}, "zstd": {"compression": "zstd"}, "proto": {"format": "proto"},
         "proto-zstd": {"format": "proto", "compression": "zstd", "rotation": {"max_megabytes": 1}}}
for gate in ("-exporter.file.nativeCompression", "+exporter.file.nativeCompression"):
    out = Path(tempfile.mkdtemp(dir=work))
    exporters = {f"file/{name}": {"path": str(out / name / "events.out"), "create_directory": True, **form} for name, form in FORMS.items()}
    (out / "more.yaml").write_text(json.dumps({"exporters": exporters, "service": {"pipelines": {"logs": {"exporters": list(exporters)}}}}))
    with collector.running("--config", out / "more.yaml", f"--feature-gates={gate}"):
        for _ in range(10):
            next(work.glob(".local/state/rulec/log/*.sent")).unlink()
            rulec("telemetry", "--policy", policy)
    assert len(list((out / "rotated").iterdir())) > 1
    for name in FORMS:
        report = json.loads(rulec("replay", "--json", out / name))
        got = report["calls"], report["verdicts"]["hard_deny"], report["damaged"]
        assert got == (201, 100, 0) and report["fleet"]["duplicates"] >= 201, (name, gate, report)
        print(f"ok   replay counts each decision once in {name} files, with {gate}")
