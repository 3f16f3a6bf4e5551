"""Make targets and package scripts that nothing defines."""

import difflib
import json
import re
from collections.abc import Iterator
from functools import cached_property

from okf_memory.agents_md.lint.findings import ERROR, Finding
from okf_memory.agents_md.lint.passages import Passage
from okf_memory.agents_md.project_files import ProjectFiles

_NAME = r"\w[\w:./-]*"
_MAKEFILE = r"(?:^|/)(?:GNUmakefile|[Mm]akefile[.\w]*|[^/]+\.(?:mk|make))$"
_MAKE_GENERATORS = ("CMakeLists.txt", "configure", "configure.ac", "Makefile.PL")
_MAKE_RULE = r"(?m)^(?!\.PHONY)([^\s#=:][^#=:\n]*(?:\\:[^#=:\n]*)*)(?<!\\)::?(?![=:])"
# Without `run`, pnpm and yarn also take their own commands and any installed program.
_SURELY_A_SCRIPT = r"\w[\w-]*:[\w:-]*\w|build|dev|lint|test|typecheck|format"


class _Defined:
    """What any build file in the repository defines, as a command's folder is often implied."""

    def __init__(self, tree: ProjectFiles) -> None:
        self.tree = tree

    @cached_property
    def targets(self) -> set[str] | None:
        """None when some targets come from files that are not here."""
        files = [file for file in self.tree.files if re.search(_MAKEFILE, file)]
        text = "\n".join(map(self.tree.read, files)).replace("\\\n", " ")
        included = " ".join(re.findall(r"(?m)^include[ \t]+([^#\n]+)", text)).split()
        if any(map(self.tree.ending_in, _MAKE_GENERATORS)) or not all(
            self.tree.ending_in(name.rpartition("/")[2]) for name in included
        ):
            return None
        rules = " ".join(re.findall(_MAKE_RULE, text)).replace("\\:", ":")
        return set(re.sub(r"\$[({][^\s)}]*[)}]", "%", rules).split())

    @cached_property
    def scripts(self) -> set[str] | None:
        """None when a package.json cannot be read."""
        names: set[str] = set()
        for file in self.tree.ending_in("package.json"):
            try:
                names.update(json.loads(self.tree.read(file)).get("scripts") or ())
            except (ValueError, AttributeError, TypeError):
                if file in ("package.json", self.tree.from_here("package.json")):
                    return None
        return names


def missing_targets(passages: list[Passage], tree: ProjectFiles) -> Iterator[Finding]:
    defined = _Defined(tree)
    reported: set[tuple[str, str]] = set()
    for passage in passages:
        for code in passage.code:
            prose = re.sub("`[^`]*`", "", passage.sentence_with(code).partition(code)[0])
            if re.search(r"(?i)\b(?:no|not|never|don.t|instead of|avoid)\b[^,;:]*$", prose):
                continue
            for program, name in _calls(code):
                known = defined.targets if program == "make" else defined.scripts
                if known is None or (program, name) in reported or _is_defined(name, known):
                    continue
                if program != "npm" and (tree.locate(name) or tree.ending_in(name)) and "." in name:
                    continue
                reported.add((program, name))
                what = (
                    "Makefile has the target"
                    if program == "make"
                    else "package.json has the script"
                )
                close = difflib.get_close_matches(name, sorted(known), 1, 0.75)
                advice = f"Is it '{close[0]}'?" if close else "Correct the command or define it."
                message = f"No {what} '{name}'. {advice}"
                yield Finding("AGT-004", ERROR, passage.line_of(code), message)


def _is_defined(name: str, known: set[str]) -> bool:
    patterns = (re.escape(each).replace("%", ".+") for each in known if "%" in each)
    return name in known or any(re.fullmatch(pattern, name) for pattern in patterns)


def _calls(code: str) -> Iterator[tuple[str, str]]:
    """Each program in a command line with the target or script that it is asked for."""
    code = re.sub(r"""(?:^|\s)#.*|"[^"]*"|'[^']*'""", "", code)
    for command in re.split(r"&&|\|\||[;|]", code):
        command = re.sub(r"^\s*(?:\$ )?(?:\w+=\S*\s+)*", "", command)
        command = re.sub(
            r"\s(?:-C|-f|-F|--filter|--prefix|--dir|--cwd|--workspace)\s+\S+", "", command
        )
        program, *words = [word for word in command.split() if not word.startswith("-")] or [""]
        words = [word for word in words if "=" not in word and not word.isdigit()]
        if not words:
            continue
        if program == "make":
            is_english = words[0] in ("sure", "a", "the", "it") or len(words) > 4
            names = [] if is_english else words
        elif program in ("npm", "pnpm", "yarn", "bun") and words[0] in ("run", "run-script"):
            names = [w for w in words[1:2] if program == "npm" or re.fullmatch(_SURELY_A_SCRIPT, w)]
        elif program in ("pnpm", "yarn") or (program, words[0]) == ("npm", "test"):
            names = [word for word in words[:1] if re.fullmatch(_SURELY_A_SCRIPT, word)]
        else:
            continue
        yield from ((program, name) for name in names if re.fullmatch(_NAME, name))
