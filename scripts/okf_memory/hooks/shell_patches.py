"""A patch that is sent through the shell, as in `apply_patch <<EOF`, is an edit like any other."""

import re
from itertools import product

from okf_memory.clients.events import Edit, Shell
from okf_memory.clients.patches import changes_in_patch
from okf_memory.shell.script import Step

_PROGRAMS = ("apply_patch", "applypatch")
# After a + or -, the words are a line of some file that the patch changes.
_PATCH_START = r"(?<![+-])\*\*\* Begin Patch"
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'"}


def edit_by_patches(event: Shell, steps: list[Step]) -> Edit:
    """What the command's patches change. It has no changes if the command applies none."""
    patchers = [step for step in steps if step.program in _PROGRAMS]
    written = [_as_received(patch) for patch in re.split(_PATCH_START, event.command)[1:]]
    # Steps do not keep their input. So they get the patches in order, or else each may get any.
    pairs = list(zip(patchers, written, strict=False))
    if len(patchers) != len(written):
        pairs = list(product(patchers, written))
    patches = []
    for step, patch in pairs:
        if len(step.words) > 1 and re.match(_PATCH_START, step.words[1].lstrip()):
            patch = step.words[1]  # here the shell's quotes are taken off
        if folder := step.path("."):
            patches.append((patch, folder))
    changes = []
    for patch, folder in dict.fromkeys(patches):
        changes += changes_in_patch(patch, folder)
    return Edit(event.origin, changes, event.command)


def _as_received(patch: str) -> str:
    """What the program gets of the text that follows a patch's first words in a command."""
    if patch.startswith("\\n"):  # in $'...', or given to printf
        patch = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), patch)
    if patch.startswith("\n\t"):  # after <<-
        patch = re.sub(r"(?m)^\t+", "", patch)
    return re.sub(r"(?m)^(\*\*\* End Patch).*", r"\1", patch)  # a closing quote may follow
