"""What a hub's remote learns, what it can do to a machine, and who gets the key."""

import base64
import getpass
import gzip
import os
import re
import shutil
import socket
import stat
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pyrage
import pytest

from claude_harness import tool
from machines import Machine, Remote, settle
from okf_memory.hub.history import History
from okf_memory.hub.mirror import Mirror
from support import Project

OTHER_KEY = str(pyrage.x25519.Identity.generate())


def git_bytes(remote, *words, stdin=b""):
    return subprocess.check_output(["git", *words], cwd=remote.root, input=stdin)


def write_object(remote, kind, content):
    words = "hash-object", "-w", "-t", kind, "--stdin"
    return git_bytes(remote, *words, stdin=content).decode().strip()


def assert_refused(machine, words):
    """Each way to sync is refused, and leaves the notes and the state as they were."""
    before = machine.notes(), machine.read("data/hub/state.json")
    for action in ("sync", "pull", "push"):
        result = machine.okf("hub", action, status=None)
        assert result.status != 0 and words in result.err
    assert (machine.notes(), machine.read("data/hub/state.json")) == before


def assert_tells_nothing(remote, *words):
    seen = git_bytes(remote, "cat-file", "--batch-all-objects", "--batch")
    for path, content in remote.files().items():
        if not path.startswith("objects/"):
            seen += path.encode() + content
    for word in ("editor", "tools", "First line", "Tester", "example.com", "AGE-SECRET", *words):
        assert word.encode() not in seen
    assert remote.git("for-each-ref", "--format=%(refname)") == "refs/heads/okf-hub"
    for commit in remote.git("rev-list", "okf-hub").split():
        assert remote.git("ls-tree", "--name-only", commit) == "change.age"
        nobody = r"okf <okf@invalid> 946684800 \+0000"
        assert re.fullmatch(
            rf"tree \w+\n(parent \w+\n)?author {nobody}\ncommitter {nobody}\n\n"
            r"okf hub, format 1\n\n[0-9a-f]{64}",
            remote.git("cat-file", "commit", commit),
        )


def test_the_remote_holds_no_text_name_or_identity(laptop, desktop, remote):
    remote.git("config", "core.logAllRefUpdates", "true")
    desktop.okf("move", "user:editor", "user:zettelkasten")
    settle(desktop, laptop)
    assert_tells_nothing(remote, "zettelkasten", f"{getpass.getuser()}@{socket.gethostname()}")
    # The format that docs/hub.md states.
    identity = pyrage.x25519.Identity.from_str(laptop.okf("hub", "key").out.strip())
    change = pyrage.decrypt(git_bytes(remote, "show", "okf-hub:change.age"), [identity])
    assert b'"editor.md": null' in gzip.decompress(change)


def test_the_users_git_setup_changes_nothing_but_the_way_there(tmp_path, remote, repo, monkeypatch):
    hooks = Project(tmp_path / "template")
    for name in ("pre-push", "pre-commit", "commit-msg"):
        hooks.write(f"hooks/{name}", "#!/bin/sh\nexit 1\n").chmod(0o755)
    ssh = hooks.write("ssh", '#!/bin/sh\nshift $(($# - 1))\nexec sh -c "$1"\n')
    ssh.chmod(0o755)
    settings = {
        "core.hooksPath": hooks / "hooks",
        "core.autocrlf": "true",
        "core.attributesFile": hooks.write("attributes", "* text eol=crlf filter=broken\n"),
        "filter.broken.clean": "false",
        "filter.broken.required": "true",
        "init.templateDir": hooks.root,
        "commit.gpgSign": "true",
        "push.gpgSign": "true",
        "push.pushOption": "ci.skip",
        "push.recurseSubmodules": "on-demand",
        "i18n.commitEncoding": "latin1",
        "transfer.fsckObjects": "true",
        "color.ui": "always",
        f"url.server:{remote.root}.insteadOf": "notes:",
    }
    for name, value in settings.items():
        repo.git("config", "--global", name, str(value))
    laptop, desktop = Machine(tmp_path / "laptop"), Machine(tmp_path / "desktop")
    laptop.create("editor")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_SSH_COMMAND", str(ssh))
        for name in ("DIR", "WORK_TREE", "OBJECT_DIRECTORY", "INDEX_FILE", "COMMON_DIR"):
            patch.setenv(f"GIT_{name}", str(repo / ".git"))
        patch.setenv("GIT_NAMESPACE", "elsewhere")
        patch.setenv("GIT_AUTHOR_NAME", "Tester")
        patch.setenv("GIT_DEFAULT_HASH", "sha256")
        before = sorted(repo.root.rglob("*"))
        laptop.okf("hub", "init", "notes:")
        desktop.okf("hub", "init", "notes:", "--key-file", laptop / "data/hub/key")
        laptop.create("a")
        desktop.create("b")
        settle(laptop, desktop)
    assert sorted(repo.root.rglob("*")) == before
    assert_tells_nothing(remote)


