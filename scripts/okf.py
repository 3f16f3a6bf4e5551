#!/usr/bin/env python3
"""Launch okf. Every Python must be able to parse this file, to say that it is too old."""

import gc
import os
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("okf: needs Python 3.11 or newer, and this is " + sys.version.split()[0] + ".")

# Looking for cycles as often as Python does by default takes a tenth of a short command's time.
gc.set_threshold(100_000)

here = os.path.dirname(os.path.realpath(__file__))
if here not in sys.path:
    sys.path.insert(0, here)
if here.endswith(os.path.join("okf_memory", "pack", "scripts")):  # in an installed wheel
    sys.path.append(os.path.normpath(os.path.join(here, "..", "..", "..")))

# Bytecode goes to the cache or nowhere, never into the work tree. The prefix hides the standard
# library's own bytecode, so it pays only where we can write.
sys.dont_write_bytecode = True
# As locations.cache_folder, which would have to be compiled afresh on every call to tell us.
caches = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME")
caches = caches or os.path.expanduser(
    "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
)
cache = os.environ.get("OKF_CACHE_DIR") or os.path.join(caches, "okf-memory")
bytecode = os.path.join(cache, "bytecode")
try:  # noqa: SIM105 (contextlib would be imported for this alone)
    os.makedirs(bytecode, exist_ok=True)
except OSError:
    pass
if os.access(bytecode, os.W_OK):
    sys.pycache_prefix, sys.dont_write_bytecode = bytecode, False

from okf_memory.launch import launch  # noqa: E402

status = launch(sys.argv[1:])
if os.environ.get("OKF_PROFILING"):  # a profiler writes its results at a normal exit
    sys.exit(status)
# Everything is written and committed. Taking the interpreter apart would only add to the wait.
sys.stdout.flush()
sys.stderr.flush()
os._exit(status)
