#!/usr/bin/env python3
"""Starts okf-memory, which keeps the memory of coding agents in this repository.

Python compiles this file at every start, so all that can wait is in okf_loader.py.
"""

import gc
import os
import sys

variable = "LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME"
default = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
caches = os.environ.get(variable) or os.path.expanduser(default)
cache = os.path.abspath(os.environ.get("OKF_CACHE_DIR") or os.path.join(caches, "okf-memory"))

# Looking for cycles as often as Python does by default takes a tenth of a short command's time.
gc.set_threshold(100000)
# A work tree must never get bytecode. Before 3.8, Python can put it nowhere else.
sys.pycache_prefix = os.path.join(cache, "bytecode")
sys.dont_write_bytecode = sys.version_info < (3, 8)
sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
try:
    import okf_loader
except Exception:  # a full disk or a crash has cut its bytecode short
    sys.pycache_prefix = None
    sys.dont_write_bytecode = True
    import okf_loader

okf_loader.start(cache)
