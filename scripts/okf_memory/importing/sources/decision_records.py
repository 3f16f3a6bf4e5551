"""Reading architecture decision records, in the Nygard and MADR styles."""

import os
import posixpath
import re
from collections.abc import Sequence
from urllib.parse import unquote

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.links import find_links
from okf_memory.format.outline import Heading, headings_of, summarise
from okf_memory.importing.notes import Note
from okf_memory.importing.source_file import Source
from okf_memory.importing.sources.documents import note_for_whole_file

FOLDER_PATTERN = r"(?i)(?:^|/)(?:adrs?|decisions|(?:architecture[-_])?decision[-_](?:records|log))/"

# File names, such as "0007-use-sqlite" or "ADR-7", and "README" or "0000-template".
_NUMBERED_NAME = r"(?i)(?:adr[-_ ]?)?(\d+)"
_NOT_A_RECORD = r"(?i)readme|_?index|(?:adr|[\dx]+)?[-_]?(?:adr[-_])?template"

# Headings, such as "Decision Outcome" or "2. Status:".
_DECISION_HEADING = r"(?i)[\W\d]*decision( outcome)?:?"
_STATUS_HEADING = r"(?i)[\W\d]*status:?"

# "* Status: accepted" or "| Status | Accepted |". The group is the status.
_STATUS_LINE = r"(?im)^[-*_|>#+ ]*status[*_ ]*[:|][*_ ]*(\S.*)"
# "Supersedes: ADR 7" or "superseded_by: [B](2-b.md)". The groups are the verb and the rest.
_SUPERSESSION_LINE = r"(?im)^[-*_| ]*(super[sc]ede(?:s|d[ _-]by))[*_: |]+((?:\[|adr|\"?\d).*)"
_COMMENTED_OR_STRUCK_OUT = r"(?s)<!--.*?-->|~~.*?~~"

# What a status may say.
_SUPERSEDED = r"(?im)^[\W_]*(?:accepted\W+(?:now )?)?(?:super[sc]eded|replaced)"
_RETIRED = r"(?i)[\W_]*(?:deprecated|rejected|obsolete|withdrawn|abandoned|declined|retired)"
_UNDECIDED = r"(?i)[\W_]*(?:proposed|proposal|pending|draft|on hold|open|(?:in|under) review|wip)\b"

# In these two the group is the words that name the other record, by a link or by its number.
_SUPERSEDES = r"(?i)super[sc]edes(.*)"
_SUPERSEDED_BY = r"(?i)(?:super[sc]eded|replaced)[\W_]+by(\s*.*)"
_NAMED_NUMBER = r"(?i)[\W_]*(?:adr\W*)?(\d+)\b"

_FilesByNumber = dict[tuple[str, int], list[str]]  # the key is a folder and a record's number


def is_record(source: Source) -> bool:
    """Whether a file is a decision record, though its folder has none of the usual names."""
    if not re.match(_NUMBERED_NAME, source.stem):
        return False
    return bool(_text_under(source, _DECISION_HEADING))


def read(sources: Sequence[Source]) -> list[Note]:
    """A note for each record, with its status and the record that supersedes it."""
    statuses = {source.file: _status_text(source) for source in sources}
    successors = _find_successors(statuses)
    return [
        _read_record(source, statuses[source.file], successors.get(source.file, ""))
        for source in sources
    ]


def _read_record(source: Source, status: str, successor: str) -> Note:
    path_in_folder = re.split(FOLDER_PATTERN, source.name)[-1]
    name, _ = posixpath.splitext(path_in_folder)
    note = note_for_whole_file(source, f"decisions/{name}", "Decision")
    if re.fullmatch(_NOT_A_RECORD, source.stem):
        return note._replace(type="Reference", refs=())
    decision = source.field("description") or summarise(_text_under(source, _DECISION_HEADING))
    if decision:
        note = note._replace(description=decision)
    if re.search(_SUPERSEDED, status) or re.match(_RETIRED, status):
        return note._replace(status="deprecated", successor=successor, refs=())
    if re.match(_UNDECIDED, status):
        return note._replace(status="draft")
    return note


def _text_under(source: Source, heading_pattern: str) -> str:
    """The text under the first heading that matches, or "" if none does."""
    headings = headings_of(source.body)
    for position, heading in enumerate(headings):
        if re.fullmatch(heading_pattern, heading.text):
            end = _end_of_section(heading, headings[position + 1 :])
            lines = source.body.split("\n")
            return "\n".join(lines[heading.end : end]).strip()
    return ""


def _end_of_section(heading: Heading, later_headings: list[Heading]) -> int | None:
    """The line on which the next section starts, or None if this one runs to the end."""
    for later in later_headings:
        if later.level <= heading.level:
            return later.start
    return None


def _status_text(source: Source) -> str:
    """The record's status as written, then any labelled lines about supersession."""
    prose = without_code_blocks(source.body)
    status = source.field("status") or _text_under(source, _STATUS_HEADING)
    if not status and (status_line := re.search(_STATUS_LINE, prose)):
        status = status_line[1]
    lines = [status]
    for verb, other_record in re.findall(_SUPERSESSION_LINE, f"{source.head}\n{prose}"):
        if not other_record.startswith("[]"):  # an empty list, left from a template
            lines.append(f"{verb} {other_record}")
    return re.sub(_COMMENTED_OR_STRUCK_OUT, "", "\n".join(lines)).strip()


def _find_successors(statuses: dict[str, str]) -> dict[str, str]:
    """The file that supersedes each file. A record's word on its own successor comes first."""
    files_by_number: _FilesByNumber = {}
    for file in statuses:
        folder, name = os.path.split(file)
        if number := re.match(_NUMBERED_NAME, name):
            files_by_number.setdefault((folder, int(number[1])), []).append(file)

    successors: dict[str, str] = {}
    for file, status in statuses.items():
        folder = os.path.dirname(file)
        for words in re.findall(_SUPERSEDES, status):
            predecessor = _record_named_by(words, folder, files_by_number)
            successors.setdefault(predecessor, file)
        for words in re.findall(_SUPERSEDED_BY, status):
            successor = _record_named_by(words, folder, files_by_number)
            if successor:
                successors[file] = successor
    _break_circles(successors)
    return successors


def _record_named_by(words: str, folder: str, files_by_number: _FilesByNumber) -> str:
    """The file that `words` name by a link or by a number, or "" if they name none for sure."""
    for span in find_links(words):
        path, _, _ = span.link.href.partition("#")
        file = os.path.normpath(os.path.join(folder, unquote(path)))
        if os.path.isfile(file):
            return file
    if number := re.match(_NAMED_NUMBER, words):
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
