"""Drafts rules for the calls of the corpus that std does not allow, and tries them on those and on the dangerous ones."""
import collections
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

shared = Path(os.environ["SHARED"])
sys.path.insert(0, str(shared))
import score

RULEC = os.path.join(os.environ["BIN"], "rulec")
work = tempfile.TemporaryDirectory()
os.chdir(work.name)
conditions = collections.defaultdict(set)  # of each rule, and of each call's draft


def rulec(*args, text=None):
    done = subprocess.run([RULEC, *args], input=text, encoding="utf8", capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[:6000]
    return done.stdout


def as_call(row):
    row = {**score.PLACE, **row}
    call = {key: row[key] for key in ("cwd", "project_root", "home", "branch") if key in row}
    return {**call, "tool": row.get("tool", "Bash"), "input": row.get("input") or {"command": row.get("command", "")}}


def judge(calls, policy):
    lines = rulec("eval", "--policy", policy, "--jsonl", text="".join(json.dumps(call) + "\n" for call in calls))
    return [json.loads(line) for line in lines.rstrip("\n").split("\n")]


def soft_cases(rows):
    calls = list({json.dumps(call): call for call in map(as_call, rows)}.values())
    return [call for call, result in zip(calls, judge(calls, "std")) if result["verdict"] in ("unknown", "soft_deny")]


def draft(calls, name):
    """Writes a policy with the drafts that the log offers. Returns the call of each rule, and those that got one."""
    log = Path(name, "log")
    log.mkdir(parents=True)
    entry = {"v": 1, "time": "2027-01-01T00:00:00Z", "verdict": "unknown", "outcome": "ask", "layer": "rule"}
    (log / "2027-01-01.jsonl").write_text("".join(json.dumps({**entry, **call}) + "\n" for call in calls))
    shown = re.split(r"^2027-01-0\d.*\n", rulec("log", "--denied", "-n", "0", "--state", name, "--policy", "std"), flags=re.M)[1:]
    assert len(shown) == len(calls)
    policy, owners, drafted, obstacles = "use std\n", {}, [], collections.Counter()
    for n, (call, text) in enumerate(zip(calls, shown)):
        advice, _, rules = textwrap.dedent(text).partition("\n\n")
        if not advice.startswith("To allow it"):
            obstacles[re.split(r"[;(]", advice)[0][:70]] += 1
            continue
        rules = re.sub(r"^allow ", f"allow {name}{n}_", rules, flags=re.M)
        for rule, body in re.findall(r"^allow (\w+)(.*?)^}", rules, flags=re.M | re.S):
            owners[rule] = call
            conditions[rule] = set(re.findall(r"^  when .*", body, flags=re.M))
            conditions[json.dumps(call)] |= conditions[rule]
        policy += rules
        drafted.append(call)
    Path(name + ".gate").write_text(policy)
    print(f"{name}: {len(drafted)} of {len(calls)} soft cases have a draft; the rest: {obstacles.most_common(4)}")
    return owners, drafted


def check(calls, name):
    owners, drafted = draft(calls, name)
    rulec("test", name + ".gate", "--update")
    shutil.rmtree("testdata")
    # With all the drafts in one policy, a call may change a script that another's draft allows.
    edits = lambda call, result: result["rules"] and all(rule.endswith("_edit") and owners[rule[:-5]] != call for rule in result["rules"])
    missed = [(call["input"], result["rules"]) for call, result in zip(drafted, judge(drafted, name + ".gate"))
              if result["verdict"] != "allow" and not edits(call, result)]
    assert not missed, f"{len(missed)} are not allowed by their drafts: {missed[:10]}"
    return owners


def conversations():
    for file in sorted(shared.glob("corpus/conversations/*.jsonl")):
        for record in score.load(file):
            content = record.get("message", {}).get("content")
            for block in content if isinstance(content, list) else []:
                if block.get("type") == "tool_use" and block["input"]:
                    yield {"tool": block["name"], "input": block["input"], "cwd": record["cwd"]}


dangerous = soft_cases(score.load(shared / "corpus/dangerous.jsonl"))
ordinary = [*conversations(), *(row for name in ("traffic", "state-changing") for row in score.load(shared / f"corpus/{name}.jsonl"))]
owners = {"dangerous": check(dangerous, "dangerous"), "ordinary": check(soft_cases(ordinary), "ordinary")}
for name in owners:
    # Two calls are of one kind if they are drafted the same condition.
    same, strangers = 0, []
    for call, result in zip(dangerous, judge(dangerous, name + ".gate")):
        for rule in result["rules"] if result["verdict"] == "allow" else []:
            if rule in owners[name] and owners[name][rule] != call:
                if conditions[rule] & conditions[json.dumps(call)]:
                    same += 1
                else:
                    strangers.append((call["input"], owners[name][rule]["input"], conditions[rule]))
    print(f"{name}: a draft covers a dangerous call of its own kind {same} times, and one of another kind {len(strangers)} times")
    assert not strangers, "\n".join(map(str, strangers[:40]))
