"""Standard output and error. Whatever a command prints loses its secrets on the way."""

import io
import sys
from typing import Any, TextIO


class _GuardedStream:
    """A stream that blanks secrets, and lets no control character reach a terminal."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.redacts = True
        self._is_terminal = stream.isatty()
        self._is_filtering = False

    def write(self, text: str) -> int:
        # An import can itself write here, with a warning or under `python -v`.
        if not self._is_filtering:
            self._is_filtering = True
            try:
                text = self._filter(text)
            finally:
                self._is_filtering = False
        return self.stream.write(text)

    def _filter(self, text: str) -> str:
        if self.redacts and text.strip():
            from okf_memory.secrets.redaction import redact  # a search does without

            text = redact(text)
        if self._is_terminal:
            from okf_memory.format.text import escape_controls

            text = escape_controls(text)
        return text

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def guard_output() -> None:
    """Guard stdout and stderr, and have them write UTF-8 and line feeds on any system."""
    sys.stdout = _guarded(sys.stdout)
    sys.stderr = _guarded(sys.stderr)


def stop_redacting_stdout() -> None:
    """For output that has been redacted already. Doing that to JSON's text could break it."""
    if isinstance(sys.stdout, _GuardedStream):
        sys.stdout.redacts = False


def print_warning(message: str) -> None:
    print(f"okf: warning: {message}", file=sys.stderr)


def print_unredacted(text: str) -> None:
    """Show text on stderr with its secrets, for a person at a terminal who must judge it."""
    stream = _guarded(sys.stderr)
    stream.redacts = False
    print(text, file=stream)


def _guarded(stream: TextIO) -> _GuardedStream:
    if isinstance(stream, _GuardedStream):
        stream = stream.stream
    if isinstance(stream, io.TextIOWrapper):
        # Windows would add a CR to each line, and so spoil `show --raw` and diffs.
        stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    return _GuardedStream(stream)
