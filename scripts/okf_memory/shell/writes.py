"""The files that a step plainly writes to, going by what its program is known to do."""

import os
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from okf_memory.shell.arguments import UNKNOWN, Arguments, after_options, without_wrappers
from okf_memory.shell.git_steps import GitStep
from okf_memory.shell.script import WRITES_TO, Step

# "move in" is a write by `mv`, and "restore" is git putting a file back as it has it.
Action = Literal["write", "move in", "remove", "restore"]

# By program, its options that take a value, and those of them that name a file to write.
_OUTPUT_OPTIONS = {
    "curl": ("-o --output -H -d -X -u -w -A", "-o --output"),
    "sort": ("-o --output -k -t", "-o --output"),
    "wget": ("-O --output-document", "-O --output-document"),
}
# By program, the letters that take no value and so may stand before an `i` in one word, the
# options that give the script, and the others that take a value.
_EDITOR_OPTIONS = {
    "sed": ("abnrsuzE", "-e -f --expression --file", "-l"),
    "perl": ("acglnpstuwSTUWX0-9", "-e -E", "-I -M -m -F -d -x"),
    "ruby": ("acdlnpsvwySUW0-9", "-e", "-I -r -C -E -F -x"),
}
_COPY_OPTIONS = "-t --target-directory -S --suffix -m --mode"
_XARGS_OPTIONS = ("-I", "-n", "-P", "-L", "-d", "-s", "-E")
_MOST_FILES_COPIED = 5_000


class Write(NamedTuple):
    action: Action
    path: str  # a file or, to remove or restore, a folder with all that is in it
    names: str = "*"  # of a folder, only the files whose name matches this glob
    revision: str = ""  # what "restore" takes the files from, if not the index


def plain_writes(steps: list[Step]) -> list[Write]:
    """What the steps are sure to write if they run. Any program may write more than this."""
    writes: list[Write] = []
    for position, step in enumerate(steps):
        if step.program == "xargs" and position > 0:
            writes += _writes_of_xargs(step, steps[position - 1])
        else:
            writes += _writes_of(step)
    return writes


def _writes_of(step: Step) -> Iterator[Write]:
    program = step.program
    words = step.words[1:]
    if "--help" in words or "--dry-run" in words:
        return
    if program == "git":
        yield from _writes_of_git(GitStep(step))
    elif program == "find":
        yield from _writes_of_find(step)
    elif program in ("rm", "unlink", "shred"):
        arguments = Arguments(words)
        for path in _paths(step, arguments.operands):
            if arguments.has("-r", "-R", "--recursive") or not os.path.isdir(path):
                yield Write("remove", path)
    elif program in ("cp", "mv", "install", "ln"):
        yield from _writes_of_copy(step, Arguments(words, _COPY_OPTIONS))
    else:
        for path in _paths(step, _files_written(program, words)):
            # Touching a file that is there changes none of its text.
            if not os.path.isdir(path) and not (program == "touch" and os.path.exists(path)):
                yield Write("write", path)


def _files_written(program: str, words: list[str]) -> list[str]:
    """The words that name a file which the program makes or changes."""
    if program == WRITES_TO:
        return words
    if program in ("tee", "sponge"):
        return Arguments(words).operands
    if program in ("touch", "truncate"):
        return Arguments(words, "-s --size -r --reference -d --date -t").operands
    if program == "dd":
        return [word.removeprefix("of=") for word in words if word.startswith("of=")]
    if program == "patch":
        return Arguments(words, "-i --input -p -d -o").operands[:1]
    if program in _OUTPUT_OPTIONS:
        with_value, outputs = _OUTPUT_OPTIONS[program]
        return [
            word for word in Arguments(words, with_value).values(*outputs.split()) if word != "-"
        ]
    if program in ("sed", "gsed", "perl", "ruby", "awk", "gawk"):
        return _files_edited_in_place(program, words)
    return []


def _files_edited_in_place(program: str, words: list[str]) -> list[str]:
    if program.endswith("awk"):
        arguments = Arguments(words, "-i -f -v -F")
        in_place = arguments.values("-i") == ["inplace"]
        has_script = arguments.has("-f")
    else:
        letters, script_options, other_options = _EDITOR_OPTIONS[program.removeprefix("g")]
        with_value = f"{script_options} {other_options}"
        # A backup's suffix follows the -i, and on macOS it may be an empty word of its own.
        words = [re.sub(rf"^(-[{letters}]*i).+", r"\1", word) for word in words if word]
        arguments = Arguments(words, with_value)
        in_place = arguments.has("-i", "--in-place")
        has_script = arguments.has(*script_options.split())
        if program in ("perl", "ruby") and arguments.operands:
            # What follows a script's file is for that script.
            own_words = words[: words.index(arguments.operands[0])]
            in_place = Arguments(own_words, with_value).has("-i")
    if not in_place:
        return []
    if has_script:
        return arguments.operands
    return arguments.operands[1:]


