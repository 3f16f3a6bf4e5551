"""Whether the section from which a concept was imported has come to say something else."""

import re

from okf_memory.format.concept import IMPORT_KEY, Concept, as_text, is_markdown
from okf_memory.format.text import decode_any, short_hash
from okf_memory.freshness.concept_words import specifics_of, whole_term, words_of

_MANAGED_BLOCK = r"<!--\s*BEGIN OKF AGENT MEMORY.*?END OKF AGENT MEMORY\s*-->"
_FRONTMATTER = r"\A---\n.*?\n---\n"
_SENTENCE_END = r"(?<=[.!?])\s|[。！？]|\n\s*\n|\n(?=\s*(?:[-*+#|]|\d+[.)]))"
# A sentence that has this share of its terms in common with an old one is a version of that.
_RESTATED = 0.5
# A word of a line that sends the reader to the bundle, as in "Search memory for the rules."
POINTER = r"(?i)\b(?:okf|memory|concepts?\b|knowledge/|instructions/)"


def source_of(concept: Concept) -> str:
    """The path of the repository's Markdown file that the concept was imported from, or ""."""
    source = _mark(concept, "source")
    is_prose = is_markdown(source) or source.endswith((".mdc", "rules"))
    if is_prose and not source.startswith(("outside:", "~", "/")):
        return source
    return ""


def section_digest(concept: Concept, body: str, data: bytes | None) -> str:
    """A digest of the words of the concept's section, in a source with the content `data`."""
    return short_hash(" ".join(words_of(_section(concept, body, data))))


def says_something_else(concept: Concept, body: str, old_digest: str, data: bytes | None) -> bool:
    """Whether the section has changed, and now has a sentence that the concept does not bear out.

    Slimming raises nothing: it drops sentences, condenses them, or points to the bundle.
    """
    if section_digest(concept, body, data) == old_digest:
        return False
    section = _section(concept, body, data)
    is_condensed = 3 * len(section) < 2 * len(body)
    body_terms = _terms(body)
    old_terms = {sentence: _terms(sentence) for sentence in re.split(_SENTENCE_END, body)}
    for sentence in re.split(_SENTENCE_END, section):
        terms = _terms(sentence)
        if not terms or sentence in old_terms:
            continue
        closest = max(old_terms, key=lambda old: _likeness(terms, old_terms[old]))
        if re.search(POINTER, sentence) and not re.search(POINTER, closest):
            continue
        specifics = specifics_of(sentence)
        new_terms = terms - body_terms
        if _likeness(terms, old_terms[closest]) >= _RESTATED:
            is_negated = bool(specifics["not"]) != bool(specifics_of(closest)["not"])
            differs = is_negated or not terms <= old_terms[closest]
        elif is_condensed:
            # A summary has a few words of its own, but no number or name.
            differs = 2 * len(new_terms) >= len(terms) or not new_terms.isdisjoint(specifics)
        else:
            differs = bool(new_terms)
        if differs:
            return True
    return False


def _terms(text: str) -> set[str]:
    return set(filter(None, map(whole_term, words_of(text))))


def _likeness(terms: set[str], others: set[str]) -> float:
    return len(terms & others) / max(len(terms | others), 1)


def _mark(concept: Concept, key: str) -> str:
    mark = concept.fields.get(IMPORT_KEY)
    if isinstance(mark, dict):
        return as_text(mark.get(key))
    return ""


def _section(concept: Concept, body: str, data: bytes | None) -> str:
    """The section as it is now, up to a heading that the concept lacks. Empty if it is gone."""
    from okf_memory.format.outline import headings_of  # loads the Markdown parser

    text = re.sub(r"\r\n?", "\n", decode_any(data or b""))
    text = re.sub(f"{_FRONTMATTER}|{_MANAGED_BLOCK}", "", text, flags=re.DOTALL)
    trail = _mark(concept, "section")
    if not trail:
        return text
    lines = text.split("\n")
    headings = headings_of(text)
    own_headings = {heading.text for heading in headings_of(body)}
    starts = [each.start for each in headings if f" > {trail}".endswith(f" > {each.text}")]
    if trail == "(opening)":
        starts = [0]
    ends = [heading.start for heading in headings if heading.text not in own_headings]
    sections = []
    for start in starts:
        end = min((line for line in [*ends, *starts] if line > start), default=len(lines))
        sections.append("\n".join(lines[start:end]))
    # Several sections may have one heading.
    return max(sections, key=lambda each: _likeness(_terms(each), _terms(body)), default="")
