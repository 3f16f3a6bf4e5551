"""Finding the text of a function, class or constant in a Python file."""

import ast
import warnings
from collections import deque
from typing import NamedTuple

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_FUNCTIONS_AND_CLASSES = (*_FUNCTIONS, ast.ClassDef)
# What a function defines is local to it, and an expression holds no statements.
_NOT_SEARCHED = (*_FUNCTIONS, ast.expr)


class _Definition(NamedTuple):
    statement: ast.stmt
    depth: int  # the number of classes around it


def find_definition(data: bytes, symbol: str) -> bytes | None:
    """The lines that define `symbol`, which is a name or `Class.name`. None if there are none.

    Several definitions, such as overloads, are joined. A file that does not parse is given whole.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(data)
    except (SyntaxError, ValueError, RecursionError):
        return data
    definitions = _definitions_of(symbol, module)
    if not definitions:
        return None
    # A module's own function wins over methods of the same name.
    outermost = min(definition.depth for definition in definitions)
    file_lines = data.splitlines()
    lines = []
    for statement, depth in definitions:
        if depth == outermost:
            lines += file_lines[_first_line_of(statement) - 1 : statement.end_lineno]
    return b"\n".join(lines) or None


def _definitions_of(symbol: str, module: ast.Module) -> list[_Definition]:
    """Every statement that defines `symbol`, breadth first. Stored hashes depend on that order."""
    definitions = []
    # Each node waits with its scope: "" in the module, ".Outer.Inner" in a class within a class.
    queue: deque[tuple[str, ast.AST]] = deque([("", module)])
    while queue:
        scope, node = queue.popleft()
        if isinstance(node, ast.stmt) and _defines(node, scope, symbol):
            definitions.append(_Definition(node, depth=scope.count(".")))
        elif not isinstance(node, _NOT_SEARCHED):
            if isinstance(node, ast.ClassDef):
                scope = f"{scope}.{node.name}"
            queue.extend((scope, child) for child in ast.iter_child_nodes(node))
    return definitions


def _defines(statement: ast.stmt, scope: str, symbol: str) -> bool:
    """Whether `statement` defines `symbol`, which may leave out the classes around it."""
    return any(f"{scope}.{name}".endswith(f".{symbol}") for name in _names_defined_by(statement))


def _names_defined_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, _FUNCTIONS_AND_CLASSES):
        return [statement.name]
    if isinstance(statement, ast.AnnAssign):
        return _names_in(statement.target)
    names = []
    if isinstance(statement, ast.Assign):
        for target in statement.targets:
            names += _names_in(target)
    return names


def _names_in(target: ast.expr) -> list[str]:
    """The names on the left of an assignment: both, for `width, height = size`."""
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]


def _first_line_of(statement: ast.stmt) -> int:
    """The number of the line on which `statement` starts, counting its decorators."""
    if isinstance(statement, _FUNCTIONS_AND_CLASSES) and statement.decorator_list:
        return statement.decorator_list[0].lineno
    return statement.lineno
