#!/usr/bin/env python3
"""For maintainers: rewrite okf_memory/dependencies/pins/*.txt from the table below. Needs uv."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

PINS_FOLDER = Path(__file__).resolve().parent / "okf_memory" / "dependencies" / "pins"

# The same in every group that has them, since one process may use several groups.
NUMPY = ["numpy==2.4.6; python_version < '3.15'", "numpy==2.6.0; python_version >= '3.15'"]
PYYAML = "PyYAML==6.0.5"
# What each group asks for. uv adds what these need in turn.
GROUPS = {
    "core": [
        "bracex==3.2.4",  # later ones refuse Python 3.11.0 to 3.11.4, which Debian 12 has
        "markdown-it-py==4.4.0",
        "python-frontmatter==1.3.0",
        PYYAML,
        "snowballstemmer==3.1.0",  # the same as PyStemmer, so that the two share a search index
    ],
    "fast-stems": ["PyStemmer==3.1.0"],
    "shell-parser": ["tree-sitter==0.27.0", "tree-sitter-bash==0.25.1"],
    "code-parser": ["ast-grep-py==0.51.0"],
    "log-ranking": ["rank-bm25==0.2.2", *NUMPY],
    "http": ["mcp==2.4.1"],
    "hub": ["pyrage==1.4.0"],
    "semantic": [
        "huggingface-hub==2.8.0",
        "onnxruntime==1.32.0",
        "tokenizers==1.0.1",
        PYYAML,
        *NUMPY,
    ],
}

# Every hash goes into each user's repository, so rare platforms are left out.
WANTED_WHEEL = re.compile(
    r"-(py3|py2\.py3|cp3\d+)-[^-]+-"
    r"(any|win_(amd64|arm64)|(macosx|manylinux|musllinux).*_(x86_64|aarch64|arm64|universal2))"
    r"\.whl$"
)


def pin_group(requirements: list[str]) -> str:
    """A requirements file with the hash of each wanted wheel."""
    command = ["uv", "pip", "compile", "-", "--quiet", "--format", "pylock.toml", "--universal"]
    command += ["--python", sys.executable, "--python-version", "3.11", "--only-binary", ":all:"]
    lock = subprocess.check_output(command, input="\n".join(requirements), text=True)
    text = "# Written by scripts/pin_packages.py.\n"
    for package in tomllib.loads(lock)["packages"]:
        requirement = f"{package['name']}=={package['version']}"
        if "marker" in package:
            requirement += f" ; {package['marker']}"
        lines = [requirement]
        for wheel in package["wheels"]:
            if WANTED_WHEEL.search(wheel["url"]):
                lines.append(f"--hash=sha256:{wheel['hashes']['sha256']}")
        text += " \\\n    ".join(lines) + "\n"
    return text


if __name__ == "__main__":
    for name, requirements in GROUPS.items():
        (PINS_FOLDER / f"{name}.txt").write_text(pin_group(requirements), newline="\n")
