"""Names that a concept quotes, and whether the code still has them."""

import re

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import has_word
from okf_memory.format.code_blocks import without_code_blocks


def quoted_names(text: str) -> set[str]:
    """Code spans specific enough that their absence means something: flags and compound names."""
    names = set()
    prose = without_code_blocks(text) if "`" in text else ""
    for span in re.findall(r"(?<!`)`([^`\n]{3,200})`(?!`)", prose):
        if flag := re.fullmatch(r"(--[a-z][\w-]+)([= ]\S+)?", span):
            names.add(flag[1])
        elif path := re.fullmatch(r"(?:\w+(?:\.|::|#|->))*([A-Za-z_]\w*)(?:\(.*\))?", span):
            is_compound = re.search(r"[^\W_]_+[^\W_]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}", path[1])
            names.update([path[1]] if is_compound else [])
    return names


def files_with(tree: CodeTree, name: str) -> list[str]:
    """The repository's files that have `name` as a whole word."""
    search = "grep", "--untracked", "-I", "-l", "-F", "-e", name
    candidates = tree.ask(*search) if tree.in_git else tree.files
    return [p for p in candidates if tree.is_listed(p) and has_word(tree.read(p) or b"", name)]
