"""What a spec or task says of its own progress, and its evidence."""

import re

from okf_memory.format.code_blocks import without_code
from okf_memory.format.concept import Concept
from okf_memory.format.links import related_section
from okf_memory.graph.ontology import comparable_name

PROGRESS_KEY = "x-okf-progress"
EVIDENCE_KEY = "x-okf-evidence"
# The values of PROGRESS_KEY, from least to furthest along.
PROGRESS = ("proposed", "pending", "in_progress", "blocked", "done")

# Text that shows nothing, such as "", "TODO", "- n/a" or "Done."
_PLACEHOLDER = r"(?i)\W*+(?:todo|tbd|none(?: yet)?|n/?a|pending|done|true|false|yes|no)?\W*+"
_IN_ANGLE_BRACKETS = r"<[^<>]*>"
_EVIDENCE_HEADING = r"(?im)^(?P<hashes>#{1,6})[ \t]+(?:Evidence|Evidencia):?[ \t\r#]*$"
# HTML comments, headings, and the fences around code.
_MARKUP = r"(?s:<!--.*?(?:-->|\Z))|(?m:^(?:#{1,6}[ \t]|```|~~~).*)"


def claimed_progress(concept: Concept) -> str:
    """The value of our key, else that of okf-mcp's tags such as `status-done`, else ""."""
    if stated := comparable_name(concept.text(PROGRESS_KEY)):
        return stated
    tag_keys = {comparable_name(tag) for tag in concept.tags}
    # Of several such tags, the furthest along counts.
    for progress in reversed(PROGRESS):
        if f"status_{progress}" in tag_keys:
            return progress
    return ""


def evidence_of(concept: Concept, body: str) -> str:
    """The text of our key, else that under an Evidence heading. A placeholder gives ""."""
    for text in (concept.text(EVIDENCE_KEY), _evidence_section(body)):
        if not _is_placeholder(text):
            return text.strip()
    return ""


def _is_placeholder(text: str) -> bool:
    without_prompts = re.sub(_IN_ANGLE_BRACKETS, _drop_template_prompt, text)
    return bool(re.fullmatch(_PLACEHOLDER, without_prompts))


def _drop_template_prompt(bracketed: re.Match[str]) -> str:
    # The templates mark what is to be filled in with <angle brackets around several words>.
    if " " in bracketed.group():
        return ""
    return bracketed.group()


def _evidence_section(body: str) -> str:
    """The text under the Evidence heading, without markup. It is "" if there is no such heading."""
    if "evidenc" not in body.lower():
        return ""  # spares most bodies the search for code
    # Code is blanked, not removed, so a place in the prose is the same place in the body.
    prose = without_code(body)
    heading = re.search(_EVIDENCE_HEADING, prose)
    if heading is None:
        return ""
    start = heading.end()
    length = _section_length(prose[start:], level=len(heading["hashes"]))
    return re.sub(_MARKUP, "", body[start : start + length])


def _section_length(prose: str, level: int) -> int:
    """How far `prose` runs before a heading of `level` or above, or before the related links."""
    length = len(prose)
    if next_heading := re.search(rf"(?m)^#{{1,{level}}}[ \t]", prose):
        length = next_heading.start()
    if related := related_section(prose):
        related_start, _ = related
        length = min(length, related_start)
    return length
