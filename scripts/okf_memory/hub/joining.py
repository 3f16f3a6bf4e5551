"""`okf hub init`: starting a hub, joining one, and recovering from the loss of one."""

import os
import re

from okf_memory.errors import Refusal
from okf_memory.hub.history import is_key, new_key
from okf_memory.hub.mirror import Mirror
from okf_memory.hub.state import (
    KEY,
    HubState,
    hub_path,
    lost_key_error,
    save_key,
    save_state,
    stored_key,
    stored_state,
)
from okf_memory.hub.sync import Session, SyncReport
from okf_memory.locations import okf_command
from okf_memory.store.bundle_signs import visible_names

_HOST_OR_SCHEME = r"[^/\\]{2,}:"  # one letter would be a Windows drive


def key_in(text: str) -> str:
    """The one key in the text of a key file, which may have comments as age-keygen writes them."""
    keys: set[str] = set(re.findall(KEY, text.upper()))
    if len(keys) != 1 or not all(map(is_key, keys)):
        raise Refusal(
            "The key file must hold one whole key, copied exactly. "
            f"Make it on a machine that has the key: {okf_command('hub', 'key')} > FILE"
        )
    return keys.pop()


def join(url: str, given_key: str | None, *, recovers: bool) -> SyncReport:
    """Make `url` this machine's hub, and sync. Nothing is saved until the remote has passed."""
    if not re.match(_HOST_OR_SCHEME, url):
        url = os.path.abspath(os.path.expanduser(url))
        # A project with no commit yet would pass for an empty repository.
        if os.path.exists(os.path.join(url, ".git")) and visible_names(url):
            raise Refusal(f"{url} is a project. A hub needs a new, empty repository.")
    state = (stored_state() or HubState(url))._replace(url=url)
    key = _choose_key(state, given_key)
    session = Session(state, key)
    if recovers:
        hub = session.recover()
    else:
        hub = session.fetch()
    save_key(key)
    save_state(state)
    return session.exchange(hub)


def _choose_key(state: HubState, given_key: str | None) -> str:
    own_key = stored_key()
    if own_key and not is_key(own_key):
        own_key = None
    # A key that has never synced has nothing to open, as when another machine's `init` won.
    if state.newest and own_key and given_key not in (None, own_key):
        raise Refusal(
            "This machine syncs with another key, which is kept. To leave that hub for a new "
            f"one, move {hub_path()} away first. Your notes stay."
        )
    if key := given_key or own_key:
        return key
    if state.newest:
        raise lost_key_error()
    mirror = Mirror(state.url)
    if mirror.remote_tip():
        raise Refusal(
            f"{mirror.name} already has a hub. To join it, run `{okf_command('hub', 'key')} > "
            "FILE` on a machine that syncs with it, bring that file here, and add --key-file FILE."
        )
    return new_key()
