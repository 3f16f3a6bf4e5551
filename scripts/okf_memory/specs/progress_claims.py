"""What a spec or task says of its own progress, and its evidence."""

import re

from okf_memory.format.code_blocks import without_code
from okf_memory.format.concept import Concept
from okf_memory.format.links import related_section
from okf_memory.graph.ontology import key_of

PROGRESS_KEY, EVIDENCE_KEY = "x-okf-progress", "x-okf-evidence"
PROGRESS = ("proposed", "pending", "in_progress", "blocked", "done")

_PLACEHOLDER = r"(?i)\W*+(?:todo|tbd|none(?: yet)?|n/?a|pending|done|true|false|yes|no)?\W*+"


def claimed_progress(concept: Concept) -> str:
    """Our key, else okf-mcp's `status-*` tag, else nothing."""
    tags = (key_of(tag).partition("status_") for tag in concept.tags)
    tagged = [state for before, _, state in tags if not before and state in PROGRESS]
    return key_of(concept.text(PROGRESS_KEY)) or max(tagged, key=PROGRESS.index, default="")


def evidence_of(concept: Concept, body: str) -> str:
    """From our key, or from under an Evidence heading. A placeholder is not evidence."""
    found = (concept.text(EVIDENCE_KEY), _evidence_section(body))
    return next((text.strip() for text in found if not _is_placeholder(text)), "")


def _is_placeholder(text: str) -> bool:
    # The templates mark what is to be filled in with <angle brackets around several words>.
    return bool(re.fullmatch(_PLACEHOLDER, re.sub(r"<[^<>]*>", _unless_prompt, text)))


def _unless_prompt(bracketed: re.Match[str]) -> str:
    return "" if " " in bracketed[0] else bracketed[0]


def _evidence_section(body: str) -> str:
    if "evidenc" not in body.lower():
        return ""
    prose = without_code(body)
    heading = re.search(r"(?im)^(#{1,6})[ \t]+(?:Evidence|Evidencia):?[ \t\r#]*$", prose)
    if heading is None:
        return ""
    prose, rest = prose[heading.end() :], body[heading.end() :]
    following = re.search(rf"(?m)^#{{1,{len(heading[1])}}}[ \t]", prose)
    end = following.start() if following else len(rest)
    section = rest[: min(end, (related_section(prose) or (end,))[0])]
    return re.sub(r"(?s:<!--.*?(?:-->|\Z))|(?m:^(?:#{1,6}[ \t]|```|~~~).*)", "", section)
