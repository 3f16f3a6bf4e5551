"""How a server that was given a bundle or repository to work on makes that known to hooks."""

import os
import zlib

from okf_memory.locations import cache_folder


def redirected_server_mark(launch_folder: str) -> str:
    """The file that exists if the latest server to start in this folder was given a path."""
    name = f"{zlib.crc32(os.fsencode(launch_folder)):08x}"
    return os.path.join(cache_folder(), "redirected-servers", name)
