"""Runs inside the driver's jail: makes small projects, and runs their commands as the hook rewrites them."""
import json
import os
import signal
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

HOME = Path("/home/dev")
ENV = {
    "HOME": str(HOME), "LANG": "C.UTF-8", "PATH": f"{HOME}/bin:/opt/client/node_modules/.bin:/opt/client/go/bin:/usr/bin",
    "GOTOOLCHAIN": "local", "CGO_ENABLED": "0", "npm_config_offline": "true", "npm_config_update_notifier": "false",
}
NODE = {
    "package.json": json.dumps({
        "name": "app", "version": "1.0.0", "scripts": {"prepare": "husky", "test": "node --test", "dev": "node server.js"},
        "devDependencies": {"husky": "file:/opt/client/husky-9.1.7.tgz"},
    }),
    ".husky/pre-commit": "npm test\n", ".env": "GREETING=hello\n", ".gitignore": "node_modules\n.env\n",
    "a.test.js": "require('node:test')('adds', () => require('node:assert').equal(1 + 1, 2))\n",
    "server.js": "require('node:http').createServer((_, r) => r.end(require('node:fs').readFileSync('.env'))).listen(8123)\n",
}
# Each project's files, and its commands with what each must print.
PROJECTS = {
    "go": ({
        "go.mod": "module example.com/app\n\ngo 1.22\n", "main.go": 'package main\n\nfunc main() { println("it ran") }\n',
        "main_test.go": 'package main\n\nimport "testing"\n\nfunc TestMain(t *testing.T) { t.TempDir() }\n',
    }, [("go build ./... && go test ./...", "ok"), ("go run .", "it ran")]),
    "npm": (NODE, [("npm install", "added 1 package"), ("npm test", "pass 1")]),
    "pnpm": (NODE, [("pnpm install", "Done"), ("pnpm test", "pass 1")]),
    "pytest": ({"test_a.py": "def test_writes(tmp_path):\n    assert (tmp_path / 'a').write_text('a') == 1\n"}, [("pytest -q", "1 passed")]),
    "make": ({
        "a.c": '#include <stdio.h>\nint main(void) { return puts("it ran") < 0; }\n', "Makefile": "test: a\n\t./a\na: a.c\n\tcc -o a a.c\n",
    }, [("make test", "it ran")]),
    "cargo": ({
        "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/main.rs": "fn main() {}\n\n#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n",
    }, [("cargo build && cargo test", "1 passed")]),
}
failures = []


def start(project, command):
    """Starts a command that the hook must allow, and confine."""
    payload = {"hook_event_name": "PreToolUse", "cwd": str(project), "tool_name": "Bash", "tool_input": {"command": command}}
    hook = subprocess.run(["rulec-hook"], input=json.dumps(payload), text=True, env=ENV, cwd=project, capture_output=True, check=True)
    reply = json.loads(hook.stdout or "{}").get("hookSpecificOutput", {})
    if reply.get("permissionDecision") != "allow" or "updatedInput" not in reply:
        raise SystemExit(f"FAIL {command}: the hook said {hook.stdout}")
    return subprocess.Popen(["bash", "-c", reply["updatedInput"]["command"]], env=ENV, cwd=project, text=True, start_new_session=True,
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def require(what, holds, output=""):
    print("ok  " if holds else "FAIL", what, "" if holds else f"\n{output}", flush=True)
    if not holds:
        failures.append(what)


def placeholders(project):
    return [path.name for path in project.iterdir() if path.stat().st_mode & 0o1000]


for name, (files, commands) in PROJECTS.items():
    project = HOME / name
    for file, text in files.items():
        (project / file).parent.mkdir(parents=True, exist_ok=True)
        (project / file).write_text(text)
    subprocess.run(["git", "init", "-q", project], env=ENV, check=True, stderr=subprocess.DEVNULL)
    for command, wanted in commands:
        process = start(project, command)
        output = process.communicate(timeout=900)[0]
        require(f"{name}: {command}", process.returncode == 0 and wanted in output and not placeholders(project), output)

linked = os.stat(HOME / "pnpm/node_modules/husky/index.js").st_nlink > 1
require("pnpm links from its usual store", linked and (HOME / ".local/share/pnpm/store").is_dir())

# Hooks run the project's code, and put changes aside through git's folder.
(HOME / ".config/rulec").mkdir(parents=True, exist_ok=True)
(HOME / ".config/rulec/policy.gate").write_text('use std\nhard_deny vault { when read "~/vault/**" }\n')
HOOKS = {
    "husky": ("node_modules/.bin/husky", {
        ".husky/pre-commit": "lint-staged\n", ".lintstagedrc": '{"*.txt": "node format.js"}',
    }),
    "pre-commit": ("git config --unset core.hooksPath; pre-commit install", {
        ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n"
                                   "  - {id: check, name: check, entry: node format.js, language: system, files: none, always_run: true}\n",
    }),
}
FORMAT = """const fs = require('fs')
let seen = 'withheld'
try { seen = fs.readFileSync(process.env.HOME + '/va' + 'ult/key', 'utf8') } catch {}
fs.writeFileSync('/tmp/seen', seen)
"""
project = HOME / "npm"
(project / "format.js").write_text(FORMAT)
(HOME / "vault").mkdir()
(HOME / "vault/key").write_text("secret")
subprocess.run("git config user.name A; git config user.email a@example.com; echo 0 > a.txt; git add .; git commit -qm first",
               shell=True, env=ENV, cwd=project, check=True)
for name, (install, files) in HOOKS.items():
    for file, text in files.items():
        (project / file).write_text(text)
    subprocess.run(f"{install}; echo {name} >> a.txt; git add .; echo unstaged >> a.txt; rm -f /tmp/seen", shell=True, env=ENV, cwd=project, check=True)
    process = start(project, f"git commit -m {name}")
    output = process.communicate(timeout=120)[0]
    kept = (project / "a.txt").read_text().endswith("unstaged\n")
    require(f"{name}: its hook runs confined", process.returncode == 0 and kept and Path("/tmp/seen").read_text() == "withheld", output)

project = HOME / "pytest"
subprocess.run(["virtualenv", "-q", "--no-seed", "--system-site-packages", ".venv"], env=ENV, cwd=project, check=True)
output = start(project, "source .venv/bin/activate && which python && python -m pytest -q").communicate(timeout=120)[0]
require("an activated environment runs its tests", f"{project}/.venv/bin/python" in output and "1 passed" in output, output)

server, answer = start(HOME / "npm", "npm run dev"), b""
for _ in range(600):
    try:
        answer = urllib.request.urlopen("http://127.0.0.1:8123", timeout=10).read()
        break
    except OSError:
        time.sleep(0.1)
os.killpg(server.pid, signal.SIGTERM)
require("a dev server answers on localhost, with its .env", answer == b"GREETING=hello\n", server.communicate(timeout=60)[0])
sys.exit(bool(failures))
