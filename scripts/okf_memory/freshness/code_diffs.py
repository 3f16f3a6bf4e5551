"""What changed in the code that a concept describes."""

from collections.abc import Callable, Iterator
from difflib import unified_diff

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import named_part
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.refs import parse_ref
from okf_memory.freshness.baselines import commit_with
from okf_memory.freshness.compare import Freshness
from okf_memory.git.run import read_blobs

Redact = Callable[[str], str]

_LARGEST_FILE = 400_000
_MOST_FILES = 30


def diff_since(
    tree: CodeTree, baseline: Baseline, freshness: Freshness, most: int, redact: Redact
) -> str:
    """Up to `most` characters. A file whose old text is in no commit of this clone is left out."""
    moves = dict(freshness.moves)
    keys = [key for key in freshness.keys if key not in moves.values() and not key.endswith("/")]
    keys = keys[:_MOST_FILES]
    pieces: list[str] = []
    for done, key in enumerate(keys):
        # Each file gets a share, so that one large change does not hide the others.
        share = (most - sum(map(len, pieces))) // (len(keys) - done)
        (path, symbol), new_path = parse_ref(key), parse_ref(moves.get(key, key)).pattern
        old: bytes | None = b""
        if key in baseline.files:
            commit = commit_with(tree, baseline, key)
            old = read_blobs(tree.root, [f"{commit}:{path}"])[0] if commit else None
        if old is not None:
            text = "".join(_diff(path, old, new_path, tree.read(new_path) or b"", symbol, redact))
            cut = text[: max(share - 7, 0)].rpartition("\n")[0]
            pieces.append(text if len(text) <= share else cut and f"{cut}\n[cut]\n")
    return "".join(pieces)


def _diff(
    old_path: str, old: bytes, new_path: str, new: bytes, symbol: str, redact: Redact
) -> Iterator[str]:
    if b"\0" in old + new or max(len(old), len(new)) > _LARGEST_FILE:
        yield f"{new_path}: binary or too large to compare\n"
        return
    sides = [named_part(old_path, old, symbol) or b"", named_part(new_path, new, symbol) or b""]
    # Redacted first, as the marks of a diff would hide a key that spans lines.
    texts = (redact(side.decode(errors="replace")) for side in sides)
    before, after = ([line.rstrip() + "\n" for line in text.splitlines()] for text in texts)
    label = f"#{symbol}" if symbol else ""
    yield from unified_diff(before, after, old_path + label, new_path + label, n=2)
