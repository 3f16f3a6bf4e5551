"""Reading `api?.get<User>(url)` as `api.get(url)`, which ast-grep takes for another call."""

import re

_SIGNS_AT_WORD = ("{}<", "{}::<", ">{}", "{}?", "{}!", "?.{}", "!.{}", "&.{}", "\\{}", "::{}")
_NESTING = 4
_WITH_TYPE_ARGUMENTS = ("cpp", "csharp", "dart", "java", "kotlin", "rust", "tsx", "typescript")
# What may stand before the dot or arrow, where a value may be null.
_NULL_SIGNS = {
    "csharp": "?!",
    "dart": "?!",
    "javascript": "?",
    "kotlin": "?!",
    "php": "?",
    "ruby": "&",
    "swift": "?!",
    "tsx": "?!",
    "typescript": "?!",
}
# What may stand before a name, to say that it is the global one.
_ROOT_SIGNS = {"cpp": "::", "csharp": "global::", "php": r"\\", "ruby": "::", "rust": "::"}


def with_plain_calls(code: str, language: str, words: list[str]) -> str:
    """The code with spaces for the type arguments, null signs and root signs at any of `words`."""
    # Most files have none, and the expressions below are slow to compile.
    if not any(sign.format(word) in code for word in words for sign in _SIGNS_AT_WORD):
        return code
    word = "|".join(words)
    extras = []
    if language in _WITH_TYPE_ARGUMENTS:
        extras.append(rf"(?:{word})((?:::|\?\.)?{_type_arguments()})(?=[(`]|::)")
    if language == "java":
        extras.append(rf"\.({_type_arguments()})(?=(?:{word})\b)")
    if signs := _NULL_SIGNS.get(language):
        extras.append(rf"([{signs}]{{1,2}})(?=(?:\.|->)(?:{word})\b)")
        extras.append(rf"(?:{word})(\?\.(?=[(\[])|[{signs}]{{1,2}}(?=[.(\[]))")
    if root := _ROOT_SIGNS.get(language):
        extras.append(rf"(?<![\w>)])({root})(?=(?:{word})\b)")
    for extra in extras:
        code = re.sub(extra, _blanked, code)
    return code


def _type_arguments() -> str:
    """A regular expression for them. What has `&&` or `||` is two comparisons."""
    inside = r"[=-]>|(?!&&|\|\|)[^<>]"
    types = rf"<(?>{inside}){{0,500}}+>"
    for _ in range(_NESTING - 1):
        types = rf"<(?>{inside}|{types}){{0,500}}+>"
    return types


def _blanked(found: re.Match[str]) -> str:
    """The match with spaces for its group, so that every offset stays."""
    return found[0].replace(found[1], " " * len(found[1]))
