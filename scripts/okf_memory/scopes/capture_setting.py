"""Options that only the user sets. They are kept outside the repository."""

from okf_memory.store.scope_folders import local_bundle
from okf_memory.store.settings import save_user_choices, user_choices


def captures(root: str) -> bool:
    """Whether turns are captured in the repository at `root`, in any of its worktrees."""
    chosen = user_choices().get("capture", [])
    return bool(chosen) and local_bundle(root) in chosen


def set_capture(root: str, on: bool) -> None:
    choices, here = user_choices(), local_bundle(root)
    others = [place for place in choices.get("capture", []) if place != here]
    save_user_choices({**choices, "capture": [*others, here] if on else others})
