"""Whether turns of conversation are captured. Only the user decides, outside the repository."""

from okf_memory.store.scope_folders import local_bundle
from okf_memory.store.settings import save_user_choices, user_choices


def is_capturing(root: str) -> bool:
    """Whether turns are captured in the repository at `root`, in any of its worktrees."""
    capturing_bundles = user_choices().get("capture", [])
    if not capturing_bundles:
        return False  # the usual case, in which a hook need not look for the git folder
    return local_bundle(root) in capturing_bundles


def set_capture(root: str, on: bool) -> None:
    """Turn capture on or off for the repository at `root`."""
    choices = user_choices()
    this_bundle = local_bundle(root)
    capturing_bundles = [path for path in choices.get("capture", []) if path != this_bundle]
    if on:
        capturing_bundles.append(this_bundle)
    save_user_choices({**choices, "capture": capturing_bundles})
