"""The launcher's second half: it unpacks the program, and says what is wrong if that cannot run.

The program is the archive beside this file, which is unpacked once into the user's cache. In a
checkout of okf-memory it is the folder okf_memory/. This file runs on Python 3.6 and up.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec

HERE = os.path.dirname(os.path.realpath(__file__))
LAUNCHER = os.path.join(HERE, "okf.py")
ARCHIVE = os.path.join(HERE, "okf-memory.tar.gz")


def start(cache: str) -> None:
    """Run the command in `sys.argv`, and exit."""
    sys.path = [folder for folder in sys.path if folder != HERE]
    try:
        load_program(cache)
    except Exception:
        try:
            discard_cached_program(cache)
            load_program(cache)
        except Exception as error:
            give_up(f"Its files are damaged ({error!r}). Install it again.")
    from okf_memory.launch import launch

    sys.meta_path.append(ModuleRestorer(cache))
    launch(LAUNCHER, sys.argv[1:])


def spare_cache_folder() -> str:
    import tempfile

    if sys.platform == "win32":  # where each user has a temporary folder of their own
        return os.path.join(tempfile.gettempdir(), "okf-memory")
    folder = os.path.join(tempfile.gettempdir(), f"okf-memory-{os.getuid()}")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if os.lstat(folder).st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user")
    return folder


def unpacked_program(cache: str) -> str:
    """The archive's folder in the cache. It is named by the SHA-256 that we compute here."""
    programs = os.path.join(cache, "programs")
    # A small file remembers the hash for as long as the archive's status stays the same.
    status = os.stat(ARCHIVE)
    name = f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}.txt"
    known_hash = os.path.join(programs, name)
    if os.path.exists(known_hash):
        with open(known_hash, "rb") as file:
            digest = file.read().decode(errors="replace")
        if is_unpacked(os.path.join(programs, digest)):
            return os.path.join(programs, digest)
    import hashlib

    with open(ARCHIVE, "rb") as file:
        content = file.read()
    digest = hashlib.sha256(content).hexdigest()
    os.makedirs(programs, mode=0o700, exist_ok=True)
    if not is_unpacked(os.path.join(programs, digest)):
        unpack(content, os.path.join(programs, digest))
    with open(known_hash, "wb") as record:
        record.write(digest.encode())
    return os.path.join(programs, digest)


def is_unpacked(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, "scripts", "okf_memory", "launch.py"))


def unpack(content: bytes, folder: str) -> None:
    import gzip
    import io
    import shutil
    import tarfile
    import tempfile

    try:
        archive = tarfile.TarFile(fileobj=io.BytesIO(gzip.decompress(content)))
    except Exception as error:  # each library has errors of its own
        give_up(f"{ARCHIVE} is damaged ({error}). Restore it from git, or run install.py again.")
    archive.extraction_filter = getattr(tarfile, "data_filter", None)
    with tempfile.TemporaryDirectory(dir=os.path.dirname(folder)) as scratch:
        archive.extractall(scratch)
        if not is_unpacked(os.path.join(scratch, "okf-memory")):
            give_up(
                f"{ARCHIVE} holds something else. Restore it from git, or run install.py again."
            )
        if os.path.isdir(folder) and not is_unpacked(folder):  # a cleaner took its files
            shutil.rmtree(folder)
        try:
            os.rename(os.path.join(scratch, "okf-memory"), folder)
        except OSError:
            if not is_unpacked(folder):  # or another process was first
                raise


def find_program(cache: str) -> str:
    """The folder from which okf_memory is imported."""
    here = HERE
    if os.path.exists(ARCHIVE):
        try:
            program = unpacked_program(cache)
        except OSError:
            cache = spare_cache_folder()
            program = unpacked_program(cache)
        here = os.path.join(program, "scripts")
    elif here.endswith(os.path.join("okf_memory", "pack", "scripts")):  # in an installed wheel
        here = os.path.normpath(os.path.join(here, "..", "..", ".."))
    elif not is_unpacked(os.path.dirname(here)):
        give_up(f"{ARCHIVE} is missing. Restore it from git, or run install.py again.")
    keep_bytecode_in(os.path.join(cache, "bytecode"))
    return here


def keep_bytecode_in(folder: str) -> None:
    """Or nowhere, if it cannot be written: a work tree must never get any."""
    try:  # noqa: SIM105 (contextlib would be imported for this alone)
        os.makedirs(folder, exist_ok=True)
    except OSError:
        pass
    sys.dont_write_bytecode = sys.version_info < (3, 8) or not os.access(folder, os.W_OK)
    sys.pycache_prefix = None if sys.dont_write_bytecode else folder


