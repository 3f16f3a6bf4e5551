"""Rules that are repeated, or that concern one path and so need not be in every conversation."""

import re
from collections.abc import Iterator

from okf_memory.agents_md.lint.findings import WARNING, Finding
from okf_memory.agents_md.lint.passages import Passage
from okf_memory.agents_md.project_files import ProjectFiles
from okf_memory.agents_md.token_budget import estimate_tokens
from okf_memory.format.text import one_line
from okf_memory.locations import okf_command

_SHORTEST_RULE_TOKENS = 6
_LARGEST_SHARE_OF_FILES = 0.5
_FILES_IN = r"(?:the |any |all )?(?:(?:files?|code|anything) (?:in|under|inside) )?"
_PATH = _FILES_IN + r"`([\w.][\w./@+-]*?)(?:/\*\*?)?`(?!,? (?:or|and) |, `)"
_CHANGING = r"(?:edit|modif|chang|touch|updat|work)\w*(?: (?:in|on|under|inside))?"
_SCOPES = (
    rf"^(?:when|whenever|before|after|if) (?:you )?{_CHANGING} {_PATH}",
    rf"^(?:never|do not|don.t) (?:manually |hand-)?{_CHANGING} {_PATH}",
    rf"^(?:in|inside|under|within) {_PATH}(?:(?<=/`),|,? (?:always|never|do not|don.t|use|keep)\b)",
    rf"^(?:[\w-]+ ){{1,3}}(?:in|under|inside) {_PATH} (?:must|should|may not)\b(?! be run)",
    rf"^{_PATH} (?:must|is frozen)\b",
)


def repeated_rules(passages: list[Passage]) -> Iterator[Finding]:
    first_lines: dict[tuple[str, ...], int] = {}
    for passage in passages:
        if passage.kind not in ("item", "paragraph") or passage.text.endswith((":", "：")):
            continue
        for sentence in passage.sentences():
            if estimate_tokens(re.sub("`[^`]*`|<[^<>]*>", "x", sentence)) < _SHORTEST_RULE_TOKENS:
                continue
            words = tuple(re.findall(r"`[^`]*`|\w+", sentence.casefold()))
            first = first_lines.setdefault(words, passage.line)
            if first != passage.line:
                message = f"This repeats line {first}. Say it once, so that copies cannot disagree."
                yield Finding("AGT-005", WARNING, passage.line, message, one_line(sentence, 100))
                break


def path_rules(passages: list[Passage], tree: ProjectFiles) -> Iterator[Finding]:
    reported: set[str] = set()
    for passage in passages:
        if passage.kind not in ("item", "paragraph") or not passage.code:
            continue
        rule = passage.sentences()[0]
        scope = next(filter(None, (re.search(each, rule, re.I) for each in _SCOPES)), None)
        path = tree.locate(scope[1]) if scope else None
        if not scope or not path or "/" not in scope[0] or path in reported:
            continue
        covered = sum(f"{file}/".startswith(f"{path}/") for file in tree.files)
        if covered and covered <= max(len(tree.files) * _LARGEST_SHARE_OF_FILES, 10):
            reported.add(path)
            command = okf_command("create", "ID", "--governance", "constraint", "--code-ref", path)
            message = (
                f"This rule concerns only {path}. As a concept it would reach the agent "
                f"at the edit, and cost nothing otherwise: {command}"
            )
            yield Finding("AGT-006", WARNING, passage.line, message, one_line(rule, 100))
