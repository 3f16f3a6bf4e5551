"""A rule with its checks and the files that they cover, and what running them gives."""

import os
import posixpath
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from okf_memory.checks.code_languages import language_name, language_on_disk
from okf_memory.checks.matches import marked_rules
from okf_memory.codebase.symlinks import ref_spellings
from okf_memory.format.checks import Check, checks_in_force, faults_of
from okf_memory.format.concept import BUNDLE_NAMES, Concept, is_markdown
from okf_memory.format.refs import Ref, folders_above, parse_refs
from okf_memory.locations import MANIFEST
from okf_memory.store.bundle import Bundle
from okf_memory.store.bundle_signs import is_bundle

NO_LANGUAGE = "forbid_code cannot parse the language of its files; use forbid"
_COMMANDS = ("okf-check", "okf-init", "okf-sync")
# The pack's own files. Its workflows are checked like any others, as they can push and use secrets.
_INSTALLED = (
    MANIFEST,
    ".agents/scripts/okf",
    "/skills/okf-memory/",
    *(f"/skills/{name}/" for name in _COMMANDS),
    *(f"/commands/{name}.md" for name in _COMMANDS),
    ".github/hooks/okf.json",
    ".opencode/plugins/okf.js",
)

_Spell = Callable[[str, Ref], set[Ref]]  # `ref_spellings`, or a cache of it


class CheckedRule(NamedTuple):
    """A constraint or hold that has checks."""

    concept_id: str
    address: str  # as a command names it, such as "@team/no-console"
    reason: str
    checks: tuple[Check, ...]
    faults: tuple[str, ...]  # what is mistyped in them, so that some cannot run
    refs: tuple[Ref, ...]
    bundle_folder: str  # from the repository root
    root: str = "."
    package: str = ""  # the folder of the package whose bundle has it

    def governs(self, path: str) -> bool:
        return any(ref.matches(path) for ref in self.refs) and not self.leaves_out(path)

    def is_named_by(self, names: tuple[str, ...]) -> bool:
        """Whether one of the names is the rule's id, address or file."""
        own = (self.concept_id, self.address, f"{self.bundle_folder}/{self.concept_id}")
        return any(name in own or name.removesuffix(".md") in own for name in names)

    def also_over(self, refs: set[Ref]) -> "CheckedRule":
        return self._replace(refs=tuple(sorted(refs.union(self.refs))))

    def leaves_out(self, path: str) -> bool:
        """Whether the file is memory or okf itself, either of which quotes what rules forbid."""
        if path.startswith(f"{self.bundle_folder}/"):
            return True
        if "okf" in path and any(part in path for part in _INSTALLED):
            return True
        if not is_markdown(path):
            return False
        if self.bundle_folder == ".":
            return True
        named = [each for each in folders_above(path) if posixpath.basename(each) in BUNDLE_NAMES]
        return any(_is_bundle_now(f"{self.root}/{folder}") for folder in named)


class Offence(NamedTuple):
    rule: CheckedRule
    check: Check
    path: str  # empty for a command
    line: int  # 0 for a command, or for the file as a whole
    text: str  # the line or command at fault, cut short and without secrets

    @property
    def what(self) -> str:
        """A phrase that follows the place, such as "lacks a match for require `SPDX`"."""
        if self.check.kind == "require":
            return f"lacks a match for {self.check}"
        if self.check.kind == "change_with":
            return f"changes without {self.check}"
        what = f"breaks {self.check}: {self.text}"
        marked_for = marked_rules(self.text)
        if marked_for and not self.rule.is_named_by(marked_for):
            what += f" (the mark does not name {self.rule.address})"
        return what


class NotRun(NamedTuple):
    """A check that gave no answer. That is never a pass."""

    rule: CheckedRule
    path: str  # the first file on which it failed, or empty for a command
    why: str  # it names the check, and ends with the fix


class Verdict(NamedTuple):
    offences: list[Offence]
    marks: list[Offence]  # offences that a new mark makes deliberate exceptions
    not_run: list[NotRun]


def checked_rule(
    concept: Concept,
    address: str,
    root: str,
    bundle_folder: str,
    package: str = "",
    spell: _Spell = ref_spellings,
) -> CheckedRule:
    """A concept that `has_checks`, as a rule of the repository at `root`."""
    refs: set[Ref] = set()
    for ref in parse_refs(concept.refs).values():
        refs.update(spell(root, ref.in_package(package)))
    checks = checks_in_force(concept)
    faults = faults_of(concept)
    has_code_check = any(check.kind == "forbid_code" for check in checks)
    if has_code_check and refs and all(_names_no_code(root, ref) for ref in refs):
        faults.append(NO_LANGUAGE)
    return CheckedRule(
        concept_id=concept.id,
        address=address,
        reason=concept.description or concept.title,
        checks=tuple(checks),
        faults=tuple(faults),
        refs=tuple(sorted(refs)),
        bundle_folder=bundle_folder,
        root=root,
        package=package,
    )


def rule_in(bundle: Bundle, concept: Concept, spell: _Spell = ref_spellings) -> CheckedRule:
    """As `checked_rule`, for a concept of a bundle on disk."""
    address = bundle.address(concept.id)
    return checked_rule(concept, address, bundle.root, bundle.folder, bundle.package, spell)


def _is_bundle_now(folder: str) -> bool:
    return os.path.isdir(folder) and _was_bundle(folder, os.stat(folder).st_mtime_ns)


@lru_cache
def _was_bundle(folder: str, _modified: int) -> bool:
    """Kept until the folder changes, as it is asked for each page and may read many."""
    return is_bundle(folder)


def _names_no_code(root: str, ref: Ref) -> bool:
    """Whether the ref is for files that cannot be parsed, as `**/*.sql` and `Dockerfile` are."""
    if any(map(language_name, ref.without_braces())) or language_on_disk(root, ref.pattern):
        return False
    has_ending = "*." in posixpath.basename(ref.pattern) and not ref.pattern.endswith("*")
    return has_ending or os.path.isfile(f"{root}/{ref.pattern}")
