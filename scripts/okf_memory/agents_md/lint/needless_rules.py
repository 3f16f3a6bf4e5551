"""Rules that are repeated, or that concern one path and so need not be in every conversation."""

import re
from collections.abc import Iterator

from okf_memory.agents_md.lint import rule_table
from okf_memory.agents_md.lint.passages import CODE_SPAN, Passage, snippet_of
from okf_memory.agents_md.project_files import ProjectFiles
from okf_memory.agents_md.token_estimate import estimate_tokens
from okf_memory.findings import Finding
from okf_memory.locations import okf_command

# The kinds of passage in which a rule may stand.
_PROSE_KINDS = ("item", "paragraph")

# A shorter sentence, such as "See below.", may well recur.
_SHORTEST_RULE_TOKENS = 6
# What shows a sentence to be a rule. A label or a description may well recur in other sections.
_SIGN_OF_A_RULE = (
    r"(?i)^(?:use|run|keep|prefer|avoid|write|follow|ask|make sure|ensure|no)\b"
    r"|\b(?:must|never|always|should|do not|don.t|before|until|nunca|siempre|sempre|jamais"
    r"|toujours|immer|niemals|всегда|никогда)\b|必|禁止|不要|不得|반드시|금지"
)
_CODE_SPAN_OR_TAG = rf"{CODE_SPAN}|<[^<>]*>"
_CODE_SPAN_OR_WORD = rf"{CODE_SPAN}|\w+"

# A rule for more than this share of the files, and for more than a few, is a rule for the project.
_LARGEST_SHARE_OF_FILES = 0.5
_FEW_FILES = 10
# Optional words before a path, such as "any file under ".
_FILES_IN = r"(?:the |any |all )?(?:(?:files?|code|anything) (?:in|under|inside) )?"
# `src/api` or `src/api/**`, but not as the first of several paths.
_PATH = _FILES_IN + r"`(?P<path>[\w.][\w./@+-]*?)(?:/\*\*?)?`(?!,? (?:or|and) |, `)"
_CHANGING = r"(?:edit|modif|chang|touch|updat|work)\w*(?: (?:in|on|under|inside))?"
# The ways in which a rule opens if it concerns one path.
_OPENINGS_FOR_ONE_PATH = (
    # When you edit `src/api`, ...
    rf"^(?:when|whenever|before|after|if) (?:you )?{_CHANGING} {_PATH}",
    # Never hand-edit `src/gen`.
    rf"^(?:never|do not|don.t) (?:manually |hand-)?{_CHANGING} {_PATH}",
    # In `src/api/`, ...   In `src/api` always ...
    rf"^(?:in|inside|under|within) {_PATH}(?:(?<=/`),|,? (?:always|never|do not|don.t|use|keep)\b)",
    # Handlers in `src/api` must ...
    rf"^(?:[\w-]+ ){{1,3}}(?:in|under|inside) {_PATH} (?:must|should|may not)\b(?! be run)",
    # `src/billing` is frozen.
    rf"^{_PATH} (?:must|is frozen)\b",
)


def repeated_rule_findings(passages: list[Passage]) -> Iterator[Finding]:
    """A finding on each passage that repeats a sentence of another, case and punctuation aside."""
    first_lines: dict[tuple[str, tuple[str, ...]], int] = {}  # by section and words
    for passage in passages:
        introduces_something = passage.text.endswith((":", "："))
        if passage.kind not in _PROSE_KINDS or introduces_something:
            continue
        for sentence in passage.sentences():
            if not _is_long_enough_for_a_rule(sentence):
                continue
            words = tuple(re.findall(_CODE_SPAN_OR_WORD, sentence.casefold()))
            section = passage.context
            if re.search(_SIGN_OF_A_RULE, sentence):
                section = ""  # any
            first = first_lines.setdefault((section, words), passage.line)
            if first != passage.line:
                message = f"This repeats line {first}. Say it once, so that copies cannot disagree."
                snippet = snippet_of(sentence)
                yield Finding(rule_table.REPEATED_RULE, message, line=passage.line, subject=snippet)
                break


def path_rule_findings(passages: list[Passage], project: ProjectFiles) -> Iterator[Finding]:
    """A finding on the first rule for each path that is only a small part of the project."""
    reported_paths: set[str] = set()
    for passage in passages:
        if passage.kind not in _PROSE_KINDS or not passage.code:
            continue
        first_sentence = passage.sentences()[0]
        path = _path_concerned(first_sentence, project)
        if not path or path in reported_paths or not _is_small_part(path, project):
            continue
        reported_paths.add(path)
        command = okf_command("create", "ID", "--governance", "constraint", "--code-ref", path)
        message = (
            f"This rule concerns only {path}. As a concept it would reach the agent "
            f"at the edit, and cost nothing otherwise: {command}"
        )
        snippet = snippet_of(first_sentence)
        yield Finding(rule_table.RULE_FOR_ONE_PATH, message, line=passage.line, subject=snippet)


def _is_long_enough_for_a_rule(sentence: str) -> bool:
    # A code span or an HTML tag counts as one short word, however long it is.
    shortened = re.sub(_CODE_SPAN_OR_TAG, "x", sentence)
    return estimate_tokens(shortened) >= _SHORTEST_RULE_TOKENS


def _path_concerned(sentence: str, project: ProjectFiles) -> str | None:
    """The existing path to which the sentence's opening confines it, if it opens that way."""
    for pattern in _OPENINGS_FOR_ONE_PATH:
        opening = re.search(pattern, sentence, re.IGNORECASE)
        if not opening:
            continue
        # Without a slash, the name may mean every file of that name, or no path at all.
        if "/" not in opening.group():
            return None
        return project.locate(opening["path"])
    return None


def _is_small_part(path: str, project: ProjectFiles) -> bool:
    file_count = sum(f"{file}/".startswith(f"{path}/") for file in project.files)
    most_files = max(len(project.files) * _LARGEST_SHARE_OF_FILES, _FEW_FILES)
    return 0 < file_count <= most_files
