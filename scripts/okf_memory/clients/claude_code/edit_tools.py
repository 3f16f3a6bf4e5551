"""The text that Claude Code's Edit, MultiEdit and NotebookEdit tools leave in a file."""

import json

from okf_memory.clients.client import JsonObject

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def text_after_edit(arguments: JsonObject, text: str) -> str | None:
    """What a call makes of `text`. None if the client would reject it, or that cannot be told."""
    if "notebook_path" in arguments:
        return _edit_notebook(arguments, text)
    match arguments:
        case {"insert_line": int(count), "new_string": str(new)}:  # Copilot's str_replace_editor
            lines = text.split("\n")
            return "\n".join([*lines[:count], new, *lines[count:]])
    edits = arguments.get("edits")
    if not isinstance(edits, list):
        edits = [arguments]
    for edit in edits:
        if not isinstance(edit, dict):
            return None
        edited = _substitute(edit, text)
        if edited is None:
            return None
        text = edited
    return text


def _substitute(edit: JsonObject, text: str) -> str | None:
    old = edit.get("old_string")
    new = edit.get("new_string")
    if not (isinstance(old, str) and isinstance(new, str)):
        return None
    if not old and text.strip():
        return None
    if not old:  # that makes a file, or fills an empty one
        return new
    old = _as_in_file(old.replace("\r\n", "\n"), text)
    count = text.count(old)
    if count == 0 or (count > 1 and not edit.get("replace_all")):
        return None
    if not new and not old.endswith("\n") and f"{old}\n" in text:
        old += "\n"  # text that is deleted takes its line end with it
    return text.replace(old, new)


def _as_in_file(old: str, text: str) -> str:
    """`old` with the file's own quotes, as the client takes curly and straight ones for equal."""
    if old in text:
        return old
    start = text.translate(_STRAIGHT_QUOTES).find(old.translate(_STRAIGHT_QUOTES))
    if start < 0:
        return old
    return text[start : start + len(old)]


def _edit_notebook(arguments: JsonObject, text: str) -> str | None:
    mode = arguments.get("edit_mode")
    source = arguments.get("new_source")
    try:
        notebook = json.loads(text)
        cells = notebook["cells"]
        position = _position_of(arguments.get("cell_id"), cells)
        if mode == "insert":
            cells.insert(position + 1, {"cell_type": arguments.get("cell_type"), "source": source})
        elif position < 0:
            return None
        elif mode == "delete":
            del cells[position]
        else:
            cells[position]["source"] = source
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None  # it is no notebook, or has no such cell
    return json.dumps(notebook, indent=1, ensure_ascii=False)


def _position_of(cell_id: object, cells: list[JsonObject]) -> int:
    """Where the cell is, by its id or by a name such as "cell-2". It is -1 if none is named."""
    if not cell_id:
        return -1
    for position, cell in enumerate(cells):
        if cell.get("id") == cell_id:
            return position
    return range(len(cells))[int(str(cell_id).removeprefix("cell-"))]
