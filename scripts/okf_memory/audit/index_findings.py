"""Findings on index files: broken links, and entries that are missing or out of date."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from okf_memory.audit import rules
from okf_memory.audit.link_findings import broken_link_finding, is_missing_page
from okf_memory.audit.wikilink_findings import WikilinkAudit
from okf_memory.disk.files import read_text
from okf_memory.errors import Refusal
from okf_memory.findings import Finding
from okf_memory.format.concept import Concept
from okf_memory.format.index_file import Mention, entries_of, find_mentions
from okf_memory.format.inline_marks import without_marks
from okf_memory.format.text import one_line
from okf_memory.locations import okf_command
from okf_memory.secrets.finding import names_with_secrets
from okf_memory.store.bundle import Bundle

# What one index says of each path that it links to: the text of every entry or line that does.
_Wordings = dict[str, set[str]]


def index_findings(bundle: Bundle, concepts: list[Concept], *, with_drift: bool) -> list[Finding]:
    """Broken links in indexes and, `with_drift`, concepts that their index misses or misdescribes.

    Nothing is said of a path that awaits a fold, since the next fold puts its entry right.
    Nor of one that git ignores or that has a secret in it, which no index lists.
    """
    findings = list(_findings(bundle, concepts, set(), with_drift))
    # Learning what awaits a fold takes git, so it is left until there is something to excuse.
    if not findings:
        return []
    from okf_memory.store.ignored_files import unshared_concepts
    from okf_memory.write.folding import awaiting_fold  # loads all that a write needs

    excused_paths = awaiting_fold(bundle)
    excused_paths.update(names_with_secrets(bundle.files.fingerprints, bundle.path))
    for concept_id in unshared_concepts(bundle, [concept.id for concept in concepts]):
        excused_paths.add(f"{concept_id}.md")
    if not excused_paths:
        return findings
    return list(_findings(bundle, concepts, excused_paths, with_drift))


def _findings(
    bundle: Bundle, concepts: list[Concept], excused_paths: set[str], with_drift: bool
) -> Iterator[Finding]:
    index_paths = [path for path in bundle.files.reserved if path.endswith("index.md")]
    wordings_by_index: dict[str, _Wordings] = {}
    wikilinks = WikilinkAudit(bundle, concepts)
    for index_path in index_paths:
        # `file_findings` reports an index that cannot be read.
        with suppress(Refusal, OSError):
            text = read_text(bundle.path, index_path)
            index_mentions = find_mentions(index_path, text)
            unexcused = [each for each in index_mentions if each.path not in excused_paths]
            for mention in unexcused:
                if _is_broken(bundle, mention):
                    yield broken_link_finding(index_path, mention.link)
            yield from wikilinks.findings_in(index_path, text, [each.link for each in unexcused])
            if with_drift:
                wordings_by_index[index_path] = _wordings_of(index_path, text, index_mentions)
    if with_drift:
        for concept in concepts:
            if concept.ending and concept.path not in excused_paths:
                yield from _entry_findings(concept, wordings_by_index)


def _is_broken(bundle: Bundle, mention: Mention) -> bool:
    return mention.link.kind == "markdown" and is_missing_page(bundle, mention.path)


def _wordings_of(index_path: str, text: str, index_mentions: list[Mention]) -> _Wordings:
    text_at_line = dict(enumerate(text.split("\n"), 1))
    # An entry may run over several lines. Its whole text stands for the first.
    for entry in entries_of(index_path, text, index_mentions):
        first_line = entry.lines[0] + 1
        text_at_line[first_line] = entry.text
    linking_lines = {mention.link.line for mention in index_mentions}
    wording_at_line = {line: _comparable(text_at_line[line]) for line in linking_lines}
    wordings: _Wordings = {}
    for mention in index_mentions:
        wordings.setdefault(mention.path, set()).add(wording_at_line[mention.link.line])
    return wordings


def _entry_findings(concept: Concept, wordings_by_index: dict[str, _Wordings]) -> Iterator[Finding]:
    """A finding if the index of the concept's folder does not list it with its description."""
    index_path = posixpath.join(posixpath.dirname(concept.path), "index.md")
    wordings = wordings_by_index.get(index_path, {}).get(concept.path)
    description = _comparable(concept.description)
    if wordings is None:
        fix = f"run {okf_command('index')}"
        yield Finding(rules.INDEX_DRIFT, f"is not listed in {index_path}", concept.path, fix=fix)
    elif not any(description in wording for wording in wordings):
        message = f"its entry in {index_path} lacks its description"
        fix = f"add it, or run {okf_command('index')} (--reword replaces wording by hand)"
        yield Finding(rules.INDEX_DRIFT, message, concept.path, fix=fix)


def _comparable(text: str) -> str:
    return without_marks(one_line(text)).lower()
