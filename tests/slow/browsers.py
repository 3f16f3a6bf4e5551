"""Debian's Chromium and Firefox, headless and off the network."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from playwright.sync_api import sync_playwright

from okf_memory.disk.lock import hold_lock
from programs import TOOLS, from_conda_forge

_CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]
_FIREFOX_PREFS = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.region.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,  # no DNS over HTTPS
}


def _from_debian(program):
    TOOLS.mkdir(exist_ok=True)
    with hold_lock(str(TOOLS / "apt.lock"), seconds=900):
        if not shutil.which(program):
            apt = ["sudo", "apt-get"] if os.geteuid() else ["apt-get"]
            subprocess.run([*apt, "update"], check=True)
            subprocess.run([*apt, "install", "-y", "--no-install-recommends", program], check=True)
    return shutil.which(program)


@contextmanager
def chromium():
    """A Playwright browser. While it is open, this thread can run no other event loop."""
    executable = _from_debian("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=_CHROMIUM_FLAGS, env={})


@contextmanager
def firefox(home):
    """A WebDriver session, as Playwright drives only its own build of Firefox."""
    options = {"binary": _from_debian("firefox-esr"), "args": ["-headless"]}
    options["prefs"] = _FIREFOX_PREFS
    wanted = {"moz:firefoxOptions": options, "timeouts": {"implicit": 60_000}}
    command = [from_conda_forge("geckodriver", "0.37.1"), "--host", "127.0.0.1", "--port", "0"]
    log = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, env={"HOME": str(home)}, **log) as driver:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", driver.stdout.readline())[0]
            session = WebDriver(f"http://{address}/session")
            started = session.send("", capabilities={"alwaysMatch": wanted})
            session.address += f"/{started['sessionId']}"
            try:
                yield session
            finally:
                session.send("", method="DELETE")
        finally:
            driver.terminate()


class WebDriver:
    def __init__(self, address):
        self.address = address

    def send(self, path, method="POST", **arguments):
        request = Request(self.address + path, method=method)
        request.add_header("Content-Type", "application/json")
        if method == "POST":
            request.data = json.dumps(arguments).encode()
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=180) as reply:
                return json.load(reply)["value"]
        except HTTPError as error:
            raise AssertionError(json.load(error)["value"]["message"]) from None

    def find(self, selector):
        """The path of the first element that matches, once there is one."""
        [reference] = self.send("/element", using="css selector", value=selector).values()
        return f"/element/{reference}"

    def text(self, selector):
        return self.send(f"{self.find(selector)}/text", method="GET")

    def click(self, selector):
        self.send(f"{self.find(selector)}/click")

    def type(self, selector, text):
        self.send(f"{self.find(selector)}/value", text=text)

    def evaluate(self, expression):
        return self.send("/execute/sync", script=f"return {expression}", args=[])
