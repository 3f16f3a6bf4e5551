"""Where a decision record has its status and its decision."""

import posixpath
import re
from itertools import pairwise
from urllib.parse import unquote

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.outline import Heading, headings_of, summarise
from okf_memory.importing.source_file import Source
from okf_memory.importing.sources import record_words as words
from okf_memory.importing.sources.record_status import (
    Status,
    meaning_of,
    names_successor,
    read_status,
    says_superseded,
    unclear,
)

_NO_STATUS = Status(doubt="no status was found, so the decision counts as in force")
_COMMENTED_OR_STRUCK_OUT = r"(?s)<!--(?:(?!<!--).)*?-->|~~.*?~~|<(?:del|s)>[^<]*</(?:del|s)>"
_EMPHASIS = r"(?:[*_` ]|</?\w+>)*"
# "* Status: accepted", "Date: 2025 | Status: Accepted", or "**Status**" with its value below.
_LABELLED = (
    rf"(?im)(?:^[\W_]{{0,12}}|[|·•.,;] |<\w+>){_EMPHASIS}(?:{words.STATUS_LABEL}){_EMPHASIS}"
    r"(?:[:：=]|[-–—] |$|(?<=\*\* )|(?<=</t[dh]>))[*_\s:]*"
    r"(\S.*?)(?:$|[|·•] *[*_]*[\w ]{1,20}[*_]*:)"  # up to any next label
)
_BADGE = r"(?i)shields\.io/badge/status-(\w[\w%]*)"
# "[Superseded] Use X", "Use X (deprecated)" or "DEPRECATED: Use X". One group is the tag.
_TITLE_TAG = r"\[([^\[\]]+)\]|[(（]([^()]+)[)）]$|\b([A-Z]{5,})(?::|$)"
# What only looks like one, as the sentence needs it: "Mark old endpoints with [Obsolete]".
_TAG_IN_SENTENCE = (
    r"(?i:\b(?:with|as|to|of|for|the|an?|and|or|use|using|from|in|on|over|not)) (?:\[.*?\]|[A-Z]+)"
    r"|(?<=[a-z] )\[[^\[\]]*\](?= [a-z])"
)
_QUOTATION_MARK = r"(?m)^> ?"
# A line such as "- Date: 2025-03-01", in any language.
_DETAIL_LINE = r"(?m)^[-* ]*+[^\s:：]++ ?[:：].{0,60}$"
_NEXT_STATEMENT = r"\n(?![a-z])|\n(?=[\w-]+:)"  # any line end but that of a wrapped line
_MOST_OPENING_LINES = 40
_MOST_OPENING_HEADINGS = 2  # the title, and a subtitle or one such as "Metadata"


def decision_of(source: Source) -> str:
    """The text under the record's Decision heading, or "" if it has none."""
    return _text_under(source.body, words.DECISION_HEADING)


def has_status_line(source: Source) -> bool:
    opening, _ = _split_off_opening(without_code_blocks(source.body))
    return bool(re.search(_LABELLED, f"{source.head}\n{opening}"))


def summary_of(source: Source) -> str:
    """The first sentence of the decision, or else of what follows the record's own details."""
    _, discussion = _split_off_opening(source.body)
    for text in (decision_of(source), discussion):
        if summary := summarise(text):
            return summary
    prose = source.body.replace(_text_under(source.body, words.STATUS_LABEL), "", 1)
    return summarise(re.sub(_DETAIL_LINE, "", prose))


def status_of(source: Source) -> Status:
    """The record's status, from the first place that gives one, and any note that supersedes it."""
    prose = without_code_blocks(source.body).replace("\N{NO-BREAK SPACE}", " ")
    prose = re.sub(_COMMENTED_OR_STRUCK_OUT, "", prose)
    opening, discussion = _split_off_opening(prose)
    status = _stated_status(source, prose, opening) or _status_further_down(discussion)
    if status.retired_by and names_successor(status.retired_by):
        return status
    links = _text_under(prose, words.LINKS_HEADING)
    if not status.retired_by:
        # The Status section has been read as a whole, and one line of it must not overrule that.
        opening = opening.replace(_text_under(opening, words.STATUS_LABEL), "", 1)
    for note in _notes_of_supersession(f"{source.head}\n\n{opening}\n\n{links}"):
        noted = read_status(note)
        if noted.retired_by and not (status.retired_by or names_successor(note)):
            noted = unclear(note)
        if noted.retired_by or status == _NO_STATUS:
            return noted
        if noted.doubt or status.retired_by:
            return unclear(note, status.meaning)
    return status


