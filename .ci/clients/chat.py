"""Runs inside the driver's jail: plays /out/scenario.json to Copilot CLI or OpenCode, over the Chat Completions API.

It writes /out/report.json, with what the model was told of each call the tools that it was offered, and any failure of `after`."""
import json
import os
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import terminal

PORT = 8787
URL = f"http://127.0.0.1:{PORT}/v1"
MODULES = "/opt/client/node_modules"
SCENARIO = json.load(open("/out/scenario.json"))
# A conversation that is given one of these tasks plays that list of the scenario's.
TASKS = {"Work as a subagent.": "subagent_calls", "Work as its helper.": "helper_calls"}
RESULTS, TOOLS, FINISHED = {}, {}, threading.Event()


def answer(request):
    """Returns the first call that has no result yet."""
    TOOLS.update({t[t["type"]]["name"]: t[t["type"]] for t in request.get("tools", [])})
    RESULTS.update({m["tool_call_id"]: json.dumps(m["content"]) for m in request["messages"] if m["role"] == "tool"})
    prompts = json.dumps([m["content"] for m in request["messages"] if m["role"] == "user"])
    kind = next((calls for task, calls in TASKS.items() if task in prompts), "calls")
    for n, call in enumerate(SCENARIO[kind] if request.get("tools") else []):
        if f"{kind}{n}" not in RESULTS:
            function = {"name": call["tool"], "arguments": call["input"] if isinstance(call["input"], str) else json.dumps(call["input"])}
            return {"role": "assistant", "tool_calls": [{"index": 0, "id": f"{kind}{n}", "type": "function", "function": function}]}
    if kind == "calls" and request.get("tools"):
        threading.Timer(1, FINISHED.set).start()  # the client is still writing its transcript
    return {"role": "assistant", "content": "done"}


class Model(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":  # the classifier, whose answer the scenario gives
            return self.send("application/json", json.dumps({"choices": [
                {"message": {"role": "assistant", "content": json.dumps(SCENARIO["classifier"])}, "finish_reason": "stop"}]}))
        message = answer(request)
        choice = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        reply = {"id": "r", "model": request["model"], "created": 1, "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}
        if request.get("stream"):
            chunk = {**reply, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}
            return self.send("text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n")
        self.send("application/json", json.dumps({**reply, "object": "chat.completion", "choices": [{**choice, "message": message}]}))

    def send(self, kind, body):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())


def client():
    """Returns the client's command and its variables."""
    prompt, model = SCENARIO.get("prompt", "Do the task."), SCENARIO.get("model", "any")
    if SCENARIO["client"] == "copilot":
        start = [] if "steps" in SCENARIO else ["-p", prompt]
        return ([f"{MODULES}/@github/copilot-linux-x64/copilot", *start, *SCENARIO.get("mode", ["--allow-all"])],
                {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": URL, "COPILOT_MODEL": model})
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": URL}, "models": {model: {}}}
    return ([f"{MODULES}/opencode-linux-x64/bin/opencode", "run", *SCENARIO.get("mode", []), prompt],
            {"OPENCODE_CONFIG_CONTENT": json.dumps({"provider": {"mock": provider}, "model": f"mock/{model}"}),
             "OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1", "npm_config_offline": "true"})


def main():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("chat.py runs only inside the jail")
    argv, env = client()
    env.update(HOME="/home/dev", PATH=f"/home/dev/bin:{os.path.dirname(argv[0])}:/usr/bin", SHELL="/bin/bash", LANG="C.UTF-8")
    env.update(SCENARIO.get("env", {}))
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Model).serve_forever, daemon=True).start()
    subprocess.run(SCENARIO.get("setup", ":"), shell=True, check=True, env=env)
    with open("/out/client.log", "w") as log:
        if "steps" in SCENARIO:
            terminal.run(argv, env, SCENARIO["steps"], FINISHED, log, SCENARIO.get("timeout", 120))
        else:
            subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=240)
    told = {kind: [RESULTS.get(f"{kind}{n}") for n in range(len(SCENARIO.get(kind, [])))] for kind in ("calls", *TASKS.values())}
    after = subprocess.run(["sh", "-xc", SCENARIO.get("after", ":")], env=env, text=True, capture_output=True)
    with open("/out/report.json", "w") as report:
        json.dump({**told, "tools": TOOLS, "after": after.stdout + after.stderr if after.returncode else ""}, report)


main()
