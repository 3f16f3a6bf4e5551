"""Whether the section from which a concept was imported has come to say something else."""

import re

from okf_memory.format.concept import IMPORT_KEY, Concept, as_text, is_markdown
from okf_memory.format.text import decode_any, short_hash
from okf_memory.freshness.concept_words import specifics_of, whole_term, words_of

MANAGED_BLOCK = r"<!--\s*BEGIN OKF AGENT MEMORY.*?END OKF AGENT MEMORY\s*-->"
_FRONTMATTER = r"\A---\n.*?\n---\n"
_SENTENCE_END = r"(?<=[.!?])\s|[。！？]|\n\s*\n|\n(?=\s*(?:[-*+#|]|\d+[.)]))"
# A sentence that has this share of its terms in common with an old one is a version of that.
_RESTATED = 0.5
# A word of a line that sends the reader to the bundle, as in "Search memory for the rules."
POINTER = r"(?i)\b(?:okf|memory|concepts?\b|knowledge/|instructions/)"
# Such a line also has one of these, which "Sessions are kept in memory" lacks.
_POINTING = (
    r"(?i)\b(?:okf|see|search|look|ask|check|read|consult|moved|rules?|details|rest|more|notes"
    r"|conventions|decisions|project|knowledge/|instructions/)\b"
)
# Without one of these words, a sentence says something else.
_QUALIFIER = r"(?i)\b(?:except|unless|only|but|if|when|until|before|after)\b"
_COMPARISON = r"[<>=!]=|<(?= ?\d)|(?<=\w )>"


def source_of(concept: Concept) -> str:
    """The path of the repository's Markdown file that the concept was imported from, or ""."""
    source = mark_value(concept, "source")
    is_prose = is_markdown(source) or source.endswith((".mdc", "rules"))
    if is_prose and not source.startswith(("outside:", "~", "/")):
        return source
    return ""


def section_digest(concept: Concept, body: str, data: bytes | None) -> str:
    """A digest of the words of the concept's section, in a source with the content `data`."""
    return short_hash(" ".join(_wording(_section(concept, body, data))))


def says_something_else(concept: Concept, body: str, old_digest: str, data: bytes | None) -> bool:
    """Whether the section has changed, and now has a sentence that the concept does not bear out.

    Slimming raises nothing: it drops sentences, condenses them, or points to the bundle.
    """
    if section_digest(concept, body, data) == old_digest:
        return False
    section = _section(concept, body, data)
    old_sentences = _sentences(body)
    sentences = _sentences(section)
    is_condensed = len(sentences) < len(old_sentences) and 3 * len(section) < 2 * len(body)
    old_wordings = {tuple(_wording(sentence)) for sentence in old_sentences}
    old_terms = {sentence: _terms(sentence) for sentence in old_sentences}
    for sentence in sentences:
        if tuple(_wording(sentence)) in old_wordings:
            continue
        terms = _terms(sentence)
        closest = max(old_terms, key=lambda old: _likeness(terms, old_terms[old]), default="")
        if _is_pointer(sentence) and not _is_pointer(closest):
            continue
        if not is_condensed:
            return True
        if _likeness(terms, _terms(closest)) >= _RESTATED:
            if not _is_shortened(closest, sentence):
                return True
            continue
        # A summary has a few words of its own, but no number or name.
        new_terms = terms - _terms(body)
        if 2 * len(new_terms) >= len(terms) or not new_terms.isdisjoint(specifics_of(sentence)):
            return True
    return False


def _sentences(text: str) -> list[str]:
    """The sentences and list items of `text`, without its headings."""
    text = re.sub(r"(?m)^#{1,6} .*", "", text)
    return [sentence for sentence in re.split(_SENTENCE_END, text) if _terms(sentence)]


def _wording(text: str) -> list[str]:
    return [*map(str.casefold, words_of(text)), *re.findall(_COMPARISON, text)]


def _is_pointer(sentence: str) -> bool:
    return bool(re.search(POINTER, sentence) and re.search(_POINTING, sentence))


def _is_shortened(old: str, new: str) -> bool:
    """Whether `new` is `old` less some words, none of which is a number, a name or a condition."""
    remaining = iter(_wording(old))
    is_in_order = all(word in remaining for word in _wording(new))
    is_as_qualified = len(re.findall(_QUALIFIER, old)) == len(re.findall(_QUALIFIER, new))
    return is_in_order and is_as_qualified and specifics_of(old) == specifics_of(new)


def _terms(text: str) -> set[str]:
    return set(filter(None, map(whole_term, words_of(text))))


def _likeness(terms: set[str], others: set[str]) -> float:
    return len(terms & others) / max(len(terms | others), 1)


def _is_version_of(body: str, section: str) -> bool:
    body_terms, terms = (_terms(" ".join(_sentences(text))) for text in (body, section))
    return _likeness(terms, body_terms) >= _RESTATED


def mark_value(concept: Concept, key: str) -> str:
    mark = concept.fields.get(IMPORT_KEY)
    if isinstance(mark, dict):
        return as_text(mark.get(key))
    return ""


def _section(concept: Concept, body: str, data: bytes | None) -> str:
    """The section as it is now, up to a heading that the concept lacks. Empty if it is gone."""
    from okf_memory.format.outline import headings_of  # loads the Markdown parser

    text = re.sub(r"\r\n?", "\n", decode_any(data or b""))
    text = re.sub(f"{_FRONTMATTER}|{MANAGED_BLOCK}", "", text, flags=re.DOTALL)
    trail = mark_value(concept, "section")
    if not trail:
        return text
    lines = text.split("\n")
    headings = headings_of(text)
    own_headings = {heading.text for heading in headings_of(body)}
    starts = [each.start for each in headings if f" > {trail}".endswith(f" > {each.text}")]
    if trail == "(opening)":
        starts = [0]
    is_renamed = not starts
    if is_renamed:
        starts = [heading.start for heading in headings if heading.text not in own_headings]
    ends = [heading.start for heading in headings if heading.text not in own_headings]
    sections = []
    for start in starts:
        end = min((line for line in [*ends, *starts] if line > start), default=len(lines))
        sections.append("\n".join(lines[start:end]))
    if is_renamed:
        sections = [each for each in sections if _is_version_of(body, each)]
    # Several sections may have one heading.
    return max(sections, key=lambda each: _likeness(_terms(each), _terms(body)), default="")
