"""A patch that is sent through the shell, as in `apply_patch <<EOF`, is an edit like any other."""

import re

from okf_memory.clients.events import Edit, Shell
from okf_memory.clients.patches import changes_in_patch
from okf_memory.shell.script import Step

_PROGRAMS = ("apply_patch", "applypatch")
# After a + or -, the words are a line of some file that the patch changes.
_PATCH_START = r"(?<![+-])\*\*\* Begin Patch"


def edit_by_patches(event: Shell, steps: list[Step]) -> Edit:
    """What the command's patches change. It has no changes if the command applies none."""
    patchers = [step for step in steps if step.program in _PROGRAMS]
    # Steps do not keep their input, so the patches are paired with them in the order written.
    written = re.split(_PATCH_START, event.command)[1:]
    changes = []
    for step, patch in zip(patchers, written, strict=False):
        if len(step.words) > 1 and re.match(_PATCH_START, step.words[1].lstrip()):
            patch = step.words[1]  # here the shell's quotes are taken off
        if folder := step.path("."):
            changes += changes_in_patch(patch, folder)
    return Edit(event.origin, changes, event.command)
