"""Our text in files that belong to the user: the block in AGENTS.md, and clients' added lines.

Each function plans the changes from what the `old` manifest records to what is wanted, and
records the outcome in the `new` one.
"""

import re

from okf_memory.agents_md.copies import is_copy
from okf_memory.agents_md.managed_block import BEGIN, find_block, with_block, without_block
from okf_memory.clients.client import TextAddition, imports_agents_md
from okf_memory.errors import Refusal
from okf_memory.install.digests import digest_of, is_exactly, is_unedited
from okf_memory.install.links_in_git import is_tracked_as_link
from okf_memory.install.manifest import Manifest
from okf_memory.install.planned_changes import PlannedChanges

AGENTS_MD = "AGENTS.md"
_USUAL_COPIES = ("CLAUDE.md", "GEMINI.md")


def reconcile_block(
    changes: PlannedChanges, block: str | None, old: Manifest, new: Manifest, overwrite: bool
) -> None:
    """Give AGENTS.md our block, or with None remove it. An edited one stays unless `overwrite`."""
    if not (block or old.block):
        return
    path = _follow_link(changes, AGENTS_MD)
    if path is None:
        return
    text = changes.get_text(path)
    we_made_file = text is None or [AGENTS_MD] in old.made
    text = text or ""
    current = _block_in(text)
    may_replace = overwrite or current is None or is_unedited(AGENTS_MD, current, old.block)
    kept_note = f"Kept your own version of the block in {AGENTS_MD}."
    if not block:
        if not may_replace:
            changes.notes.append(kept_note)
        elif current is not None:
            _put_text(changes, path, without_block(text), we_made_file)
        return

    if we_made_file:
        new.made.append([AGENTS_MD])
    wanted = with_block("", block).strip().encode()
    new.block = digest_of(AGENTS_MD, wanted)
    # If we have nothing new to give, the block stays as it is: reformatted, or edited.
    is_up_to_date = current is not None and is_exactly(wanted, old.block) and not overwrite
    if is_up_to_date or is_exactly(current, new.block):
        return
    if may_replace:
        changes.put(path, with_block(text, block))
    else:
        new.block = old.block
        changes.notes.append(f"{kept_note} To have ours, add --overwrite-agents-md.")


def reconcile_lines(
    changes: PlannedChanges, additions: list[TextAddition], old: Manifest, new: Manifest
) -> None:
    """Append each addition's lines to its file, and take out those that are no longer wanted."""
    wanted = {addition.file: _suited_to_copy(changes, addition) for addition in additions}
    names = [*wanted, *old.appended]
    if old.block and not new.block:
        # The block is going, also from a copy that was made after the last install.
        names += [name for name in _USUAL_COPIES if _has_block(changes, name)]
    for name in dict.fromkeys(names):
        path = _follow_link(changes, name)
        # A file that is a link to AGENTS.md needs no import of it.
        if path is None or path == _follow_link(changes, AGENTS_MD):
            continue
        before = changes.get_text(path)
        we_made_file = before is None or [name] in old.made
        text = before or ""
        old_lines = old.appended.get(name)
        copied_block = _copied_block(text, old)
        if copied_block and copied_block != old_lines:
            # The user has copied AGENTS.md since, and the block in the copy is ours to keep up.
            if old_lines:
                text = _remove_lines(text, old_lines)
            old_lines = copied_block
        after = _with_wanted_lines(text, wanted.get(name), old_lines, new)
        if after != (before or ""):
            _put_text(changes, path, after, we_made_file)
        if we_made_file and name in wanted:
            new.made.append([name])


def _has_block(changes: PlannedChanges, name: str) -> bool:
    """Whether the file has our marker. It is read as bytes, since it may be in any encoding."""
    content = changes.get(name)
    return isinstance(content, bytes) and BEGIN.encode() in content


def _copied_block(text: str, old: Manifest) -> str:
    """The lines of our block, if `text` has it as we last wrote it in AGENTS.md. Otherwise ""."""
    try:
        block = _block_in(text)
    except Refusal:
        return ""  # damaged markers in this file are the user's
    if block is None or not is_unedited(AGENTS_MD, block, old.block):
        return ""
    return _as_lines(block)


