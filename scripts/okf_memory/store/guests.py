"""Marking work that is done for a guest, to whom this machine's user has allowed nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_guest = ContextVar("is_guest", default=False)


@contextmanager
def serving_guest() -> Iterator[None]:
    token = _is_guest.set(True)
    try:
        yield
    finally:
        _is_guest.reset(token)


def is_serving_guest() -> bool:
    return _is_guest.get()
