"""Reading architecture decision records, in the Nygard and MADR styles."""

import os
import posixpath
import re
from collections.abc import Sequence
from urllib.parse import unquote

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.links import find_links
from okf_memory.importing.notes import Note
from okf_memory.importing.source_file import Source
from okf_memory.importing.sources import record_words
from okf_memory.importing.sources.documents import note_for_whole_file
from okf_memory.importing.sources.record_layout import (
    decision_of,
    has_status_line,
    status_of,
    summary_of,
)
from okf_memory.importing.sources.record_status import DATE, Status, is_rejection

FOLDER_PATTERN = r"(?i)(?:^|/)(?:adrs?|decisions|(?:architecture[-_])?decision[-_](?:records|log))/"

# File names, such as "0007-use-sqlite" or "ADR-7", and "README" or "0000-template".
_NUMBERED_NAME = r"(?i)(?:adr[-_ ]?)?(\d+)"
_INDEX_NAME = r"(?i)readme(?:\.\w+)?|_?index"
# "0007-email-template" is a record, as it has a word that is not among these.
_TEMPLATE_FILLER = r"(?:m?adr|decision|record|short|long|full|minimal|bare|[\dxn]|[-_. ])*"
_TEMPLATE_NAME = (
    rf"(?i)(?:\w+-adr)?{_TEMPLATE_FILLER}(?:template|vorlage|plantilla|mod[eè]le|шаблон)"
    rf"(?:[-.]\w\w|{_TEMPLATE_FILLER})"
)
_TEMPLATE_FOLDER = r"(?i)(?:^|/)[_.]?templates?/\D+$"
_TEMPLATE_DESCRIPTION = "A template for new decision records, which decides nothing."
# How a decision starts that may be the "no" to a proposal, and not the proposal itself.
_REFUSAL = r"(?i)(?:we (?:will )?)?(?:stay|keep|remain|not|do not|don't|won't|decided? against)\b"

# "Supersedes: ADR 7" or "Accepted, supersedes [A](1-a.md)". The group names the older record.
_SUPERSEDES = rf"(?i)\b(?:{record_words.SUPERSEDES})\b(.*)"
# The number in "ADR-7", or one that stands first, or after "by" or an arrow.
_NAMED_NUMBER = r"(?i)(?:^|adr|by|→)[\W_]*(\d+)(?!\d)"

_FilesByNumber = dict[tuple[str, int], list[str]]  # the key is a folder and a record's number


def is_record(source: Source) -> bool:
    """Whether a file is a decision record, though its folder has none of the usual names."""
    if not re.match(_NUMBERED_NAME, source.stem):
        return False
    return bool(decision_of(source))


def read(sources: Sequence[Source]) -> list[Note]:
    """A note for each record, with its status and the record that supersedes it."""
    statuses = {source.file: status_of(source) for source in sources}
    successors = _find_successors(sources, statuses)
    return [
        _read_record(source, statuses[source.file], successors.get(source.file, ""))
        for source in sources
    ]


def _read_record(source: Source, status: Status, successor: str) -> Note:
    path_in_folder = re.split(FOLDER_PATTERN, source.name)[-1]
    name, _ = posixpath.splitext(path_in_folder)
    note = note_for_whole_file(source, f"decisions/{name}", "Decision")
    if _is_template(source, name, status):
        note = note._replace(description=_TEMPLATE_DESCRIPTION, status="draft")
        return note._replace(type="Reference", refs=())
    if _is_index(source, name):
        return note._replace(type="Reference", refs=())
    description = source.field("description") or summary_of(source)
    note = note._replace(description=description, status=status.meaning)
    if status.doubt:
        return note._replace(warnings=(status.doubt,))
    if is_rejection(status.retired_by) and re.match(_REFUSAL, description):
        warning = "it is rejected, so search hides it. If its 'no' still holds, record that"
        note = note._replace(warnings=(warning,))
    if status.meaning == "deprecated":
        return note._replace(successor=successor, refs=())
    return note


def _is_template(source: Source, name: str, status: Status) -> bool:
    """Whether the file is a blank form. An accepted 0001-adr-template decides to use one."""
    number = re.match(_NUMBERED_NAME, source.stem)
    if number and int(number[1]) > 0 and status == Status("stable"):
        return False
    return bool(re.fullmatch(_TEMPLATE_NAME, source.stem) or re.search(_TEMPLATE_FOLDER, name))


def _is_index(source: Source, name: str) -> bool:
    """Whether the file lists records. But 0007-use-sqlite/index.md may be a record itself."""
    if not re.fullmatch(_INDEX_NAME, source.stem):
        return False
    return "/" not in name or not (decision_of(source) or has_status_line(source))


def _find_successors(sources: Sequence[Source], statuses: dict[str, Status]) -> dict[str, str]:
    """The file that supersedes each file. A record's word on its own successor comes first."""
    files_by_number: _FilesByNumber = {}
    for file in statuses:
        folder, name = os.path.split(file)
        if number := re.match(_NUMBERED_NAME, name):
            files_by_number.setdefault((folder, int(number[1])), []).append(file)

    successors: dict[str, str] = {}
    for source in sources:
        folder = os.path.dirname(source.file)
        for words in re.findall(_SUPERSEDES, f"{source.head}\n{without_code_blocks(source.body)}"):
            predecessor = _record_named_by(words, folder, files_by_number)
            successors.setdefault(predecessor, source.file)
        successor = _record_named_by(statuses[source.file].retired_by, folder, files_by_number)
        if successor:
            successors[source.file] = successor
    _break_circles(successors)
    return successors


def _record_named_by(words: str, folder: str, files_by_number: _FilesByNumber) -> str:
    """The file that `words` name by a link or by a number, or "" if they name none for sure."""
    for span in find_links(words):
        path, _, _ = span.link.href.partition("#")
        file = os.path.normpath(os.path.join(folder, unquote(path)))
        if os.path.isfile(file):
            return file
    if number := re.search(_NAMED_NUMBER, re.sub(DATE, "", words)):
        files = files_by_number.get((folder, int(number[1])), [])
        if len(files) == 1:
            return files[0]
    return ""


def _break_circles(successors: dict[str, str]) -> None:
    """Remove one step from each chain of successors that leads back into itself."""
    seen: set[str] = set()
    for first in list(successors):
        chain = set()
        file = first
        while file in successors and file not in seen:
            seen.add(file)
            chain.add(file)
            file = successors[file]
        if file in chain:
            del successors[file]
