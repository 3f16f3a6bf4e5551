"""The files that a rule in a Makefile or Rakefile writes."""

import os
import posixpath
import re

from okf_memory.disk.files import read_any_text
from okf_memory.git.run import git_bytes, split_fields

# A target needs an extension, since a task such as `test` may share its name with a script.
_MAKE_RULE = r"(?m)^(?P<head>(?P<target>[\w./-]+\.\w+) *:(?![:=]).*)(?P<recipe>(?:\n\t.*)+)"
_RAKE_RULE = r"""(?m)^(?P<head> *file[ (]["'](?P<target>[\w./-]+)["'].*\bdo\b.*)(?P<recipe>)"""
_RULES = {
    "Makefile": _MAKE_RULE,
    "makefile": _MAKE_RULE,
    "GNUmakefile": _MAKE_RULE,
    "Rakefile": _RAKE_RULE,
}
_MOST_CHARACTERS = 200_000


def rules_by_target(root: str) -> dict[str, str]:
    """For each path that a rule writes, the build file's name and the rule's first line."""
    pathspecs = [f":(glob)**/{name}" for name in _RULES]
    output = git_bytes(root, "--no-literal-pathspecs", "ls-files", "-z", "--", *pathspecs)
    rules = {}
    for path in split_fields(output or b""):
        folder, name = posixpath.split(path)
        file = os.path.join(root, path)
        if name not in _RULES or os.path.islink(file):
            continue
        for rule in re.finditer(_RULES[name], read_any_text(file, _MOST_CHARACTERS)):
            # A rule that touches its target only records when it last ran.
            if not re.search(r"\btouch\b", rule["recipe"]):
                target = posixpath.normpath(posixpath.join(folder, rule["target"]))
                rules[target] = f"{path} has the rule {rule['head'].strip()}"
    return rules
