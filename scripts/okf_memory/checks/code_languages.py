"""The language in which a file is parsed for `forbid_code`, and the part of it that is code."""

import os
import re

from okf_memory.codebase.languages import LANGUAGES, language_of

# Patterns work in more files than those in which definitions are found. These are endings,
# whole names, and the programs of a `#!` line.
_FURTHER_FILES = {
    "bash": ".sh .bash .bats .ksh .zsh sh bash dash ksh zsh",
    "cpp": ".c++ .cppm .cu .cuh .h++ .inl .ino .ipp .ixx .tpp",
    "css": ".css",
    "dart": ".dart",
    "elixir": ".ex .exs elixir",
    "haskell": ".hs",
    "javascript": "node",
    "lua": ".lua lua",
    "php": ".phtml php",
    "python": ".ipynb .pyw python uv",
    "ruby": ".gemspec .ru gemfile rakefile ruby",
    "scala": ".sbt .sc .scala",
    "solidity": ".sol",
    "typescript": "bun deno tsx",
}
_BY_SIGN = {sign: name for name, signs in _FURTHER_FILES.items() for sign in signs.split()}
ALL_LANGUAGES = tuple(dict.fromkeys([*(language.name for language in LANGUAGES), *_FURTHER_FILES]))
_FIRST_LINE = 200  # characters
# Pages whose script elements are code.
_PAGE_ENDINGS = (".vue", ".svelte", ".astro")
_SCRIPT = r"(?s)<script\b[^<>]*>(.*?)(?:</script>|\Z)|\A---\n(.*?)\n---"


def language_name(path: str, text: str = "") -> str:
    """What ast-grep calls the language of a file. Empty if we do not parse it."""
    if path.lower().endswith(_PAGE_ENDINGS):
        return "typescript"
    if language := language_of(path):
        return language.name
    name, ending = os.path.splitext(os.path.basename(path.lower()))
    if ending or name.endswith("file"):
        return _BY_SIGN.get(ending or name, "")
    if program := re.match(r"#! *\S*/(?:env +(?:-\S+ +)*)?([a-z]+)", text[:_FIRST_LINE]):
        return _BY_SIGN.get(program[1], "")
    return ""


def language_on_disk(root: str, path: str) -> str:
    """As `language_name`. A file with no ending is opened, as it may be a script."""
    file = f"{root}/{path}"
    if os.path.splitext(path)[1] or not os.path.isfile(file) or not os.access(file, os.R_OK):
        return language_name(path)
    with open(file, encoding="utf-8-sig", errors="replace") as opened:
        return language_name(path, opened.read(_FIRST_LINE))


def code_in(path: str, text: str) -> str:
    """The text, or of a page its scripts with the rest blanked out, so that every offset stays."""
    if not path.lower().endswith(_PAGE_ENDINGS):
        return text
    code = ""
    for script in re.finditer(_SCRIPT, text):
        start, end = script.span(script.lastindex or 0)
        code = code.ljust(start - 1) + "\n" + text[start:end]
    return code
