"""Calls the hook while a Collector runs, is down, and runs again. Every decision must arrive."""
import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

temp = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)  # the last sender may still be at work
work = Path(temp.name)
with socket.socket() as probe:
    probe.bind(("127.0.0.1", 0))
    port = probe.getsockname()[1]
env = {"HOME": str(work), "RULEC_LISTEN": f"127.0.0.1:{port}", "RULEC_EVENTS": str(work / "events.jsonl")}
policy = work / "team.gate"
policy.write_text(f'use std\ntelemetry {{\n  endpoint "http://127.0.0.1:{port}"\n  interval "500ms"\n}}\n')


def wait_until(what, holds):
    deadline = time.monotonic() + 90
    while not holds():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.1)
    print("ok  ", what)


def listening():
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def collector():
    process = subprocess.Popen([os.environ["COLLECTOR"], "--config", "examples/collector.yaml"], env=env, stderr=subprocess.DEVNULL)
    try:
        wait_until("the Collector listens", listening)
        yield
    finally:
        process.terminate()
        process.wait()


def hook(n):
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_use_id": str(n), "permission_mode": "default",
               "cwd": "/srv/app", "tool_name": "Bash", "tool_input": {"command": "rm -rf /" if n % 2 else "ls docs"}}
    subprocess.run([os.path.join(os.environ["BIN"], "rulec-hook"), "--policy", policy], env=env, check=True, text=True,
                   input=json.dumps(payload), stdout=subprocess.PIPE)


def hooks(numbers):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(hook, numbers))


def events():
    lines = (work / "events.jsonl").read_text().split("\n")[:-1]
    return [{a["key"]: next(iter(a["value"].values())) for a in record["attributes"]}
            for line in lines for source in json.loads(line)["resourceLogs"] for scope in source["scopeLogs"] for record in scope["logRecords"]]


def delivered(count):
    return {event["tool_use_id"] for event in events()} == {str(n) for n in range(count)}


with collector():
    hook(0)
    hooks(range(1, 100))
    wait_until("100 events have arrived", lambda: delivered(100))
hooks(range(100, 200))
wait_until("a delivery has failed", lambda: "failure" in next(work.glob(".local/state/rulec/log/*.sent")).read_text())
with collector():
    hook(200)
    wait_until("the 100 events of the outage have arrived too", lambda: delivered(201))

print(f"{len(events())} events for 201 decisions")
for event in events():
    want = ("reject", "hard_deny") if int(event["tool_use_id"]) % 2 else ("accept", "allow")
    assert (event["decision"], event["tier"]) == want, event
    assert (event["event.name"], event["source"], event["permission_mode"]) == ("tool_decision", "hook", "default"), event
    assert "rm -rf" not in str(event) and "ls docs" not in str(event), event
