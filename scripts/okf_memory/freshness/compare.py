"""Freshness: how the code has moved since a concept was last checked against it."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from okf_memory.format.concept import Concept
from okf_memory.format.text import first_few

if TYPE_CHECKING:
    from datetime import datetime

    from okf_memory.codebase.code_tree import CodeTree
    from okf_memory.format.baseline_file import Baseline
    from okf_memory.format.refs import Ref

FreshnessState = Literal["fresh", "changed", "broken", "expired", "unknown"]
# The states that ask for a second look, most pressing first.
FLAGGED_STATES = ("broken", "expired", "changed")


class Freshness(NamedTuple):
    state: FreshnessState
    files: tuple[str, ...] = ()  # edited, added, moved or removed
    moves: tuple[tuple[str, str], ...] = ()
    lost_refs: tuple[str, ...] = ()  # they matched something, and now match nothing
    gone_refs: tuple[str, ...] = ()  # the lost refs whose files did not merely move
    gone_names: tuple[str, ...] = ()
    reworded: bool = False  # the baseline was made for other text
    keys: tuple[str, ...] = ()  # `files` as the baseline names them, with any definition

    @property
    def reason(self) -> str:
        reasons = [f"{ref} is gone" for ref in self.gone_refs]
        reasons += [f"`{name}` is gone from the code" for name in self.gone_names]
        if self.state == "expired":
            reasons.append("its stale_after has passed or is not a date")
        reasons += [f"{old} moved to {new}" for old, new in self.moves]
        explained = {*self.gone_refs, *(path for move in self.moves for path in move)}
        explained |= {ref.partition("#")[0] for ref in self.gone_refs}
        reasons += [f"{path} changed" for path in self.files if path not in explained]
        if self.reworded:
            reasons.append("its text was edited without a check against the code")
        return first_few(reasons, 3, "; ")


def is_expired(concept: Concept, by: "datetime | None" = None) -> bool:
    if not concept.text("stale_after"):
        return False
    from okf_memory.format.times import now, parse_time

    deadline = parse_time(concept.text("stale_after"))
    return deadline is None or deadline <= (by or now())


def compare(tree: "CodeTree", concept: Concept, baseline: "Baseline", reworded: bool) -> Freshness:
    from okf_memory.format.refs import parse_ref
    from okf_memory.freshness.baselines import covers, hashes_of

    refs = {text: parse_ref(text) for text in concept.refs}
    then = {key for key in baseline.files if any(covers(ref, key) for ref in refs.values())}
    now = hashes_of(concept, lambda ref: tree.matching(ref, likely=then), tree.hash)
    added = [key for key in now.keys() - then if not key.endswith("/")]
    for key in tree.ignored(added):
        now.pop(key, None)
    edited = {key for key in then & now.keys() if now[key] not in baseline.files[key]}
    missing, unseen = _split_missing(tree, then - now.keys())
    moves: dict[str, str] = {}
    if missing:
        from okf_memory.freshness.moved_files import find_moves

        moves = find_moves(tree, baseline, missing)
    lost = [
        text
        for text, ref in refs.items()
        if any(covers(ref, key) for key in missing) and not any(covers(ref, key) for key in now)
    ]
    gone = [text for text in lost if not any(covers(refs[text], key) for key in moves)]
    intact = (then & now.keys()) - edited
    in_doubt = {name: path for name, path in baseline.names.items() if path not in intact}
    homes = [*refs.values(), *(parse_ref(key.removesuffix("/")) for key in moves.values())]
    names = _gone_names(tree, in_doubt, homes) if in_doubt and not unseen else []
    keys = sorted({*edited, *(now.keys() & added), *missing})
    files = {parse_ref(key.removesuffix("/")).pattern for key in keys}
    files |= {in_doubt[name] for name in names}
    state: FreshnessState
    if gone or names:
        state = "broken"
    elif is_expired(concept):
        state = "expired"
    elif files or reworded:
        state = "changed"
    else:
        state = "fresh" if now and not unseen else "unknown"
    found = tuple(sorted(files)), tuple(moves.items()), tuple(lost), tuple(gone), tuple(names)
    return Freshness(state, *found, reworded, tuple(keys))


def _split_missing(tree: "CodeTree", keys: set[str]) -> tuple[list[str], set[str]]:
    """Keys that are missing, and those that this checkout was never meant to have."""
    if not keys:
        return [], set()
    from okf_memory.format.refs import folders_above, parse_ref

    def with_folders(path: str) -> set[str]:
        return {*folders_above(path), path}

    left_out = set(tree.left_out)
    above = {folder for path in left_out for folder in with_folders(path)}
    places = {key: parse_ref(key.removesuffix("/")).fixed_folder for key in keys}
    unseen = {key for key, path in places.items() if path in above or with_folders(path) & left_out}
    return sorted(keys - unseen), unseen


def _gone_names(tree: "CodeTree", names: dict[str, str], homes: list["Ref"]) -> list[str]:
    """A name is looked for where it was, then in the concept's own files, then in all source."""
    from okf_memory.codebase.definitions import has_word

    def is_gone(name: str) -> bool:
        from okf_memory.codebase.path_kinds import is_source
        from okf_memory.freshness.quoted_names import files_with

        found = files_with(tree, name)
        return not any(is_source(p) or any(ref.matches(p) for ref in homes) for p in found)

    strayed = (n for n, path in sorted(names.items()) if not has_word(tree.read(path) or b"", n))
    return list(filter(is_gone, strayed))
