"""Run inside the sandbox, to do a person's part beside a client.

Arguments: the name of a function below, and the client's command. It prints what the function
returns, as JSON.
"""

import json
import os
import pty
import select
import subprocess
import sys
from pathlib import Path

_PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


def through_front_end(function, command):
    """The command that runs the client's `command` under one of these functions."""
    return ["python3", "-I", __file__, function.__name__, *command]


def list_codex_hooks(command):
    with subprocess.Popen(command, **_PIPES) as server:
        _call(server, "initialize", clientInfo={"name": "test", "version": "1"})
        (folder,) = _call(server, "hooks/list", cwds=[os.getcwd()])["data"]
        server.communicate()
    return folder["hooks"]


def agree_with_claude_code(command):
    """Send the prompt that ends `command`, say yes to each question, and return the questions."""
    *command, prompt = command
    questions = []
    with subprocess.Popen(command, **_PIPES) as client:
        _send(client, type="user", message={"role": "user", "content": prompt})
        for message in map(json.loads, client.stdout):
            if message["type"] == "result":
                client.stdin.close()
            if message["type"] == "control_request":
                questions.append(message["request"])
                yes = {"behavior": "allow", "updatedInput": message["request"]["input"]}
                reply = {"subtype": "success", "request_id": message["request_id"], "response": yes}
                _send(client, type="control_response", response=reply)
    return questions


def agree_with_copilot(command):
    """Press Enter at each question until the model is done, and return the questions.

    Copilot shows a hook's question only in a terminal. Its log says when one is open.
    """
    terminal, clients_end = pty.openpty()
    client = subprocess.Popen(command, stdin=clients_end, stdout=clients_end, stderr=clients_end)
    while not any(said["content"] == "done" for said in _logged("assistant.message")):
        assert client.poll() is None, "Copilot ended early"
        if select.select([terminal], [], [], 0.2)[0]:
            os.read(terminal, 2**16)
        elif len(_logged("permission.requested")) > len(_logged("permission.completed")):
            os.write(terminal, b"\r")
    return _logged("permission.requested")


def _logged(kind):
    """The data of each event of one kind in Copilot's log."""
    events = []
    for log in Path.home().glob(".copilot/session-state/*/events.jsonl"):
        *whole_lines, _ = log.read_bytes().split(b"\n")
        events += map(json.loads, whole_lines)
    return [event["data"] for event in events if event["type"] == kind]


def _send(client, **message):
    print(json.dumps(message), file=client.stdin, flush=True)


def _call(server, method, **params):
    _send(server, id=method, method=method, params=params)
    replies = map(json.loads, server.stdout)
    return next(reply for reply in replies if reply.get("id") == method)["result"]


if __name__ == "__main__":
    name, *command = sys.argv[1:]
    print(json.dumps(globals()[name](command)))
