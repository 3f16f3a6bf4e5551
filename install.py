#!/usr/bin/env python3
"""Put okf-memory into a repository: python3 install.py REPO. See --help.

Every Python must be able to parse this file. The launcher finds a newer one if need be.
"""

import os
import runpy
import sys

if sys.version_info < (3, 6):  # noqa: UP036
    sys.exit("okf: run this with python3. It needs Python 3.11 or newer on this machine.")

launcher = os.path.join(os.path.dirname(os.path.realpath(__file__)), "scripts", "okf.py")
sys.argv[:1] = [launcher, "bootstrap", "--pack-only"]
runpy.run_path(launcher, run_name="__main__")
