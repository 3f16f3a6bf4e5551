"""Reading a bash command: with tree-sitter's grammar, or word by word if that is not installed."""

from okf_memory import dependencies
from okf_memory.shell.arguments import UNKNOWN
from okf_memory.shell.script import Script


def read_bash(command: str, script: Script) -> None:
    if dependencies.activate(dependencies.SHELL_PARSER):
        from okf_memory.shell.bash_tree import read_tree

        read_tree(command, script)
        return
    from okf_memory.shell.statements import split_statements

    # Word by word, the lines of a here-document would pass for commands.
    before, marker, after = command.partition("<<")
    rest_of_line, _, _ = after.partition("\n")
    for words in split_statements(before + marker + rest_of_line, "\\", script):
        script.run(words)
    if marker or "`" in command or "$(" in command:
        script.run([UNKNOWN])
