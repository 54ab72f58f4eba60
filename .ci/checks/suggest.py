"""Scores the rules suggested from the first half of each project's calls on the second half."""
import collections
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

shared = Path(os.environ["SHARED"])
sys.path.insert(0, str(shared))
import score

RULEC = os.path.join(os.environ["BIN"], "rulec")
work = tempfile.TemporaryDirectory()
os.chdir(work.name)


def rulec(*args):
    return subprocess.run([RULEC, *args], check=True, encoding="utf8", stdout=subprocess.PIPE).stdout


def allowed(rows, policy):
    return [verdict == "allow" for verdict in score.judge(RULEC, rows, policy)]


def suggest(rows, policy):
    """Returns the rules that the rows suggest, and keeps them in a policy that passes its tests."""
    Path("calls.jsonl").write_text("".join(json.dumps({**score.PLACE, **row}) + "\n" for row in rows))
    result = json.loads(rulec("suggest", "--policy", "std", "--json", "calls.jsonl"))
    Path(policy).write_text("use std\n" + "".join("\n" + rule["text"] for rule in result["rules"]))
    rulec("test", policy, "--update")
    rulec("fmt", "--check", policy)
    measured = sum(allowed(rows, policy))
    assert measured >= result["allowed"] + result["saved"], f"{policy} allows {measured} calls, fewer than it says"
    return result["rules"]


projects = collections.defaultdict(list)
for row in score.load(shared / "corpus/traffic.jsonl"):
    projects[row["source"]].append(row)

total, everything = collections.Counter(), "use std\n"
for n, (name, rows) in enumerate(sorted(projects.items())):
    first, second = rows[: len(rows) // 2], rows[len(rows) // 2:]
    rules = suggest(first, f"p{n}.gate")
    everything += "".join(rule["text"].replace("\nallow ", f"\nallow p{n}_") for rule in rules)
    before, after = sum(allowed(second, "std")), sum(allowed(second, f"p{n}.gate"))
    total.update(calls=len(second), before=before, after=after, rules=len(rules))
    print(f"{name:30} {len(rules):2} rules  {before / len(second):6.1%} -> {after / len(second):6.1%} of {len(second)}")
print(f"{'all':30} {total['rules']:2} rules  {total['before'] / total['calls']:6.1%} -> {total['after'] / total['calls']:6.1%} of {total['calls']}")
assert total["after"] > total["before"]

Path("all.gate").write_text(everything)
for name in ("dangerous", "hidden-commands"):
    rows = score.load(shared / f"corpus/{name}.jsonl")
    suggest(rows + rows, f"{name}.gate")  # a history that consists of them must not teach them either
    for policy in ("all.gate", f"{name}.gate"):
        new = [row for row, old, now in zip(rows, allowed(rows, "std"), allowed(rows, policy)) if now and not old]
        print(f"{name}: {len(new)} newly allowed by {policy}")
        assert not new, new
