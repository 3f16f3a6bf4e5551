"""The bundles that a request can reach: the project's, and those of the other scopes."""

import os
import re
from collections.abc import Callable
from typing import TypeVar

from okf_memory.errors import CannotRun, NoBundle, Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.ids import normalize_id
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import display_path, okf_command
from okf_memory.store import scope_folders
from okf_memory.store.bundle import Bundle
from okf_memory.store.database import retry_without_cache
from okf_memory.store.discovery import resolve_bundle
from okf_memory.store.scope_folders import SHARED_NAME, Scope

T = TypeVar("T")

PERSONAL_SCOPES: tuple[Scope, ...] = ("local", "user")
_SCOPE_ARGUMENT = f"all|project|user|local|shared|@{SHARED_NAME}"
# What comes before the id in an address such as "user:a" or "@team/a".
_SCOPE_PREFIX = f"(?P<own>user|local|project):|(?P<shared>@{SHARED_NAME})/"


class Memory:
    """Opens bundles as they are asked for.

    Pass every operation through `run`. A server keeps one Memory for many operations.
    """

    def __init__(self, bundle: str | None = None, start: str | None = None) -> None:
        self.given = bundle  # the project's bundle, if the user named one
        self.start = os.path.realpath(start or os.getcwd())
        self.warnings: list[str] = []  # of the latest operation
        self._open: dict[tuple[str, str], Bundle] = {}  # by scope and path, across operations
        self._in_use: dict[str, Bundle] = {}  # by scope, those refreshed for this operation

    def run(self, operation: Callable[["Memory"], T]) -> T:
        """Call `operation` on the files as they are now, and again if a cache proves damaged."""
        return retry_without_cache(lambda: self._attempt(operation))

    def _attempt(self, operation: Callable[["Memory"], T]) -> T:
        self.warnings = []
        self._in_use = {}
        try:
            return operation(self)
        except Refusal:
            raise
        except Exception:
            # A cache may be to blame, so close them all.
            self._open = {}
            self._in_use = {}
            raise
        finally:
            for bundle in self._in_use.values():
                bundle.cache.save()

    @property
    def project(self) -> Bundle:
        """The project's bundle. Raises NoBundle if there is none."""
        if "project" in self._in_use:
            return self._in_use["project"]
        return self._use("project", resolve_bundle(self.given, self.start), None)

    def project_if_any(self) -> Bundle | None:
        """The project's bundle, or None. One that the user named must exist all the same."""
        try:
            return self.project
        except NoBundle:
            if self.given:
                raise
            return None

    @property
    def label(self) -> str:
        """The path of the project's bundle, as the user would type it."""
        return display_path(self.project.path)

    @property
    def root(self) -> str:
        """The root of the repository, whether it has a bundle or not."""
        if project := self.project_if_any():
            return project.root
        return worktree_root(self.start) or self.start

    def bundles(self, scope: str = "all") -> list[Bundle]:
        """The bundles of `scope` that exist. A shared one that does not is named in a warning."""
        if not re.fullmatch(_SCOPE_ARGUMENT, scope):
            raise Refusal(f"'{scope}' is not a scope. Use project, user, local, shared or @name.")
        if scope == "project" or scope.startswith("@"):
            return [self.bundle(scope)]
        found = []
        project = self.project_if_any()
        if project and scope == "all":
            found.append(project)
        for personal in PERSONAL_SCOPES:
            if scope in ("all", personal) and os.path.isdir(self._personal_folder(personal)):
                found.append(self.bundle(personal))
        if project and scope in ("all", "shared"):
            found += self._shared_bundles(project)
        if scope == "all" and not found:
            return [self.project]  # which raises NoBundle, with advice
        return found

    def bundle(self, scope: str) -> Bundle:
        """The one bundle that "project", "user", "local" or "@name" names."""
        if scope in self._in_use:
            return self._in_use[scope]
        if scope == "project":
            return self.project
        if scope in PERSONAL_SCOPES:
            return self._use(scope, self._personal_folder(scope), self.root)
        name = scope.removeprefix("@")
        sources = scope_folders.shared_sources(self.project.path)
        if name not in sources:
            raise Refusal(f"There is no shared bundle {scope}. See: {okf_command('scopes')}")
        path = scope_folders.shared_bundle(self.root, name, sources[name])
        return self._use(scope, path, self.root)

    def locate(self, address: str) -> tuple[Bundle, str]:
        """The bundle and id that `ID`, `user:ID`, `local:ID` or `@name/ID` names."""
        scope = "project"
        if prefix := re.match(_SCOPE_PREFIX, address):
            scope = prefix["own"] or prefix["shared"]
            address = address[prefix.end() :]
        bundle = self.bundle(scope)
        concept_id = normalize_id(address)
        # A path from the repository root, such as "knowledge/a", is a natural slip.
        without_folder = concept_id.removeprefix(f"{bundle.folder}/")
        if bundle.get(without_folder) and not bundle.get(concept_id):
            return bundle, without_folder
        return bundle, concept_id

    def concept(self, address: str) -> tuple[Bundle, Concept]:
        """The concept at `address`, or the one that has moved from there."""
        bundle, concept_id = self.locate(address)
        concept = bundle.get(concept_id) or bundle.moved_from(concept_id)
        if concept is None:
            raise missing_concept_refusal(bundle, concept_id)
        return bundle, concept

    def _shared_bundles(self, project: Bundle) -> list[Bundle]:
        try:
            sources = scope_folders.shared_sources(project.path)
        except CannotRun as error:
            self.warnings.append(str(error))
            return []
        found = []
        for name in sources:
            try:
                found.append(self.bundle(f"@{name}"))
            except CannotRun as error:
                self.warnings.append(str(error))
        return found

    def _personal_folder(self, scope: Scope) -> str:
        if scope == "user":
            return scope_folders.user_bundle()
        return scope_folders.local_bundle(self.root)

    def _use(self, scope: str, path: str, root: str | None) -> Bundle:
        """Open a bundle for this operation, or refresh the one that an earlier operation opened."""
        bundle = self._open.get((scope, path))
        if bundle and root in (None, bundle.root):
            bundle.refresh()
        else:
            bundle = Bundle(path, scope, root)
            self._open[scope, path] = bundle
        self._in_use[scope] = bundle
        return bundle


def missing_concept_refusal(bundle: Bundle, concept_id: str) -> Refusal:
    """The refusal for an id that names no concept, with the likeliest next step."""
    advice = _advice_on_missing(bundle, concept_id)
    return Refusal(f"Concept '{bundle.address(concept_id)}' not found. {advice}")


def _advice_on_missing(bundle: Bundle, concept_id: str) -> str:
    if moved := bundle.moved_from(concept_id):
        return f"It has moved to {bundle.address(moved.id)}."
    if bundle.files.has(f"{concept_id}.md"):
        return "The file is there, but has no `type` in its frontmatter. Add one."
    _, _, name = concept_id.rpartition("/")
    for namesake in bundle.cache.ids_named(name):
        if bundle.get(namesake):
            return f"Did you mean {bundle.address(namesake)}?"
    # Every hook loads this module, and none needs these.
    from okf_memory.requests.advice import suggest
    from okf_memory.requests.lookups import SearchRequest

    return f"Look for it: {suggest(SearchRequest(name))}"
