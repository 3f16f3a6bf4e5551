"""Running an operation for a command."""

import sys
from collections.abc import Callable
from typing import TypeVar

from okf_memory.cli.parser import Arguments
from okf_memory.store.memory import Memory

T = TypeVar("T")


def on_memory(args: Arguments, operation: Callable[[Memory], T]) -> T:
    memory = Memory(args.bundle)
    result = memory.run(operation)
    for warning in memory.warnings:
        print(f"okf: warning: {warning}", file=sys.stderr)
    return result


def shift_lone_bundle(args: Arguments, first: str) -> None:
    """Where the first positional is optional, a lone one that names a bundle is the bundle."""
    import os

    from okf_memory.store.discovery import is_bundle

    word = getattr(args, first)
    if word and not args.bundle and os.path.isdir(word) and is_bundle(word):
        args.bundle = word
        setattr(args, first, None)
