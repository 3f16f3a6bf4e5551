"""The Make targets and package scripts that a repository defines."""

import json
import re
from functools import cached_property

from okf_memory.agents_md.project_files import ProjectFiles

# Makefile, Makefile.common, GNUmakefile or rules.mk, in any folder.
_MAKEFILE = r"(?:^|/)(?:GNUmakefile|[Mm]akefile[.\w]*|[^/]+\.(?:mk|make))$"
_MAKEFILE_GENERATORS = ("CMakeLists.txt", "configure", "configure.ac", "Makefile.PL")
# The files of "include common.mk docs.mk".
_INCLUDED_FILES = r"(?m)^include[ \t]+([^#\n]+)"
# The targets of "test lint: deps". A name may hold "\:", and "LIMIT := 3" is no rule.
_TARGETS_OF_RULE = r"(?m)^(?!\.PHONY)([^\s#=:][^#=:\n]*(?:\\:[^#=:\n]*)*)(?<!\\)::?(?![=:])"
# $(NAME) or ${NAME}.
_MAKE_VARIABLE = r"\$[({][^\s)}]*[)}]"


class BuildDefinitions:
    """What the repository's build files define, all taken together, and read only when asked for.

    They are taken together because instructions often leave a command's folder unsaid.
    """

    def __init__(self, project: ProjectFiles) -> None:
        self._project = project

    @cached_property
    def make_targets(self) -> set[str] | None:
        """The targets, in which % stands for any text. None if there may be others, unseen."""
        makefiles = [file for file in self._project.files if re.search(_MAKEFILE, file)]
        text = "\n".join(self._project.read(file) for file in makefiles)
        text = text.replace("\\\n", " ")  # joins continued lines
        if self._generates_makefiles() or self._includes_absent_file(text):
            return None
        targets = " ".join(re.findall(_TARGETS_OF_RULE, text))
        targets = targets.replace("\\:", ":")
        targets = re.sub(_MAKE_VARIABLE, "%", targets)
        return set(targets.split())

    @cached_property
    def package_scripts(self) -> set[str] | None:
        """The scripts of every package.json. None if the project's own cannot be read."""
        own_manifests = ("package.json", self._project.from_here("package.json"))
        scripts: set[str] = set()
        for file in self._project.ending_in("package.json"):
            try:
                manifest = json.loads(self._project.read(file))
                scripts.update(manifest.get("scripts") or ())
            except (ValueError, AttributeError, TypeError):
                if file in own_manifests:
                    return None
        return scripts

    def _generates_makefiles(self) -> bool:
        return any(self._project.ending_in(name) for name in _MAKEFILE_GENERATORS)

    def _includes_absent_file(self, makefile_text: str) -> bool:
        included_paths = " ".join(re.findall(_INCLUDED_FILES, makefile_text)).split()
        for path in included_paths:
            _, _, name = path.rpartition("/")
            if not self._project.ending_in(name):
                return True
        return False


def is_defined(name: str, defined_names: set[str]) -> bool:
    """Whether `name` is among `defined_names`, or fits a pattern among them such as `image-%`."""
    if name in defined_names:
        return True
    for defined in defined_names:
        if "%" in defined:
            pattern = re.escape(defined).replace("%", ".+")
            if re.fullmatch(pattern, name):
                return True
    return False
