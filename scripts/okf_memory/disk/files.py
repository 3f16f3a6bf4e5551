"""Reading and replacing files. A path in a bundle never leads out of it."""

import os
from collections.abc import Callable

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.text import decode_utf8
from okf_memory.locations import is_inside

# Windows will not replace or remove a file while a hook or a virus scanner is reading it.
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0) if os.name == "nt" else ()


def real_path_in(bundle: str, path: str) -> str:
    """The real location of the bundle path `path`."""
    if os.name == "posix" and _is_direct(bundle, path):
        return f"{bundle}/{path}"
    real = os.path.realpath(os.path.join(bundle, path))
    if not is_inside(real, bundle):
        raise Refusal(f"'{path}' leads outside the bundle through a link. Remove the link.")
    return real


def _is_direct(bundle: str, path: str) -> bool:
    """Whether `path` leads straight down. Several times quicker to tell than its real path."""
    for part in path.split("/"):
        bundle = f"{bundle}/{part}"
        if part in ("", ".", "..") or os.path.islink(bundle):
            return False
    return True


def read_bytes(bundle: str, path: str) -> bytes | None:
    real = real_path_in(bundle, path)
    if not os.path.isfile(real):
        return None
    try:
        with open(real, "rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            limits.enforce(f"The size of {path}", size, limits.GENERATED_FILE_BYTES, "Split it.")
            return file.read()
    except FileNotFoundError:
        return None


def read_text(bundle: str, path: str) -> str:
    """For reading only: a missing file is empty and bad bytes are replaced."""
    return (read_bytes(bundle, path) or b"").decode("utf-8-sig", errors="replace")


def decode_or_refuse(path: str, data: bytes) -> str:
    """For text that will be written back."""
    text, bad_line = decode_utf8(data)
    if bad_line:
        raise Refusal(f"{path}:{bad_line}: it is not UTF-8. Save it as UTF-8.")
    return text


def read_any_text(file: str, most: int = -1) -> str:
    """As `read_text`, for up to `most` characters of any file, with line feeds for line ends."""
    if not os.path.isfile(file):
        return ""
    with open(file, encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(most)


def replace_file(file: str, content: bytes, mode: int | None = None) -> None:
    """Write `file` whole or not at all. Without a `mode`, it keeps the one that it has."""
    staged = os.path.join(os.path.dirname(file), f".okf-{os.urandom(4).hex()}.tmp")

    def create(name: str, flags: int) -> int:
        return os.open(name, flags, mode or 0o666)

    try:
        with open(staged, "xb", opener=create) as stream:
            if mode is None and os.path.isfile(file):
                os.chmod(staged, os.stat(file).st_mode)
            stream.write(content)
        retry_if_locked(os.replace, staged, file)
    finally:
        if os.path.exists(staged):
            os.remove(staged)


def retry_if_locked(change: Callable[..., None], *paths: str) -> None:
    """Call `os.replace` or `os.remove`, waiting a little for the file's readers."""
    import time

    for pause in _PAUSES:
        try:
            return change(*paths)
        except PermissionError:
            time.sleep(pause)
    return change(*paths)
