"""Does as examples/company/README.md says, on two simulated machines. Agents' commands are judged, never run."""
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from collector import Collector, wait_until

BIN = Path(os.environ["BIN"])
temp = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)  # the last sender may still be at work
work = Path(temp.name)
collector = Collector(work / "events/events.jsonl")
collector.events.parent.mkdir()
TOKEN = "never-leaves-the-laptop"
REPOSITORY = "git.example.com/acme/monorepo"


def run(*command, cwd=work, home=work / "admin", status=0, stdin=""):
    home.mkdir(parents=True, exist_ok=True)
    env = {"HOME": str(home), "PATH": f"{BIN}:/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(command, cwd=cwd, env=env, input=stdin, text=True, capture_output=True)
    assert done.returncode == status, done
    return done.stdout


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def commit(repository, key=None):
    run("git", "init", "-q", "-b", "main", cwd=repository)
    run("git", "add", ".", cwd=repository)
    settings = ["-c", "user.name=admin", "-c", "user.email=admin@example.com", "-c", "gpg.format=ssh"]
    run("git", *settings, "commit", "-qm", "Change", *([f"-S{work / key}"] if key else []), cwd=repository)
    return run("git", "rev-parse", "HEAD", cwd=repository).strip()


class Machine:
    """A host name, an /etc and one person, whose agent works in a clone of the monorepo."""

    def __init__(self, name, person, group, remote):
        self.name, self.root, self.calls = name, work / name, 0
        self.home = self.root / "home" / person
        self.project, self.transcript = self.home / "monorepo", self.home / "transcript.jsonl"
        write(self.root / "etc/passwd", f"{person}:x:1000:1000::{self.home}:/bin/sh\n")
        write(self.root / "etc/group", f"{group}:x:1000:{person}\nnogroup:x:65534:\n")
        write(self.home / ".kube/config", "current-context: staging\ncontexts: [{name: staging}, {name: prod}]\n")
        write(self.project / "exports/customers/march.csv", "name\n")
        write(self.transcript, "")
        commit(self.project)
        run("git", "remote", "add", "origin", remote, cwd=self.project)
        run("git", "worktree", "add", "-q", "../fix", cwd=self.project)

    def enter(self, *options):
        return ["bwrap", "--dev-bind", "/", "/", "--unshare-uts", "--hostname", self.name, *options]

    def as_root(self, *args, status=0):
        return run(*self.enter(), "rulec", *args, "--root", self.root, home=self.root / "root", status=status)

    def as_person(self, *command, cwd=None, stdin=""):
        account = ["--unshare-user", "--uid", "1000", "--gid", "1000", "--ro-bind", self.root / "etc", "/etc"]
        return run(*self.enter(*account), *command, cwd=cwd or self.project, home=self.home, stdin=stdin)

    def hook(self, event, cwd, **fields):
        payload = {"hook_event_name": event, "session_id": self.name, "transcript_path": str(self.transcript),
                   "permission_mode": "default", "cwd": str(cwd), **fields}
        return self.as_person("rulec-hook", cwd=cwd, stdin=json.dumps(payload))

    def call(self, command, want, folder="monorepo", approved=None):
        self.calls += 1
        call_id = f"{self.name}-{self.calls}"
        reply = self.hook("PreToolUse", self.home / folder, tool_name="Bash", tool_use_id=call_id, tool_input={"command": command})
        got = json.loads(reply)["hookSpecificOutput"]["permissionDecision"] if reply.strip() else "left"
        assert got == want, (self.name, command, reply)
        print(f"ok   {self.name}: {want:5} {command}")
        if approved is not None:
            self.answer(call_id, approved)

    def answer(self, call_id, approved):
        """Records a person's answer as Claude Code does. The hook reads it at their next prompt."""
        decision = {"decision": "accept", "source": "user_temporary"} if approved else {"decision": "reject", "source": "user_reject"}
        result = {"type": "tool_result", "tool_use_id": call_id, "content": "", "is_error": not approved}
        with self.transcript.open("a") as transcript:
            print(json.dumps({"type": "user", "message": {"content": [result]}, "permissionDecision": decision}, separators=(",", ":")), file=transcript)
        self.hook("UserPromptSubmit", self.project, prompt="Go on.")


def report(*args):
    return json.loads(run("rulec", "replay", "--json", collector.events.parent, *args))


def attention():
    """The machines that the report singles out, each with whether its policy is old and how its last update ended."""
    machines = report()["fleet"]["machines"]
    return {m["name"]: (m["old_policy"], m["last_update"]["outcome"]) for m in machines if m["old_policy"] or m["last_update"]["refused"]}


source = work / "agent-policy"
shutil.copytree("examples/company", source)
for command in ("fmt --check policy", "check --strict policy", "test policy --mutate=conditions"):
    run("rulec", *command.split(), cwd=source)
print("ok   the example is formatted, has no warning, and its cases notice the loss of each condition")

settings = source / "policy/company.gate"
shipped = 'telemetry { endpoint "https://otel.example.com:4318" }'
assert shipped in settings.read_text()
settings.write_text(settings.read_text().replace(shipped, f'telemetry {{ endpoint "{collector.endpoint}" interval "200ms" }}'))
for key in ("admin.key", "stranger.key"):
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
first = "1-" + commit(source, "admin.key")[:12]

web = Machine("web-laptop", "developer", "web", f"https://developer:{TOKEN}@{REPOSITORY}.git")
data = Machine("data-laptop", "analyst", "data", "git@" + REPOSITORY.replace("/", ":", 1))
QUERY = "psql -h warehouse.example.com -c 'select count(*) from orders'"

with collector.running():
    for machine in (web, data):
        machine.as_root("fleet", "follow", f"git+file://{source}//policy@main", "--signers", "admin.key.pub")
        assert first in machine.as_root("fleet", "update")
    web.call("kubectl rollout restart deployment/web", "allow")
    web.call("kubectl --context prod delete pod web-0", "ask", approved=True)
    web.call("kubectl --context staging --cluster prod delete pod web-0", "ask", approved=False)
    web.call("cat exports/customers/march.csv", "deny", folder="fix")
    web.call('aws --profile staging s3 cp "s3://$BUCKET/march.csv" .', "ask")  # a hard_deny that may match
    web.call("npm install --registry https://registry.example.org", "deny")
    web.call(QUERY, "ask", approved=True)
    data.call(QUERY, "allow")
    data.call("cat ../fix/exports/customers/march.csv", "deny")

    # An update brings in another team's pack. One machine is asleep, and misses it.
    write(work / "platform/deploy/freeze.gate", 'hard_deny freeze { when run shipit matches "shipit" ignores "ls" }\n')
    commit(work / "platform")
    write(source / "policy/packs.gate", f'use "git+file://{work}/platform//deploy@main"\n')
    run("rulec", "update", "policy", cwd=source)
    good = commit(source, "admin.key")
    second = "2-" + good[:12]
    assert second in web.as_root("fleet", "update")
    web.call("shipit deploy", "deny")
    data.call("shipit deploy", "left")
    wait_until("the report has the calls", lambda: report()["calls"] == web.calls + data.calls)
    assert attention() == {"data-laptop": (True, "updated")}, attention()

# Someone else signs the rules on data away while the Collector is down. The refusal is reported later.
(source / "policy/data.gate").unlink()
commit(source, "stranger.key")
data.as_root("fleet", "update", status=1)

with collector.running():
    for machine in (web, data):
        assert "Refused commit" in machine.as_root("fleet", "update", status=1)
    data.call("cat exports/customers/march.csv", "deny")
    # A sender that has lost its place sends everything again.
    web.as_person("rulec", "telemetry")
    for cursor in web.home.glob(".local/state/rulec/log/*.sent"):
        cursor.unlink()
    for machine in (web, data):
        machine.as_person("rulec", "telemetry")

page = work / "report.html"
whole = report("--since", "7d", "--html", page)
fleet = whole["fleet"]
print(run("rulec", "replay", collector.events))


def by(kind):
    return {g["name"]: (g["calls"], g["refused"], g["asked"], g["approval_rate"]) for g in fleet[kind]}


assert whole["verdicts"] == {"allow": 2, "unknown": 1, "soft_deny": 0, "ask": 4, "hard_deny": 5} and not whole["damaged"], whole
assert whole["calls"] == sum(day["calls"] for day in fleet["days"]) == 12 and fleet["duplicates"] >= web.calls, whole
assert by("repositories") == {REPOSITORY: (12, 5, 4, 2 / 3)}, fleet
assert by("people") == {"developer": (8, 3, 4, 2 / 3), "analyst": (4, 2, 0, None)}, fleet
assert by("policy_versions") == {first: (11, 4, 4, 2 / 3), second: (1, 1, 0, None)}, fleet
for rule, want in {"production": (2, 0, 2, 0.5), "customer_exports": (4, 3, 1, None), "deploy/freeze": (1, 1, 0, None)}.items():
    assert by("rules")[rule] == want, (rule, fleet)
assert attention() == {"data-laptop": (True, "unsigned"), "web-laptop": (False, "unsigned")}, attention()
assert all(text in page.read_text() for text in (REPOSITORY, "analyst", "data-laptop", "no good signature"))
assert TOKEN not in collector.events.read_text()
print("ok   the report counts each call once, and names both machines")

# Once the branch is put back, no machine is left in the report's list.
run("git", "reset", "-q", "--hard", good, cwd=source)
with collector.running():
    for machine in (web, data):
        assert second in machine.as_root("fleet", "update")
assert attention() == {}, attention()
print("ok   both machines are current again")
