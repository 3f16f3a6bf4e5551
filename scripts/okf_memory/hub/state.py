"""What this machine keeps about its hub, in the folder hub/ of the data folder."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from okf_memory.disk.durable import make_folders, save_file
from okf_memory.disk.files import read_any_text
from okf_memory.disk.lock import hold_lock
from okf_memory.errors import CannotRun
from okf_memory.locations import data_folder, okf_command
from okf_memory.store.settings import parse_settings

PRIVATE_FOLDER = 0o700
PRIVATE_FILE = 0o600
KEY = "AGE-SECRET-KEY-1[A-Z0-9]{58}"
_FORMAT = 1


class HubState(NamedTuple):
    url: str
    newest: str = ""  # the newest commit seen there, which it must have from then on
    synced_at: str = ""


def hub_path(name: str = "") -> str:
    return os.path.abspath(os.path.join(data_folder(), "hub", name))


@contextmanager
def hold_hub_lock() -> Iterator[None]:
    make_folders(data_folder(), mode=PRIVATE_FOLDER)
    make_folders(hub_path(), mode=PRIVATE_FOLDER)
    with hold_lock(hub_path("lock")):
        yield


def stored_state() -> HubState | None:
    """The state, or None if this machine has no hub."""
    file = hub_path("state.json")
    stored = parse_settings(file, read_any_text(file))
    if "url" not in stored:
        return None
    return HubState._make(str(stored.get(field, "")) for field in HubState._fields)


def required_state() -> HubState:
    state = stored_state()
    if state is None:
        start = okf_command("hub", "init", "URL")
        raise CannotRun(f"This machine has no hub. To start or join one: {start}")
    return state


def save_state(state: HubState) -> None:
    text = json.dumps({"format": _FORMAT, **state._asdict()}, indent=2) + "\n"
    save_file(hub_path("state.json"), text.encode(), PRIVATE_FILE)  # the URL may hold a token


def stored_key() -> str | None:
    """The key, or None if this machine has none."""
    if found := re.search(KEY, read_any_text(hub_path("key"))):
        return found[0]
    return None


def required_key() -> str:
    key = stored_key()
    if key is None:
        required_state()
        raise lost_key_error()
    return key


def lost_key_error() -> CannotRun:
    restore = okf_command("hub", "init", "URL", "--key-file", "FILE")
    return CannotRun(f"{hub_path('key')} is missing or damaged. Give the key again: {restore}")


def save_key(key: str) -> None:
    save_file(hub_path("key"), f"{key}\n".encode(), PRIVATE_FILE)
