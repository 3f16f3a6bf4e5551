"""Writing a concept's text, and changing its body or fields with every other byte left alone."""

from okf_memory.errors import Refusal
from okf_memory.format.concept import Frontmatter
from okf_memory.format.frontmatter_block import Layout, layout_of
from okf_memory.format.slips import misspelled_keys
from okf_memory.format.text import newline_of, one_line
from okf_memory.format.yaml_edits import YamlEditor, is_same_value
from okf_memory.format.yaml_nodes import Node, YamlError, parse_yaml
from okf_memory.format.yaml_writing import field_lines

_WIDTH_OF_KEYS_SHOWN = 80


def compose_concept(fields: Frontmatter, body: str) -> str:
    """The text of a new concept."""
    lines = [field_lines(key, value, indent="", newline="\n") for key, value in fields.items()]
    return set_body(f"---\n{''.join(lines)}---\n", body)


def set_body(text: str, body: str) -> str:
    """`text` with a new body, written with the line ends that the file already has."""
    layout = _require_layout(text)
    head = text[: layout.body_start]
    old_body = text[layout.body_start :]
    new_body = _normalize_body(body)
    if new_body == _normalize_body(old_body):
        return text
    if not new_body:
        return head
    newline = newline_of(text)
    if not head.endswith("\n"):
        head += newline
    gap = newline
    if old_body.strip():
        gap = _leading_line_ends(old_body)
    return head + gap + f"{new_body}\n".replace("\n", newline)


def set_fields(text: str, changes: Frontmatter) -> str:
    """`text` with top-level frontmatter keys set. A value of None removes its key.

    The result is parsed again to prove that no other value moved. If one did, this refuses.
    """
    layout = _require_layout(text)
    source = text[layout.yaml_start : layout.yaml_end]
    root = parse_yaml(source)
    if root is None:
        root = Node(value={}, start=0, end=0, style="block", children=[])
    # A key that stayed in its mistyped form would still be read, and undo the change.
    for typed_key, key in misspelled_keys(root.value).items():
        if key in changes:
            changes = {typed_key: None, **changes}
    wanted = _apply_changes(root.value, changes)
    editor = YamlEditor(source, newline_of(text))
    # Editing inside a list or mapping keeps the most comments, but does not suit every layout.
    for edit_inside in (True, False):
        edited = editor.change_keys(root, changes, edit_inside=edit_inside)
        if _reads_as(edited, wanted):
            return text[: layout.yaml_start] + edited + text[layout.yaml_end :]
    keys = one_line(", ".join(changes), _WIDTH_OF_KEYS_SHOWN)
    raise Refusal(
        f"'{keys}' cannot be changed without disturbing other "
        "frontmatter (an anchor, or a one-line mapping). Edit the file by hand."
    )


def _require_layout(text: str) -> Layout:
    layout = layout_of(text)
    if layout is None:
        raise Refusal("The file has no frontmatter. Open it with a block between two --- lines.")
    return layout


def _normalize_body(body: str) -> str:
    return body.replace("\r\n", "\n").strip("\n")


def _leading_line_ends(text: str) -> str:
    length = len(text) - len(text.lstrip("\r\n"))
    return text[:length]


def _apply_changes(fields: Frontmatter, changes: Frontmatter) -> Frontmatter:
    """The fields that the edited text must read as."""
    changed = dict(fields)
    for key, value in changes.items():
        if value is None:
            changed.pop(key, None)
        else:
            changed[key] = value
    return changed


def _reads_as(source: str, wanted: Frontmatter) -> bool:
    """Whether the YAML in `source` parses to `wanted`. YAML that is past a limit is refused."""
    try:
        root = parse_yaml(source)
    except YamlError as error:
        if error.kind == "past a limit":
            raise Refusal(f"The frontmatter is too large: {error}. Simplify it.") from None
        return False
    if root is None:
        return not wanted
    return is_same_value(root.value, wanted)
