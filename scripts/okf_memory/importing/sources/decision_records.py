"""Architecture decision records, in the Nygard and MADR styles."""

import os
import posixpath
import re
from collections.abc import Sequence
from urllib.parse import unquote

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.links import find_links
from okf_memory.importing.notes import Note, Source
from okf_memory.importing.outline import headings, summary
from okf_memory.importing.sources.documents import whole

FOLDER = r"(?i)(?:^|/)(?:adrs?|decisions|(?:architecture[-_])?decision[-_](?:records|log))/"
_NUMBER = r"(?i)(?:adr[-_ ]?)?(\d+)"
_NOT_A_RECORD = r"(?i)readme|_?index|(?:adr|[\dx]+)?[-_]?(?:adr[-_])?template"
_SUPERSEDED = r"(?im)^[\W_]*(?:accepted\W+(?:now )?)?(?:super[sc]eded|replaced)"
_RETIRED = r"(?i)[\W_]*(?:deprecated|rejected|obsolete|withdrawn|abandoned|declined|retired)"
_OPEN = r"(?i)[\W_]*(?:proposed|proposal|pending|draft|on hold|open|(?:in|under) review|wip)\b"


def is_record(source: Source) -> bool:
    """For a file outside a folder with one of the usual names."""
    return bool(re.match(_NUMBER, source.stem) and _under(source, "decision( outcome)?"))


def read(sources: Sequence[Source]) -> list[Note]:
    statuses = {source.file: _status(source) for source in sources}
    successors = _successors(statuses)
    notes = []
    for source in sources:
        name = re.split(FOLDER, source.name)[-1]
        note = whole(source, f"decisions/{posixpath.splitext(name)[0]}", "Decision")
        status = statuses[source.file]
        if re.fullmatch(_NOT_A_RECORD, source.stem):
            notes.append(note._replace(type="Reference", refs=()))
            continue
        if re.search(_SUPERSEDED, status) or re.match(_RETIRED, status):
            successor = successors.get(source.file, "")
            note = note._replace(status="deprecated", successor=successor, refs=())
        elif re.match(_OPEN, status):
            note = note._replace(status="draft")
        decided = source.field("description") or summary(_under(source, "decision( outcome)?"))
        notes.append(note._replace(description=decided or note.description))
    return notes


def _under(source: Source, title: str) -> str:
    """The text under the heading that matches `title`."""
    found = headings(source.body)
    for number, heading in enumerate(found):
        if re.fullmatch(rf"(?i)[\W\d]*{title}:?", heading.text):
            end = next((h.start for h in found[number + 1 :] if h.level <= heading.level), None)
            return "\n".join(source.body.split("\n")[heading.end : end]).strip()
    return ""


def _status(source: Source) -> str:
    """The status as written, then any labelled lines about supersession."""
    prose = without_code_blocks(source.body)
    labelled = re.search(r"(?im)^[-*_|>#+ ]*status[*_ ]*[:|][*_ ]*(\S.*)", prose)
    status = source.field("status") or _under(source, "status") or (labelled[1] if labelled else "")
    label = r"(?im)^[-*_| ]*(super[sc]ede(?:s|d[ _-]by))[*_: |]+((?:\[|adr|\"?\d).*)"
    links = re.findall(label, f"{source.head}\n{prose}")
    lines = [status, *(f"{verb} {rest}" for verb, rest in links if not rest.startswith("[]"))]
    return re.sub(r"(?s)<!--.*?-->|~~.*?~~", "", "\n".join(lines)).strip()


def _successors(statuses: dict[str, str]) -> dict[str, str]:
    numbered: dict[tuple[str, int], list[str]] = {}
    for file in statuses:
        if number := re.match(_NUMBER, os.path.basename(file)):
            numbered.setdefault((os.path.dirname(file), int(number[1])), []).append(file)

    def named(file: str, words: str) -> str:
        folder = os.path.dirname(file)
        for span in find_links(words):
            target = os.path.normpath(os.path.join(folder, unquote(span.link.href.split("#")[0])))
            if os.path.isfile(target):
                return target
        number = re.match(r"(?i)[\W_]*(?:adr\W*)?(\d+)\b", words)
        files = numbered.get((folder, int(number[1])), []) if number else []
        return files[0] if len(files) == 1 else ""

    successors: dict[str, str] = {}
    for file, status in statuses.items():
        for words in re.findall(r"(?i)super[sc]edes(.*)", status):
            successors.setdefault(named(file, words), file)
        for words in re.findall(r"(?i)(?:super[sc]eded|replaced)[\W_]+by(\s*.*)", status):
            if successor := named(file, words):
                successors[file] = successor
    return _without_circles(successors)


def _without_circles(successors: dict[str, str]) -> dict[str, str]:
    seen: set[str] = set()
    for file in list(successors):
        chain = set()
        while file in successors and file not in seen:
            seen.add(file)
            chain.add(file)
            file = successors[file]
        if file in chain:
            del successors[file]
    return successors
