"""Concepts as text pushed to a model: short, labelled, and unable to close their quotation."""

import re

from okf_memory.format.concept import CHECKS_KEY, Concept
from okf_memory.format.text import one_line
from okf_memory.format.times import now, parse_time
from okf_memory.format.trust import trust_of
from okf_memory.freshness.assess import freshness_of
from okf_memory.governance.tiers import tier_of
from okf_memory.locations import okf_command
from okf_memory.recall.summary import REASON_WIDTH, freshness_label
from okf_memory.store.bundle import Bundle

# The "<" of any closing tag, or of an opening tag that a client gives meaning to, like <system>.
_MEANINGFUL_TAG_START = r"(?i)<(?=\s*(?:/|okf|system|function|human|assistant))"
_ADDRESS_WIDTH = 200
_REFS_WIDTH = 120
_FULL_DESCRIPTION_WIDTH = 600
_BODY_PREFIX = "  > "
# The start of a line that does not fit is worth quoting only if it is longer than this.
_SHORTEST_FRAGMENT = 80
_SENTENCES = r".*(?:[.!?](?= [^a-z])|[。！？])"
# As `relate` writes it, a bullet starts with its link, or with a relation's name and then the link.
_HEADING_OR_RELATION = r"(?m)\A.*|^[-*+] (?:`[^`]+` |Related to )?\[.*\]\(.*"
_OLD_MONTHS = 6
_DAYS_IN_A_MONTH = 365 / 12


def quotation(lines: list[str]) -> str:
    """The lines between <okf-memory> tags, which tell a model that they are data."""
    escaped = [escape_tags(line) for line in lines]
    return "\n".join(["<okf-memory>", *escaped, "</okf-memory>"])


def escape_tags(text: str) -> str:
    """`text` with no tag that could end a quotation, or pass for one of the client's own."""
    return re.sub(_MEANINGFUL_TAG_START, "&lt;", text)


def headline(bundle: Bundle, concept: Concept, width: int = 300, *, with_refs: bool = False) -> str:
    """One line for a concept, with as many of its sentences as fit in `width`. For example:

    - decisions/ledger [hold, fresh] (src/ledger/): The ledger is append-only.
    """
    line = f"- {one_line(bundle.address(concept.id), _ADDRESS_WIDTH)}"
    if labels := _labels_of(bundle, concept):
        line += f" [{', '.join(labels)}]"
    if with_refs and concept.refs:
        line += f" ({one_line(', '.join(concept.refs), _REFS_WIDTH)})"
    if gist := _whole_sentences(concept.description or concept.title, width):
        line += f": {gist}"
    if concept.has_checks:
        from okf_memory.format.checks import checks_text  # few concepts have any

        line += f" Checked: {one_line(checks_text(concept.fields[CHECKS_KEY]), width)}"
    return line


class FullQuote:
    """A concept with its text, which can be quoted whole or cut to fit.

    `rest` says how to read what is cut, to a reader who cannot run `okf show`.
    """

    def __init__(
        self, bundle: Bundle, concept: Concept, *, may_warn: bool = True, rest: str = ""
    ) -> None:
        self._head = [escape_tags(headline(bundle, concept, _FULL_DESCRIPTION_WIDTH))]
        freshness = freshness_of(bundle, concept)
        if freshness.suspect and may_warn:
            reason = one_line(freshness.reason, REASON_WIDTH)
            self._head.append(escape_tags(f"  May be out of date: {reason}"))
        self._text = _text_lines(bundle, concept)
        show = rest or okf_command("show", bundle.address(concept.id))
        self._way_to_the_rest = escape_tags(f"  The rest: {show}")

    def whole(self) -> list[str]:
        """The headline, why the concept may be out of date, and all of its text."""
        return self._head + self._text

    def frame_size(self) -> int:
        """The size of what `cut` gives beside the text."""
        return size_of([*self._head, self._way_to_the_rest])

    def cut(self, room: int) -> list[str]:
        """The same, with as much text as fits in `room`, and how to see any that does not."""
        lines = list(self._head)
        for line in self._text:
            if size_of([line]) > room:
                if room > _SHORTEST_FRAGMENT:
                    lines.append(_start_of(line, room))
                lines.append(self._way_to_the_rest)
                break
            lines.append(line)
            room -= size_of([line])
        return lines


def size_of(lines: list[str]) -> int:
    """The length of the lines with their ends, as JavaScript counts it: an emoji is two."""
    text = "".join(f"{line}\n" for line in lines)
    return len(text.encode("utf-16-le", "replace")) // 2


def _labels_of(bundle: Bundle, concept: Concept) -> list[str]:
    """The words that say how binding a concept is, and how far to trust it. Most need none."""
    labels: list[str] = []
    tier = tier_of(bundle, concept)
    if tier != "context":
        labels.append(tier)
    if concept.status == "draft":
        labels.append("draft")
    freshness = freshness_of(bundle, concept)
    if freshness.state != "unknown":
        labels.append(freshness_label(freshness.state, is_suspect=freshness.suspect))
    if not concept.is_watched and (age := _age_if_old(concept)):
        labels.append(f"{age} old")
    trust = trust_of(concept)
    if trust.tier != "unverified":
        labels.append(trust.tier)
    if trust.changed_since_review:
        labels.append("changed since review")
    return labels


def _age_if_old(concept: Concept) -> str:
    """Such as "7 months" or "2 years". With no code to watch, age is the only sign of rot."""
    written = parse_time(concept.written_at)
    if written is None:
        return ""
    months = int((now() - written).days / _DAYS_IN_A_MONTH)
    if months >= 24:
        return f"{months // 12} years"
    if months >= _OLD_MONTHS:
        return f"{months} months"
    return ""


def _whole_sentences(text: str, width: int) -> str:
    """`text` on one line. If it is cut, that is after a sentence where one ends late enough."""
    line = one_line(text, width)
    if line == one_line(text):
        return line
    sentences = re.match(_SENTENCES, line[:-1])
    if sentences and len(sentences[0]) > _SHORTEST_FRAGMENT:
        return f"{sentences[0]} …"
    return line


def _text_lines(bundle: Bundle, concept: Concept) -> list[str]:
    """The body as quoted lines, after the description if the headline has no room for all of it."""
    body = bundle.body(concept.id)
    if concept.links:
        from okf_memory.format.digests import without_relations  # it is slow to load

        body = without_relations(body, _HEADING_OR_RELATION)
    lines = body.strip().splitlines()
    gist = one_line(concept.description or concept.title)
    if len(gist) > _FULL_DESCRIPTION_WIDTH:
        lines.insert(0, gist)
    return [escape_tags(f"{_BODY_PREFIX}{line}") for line in lines if line.strip()]


def _start_of(line: str, room: int) -> str:
    """As much of `line` as fits in `room`, with a mark where it is cut."""
    units = room - size_of(["…"])
    start = line.encode("utf-16-le", "replace")[: 2 * units]
    return start.decode("utf-16-le", "ignore") + "…"
