"""Imports, such as `@docs/rules.md`, that Claude Code passes over without a word."""

import os
import re
from collections import deque
from collections.abc import Iterator

from okf_memory.agents_md.agents_file import AGENTS_MD
from okf_memory.agents_md.lint import rule_table
from okf_memory.agents_md.lint.dead_paths import PLACEHOLDER, advice_on
from okf_memory.agents_md.lint.passages import read_passages
from okf_memory.agents_md.lint.path_claims import is_optional
from okf_memory.agents_md.project_files import ProjectFiles
from okf_memory.clients.claude_code.claude_code import CLAUDE_MD_FILES
from okf_memory.clients.instruction_imports import MOST_IMPORT_HOPS, imported_file, imports_of
from okf_memory.disk.files import read_any_text
from okf_memory.findings import Finding
from okf_memory.locations import is_inside, relative_path

# A path within the project, with no glob or template in it.
_RELATIVE_PATH = r"[\w.][\w./@+ -]*"
# What Claude Code takes for more of the path, as in "@a.md:12", "@a.md's" and "@a.mdを参照".
_STUCK_TEXT = r"(?<=\.md)[^a-zA-Z0-9./_ -].*"
# What tells a file from a person (@alice), a package (@types/node) or a decorator (@app.route).
_SURELY_A_FILE = (
    r"^\.\.?/|^(?:README|Makefile)$|\.(?:md[cx]?|markdown|txt|rst|adoc|jsonc?|ya?ml|toml)$"
)
# A file that each person keeps for themselves, such as CLAUDE.local.md.
_PERSONAL = r"(?:^|[./])local\.\w+$"


def dead_import_findings(file: str, project: ProjectFiles) -> Iterator[Finding]:
    """A finding on each import that fails, in `file` or in another that is loaded with it.

    One in another file stands on the line that leads there, or else on the first.
    """
    starts = [file]
    if os.path.basename(file) == AGENTS_MD:
        starts += [os.path.join(os.path.dirname(file), name) for name in CLAUDE_MD_FILES]
    seen: set[str] = set()
    # Nearest first, so that each file is reached by its shortest chain of imports.
    queue = deque((start, 0, 1) for start in starts)
    while queue:
        importer, hops, leading_line = queue.popleft()
        real_path = os.path.realpath(importer)
        if real_path in seen or not is_inside(real_path, project.root):
            continue
        seen.add(real_path)
        if hops > MOST_IMPORT_HOPS:
            message = (
                f"Claude Code follows {MOST_IMPORT_HOPS} imports in a row, and so never loads "
                f"{relative_path(importer, project.root)}. Import it from here."
            )
            yield Finding(rule_table.IMPORT_TOO_DEEP, message, line=leading_line)
            continue
        optional_paths = _optional_imports(importer)
        for line, path in _intended_imports(importer):
            place = ""
            if importer != file:
                place = f" in {relative_path(importer, project.root)}, line {line},"
                line = leading_line
            target = imported_file(importer, path)
            if path.endswith(".md") and os.path.isfile(target):
                queue.append((target, hops + 1, line))
            elif path not in optional_paths and _is_dead(path, target, project):
                advice = _advice_on_import(path, importer, project)
                message = f"The import @{path}{place} leads to no file. {advice}"
                yield Finding(rule_table.DEAD_IMPORT, message, line=line)


def _intended_imports(file: str) -> Iterator[tuple[int, str]]:
    """The imports of `file`, but for those in a quotation, which is a sample of a prompt."""
    lines = read_any_text(file).split("\n")
    for line, path in dict.fromkeys(imports_of(file)):
        before, _, _ = lines[line - 1].partition(f"@{path}")
        if before.count('"') % 2 == 0:
            yield line, path


def _optional_imports(file: str) -> set[str]:
    """The paths that `file` imports with words such as "if it exists"."""
    paths = set()
    for passage in read_passages(read_any_text(file)):
        for path in re.findall(r"@([\w./+-]*\w)", passage.prose):
            if is_optional(passage, f"@{path}"):
                paths.add(path)
    return paths


def _is_dead(path: str, target: str, project: ProjectFiles) -> bool:
    """Whether `path`, which leads to `target`, means a file that the repository should have."""
    if not re.fullmatch(_RELATIVE_PATH, re.sub(_STUCK_TEXT, "", path)) or os.path.exists(target):
        return False
    from_root = relative_path(target, project.root)
    if from_root.startswith("..") or re.search(f"{PLACEHOLDER}|{_PERSONAL}", from_root):
        return False
    top_folder, _, rest = path.partition("/")
    is_file_in_folder = "." in rest and project.locate(top_folder)
    if not is_file_in_folder and not re.search(f"{_SURELY_A_FILE}|{_STUCK_TEXT}", path):
        return False
    return not project.may_be_absent(from_root)


def _advice_on_import(path: str, importer: str, project: ProjectFiles) -> str:
    """The import to write instead. It is read from the importer's folder, and not the root."""
    if stuck := re.search(_STUCK_TEXT, path):
        return f"Put a space after {path[: stuck.start()]}."
    meant = project.locate(path)
    if not meant:
        return advice_on(path, project)
    folder = os.path.dirname(os.path.realpath(importer))
    return f"Is it @{relative_path(os.path.join(project.root, meant), folder)}?"
