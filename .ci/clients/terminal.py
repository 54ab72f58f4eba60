"""Runs a client in a terminal, and types as a person would."""
import os
import pty
import re
import select
import signal
import termios
import time

ESCAPE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)|.)")
# What a terminal answers when it is asked where its cursor is, and what kind it is.
ANSWERS = {"\x1b[6n": b"\x1b[1;1R", "\x1b[c": b"\x1b[?62c"}
PAUSE = 0.5  # keys that come faster are taken for pasted text


def squeezed(text):
    """A client may move the cursor in place of printing a blank."""
    return "".join(ESCAPE.sub("", text).split())


def run(argv, env, steps, finished, log, timeout):
    """For each step, waits until its text is shown and types its keys. Ends once `finished` is set."""
    pid, screen = pty.fork()
    if pid == 0:
        os.execvpe(argv[0], argv, {**env, "TERM": "xterm-256color"})
    termios.tcsetwinsize(screen, (60, 200))
    steps, shown, keys = list(steps), "", []
    end, next_key = time.monotonic() + timeout, 0
    while not finished.is_set() and time.monotonic() < end:
        if select.select([screen], [], [], 0.05)[0]:
            try:
                text = os.read(screen, 1 << 16).decode(errors="replace")
            except OSError:  # the client has ended
                break
            log.write(ESCAPE.sub("", text))
            shown += text
            for question, answer in ANSWERS.items():
                if question in text:
                    os.write(screen, answer)
        if not keys and steps and squeezed(steps[0][0]) in squeezed(shown):
            keys, next_key = steps.pop(0)[1:], time.monotonic() + PAUSE
        if keys and time.monotonic() > next_key:
            os.write(screen, keys.pop(0).encode())
            shown, next_key = "", time.monotonic() + PAUSE
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
