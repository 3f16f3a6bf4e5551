"""Reading and replacing files. A path in a bundle never leads out of it."""

import os
import time
from collections.abc import Callable

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.text import BOM, decode_utf8
from okf_memory.locations import is_inside

# Windows will not replace or remove a file while a hook or a virus scanner is reading it.
# These are the seconds to wait before each further try.
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0) if os.name == "nt" else ()
_DEFAULT_MODE = 0o666  # less the umask, as for any new file


def real_path_in(bundle: str, path: str) -> str:
    """The real location of a path in a bundle. Refuses one that leads out of it."""
    real = os.path.realpath(os.path.join(bundle, path))
    # The bundle's own path is nearly always real already, so it is resolved only if need be.
    if is_inside(real, bundle) or is_inside(real, os.path.realpath(bundle)):
        return real
    raise Refusal(f"'{path}' leads outside the bundle through a link. Remove the link.")


def read_bytes(bundle: str, path: str) -> bytes | None:
    """The content of a file in a bundle, or None if there is no such file."""
    try:
        real = real_path_in(bundle, path)
    except ValueError:  # No file can have this name: it holds a NUL, for example.
        return None
    return read_limited(real, path)


def read_limited(file: str, name: str) -> bytes | None:
    """The content of a file anywhere, or None if it is missing. A refusal calls it `name`."""
    if not os.path.isfile(file):
        return None
    try:
        with open(file, "rb", buffering=0) as stream:
            size = os.fstat(stream.fileno()).st_size
            limits.enforce(f"The size of {name}", size, limits.GENERATED_FILE_BYTES, "Split it.")
            return stream.read()
    except FileNotFoundError:
        return None


def read_text(bundle: str, path: str) -> str:
    """The text of a file in a bundle, or "" if it is missing.

    Bytes that are not UTF-8 are replaced, so do not write this text back.
    """
    content = read_bytes(bundle, path) or b""
    return content.decode(errors="replace").removeprefix(BOM)


def decode_or_refuse(path: str, data: bytes) -> str:
    """The exact text of a file, which is safe to write back."""
    text, bad_line = decode_utf8(data)
    if bad_line:
        raise Refusal(f"{path}:{bad_line}: it is not UTF-8. Save it as UTF-8.")
    return text


def read_any_text(file: str, most: int = -1) -> str:
    """Up to `most` characters of a file anywhere, or "" if it is missing.

    Bytes that are not UTF-8 are replaced, and every line end becomes a line feed.
    """
    if not os.path.isfile(file):
        return ""
    with open(file, encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(most)


def replace_file(
    file: str, content: bytes, mode: int | None = None, *, flush: bool = False
) -> None:
    """Write `file` whole or not at all. Without a `mode`, it keeps the one that it has.

    For a file that must survive a power cut, see `durable.save_file`.
    """
    staged = os.path.join(os.path.dirname(file), f".okf-{os.urandom(4).hex()}.tmp")

    def open_with_mode(name: str, flags: int) -> int:
        return os.open(name, flags, mode or _DEFAULT_MODE)

    try:
        with open(staged, "xb", opener=open_with_mode) as stream:
            if mode is None and os.path.isfile(file):
                os.chmod(staged, os.stat(file).st_mode)
            stream.write(content)
            if flush:
                stream.flush()
                os.fsync(stream.fileno())
        retry_if_locked(os.replace, staged, file)
    finally:
        if os.path.exists(staged):
            os.remove(staged)


def make_symlink(target: str, link: str, *, to_folder: bool = False) -> None:
    """Make a symbolic link, or raise OSError. `target` may have forward slashes."""
    os.symlink(os.path.normpath(target), link, to_folder)
    if not os.path.islink(link):  # Wine reports success and makes nothing.
        raise OSError(0, "No link was made", link)


def retry_if_locked(change: Callable[..., None], *paths: str) -> None:
    """Call `os.replace` or `os.remove`, waiting a little for the file's readers."""
    for pause in _PAUSES:
        try:
            change(*paths)
            return
        except PermissionError:
            time.sleep(pause)
    change(*paths)
