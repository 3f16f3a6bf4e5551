"""What the repository's .gitattributes files say of a path."""

from collections.abc import Sequence

from okf_memory.git.run import git_paths

_OFF = ("unset", "false")  # as git reports `-name` and `name=false`


def is_attribute_turned_off(root: str, attributes: Sequence[str], paths: Sequence[str]) -> bool:
    """Whether a rule turns off one of `attributes` for one of `paths`, which need not exist."""
    fields = git_paths(root, "check-attr", *attributes, "--", *paths)
    # Each answer has three fields: the path, the attribute and its value.
    return any(value in _OFF for value in fields[2::3])
