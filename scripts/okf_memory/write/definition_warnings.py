"""What a write says of a ref to a definition that is not there, or that cannot be watched alone."""

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import has_token_hash
from okf_memory.codebase.narrowing import CannotNarrow, find_definition
from okf_memory.codebase.nearest_refs import nearest_refs
from okf_memory.format.refs import Ref


def definition_warning(tree: CodeTree, ref: Ref) -> str:
    """A warning for a ref such as `a.ts#name`, whose file is there. Empty if all is well."""
    path, symbol = ref.pattern, ref.symbol
    digest = tree.hash(path, symbol)
    if digest is None:
        warning = f"Nothing matches {path}#{symbol} yet: the file has no such definition."
        if nearest := nearest_refs(tree, ref):
            warning += f" Did you mean {' or '.join(nearest)}?"
        return warning
    if has_token_hash([digest]) or digest != tree.hash(path):
        return ""
    try:
        find_definition(path, tree.read(path) or b"", symbol)
    except CannotNarrow as reason:
        return f"All of {path} is watched, not just {symbol}, because {reason}."
    return ""
