"""Reading a PowerShell command, by putting each cmdlet as the POSIX command that does the same.

It is read word by word: tree-sitter's PowerShell grammar fails on `git checkout -- FILE`.
"""

import os
import re

from okf_memory.shell.arguments import UNKNOWN
from okf_memory.shell.script import Script
from okf_memory.shell.statements import split_statements

_HERE_STRING_OR_COMMENT = r"(?s)@(['\"])\r?\n.*?\n\1@|<#.*?#>"
# By POSIX program, the cmdlets and aliases that stand for it.
_CMDLETS = {
    "cat": "get-content gc cat type",
    "cd": "set-location sl cd chdir",
    "cp": "copy-item cpi copy cp",
    "mv": "move-item mi move mv rename-item rni ren",
    "popd": "pop-location popd",
    "pushd": "push-location pushd",
    "rm": "remove-item ri rm del erase rd rmdir",
    "tee": "set-content sc add-content ac clear-content clc out-file tee-object tee export-csv "
    "new-item ni",
}
_PATH_PARAMETERS = ("-path", "-literalpath", "-filepath", "-lp")
_DESTINATION_PARAMETERS = ("-destination", "-newname")
# Parameters that take no value. Any other takes the word after it.
_SWITCHES = "-append -confirm -force -noclobber -nonewline -passthru -raw -recurse -verbose -wait"
# With these, a cmdlet leaves some or all of its paths alone.
_NARROWING_PARAMETERS = ("-whatif", "-include", "-exclude", "-filter", "-name")


def read_powershell(command: str, script: Script) -> None:
    command = re.sub(_HERE_STRING_OR_COMMENT, "''", command)
    for words in split_statements(command, "`", script):
        if words[1:2] == ["="]:  # an assignment, whose value may be a command
            words = words[2:]
        if words:
            script.run(_as_posix(words))
    if "$(" in command:
        script.run([UNKNOWN])


def _as_posix(words: list[str]) -> list[str]:
    cmdlet = words[0].lower()
    program = next((name for name, same in _CMDLETS.items() if cmdlet in same.split()), None)
    if program is None:
        return words
    named, positional = _parameters(words[1:])
    makes_folder = named.get("-itemtype", "").lower() == "directory"
    if makes_folder or any(name in named for name in _NARROWING_PARAMETERS):
        return [UNKNOWN]
    paths = [named[name] for name in _PATH_PARAMETERS if name in named]
    if program == "tee":  # the next word is the content
        return [program, "--", *(paths + positional)[:1]]
    paths += positional
    paths += [named[name] for name in _DESTINATION_PARAMETERS if name in named]
    if cmdlet in ("rename-item", "rni", "ren") and len(paths) == 2:
        paths[1] = os.path.join(os.path.dirname(paths[0]), paths[1])
    if program in ("rm", "cp"):
        return [program, "-r", "--", *paths]
    return [program, "--", *paths]


def _parameters(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """The named parameters, in lower case, and the values that have no name."""
    named = {}
    positional = []
    rest = iter(words)
    for word in rest:
        if not word.startswith("-"):
            positional.append(word)
            continue
        name, _, value = word.partition(":")
        name = name.lower()
        # A name may be cut short, as in `-r`.
        is_switch = any(switch.startswith(name) for switch in _SWITCHES.split())
        if not value and not is_switch:
            value = next(rest, "")
        named[name] = value
    return named, positional
