"""The part of a file that a ref names, and its hash."""

import re

from okf_memory.format.text import short_hash


def content_hash(path: str, data: bytes, symbol: str = "") -> str | None:
    """Line ends and trailing space do not count. None when the definition is not there."""
    part = named_part(path, data.removeprefix(b"\xef\xbb\xbf"), symbol)
    if part is None:
        return None
    return short_hash(b"\n".join(line.rstrip() for line in part.splitlines()).rstrip())


def named_part(path: str, data: bytes, symbol: str) -> bytes | None:
    """The whole file, where there is no symbol or the language is not understood."""
    is_understood = symbol and path.endswith((".py", ".pyi"))
    return _python_definition(data, symbol) if is_understood else data


def _python_definition(data: bytes, symbol: str) -> bytes | None:
    """Every definition of `symbol` or `Class.symbol`. The whole file if it does not parse."""
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(data)
    except (SyntaxError, ValueError, RecursionError):
        return data
    lines, found = data.splitlines(), []
    queue: list[tuple[str, ast.AST]] = [("", tree)]
    for prefix, node in queue:
        names = []
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names = [node.name]
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names = [n.id for t in targets for n in ast.walk(t) if isinstance(n, ast.Name)]
        if isinstance(node, ast.stmt) and any(
            f"{prefix}.{n}".endswith(f".{symbol}") for n in names
        ):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
            found.append((prefix.count("."), lines[first - 1 : node.end_lineno]))
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.expr):
            inner = f"{prefix}.{node.name}" if isinstance(node, ast.ClassDef) else prefix
            queue += [(inner, child) for child in ast.iter_child_nodes(node)]
    # A module's own function wins over methods of the same name.
    outermost = min((depth for depth, _ in found), default=0)
    return b"\n".join(line for depth, part in found if depth == outermost for line in part) or None


def has_word(data: bytes, word: str) -> bool:
    edge = rb"[\w-]" if word.startswith("--") else rb"\w"
    escaped = re.escape(word.encode())
    # The word leads the pattern so that the search can skip ahead to it.
    return bool(re.search(escaped + rb"(?<!" + edge + escaped + rb")(?!" + edge + rb")", data))
