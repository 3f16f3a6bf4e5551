"""Reading a bash command, word by word."""

from okf_memory.shell.arguments import UNKNOWN
from okf_memory.shell.script import Script
from okf_memory.shell.statements import split_statements


def read_bash(command: str, script: Script) -> None:
    # Word by word, the lines of a here-document would pass for commands.
    before, marker, after = command.partition("<<")
    rest_of_line, _, _ = after.partition("\n")
    for words in split_statements(before + marker + rest_of_line, "\\", script):
        script.run(words)
    if marker or "`" in command or "$(" in command:
        script.run([UNKNOWN])
