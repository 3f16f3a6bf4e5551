"""The record of one piece of a source file that will become a concept."""

from typing import NamedTuple

from okf_memory.importing.source_file import Source


class Note(NamedTuple):
    """A whole file, or one section of it, with the fields that its concept will have."""

    source: Source
    id: str  # a proposal, not yet made portable or unique
    type: str
    title: str
    description: str
    body: str
    section: str = ""  # its headings, where a file gives several notes: "Testing > Fixtures"
    refs: tuple[str, ...] | None = None  # None stands for the paths that the text names
    fallback_ref: str = ""  # used if the text names no path
    governance: str = ""
    status: str = "stable"
    successor: str = ""  # the file that supersedes it
    tags: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()  # what the file may mean, and the concept will not
    can_be_slimmed: bool = False  # text missing from the source may now live only in the concept
