"""Walking the syntax tree of a bash command, in the order in which the shell would run it."""

import importlib
import importlib.util
import re
import sys

from tree_sitter import Language, Node, Parser

from okf_memory.git.worktrees import worktree_root
from okf_memory.shell.arguments import UNKNOWN, program_name
from okf_memory.shell.expansion import expand, quoted, unexpanded
from okf_memory.shell.script import READS_FROM, SHELLS, WRITES_TO, Script

_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_STATEMENT_LISTS = ("program", "compound_statement", "do_group", "subshell")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_PLAIN_VARIABLE = r"\$(\w+)|\$\{(\w+)\}"


def read_tree(command: str, script: Script) -> None:
    source = command.encode(errors="replace")
    root = Parser(_bash_grammar()).parse(source).root_node
    _Walker(script, source).visit(root)
    if root.has_error:
        script.run([UNKNOWN])


def _bash_grammar() -> Language:
    # The package's own code takes 15 ms to import what it needs for highlighting. So it is entered
    # without being run.
    if "tree_sitter_bash" not in sys.modules:
        package = importlib.util.find_spec("tree_sitter_bash")
        assert package, "its group is active"
        sys.modules[package.name] = importlib.util.module_from_spec(package)
    return Language(importlib.import_module("tree_sitter_bash._binding").language())


class _Walker:
    def __init__(self, script: Script, source: bytes) -> None:
        self._script = script
        self._source = source

    def visit(self, node: Node) -> None:
        if node.type in ("ERROR", "function_definition"):
            self._script.run([UNKNOWN])
        elif node.type == "command":
            self._visit_command(node)
        elif node.type == "redirected_statement":
            self._visit_redirected(node)
        elif node.type == "file_redirect":
            self._visit_file_redirect(node)
        elif node.type == "for_statement":
            self._visit_loop(node)
        elif node.type == "variable_assignment":
            self._visit_assignment(node)
        elif node.type in _SUBSHELLS:
            folder = self._script.folder
            self._visit_children(node)
            self._script.folder = folder
        else:
            self._visit_children(node)

    def _visit_children(self, node: Node) -> None:
        for child in node.named_children:
            self.visit(child)
            if node.type in _STATEMENT_LISTS:
                self._script.undo_failed_cd()

    def _visit_command(self, command: Node) -> None:
        words: list[str] = []
        end = command.start_byte
        for child in command.named_children:
            # After a pipeline of three, the grammar can take the next line for more arguments.
            if b"\n" in self._source[end : child.start_byte].replace(b"\\\n", b""):
                self._script.run(words)
                words = []
            end = child.end_byte
            if child.type in _REDIRECTS or child.type == "subshell":
                self.visit(child)
            elif child.type == "variable_assignment":  # it holds for the program alone
                self._visit_children(child)
            else:
                words += self._arguments(child)
        self._script.run(words)

    def _visit_redirected(self, statement: Node) -> None:
        body = statement.child_by_field_name("body")
        redirects = [child for child in statement.named_children if child != body]
        if body is None:
            self._visit_children(statement)
        elif body.type in ("command", "list", "pipeline"):
            # The grammar hangs the redirect of `cd a && b > c` on the whole list.
            self.visit(body)
            for redirect in redirects:
                self._visit_script_in(redirect)
                self.visit(redirect)
        else:
            for child in [*redirects, body]:
                self.visit(child)

    def _visit_script_in(self, redirect: Node) -> None:
        """Read a here-document as commands if it goes to a shell, as in `bash <<EOF`."""
        if not self._script.steps:
            return
        program, *arguments = self._script.steps[-1].words
        if program_name(program) in SHELLS and all(word.startswith("-") for word in arguments):
            for child in redirect.named_children:
                if child.type == "heredoc_body":
                    self._script.read_in_subshell(self._text(child), "bash")

    def _visit_file_redirect(self, redirect: Node) -> None:
        destinations = redirect.children_by_field_name("destination")
        if not destinations:
            return
        # The grammar takes the `b` of `rm 2>a b` for a second destination.
        for argument in destinations[1:]:
            if self._script.steps:
                self._script.steps[-1].words.extend(self._arguments(argument))
        operator = next(child.type for child in redirect.children if not child.is_named)
        targets = self._arguments(destinations[0])
        joins_streams = operator.endswith("&") and destinations[0].type == "number"
        if joins_streams:
            return
        if ">" in operator:
            self._script.run([WRITES_TO, *targets])
        else:
            self._script.run([READS_FROM, *targets])

    def _visit_loop(self, loop: Node) -> None:
        variable = loop.child_by_field_name("variable")
        body = loop.child_by_field_name("body")
        if variable is None or body is None:
            return
        values = []
        for word in loop.children_by_field_name("value"):
            values += self._arguments(word)
        for value in values or [UNKNOWN]:
            self._script.variables[self._text(variable)] = value
            self.visit(body)

    def _visit_assignment(self, assignment: Node) -> None:
        name, _, _ = self._text(assignment).partition("=")
        value = ""
        if word := assignment.child_by_field_name("value"):
            value = unexpanded(self._word(word))
        if name.endswith("+"):
            value = UNKNOWN
        self._script.variables[name.removesuffix("+")] = value

    def _arguments(self, node: Node) -> list[str]:
        """The arguments that one word of the command becomes."""
        word = self._word(node)
        parts = [word]
        if node.type in ("simple_expansion", "expansion"):  # not in quotes, so it is split
            parts = word.split()
        arguments = []
        for part in parts:
            arguments += expand(part, self._script.folder)
        return arguments

    def _word(self, node: Node) -> str:
        """A word without its quotes, and with the values of its variables."""
        text = self._text(node)
        if node.type in ("word", "number", "brace_expression") or not node.is_named:
            return re.sub(r"(?s)\\(.)", lambda match: quoted(match[1]), text)
        if node.type == "raw_string":
            return quoted(text[1:-1])
        if node.type == "ansi_c_string" and "\\" not in text:
            return quoted(text[2:-1])
        if node.type == "string":
            return quoted(self._string(node))
        if node.type in ("concatenation", "command_name"):
            return "".join(self._word(child) for child in node.children)
        return self._substitution(node)

    def _string(self, node: Node) -> str:
        """The text between double quotes."""
        text = ""
        position = node.start_byte + 1
        for child in node.named_children:
            if child.type != "string_content":
                # The grammar counts the space before a `$` as part of the expansion.
                start = child.end_byte - len(self._text(child).lstrip().encode())
                text += self._unescaped(position, start) + self._substitution(child)
                position = child.end_byte
        return text + self._unescaped(position, node.end_byte - 1)

    def _substitution(self, node: Node) -> str:
        """What a `$NAME` or `$(command)` stands for. The command's own steps are added too."""
        self.visit(node)
        text = self._text(node).strip()
        folder = self._script.folder
        if variable := re.fullmatch(_PLAIN_VARIABLE, text):
            return self._script.value_of(variable[1] or variable[2])
        if text in ("$(pwd)", "`pwd`"):
            return folder
        if text == "$(git rev-parse --show-toplevel)" and UNKNOWN not in folder:
            return worktree_root(folder) or UNKNOWN
        return UNKNOWN

    def _unescaped(self, start: int, end: int) -> str:
        return re.sub(r'\\([$`"\\])', r"\1", self._source[start:end].decode(errors="replace"))

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")
