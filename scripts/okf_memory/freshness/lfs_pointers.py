"""Files in Git LFS, which one clone has in full and another only as a short pointer."""

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import content_hash

_POINTER_START = b"version https://git-lfs.github.com/spec/v1"
# What `pointer_hash` gives for a file that is a pointer itself.
IS_POINTER = "pointer"


def pointer_hash(tree: CodeTree, path: str) -> str:
    """The content hash of the pointer that would stand for the file, or else IS_POINTER."""
    memo_key = f"pointer {path!a}"
    digest, result = tree.memo.get(memo_key) or ("", "")
    if digest != tree.hash(path):
        result = _compute_pointer_hash(tree, path)
        tree.memo.put(memo_key, [tree.hash(path), result])
    return str(result)


def _compute_pointer_hash(tree: CodeTree, path: str) -> str:
    from hashlib import file_digest, sha256  # slow to load

    file = tree.open(path)
    if file is None:
        return ""
    with file:
        if file.read(len(_POINTER_START)) == _POINTER_START:
            return IS_POINTER
        file.seek(0)
        object_id = file_digest(file, sha256).hexdigest()
        lines = f"\noid sha256:{object_id}\nsize {file.tell()}\n"
    return content_hash(_POINTER_START + lines.encode())
