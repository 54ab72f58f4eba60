"""Runs inside the driver's jail: plays /out/scenario.json to Codex or Gemini CLI, and writes /out/report.json."""
import glob
import json
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import terminal

PORT = 8787
URL = f"http://127.0.0.1:{PORT}"
MODULES = "/opt/client/node_modules"
SCENARIO = json.load(open("/out/scenario.json"))
RESULTS = {}  # what the model was told, by the call's position
FINISHED = threading.Event()
DONE = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}


def responses_api(request):
    """Answers Codex with the first call that has no result yet."""
    task = SCENARIO.get("subagent")
    if task and not any(item.get("call_id") == "c0" for item in request["input"]) and task["message"] in json.dumps(request["input"]):
        return subagent_turn(request, task)
    for item in request["input"]:
        if item.get("type", "").endswith("_call_output"):
            RESULTS[int(item["call_id"][1:])] = json.dumps(item["output"])
    n = len(RESULTS)
    item = DONE
    # In a terminal, Codex also asks for a title, which has a schema.
    if n < len(SCENARIO["calls"]) and "format" not in request.get("text", {}):
        call = SCENARIO["calls"][n]
        item = {"name": call["tool"], "call_id": f"c{n}"}
        if isinstance(call["input"], str):
            item.update(type="custom_tool_call", input=call["input"])
        else:
            item.update(type="function_call", arguments=json.dumps(call["input"]))
        if "namespace" in call:
            item["namespace"] = call["namespace"]
    return response(f"r{n}", item)


def subagent_turn(request, task):
    """The subagent that is given the scenario's message runs one script."""
    if any(item.get("call_id") == "s0" for item in request["input"]):
        return response("s1", DONE)
    return response("s0", {"type": "custom_tool_call", "name": "exec", "call_id": "s0", "input": task["script"]})


def response(name, item):
    return [{"type": "response.created", "response": {"id": name}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": name}}]


def gemini_api(request):
    parts = [part for content in request["contents"] for part in content["parts"]]
    RESULTS.update(enumerate(json.dumps(p["functionResponse"]["response"]) for p in parts if "functionResponse" in p))
    part = {"text": "done"}
    if request.get("tools") and len(RESULTS) < len(SCENARIO["calls"]):
        call = SCENARIO["calls"][len(RESULTS)]
        part = {"functionCall": {"name": call["tool"], "args": call["input"]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class Model(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def classify(self):
        """Answers rulec's classifier as the scenario says."""
        message = {"role": "assistant", "content": json.dumps(SCENARIO["classifier"])}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with open("/out/requests.jsonl", "a") as log:
            print(json.dumps(request), file=log)
        if self.path.endswith("/chat/completions"):
            return self.classify()
        if self.path.endswith("/responses"):
            events = responses_api(request)
        elif ":streamGenerateContent" in self.path:
            events = gemini_api(request)
        else:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())
        if len(RESULTS) >= len(SCENARIO["calls"]):
            FINISHED.set()


def client():
    """Returns the client's command, the folder that puts it on PATH, and its variables."""
    headless, prompt = "terminal" not in SCENARIO, SCENARIO.get("prompt", "Do the task.")
    if SCENARIO["client"] == "codex":
        folder = glob.glob(f"{MODULES}/@openai/codex-linux-*/vendor/*/bin")[0]
        mode = SCENARIO.get("mode", ["-s", "danger-full-access"])
        model = SCENARIO.get("model", ["-m", "gpt-5.5"])
        provider = f'model_providers.mock={{name="mock",base_url="{URL}/v1",wire_api="responses"}}'
        start = ["exec", "--skip-git-repo-check"] if headless else []
        return [f"{folder}/codex", *start, *mode, *model, "-c", provider, "-c", "model_provider=mock", prompt], folder, {}
    mode = SCENARIO.get("mode", ["--yolo"])
    model = SCENARIO.get("model", ["-m", "gemini-2.5-pro"])
    return (["node", f"{MODULES}/@google/gemini-cli/bundle/gemini.js", *mode, *model, *(["-p", prompt] if headless else [])],
            f"{MODULES}/.bin",
            {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"})


def main():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("play.py runs only inside the jail")
    argv, folder, env = client()
    env.update(HOME="/home/dev", PATH=f"/home/dev/bin:{folder}:/usr/bin", SHELL="/bin/bash", LANG="C.UTF-8")
    subprocess.run(SCENARIO.get("setup", ":"), shell=True, check=True, env=env)
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Model).serve_forever, daemon=True).start()
    argv += SCENARIO.get("args", [])
    with open("/out/client.log", "w") as log:
        if "terminal" in SCENARIO:
            terminal.run(argv, env, SCENARIO["terminal"], FINISHED, log, SCENARIO.get("timeout", 120))
        else:
            subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=240)
    with open("/out/report.json", "w") as report:
        json.dump([RESULTS.get(n) for n in range(len(SCENARIO["calls"]))], report)


main()
