"""Run a real client with no network but a scripted model.

Each run re-executes this file in a new network namespace (loopback only), starts the model there,
and launches the client with a scratch home and an environment built from nothing. Linux only;
needs `unshare` and `ip` (iproute2). It proves what a model is shown and what is blocked, not what
a model would choose.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scripted_model import ScriptedModel

SYSTEM_PATH = "/usr/bin:/bin"
NOBODY = 65534
# Where a request has the text for the model, in each API.
_TEXT_KEYS = ("system", "messages", "instructions", "input", "systemInstruction", "contents")


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


@dataclass
class Run:
    requests: list  # bodies of the agent-loop requests, in order
    side_requests: list  # all other traffic: {"path", "body"}
    returncode: int
    stdout: str
    stderr: str
    home: str

    def text(self, index=-1):
        """All the text the model was shown in one request (tool schemas aside)."""
        request = self.requests[index]
        return "\n".join(strings_in([request.get(key) for key in _TEXT_KEYS]))


def path_of(folder):
    return str(folder if isinstance(folder, str | Path) else folder.root)


def isolated(command, folder, home, env, *, script=(), timeout=180):
    """Run a client with no network but the mock, whose address replaces "{mock}" anywhere."""
    job = {
        "command": [str(word) for word in command],
        "folder": path_of(folder),
        "env": {"PATH": SYSTEM_PATH, "HOME": str(home), "TMPDIR": str(home), **env},
        "script": list(script),
        "timeout": timeout,
        "uid": os.geteuid(),
    }
    lent = []
    if job["uid"] == 0 and "bypassPermissions" in job["command"]:
        here = Path(job["folder"])
        lent = [home, next((up for up in [here, *here.parents] if (up / ".git").exists()), here)]
        subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", *lent], check=True)
        job["uid"] = NOBODY
    inner = subprocess.run(
        [shutil.which("unshare"), "-rn" if os.geteuid() else "-n", sys.executable, __file__],
        text=True,
        input=json.dumps(job),
        capture_output=True,
        env={"PATH": SYSTEM_PATH + ":/usr/sbin:/sbin"},
    )
    if lent:
        subprocess.run(["chown", "-hR", "0:0", *lent], check=True)
    if inner.returncode:
        raise RuntimeError("harness failed: " + inner.stderr)
    return Run(**json.loads(inner.stdout), home=str(home))


def _inner(job):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    links = json.loads(subprocess.check_output(["ip", "-j", "link", "show", "up"]))
    if [link["ifname"] for link in links] != ["lo"]:
        sys.exit("refusing to run: an interface other than loopback is up")
    server = ScriptedModel(job["script"])
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = server.address
    if job["uid"] == NOBODY:
        as_user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    else:
        # Making the namespace mapped an ordinary user to root; give them their own id back.
        as_user = ["unshare", f"--map-user={job['uid']}"] if job["uid"] else []
    client = subprocess.Popen(
        [*as_user, *(word.replace("{mock}", address) for word in job["command"])],
        cwd=job["folder"],
        env={name: value.replace("{mock}", address) for name, value in job["env"].items()},
        text=True,
        start_new_session=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    try:
        out, err = client.communicate(timeout=job["timeout"])
    except subprocess.TimeoutExpired:
        os.killpg(client.pid, signal.SIGKILL)
        out, err = client.communicate()
    with suppress(ProcessLookupError):  # whatever it has left running
        os.killpg(client.pid, signal.SIGKILL)
    traffic = {"requests": server.requests, "side_requests": server.side_requests}
    json.dump(
        {**traffic, "returncode": client.returncode, "stdout": out, "stderr": err}, sys.stdout
    )


if __name__ == "__main__":
    _inner(json.load(sys.stdin))