def give_up(problem: str) -> None:
    """Exit. A hook tells the person and the agent, and turns back the conversation's first edit."""
    message = f"okf cannot run, so holds are not being enforced. {problem}"
    if sys.argv[1:2] != ["hook"]:
        shown = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in message)
        print(f"okf: {shown}", file=sys.stderr)
        sys.exit(2)
    import json
    import re

    # Each client has its own names for these.
    payload = json.loads(sys.stdin.buffer.read())
    event = payload.get("hook_event_name", "")
    tool = payload.get("tool_name") or payload.get("toolName", "")
    session = payload.get("session_id") or payload.get("sessionId") or payload.get("generation_id")
    is_before = event.lower() in ("pretooluse", "beforetool", "") and "toolResult" not in payload
    may_write = is_before and not re.match("(?i)$|read|view|mcp__", tool)
    is_start = event.lower() == "sessionstart" or "source" in payload
    if not is_start and not (may_write and may_have_holds(payload.get("cwd") or None)):
        sys.exit(0)
    reply = {"hookEventName": event, "additionalContext": message}
    output = {"systemMessage": message, "hookSpecificOutput": reply}
    verdict = re.search("(?i)edit|write|create|replace|patch", tool) and verdict_on_edit(session)
    reason = (
        f"Not applied yet: {message}\nTell the user. The holds are the concepts with "
        "`governance: hold`, as a rule in knowledge/: if none covers this file, edit it again."
    )
    if verdict:
        reply.update(permissionDecision=verdict, permissionDecisionReason=reason)
    if verdict == "deny" and event == "BeforeTool":  # Gemini would wait for ever at "ask"
        output.update(decision=verdict, reason=reason)
    if "copilot" in sys.argv:
        output.update(reply)
    print(json.dumps(output))
    sys.exit(0)


def may_have_holds(cwd: "str | None") -> bool:
    """False only if git finds no word of a hold or a check in any bundle."""
    import subprocess

    search = ["git", "grep", "-qiE", "--untracked", "-e", "hold|held|x-okf-checks", "--"]
    try:
        bundles = [":/*knowledge/*.[mM]*", ":/*.okf/*.[mM]*"]
        return subprocess.call(search + bundles, cwd=cwd, stderr=subprocess.DEVNULL) != 1
    except OSError:
        return True


def verdict_on_edit(session: object) -> str:
    """Deny the first, and let the rest go. With no note of it, each would be the first: so ask."""
    try:
        name = "refused-" + "".join(filter(str.isalnum, str(session)))
        open(os.path.join(spare_cache_folder(), name), "x").close()
    except FileExistsError:
        return ""
    except OSError:
        return "ask"
    return "deny"


def load_program(cache: str) -> None:
    """Import what every start needs."""
    # Every import searches the folders on this path, so ours is there no longer than it must be.
    try:
        folder = find_program(cache)
    except OSError as error:
        give_up(f"It has no folder to unpack into ({error}). Set OKF_CACHE_DIR to one.")
    sys.path.insert(0, folder)
    try:
        __import__("okf_memory")
    finally:
        del sys.path[0]
    if sys.version_info < (3, 11):  # noqa: UP036
        from okf_memory.newer_python import restart_in_newer_python

        give_up(restart_in_newer_python(LAUNCHER))
    if os.path.exists(ARCHIVE):  # a checkout's modules may change
        from okf_memory.compiled_modules import use_compiled_modules

        use_compiled_modules(os.path.dirname(folder), "".join(sys.argv[1:2]))
    __import__("okf_memory.launch")
    if sys.argv[1:2] == ["hook"]:
        __import__("okf_memory.hooks.dispatch")


def discard_cached_program(cache: str) -> None:
    """Have it unpacked and compiled again. A full disk or a crash can cut its files short."""
    import shutil

    if getattr(sys, "pycache_prefix", None) == os.path.join(cache, "bytecode"):
        shutil.rmtree(os.path.join(cache, "bytecode"), ignore_errors=True)
    if os.path.exists(ARCHIVE):
        shutil.rmtree(os.path.dirname(find_program(cache)), ignore_errors=True)
    for name in [name for name in sys.modules if name.startswith("okf_memory")]:
        del sys.modules[name]
    sys.meta_path = [finder for finder in sys.meta_path if "okf_memory" not in finder.__module__]
    sys.path_importer_cache.clear()


class ModuleRestorer:
    """An import's last resort. The cache may be cleaned out, even under a running server."""

    def __init__(self, cache: str) -> None:
        self.cache = cache

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: object = None
    ) -> "ModuleSpec | None":
        if not name.startswith("okf_memory.") or not os.path.exists(ARCHIVE):
            return None
        import shutil
        from importlib.machinery import PathFinder

        shutil.rmtree(os.path.dirname(find_program(self.cache)), ignore_errors=True)
        find_program(self.cache)
        sys.path_importer_cache.clear()
        return PathFinder.find_spec(name, path)
