"""What the repository's .gitattributes files say of a path."""

from collections.abc import Sequence

from okf_memory.git.run import git_paths


def attribute_values(root: str, attributes: Sequence[str], paths: Sequence[str]) -> set[str]:
    """The values that `attributes` have for any of `paths`, which need not exist."""
    fields = git_paths(root, "check-attr", *attributes, "--", *paths)
    # Each answer has three fields: the path, the attribute and its value.
    return set(fields[2::3])