@pytest.mark.parametrize("how", ["forged", "altered", "reordered", "dropped", "replayed", "dated"])
def test_a_remote_that_was_tampered_with_changes_nothing(laptop, desktop, remote, how):
    start = remote.tip
    for name in ("a", "b"):
        laptop.create(name)
        laptop.sync()
    second, first, _ = remote.git("rev-list", "okf-hub").split()

    def copy(commit, parent, tree=None):
        text = git_bytes(remote, "cat-file", "commit", commit)
        text = re.sub(rb"parent \w+", f"parent {parent}".encode(), text)
        if tree:
            text = re.sub(rb"tree \w+", f"tree {tree}".encode(), text)
        return write_object(remote, "commit", text)

    def tree_of(change):
        entry = f"100644 blob {write_object(remote, 'blob', change)}\tchange.age\n"
        return git_bytes(remote, "mktree", stdin=entry.encode()).decode().strip()

    if how == "forged":  # by someone who knows the public key
        identity = pyrage.x25519.Identity.from_str(laptop.okf("hub", "key").out.strip())
        change = pyrage.encrypt(gzip.compress(b'{"editor.md": null}'), [identity.to_public()])
        tip = copy(second, second, tree_of(change))
    elif how == "altered":
        tip = copy(second, first, tree_of(git_bytes(remote, "show", f"{second}:change.age")[:-1]))
    elif how == "reordered":
        tip = copy(first, copy(second, start))
    elif how == "dropped":
        tip = copy(second, start)
    elif how == "replayed":
        tip = copy(first, second)
    else:
        text = git_bytes(remote, "cat-file", "commit", second)
        tip = write_object(remote, "commit", text.replace(b"946684800", b"946684801"))
    remote.move_to(tip)
    for machine in (laptop, desktop):
        assert_refused(machine, "tampered with")
    assert "tampered with" in desktop.okf("hub", "init", remote.root, "--recover", status=1).err
    remote.move_to(second)
    settle(laptop, desktop)


@pytest.mark.parametrize("how", ["rolled back", "emptied", "branch deleted", "moved"])
def test_a_remote_that_lost_changes_is_refused_until_one_machine_restores_it(
    laptop, desktop, remote, how, tmp_path
):
    start = remote.tip
    (laptop.scope / "editor.md").unlink()
    settle(laptop, desktop)
    desktop.create("a")
    if how == "rolled back":
        remote.move_to(start)
    elif how == "branch deleted":
        remote.git("update-ref", "-d", "refs/heads/okf-hub")
    else:
        remote.empty()
    if how == "moved":
        remote = Remote(tmp_path / "new.git")
    assert_refused(laptop, "--recover")
    assert_refused(desktop, "--recover")
    assert "--recover" in laptop.okf("hub", "init", remote.root, status=1).err
    laptop.okf("hub", "init", remote.root, "--recover")
    if how == "moved":
        desktop.okf("hub", "init", remote.root)
    assert settle(laptop, desktop)["conflicts"] == {}
    assert "a.md" in laptop.notes() and "editor.md" not in laptop.notes()


def test_two_histories_are_found_out_when_they_meet_and_can_be_joined(laptop, desktop, remote):
    start = remote.tip
    laptop.reword("editor", "First", "1st")
    laptop.sync()
    remote.move_to(start)
    desktop.reword("editor", "Third", "3rd")
    desktop.sync()
    assert_refused(laptop, "different histories")
    laptop.okf("hub", "init", remote.root, "--recover")
    settle(laptop, desktop)
    assert "1st line.\nSecond line.\n3rd line." in desktop.note("editor")


@pytest.mark.parametrize(
    "path", ["../x.md", "/x.md", "a//x", ".git/config", ".okf-memory/work/journal", "C:x", "..\\x"]
)
def test_even_the_key_cannot_write_outside_the_notes(laptop, remote, path):
    with laptop.environment():
        mirror = Mirror(str(remote.root))
        history = History(mirror, laptop.okf("hub", "key").out.strip())
        mirror.push(history.add(history.snapshot_at(remote.tip), {path: b"x"}).commit)
    assert_refused(laptop, "never sends")


def test_a_newer_format_asks_for_an_upgrade(laptop, remote):
    remote.move_to(
        remote.git("commit-tree", "okf-hub^{tree}", "-p", "okf-hub", "-m", "okf hub, format 2")
    )
    assert_refused(laptop, "Upgrade okf-memory")


@pytest.mark.parametrize("branch", ["main", "okf-hub"])
def test_a_remote_that_holds_something_else_is_left_alone(tmp_path, remote, project, branch):
    project.git("push", "-q", str(remote.root), f"HEAD:refs/heads/{branch}")
    before = remote.files()
    machine = Machine(tmp_path / "laptop")
    for flags in ([], ["--recover"], ["--key-file", "-"]):
        machine.okf("hub", "init", remote.root, *flags, stdin=OTHER_KEY, status=1)
    assert remote.files() == before
    assert "no hub" in machine.okf("hub", "sync", status=2).err


def test_a_project_with_no_commit_is_no_empty_remote(tmp_path, repo):
    repo.write("main.py", "")
    assert "is a project" in Machine(tmp_path / "m").okf("hub", "init", repo.root, status=1).err


