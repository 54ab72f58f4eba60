"""Runs a real OpenTelemetry Collector on loopback, with examples/collector.yaml."""
import contextlib
import os
import socket
import subprocess
import time


def wait_until(what, holds):
    deadline = time.monotonic() + 90
    while not holds():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.1)
    print("ok  ", what)


class Collector:
    def __init__(self, events):
        self.events = events
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.endpoint = f"http://127.0.0.1:{self.port}"

    def listens(self):
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0

    @contextlib.contextmanager
    def running(self, *args):
        env = {"RULEC_LISTEN": f"127.0.0.1:{self.port}", "RULEC_EVENTS": str(self.events)}
        command = [os.environ["COLLECTOR"], "--config", "examples/collector.yaml", *args]
        process = subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL)
        try:
            wait_until("the Collector listens", self.listens)
            yield
        finally:
            process.terminate()
            process.wait()
