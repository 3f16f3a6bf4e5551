"""Opening the bundle that a command's arguments name."""

import os
from collections.abc import Callable
from typing import TypeVar

from okf_memory.cli.output import print_warning
from okf_memory.cli.parser import Arguments
from okf_memory.store.bundle_signs import is_bundle
from okf_memory.store.memory import Memory

T = TypeVar("T")


def on_memory(args: Arguments, operation: Callable[[Memory], T]) -> T:
    """Run `operation` on the command's bundle, and print any warnings that it raised."""
    memory = Memory(args.bundle)
    result = memory.run(operation)
    for warning in memory.warnings:
        print_warning(warning)
    return result


def shift_lone_bundle(args: Arguments, optional_positional: str) -> None:
    """In `okf log knowledge`, take the lone positional for the bundle and not for an id."""
    word = getattr(args, optional_positional)
    if word and not args.bundle and os.path.isdir(word) and is_bundle(word):
        args.bundle = word
        setattr(args, optional_positional, None)