def test_init_again_or_with_no_key_or_the_wrong_one(laptop, remote, tmp_path):
    key, tip = laptop.okf("hub", "key").out, remote.tip
    assert "If you lose it" in laptop.okf("hub", "init", "../remote.git").out
    wrong = "hub", "init", remote.root, "--key-file", "-"
    assert "another key" in laptop.okf(*wrong, stdin=OTHER_KEY, status=1).err
    assert (laptop.okf("hub", "key").out, remote.tip) == (key, tip)

    desktop = Machine(tmp_path / "desktop")
    desktop.create("mine")
    before = desktop.notes()
    assert "--key-file" in desktop.okf("hub", "init", remote.root, status=1).err
    assert "wrong key" in desktop.okf(*wrong, stdin=OTHER_KEY, status=1).err
    mistyped = key[:30] + key[31:].strip() + "Q"
    for text in ("", key[:40], mistyped, key + OTHER_KEY):
        assert "one whole key" in desktop.okf(*wrong, stdin=text, status=1).err
    assert (desktop.notes(), remote.tip) == (before, tip)
    assert not (desktop / "data/hub/key").exists()

    desktop.write("key.txt", f"# my key\r\n{key.strip()}\r\n".encode("utf-16"))
    joined = desktop.okf("hub", "init", remote.root, "--key-file", "key.txt")
    assert "key.txt: delete it" in joined.out
    own_key = desktop / "data/hub/key"
    assert "delete it" not in desktop.okf("hub", "init", remote.root, "--key-file", own_key).out
    desktop.create("more")
    for text, words in [(OTHER_KEY, "wrong key"), (mistyped, "damaged"), ("", "damaged")]:
        desktop.write("data/hub/key", text)
        assert_refused(desktop, words)
    desktop.okf("hub", "init", remote.root, "--key-file", "key.txt")
    settle(laptop, desktop)


def test_the_key_is_private_and_only_hub_key_prints_it(tmp_path, remote, monkeypatch):
    machine = Machine(tmp_path / "laptop")
    spy = machine.write("bin/git", f'#!/bin/sh\n(echo "$@"; env) >> {tmp_path}/seen\n'
                        f'exec {shutil.which("git")} "$@"\n')  # fmt: skip
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}:{os.environ['PATH']}")
    umask = os.umask(0)
    try:
        results = [machine.okf("hub", "init", remote.root), machine.okf("hub", "sync", "--json")]
    finally:
        os.umask(umask)
    assert stat.S_IMODE((machine / "data/hub").stat().st_mode) == 0o700
    for name in ("key", "state.json", "snapshot"):
        assert stat.S_IMODE((machine / f"data/hub/{name}").stat().st_mode) == 0o600
    key = machine.read("data/hub/key").strip()
    with open(machine / "copy", "w") as copy:
        assert machine.spawn("hub", "key", stdout=copy).communicate() == (None, "")
    assert machine.read("copy") == f"{key}\n"
    assert stat.S_IMODE((machine / "copy").stat().st_mode) == 0o600
    assert machine.json("hub", "key") == {"key": key}
    for words in (["init", remote.root, "--key-file", key], ["init", key], ["sync", key], [key]):
        results.append(machine.okf("hub", *words, status=None))
    assert key[16:] not in str(results) + (tmp_path / "seen").read_text()


@pytest.mark.parametrize("login", ["me:plainword@", "plainword@", "me:pla/in@word@"])
def test_credentials_in_the_url_are_not_repeated(tmp_path, login):
    with socket.socket() as closed:  # bound, so that nothing else is there, and not listening
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}/notes.git"
        machine = Machine(tmp_path / "laptop")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("no_proxy", "*")
            if "/" in login:  # which git would take for the end of another host's name
                patch.setenv("GIT_ALLOW_PROTOCOL", "file")
            result = machine.okf("hub", "init", f"http://{login}{place}", "--json", status=2)
    assert f"http://{place}" in result.err
    assert "word" not in result.out + result.err


def test_the_users_credential_helper_is_asked(tmp_path, repo, monkeypatch):
    logins = []

    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            logins.append(self.headers["Authorization"])
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="notes"')
            self.end_headers()

    helper = "!echo username=me; echo password=word; :"
    repo.git("config", "--global", "credential.helper", helper)
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/notes.git"
        Machine(tmp_path / "laptop").okf("hub", "init", url, status=2)
        server.shutdown()
    assert f"Basic {base64.b64encode(b'me:word').decode()}" in logins


def test_an_agent_gets_no_key_and_chooses_no_remote(claude, installed, laptop):
    home = claude.new_home()
    shutil.copytree(laptop / "data", f"{home}/.local/share/okf-memory")
    other = Remote(installed / "other.git")
    okf = "python3 .agents/scripts/okf.py hub"
    turns = [
        tool("Bash", command=f"{okf} {words}") for words in ("key", "init other.git --recover")
    ]
    result = claude.run(installed, "go", turns, args=["--allowedTools", "Bash"], home=home)
    assert ["needs a person" in str(each) for each in result.tool_results()] == [True, True]
    assert other.git("for-each-ref") == ""
