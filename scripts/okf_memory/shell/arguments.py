"""A program's words: which of them is the program, and which are options and operands."""

from collections.abc import Collection

# Stands for text that only running the command would tell, such as the output of a program.
# No real argument can hold this character.
UNKNOWN = "\0"

# Programs that run the rest of their words, each with those of its options that take a value.
_WRAPPERS = {
    "builtin": "",
    "busybox": "",
    "command": "",
    "doas": "-u",
    "env": "-u --unset",
    "exec": "-a",
    "nice": "-n",
    "nohup": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -p --user --group",
    "time": "-f -o",
    "timeout": "-s -k --signal --kill-after",
}


class Arguments:
    """Arguments as GNU programs read them. `with_value` lists the options that take one."""

    def __init__(self, words: list[str], with_value: str = "") -> None:
        self.options: dict[str, str] = {}  # the value is empty for an option that takes none
        self.operands: list[str] = []
        self.after_dashes: list[str] | None = None  # those operands that follow `--`
        self._with_value = with_value.split()
        self._rest = iter(words)
        for word in self._rest:
            if word == "--":
                self.after_dashes = list(self._rest)
                self.operands += self.after_dashes
            elif word.startswith("--"):
                name, _, value = word.partition("=")
                self._add_option(name, value)
            elif word.startswith("-") and word != "-":
                self._add_letters(word)
            else:
                self.operands.append(word)

    def has(self, *options: str) -> bool:
        return any(option in self.options for option in options)

    def values(self, *options: str) -> list[str]:
        return [self.options[option] for option in options if option in self.options]

    def _add_letters(self, word: str) -> None:
        """Add each option of a word such as `-rf`, or `-ofile`."""
        for position, letter in enumerate(word[1:], start=1):
            if f"-{letter}" in self._with_value:
                self._add_option(f"-{letter}", word[position + 1 :])
                return
            self.options[f"-{letter}"] = ""

    def _add_option(self, name: str, value: str) -> None:
        if name in self._with_value and not value:
            value = next(self._rest, "")
        self.options[name] = value


def program_name(word: str) -> str:
    """`git`, for `git`, `/usr/bin/git` and `git.exe`."""
    _, _, name = word.rpartition("/")
    return name.removesuffix(".exe")


def without_wrappers(words: list[str]) -> list[str]:
    """The command that really runs: `rm a`, for `sudo env A=1 timeout 5 rm a`."""
    while words and program_name(words[0]) in _WRAPPERS:
        wrapper = program_name(words[0])
        rest = after_options(words[1:], _WRAPPERS[wrapper].split())
        options = words[1 : len(words) - len(rest)]
        # `command -v rm` runs nothing, and `env -C DIR` runs it elsewhere.
        if any(option.startswith(("-v", "-V", "-C", "-D", "--chdir")) for option in options):
            break
        if wrapper == "timeout":
            rest = rest[1:]
        while rest and "=" in rest[0]:
            rest = rest[1:]
        words = rest
    return words


def after_options(words: list[str], with_value: Collection[str]) -> list[str]:
    """The words from the first one that is neither an option nor an option's value."""
    position = 0
    while position < len(words) and words[position].startswith("-"):
        if words[position] in with_value:
            position += 1
        position += 1
    return words[position:]
