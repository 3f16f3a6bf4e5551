"""Splitting a command at its operators with shlex, which knows quotes but no grammar."""

import io
import re
import shlex
from collections.abc import Iterator

from okf_memory.shell.arguments import UNKNOWN
from okf_memory.shell.expansion import expand
from okf_memory.shell.script import READS_FROM, WRITES_TO, Script

_OPERATOR_SIGNS = ";&|<>()\n"
_KEYWORDS = ("!", "do", "then", "else", "if", "while")
_VARIABLE = r"\$\{?(?:env:)?(?P<name>\w*)\}?"
_COMMENT_OR_STREAM_NUMBER = r"(?m)^[ \t]*#.*|(?<=\s)[\d*](?=>)"  # as the 2 of `2> file`


def split_statements(command: str, escape: str, script: Script) -> Iterator[list[str]]:
    """The words of each statement, expanded. Its redirects go straight into `script`."""
    words: list[str] = []
    redirect = ""
    start = script.folder
    for token, has_quotes in _tokens(command, escape):
        is_operator = not has_quotes and not token.strip(_OPERATOR_SIGNS)
        if is_operator and ("<" in token or ">" in token):
            redirect = token
        elif is_operator or (token in _KEYWORDS and not has_quotes and not words):
            yield words
            words = []
            # In bash this may end a subshell, and so undo a `cd`.
            if ")" in token and escape == "\\" and script.folder != start:
                script.folder = UNKNOWN
        elif redirect:
            if ">" in redirect and not redirect.endswith("&"):
                script.run([WRITES_TO, *_expand(token, escape, has_quotes, script)])
            elif redirect == "<":
                script.run([READS_FROM, *_expand(token, escape, has_quotes, script)])
            redirect = ""
        elif token in ("{", "}") and not has_quotes:
            yield words
            words = []
        else:
            words += _expand(token, escape, has_quotes, script)
    yield words


def _tokens(command: str, escape: str) -> Iterator[tuple[str, bool]]:
    """Each word or run of operator signs, and whether it was written with quotes."""
    command = command.replace(f"{escape}\n", " ")
    command = re.sub(_COMMENT_OR_STREAM_NUMBER, "", command)
    source = io.StringIO(command)
    lexer = shlex.shlex(source, posix=True, punctuation_chars=_OPERATOR_SIGNS)
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = escape
    start = 0
    try:
        for token in lexer:
            # The lexer has read one character more, which after an operator may be a quote.
            written = command[start : source.tell() - 1]
            start = source.tell()
            yield token, "'" in written or '"' in written
    except ValueError:  # a quote is left open
        yield ";", False
        yield UNKNOWN, False


def _expand(token: str, escape: str, has_quotes: bool, script: Script) -> list[str]:
    word = re.sub(_VARIABLE, lambda match: script.value_of(match["name"]), token)
    if escape == "\\" and has_quotes:
        return [word]
    if escape == "\\":
        return expand(word, script.folder)
    # In PowerShell a comma makes a list, and the cmdlets expand a glob even if it is in quotes.
    arguments = []
    for item in word.replace("\\", "/").split(","):
        if item:
            arguments += expand(item, script.folder)
    return arguments