def _notes_of_supersession(text: str) -> list[str]:
    """Each "Superseded by" in `text`, with a sentence on the next line, which may narrow it."""
    statements = re.split(_NEXT_STATEMENT, re.sub(_QUOTATION_MARK, "", text))
    notes = []
    for statement, following in pairwise([*statements, ""]):
        if not says_superseded(statement):
            continue
        if re.fullmatch(r"\w[^:]*", following):
            statement += f"\n{following}"
        notes.append(statement)
    return notes


def _stated_status(source: Source, prose: str, opening: str) -> Status | None:
    """The status that the record gives for itself. One that can be read comes before others."""
    texts = [source.field(key) for key in source.fields if _is_label(str(key))]
    section = _text_under(prose, words.STATUS_LABEL, only_top_sections=True)
    section = section or _text_under(opening, words.STATUS_LABEL)
    if section:
        texts.append(section)
    else:
        texts += re.findall(_LABELLED, opening)[:1]
    texts.append(_status_in_table(section or opening))
    texts += map(unquote, re.findall(_BADGE, opening))
    statuses = [read_status(text) for text in texts if text.strip()]
    statuses += _tagged_statuses(source, opening)
    return min(statuses, key=lambda status: bool(status.doubt), default=None)


def _status_further_down(discussion: str) -> Status:
    """A status line below the opening, which may be an option's, and so retires nothing."""
    for text in re.findall(_LABELLED, discussion):
        if meaning_of(text) == "stable":
            return Status()
        if meaning_of(text):
            return unclear(text)
    return _NO_STATUS


def _tagged_statuses(source: Source, opening: str) -> list[Status]:
    """The statuses that a tag in the title gives, or a folder such as `rejected`."""
    tags = []
    for title in headings_of(opening)[:1]:
        text = re.sub(_TAG_IN_SENTENCE, "", title.text)
        tags += ["".join(groups) for groups in re.findall(_TITLE_TAG, text)]
    tags.append(posixpath.basename(posixpath.dirname(source.path or source.name)))
    return [read_status(tag) for tag in tags if re.fullmatch(r"[^\W_]+", tag) and meaning_of(tag)]


def _status_in_table(text: str) -> str:
    """The cell beside a table's Status cell, or the one below if that is a column's heading."""
    rows = [line.strip("| ").split("|") for line in text.split("\n") if "|" in line]
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            if not _is_label(cell):
                continue
            beside = "".join(row[column + 1 : column + 2])
            below = [other[column] for other in rows[number + 1 :] if column < len(other)]
            is_column = bool(below) and not below[0].strip("-: ")
            if is_column and not meaning_of(beside):
                return "\n".join(below[1:])
            return beside
    return ""


def _is_label(text: str) -> bool:
    return _is_heading_for(words.STATUS_LABEL, text)


def _is_heading_for(pattern: str, text: str) -> bool:
    """Whether `text` is those words, as in "2. Status:", "✅ Status" or "状態 (Status)"."""
    return bool(re.fullmatch(rf"(?i)[\W\d_]*(?:{pattern})(?: ?[(（/].*|[\W_]*)", text))


def _split_off_opening(text: str) -> tuple[str, str]:
    """The title with the record's own details, and the discussion that follows them."""
    lines = text.split("\n")
    end = _MOST_OPENING_LINES
    headings = [each for each in headings_of(text) if not _is_label(each.text.partition(":")[0])]
    for position, heading in enumerate(headings):
        is_title = heading.level == 1 and position == 0
        if position == _MOST_OPENING_HEADINGS or (_opens_discussion(heading) and not is_title):
            end = min(end, heading.start)
            break
    return "\n".join(lines[:end]), "\n".join(lines[end:])


def _opens_discussion(heading: Heading) -> bool:
    if re.match(rf"(?i)[\W\d]*(?:{words.DISCUSSION_HEADING})", heading.text):
        return True
    return _is_heading_for(words.DECISION_HEADING, heading.text)


def _text_under(text: str, pattern: str, *, only_top_sections: bool = False) -> str:
    """The text under the first heading that matches, or "" if none does."""
    headings = headings_of(text)
    top_level = max(min((heading.level for heading in headings[1:]), default=0), 2)
    for position, heading in enumerate(headings):
        if only_top_sections and heading.level > top_level:
            continue
        if _is_heading_for(pattern, heading.text):
            end = _end_of_section(heading, headings[position + 1 :])
            return "\n".join(text.split("\n")[heading.end : end]).strip()
    return ""


def _end_of_section(heading: Heading, later_headings: list[Heading]) -> int | None:
    """The line on which the next section starts, or None if this one runs to the end."""
    for later in later_headings:
        if later.level <= heading.level:
            return later.start
    return None
