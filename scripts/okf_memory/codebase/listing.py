"""The files of a worktree by name, and finding those that a ref matches."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from okf_memory.codebase.ref_selection import literal_pieces, select
from okf_memory.format.refs import Ref, comparable_form

_PATHS_PER_BLOCK = 200


class Listing:
    """Paths from the root, sorted, which are searched without trying a ref on each one."""

    def __init__(self, paths: list[str]) -> None:
        # Git gives them nearly sorted, and a file in a conflict several times.
        self.paths = list(dict.fromkeys(sorted(paths)))

    def __contains__(self, path: str) -> bool:
        position = bisect_left(self.paths, path)
        return self.paths[position : position + 1] == [path]

    def matching(self, ref: Ref) -> Iterator[str]:
        """The paths that `ref` matches, sorted."""
        if ref.fixed_folder == ".":
            return select(ref, self._candidates_anywhere(ref))
        # "0" is the character after "/", so the paths below the folder sort between these two.
        start = bisect_left(self.paths, ref.fixed_folder + "/")
        end = bisect_left(self.paths, ref.fixed_folder + "0")
        return select(ref, self.paths[start:end])

    @cached_property
    def _blocks(self) -> list[tuple[list[str], str]]:
        """Runs of paths, each with a text in which they can all be searched at once."""
        starts = range(0, len(self.paths), _PATHS_PER_BLOCK)
        runs = [self.paths[start : start + _PATHS_PER_BLOCK] for start in starts]
        return [(run, comparable_form("\0".join(run))) for run in runs]

    def _candidates_anywhere(self, ref: Ref) -> Iterator[str]:
        """The runs of paths that have all the text which `ref` spells out, as `api/` and `.py`."""
        pieces = literal_pieces(ref)
        for run, text in self._blocks:
            if all(piece in text for piece in pieces):
                yield from run