def _as_lines(block: bytes) -> str:
    return block.decode().replace("\r\n", "\n") + "\n"


def _suited_to_copy(changes: PlannedChanges, addition: TextAddition) -> TextAddition:
    """The addition, or our block in place of an import if the file is a copy of AGENTS.md.

    With an import, the client would load the same text twice.
    """
    if not imports_agents_md(addition.lines):
        return addition
    agents_text = _text_of(changes, AGENTS_MD)
    block = _block_in(agents_text)
    if block is None or not is_copy(_text_of(changes, addition.file), agents_text):
        return addition
    lines = _as_lines(block)
    return TextAddition(addition.file, lines, lambda text: BEGIN in text or addition.is_in(text))


def _text_of(changes: PlannedChanges, name: str) -> str:
    path = changes.resolve(name)
    if path is None:
        return ""
    return changes.get_text(path) or ""


def _with_wanted_lines(
    text: str, addition: TextAddition | None, old_lines: str | None, new: Manifest
) -> str:
    still_wanted = addition is not None and addition.lines == old_lines
    if old_lines and not still_wanted:
        text = _remove_lines(text, old_lines)
    if addition is None:
        return text
    if not addition.is_in(text):
        text = _append_lines(text, addition.lines)
        addition.is_in(text)  # refuses a TOML file that cannot take another table
        new.appended[addition.file] = addition.lines
    elif still_wanted:
        new.appended[addition.file] = addition.lines
    return text


def _put_text(changes: PlannedChanges, path: str, text: str, we_made_file: bool) -> None:
    if we_made_file and not text:
        changes.put(path, None)
    else:
        changes.put(path, text)


def _append_lines(text: str, lines: str) -> str:
    if not text:
        return lines
    return text + _as_appended(text, lines, ends_with_newline=text.endswith("\n"))


def _remove_lines(text: str, lines: str) -> str:
    """The reverse of `_append_lines`, also when the user has written more below them."""
    appended = _as_appended(text, lines, ends_with_newline=True)
    if text.strip() == appended.strip():
        return ""
    before, found, after = text.rpartition(appended)
    if found and before.endswith("\n"):
        return before + after
    without_last_line_end = _as_appended(text, lines, ends_with_newline=False)
    if text.endswith(without_last_line_end):
        return text.removesuffix(without_last_line_end)
    return _remove_reformatted_lines(text, lines)


def _remove_reformatted_lines(text: str, lines: str) -> str:
    """Remove `lines` though a formatter has changed their spacing, or the commas in an array."""
    characters = [re.escape(character) for character in re.sub(r"[\s,]", "", lines)]
    pattern = r"(?m)(?:^\r?\n)?^" + r"[\s,]*+".join(characters) + r"[ \t\r]*$\n?"
    return re.sub(pattern, "", text, count=1)


def _as_appended(text: str, lines: str, ends_with_newline: bool) -> str:
    """`lines` after a blank line, in the line ends of `text`."""
    if ends_with_newline:
        appended = f"\n{lines}"
    else:
        # A file without a last line end stays without one, so that removal can restore it.
        appended = f"\n\n{lines.rstrip()}"
    if "\r\n" in text:
        return appended.replace("\n", "\r\n")
    return appended


def _block_in(text: str) -> bytes | None:
    """The managed block with its markers, if the text has one."""
    try:
        span = find_block(text)
    except Refusal as error:
        raise Refusal(f"{AGENTS_MD}: {error}") from error
    if span is None:
        return None
    return text[span.start : span.end].encode()


def _follow_link(changes: PlannedChanges, name: str) -> str | None:
    """The file that `name` stands for, also where git checked out a link as a text file."""
    path = changes.resolve(name)
    if path and is_tracked_as_link(changes.root, path):
        target = (changes.get_text(path) or "").strip()
        if target and "\n" not in target:
            path = changes.resolve(f"{path}/../{target}")
    if path is None:
        changes.note_outside(name)
    return path