def _writes_of_copy(step: Step, arguments: Arguments) -> Iterator[Write]:
    """What `cp`, `mv` and their like do at their destination, and `mv` at its sources."""
    operands = arguments.operands + arguments.values("-t", "--target-directory")
    makes_folders = step.program == "install" and arguments.has("-d", "--directory")
    if len(operands) < 2 or makes_folders:
        return
    keeps_existing = step.program in ("cp", "mv") and arguments.has("-n", "--no-clobber")
    *sources, last = operands
    action: Action = "write"
    if step.program == "mv":
        action = "move in"
        for path in _paths(step, sources):
            yield Write("remove", path)
    destination = step.path(last)
    if destination is None:
        return
    is_folder = os.path.isdir(destination) or last.endswith("/")
    for source in sources:
        target = destination
        if is_folder and not arguments.has("-T"):
            target = os.path.join(destination, os.path.basename(source.rstrip("/")))
        if UNKNOWN not in target:
            for path in _copies_of(step.path(source), target):
                if not (keeps_existing and os.path.lexists(path)):
                    yield Write(action, path)


def _copies_of(source: str | None, target: str) -> list[str]:
    """The files that copying `source` to `target` makes."""
    if source is None or not os.path.isdir(source):
        return [target]
    copies = []
    for parent, _, names in os.walk(source):
        folder = os.path.join(target, os.path.relpath(parent, source))
        copies += [os.path.join(folder, name) for name in names]
        if len(copies) > _MOST_FILES_COPIED:
            break
    return copies


def _writes_of_git(git: GitStep) -> Iterator[Write]:
    arguments = git.arguments
    if git.command == "mv" and not arguments.has("-n"):
        yield from _writes_of(Step(git.step.folder, ["mv", "--", *arguments.operands]))
    elif git.command == "rm" and not arguments.has("--cached", "-n"):
        for path in git.paths(arguments.operands):
            yield Write("remove", path)
    else:
        revision, paths = git.restored()
        for path in paths:
            yield Write("restore", path, revision=revision)


def _writes_of_find(step: Step) -> Iterator[Write]:
    for position, word in enumerate(step.words):
        search = Step(step.folder, step.words[:position])
        if word == "-delete":
            yield from _writes_to_found(search, ["rm", "{}"])
        elif word == "-exec":
            command = [each for each in step.words[position + 1 :] if each not in (";", "+")]
            yield from _writes_to_found(search, command)


def _writes_of_xargs(step: Step, previous: Step) -> Iterator[Write]:
    """What xargs writes, if the step before it plainly says what it is given."""
    command = after_options(step.words[1:], _XARGS_OPTIONS)
    if not command:
        return
    if "{}" not in command:
        command = [*command, "{}"]
    if previous.program == "find":
        yield from _writes_to_found(previous, command)
        return
    given = [UNKNOWN]
    if previous.program in ("echo", "printf", "ls"):
        given = Arguments(previous.words[1:]).operands
    for word in given:
        yield from _writes_of(_with_argument(step.folder, command, word))


def _writes_to_found(search: Step, command: list[str]) -> Iterator[Write]:
    """What `command` writes in place of `{}`, if `find` chooses the files by name alone."""
    words = [word for word in search.words[1:] if word != "-print0"]
    count = next(
        (n for n, word in enumerate(words) if word.startswith(("-", "!", "("))), len(words)
    )
    tests = dict(zip(words[count::2], words[count + 1 :: 2], strict=False))
    if 2 * len(tests) != len(words) - count or tests.keys() - {"-name", "-type"}:
        return
    if tests.get("-type", "f") != "f":
        return
    sample = os.path.join(search.folder, "{}")
    writes = _writes_of(_with_argument(search.folder, command, sample))
    if any(write.path == sample for write in writes):
        for folder in _paths(search, words[:count] or ["."]):
            # Like a removal, it touches only files that are there.
            yield Write("remove", folder, names=tests.get("-name", "*"))


def _with_argument(folder: str, command: list[str], argument: str) -> Step:
    words = [word.replace("{}", argument) for word in without_wrappers(command)]
    return Step(folder, words or [UNKNOWN])


def _paths(step: Step, words: list[str]) -> list[str]:
    return [path for word in words if (path := step.path(word))]
