"""The bundles that a request can reach: the project's, and the other scopes."""

import os
import re
from collections.abc import Callable
from typing import TypeVar

from okf_memory.errors import CannotRun, NoBundle, Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.ids import normal_id
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import display_path, okf_command
from okf_memory.requests.advice import suggest
from okf_memory.requests.lookups import SearchRequest
from okf_memory.store import scope_folders
from okf_memory.store.bundle import Bundle
from okf_memory.store.database import retry_without_cache
from okf_memory.store.discovery import resolve_bundle

T = TypeVar("T")


class Memory:
    """Pass every operation through `run`. A server keeps one Memory for many of them."""

    def __init__(self, bundle: str | None = None, start: str | None = None) -> None:
        self.given = bundle
        self.start = os.path.realpath(start or os.getcwd())
        self.warnings: list[str] = []
        self._open: dict[tuple[str, str], Bundle] = {}
        self._in_use: dict[str, Bundle] = {}

    def run(self, operation: Callable[["Memory"], T]) -> T:
        """Call `operation` on the files as they are now."""

        def attempt() -> T:
            self.warnings, self._in_use = [], {}
            try:
                return operation(self)
            except Exception as error:
                if not isinstance(error, Refusal):
                    self._open, self._in_use = {}, {}
                raise
            finally:
                for bundle in self._in_use.values():
                    bundle.cache.database.save()

        return retry_without_cache(attempt)

    @property
    def project(self) -> Bundle:
        known = self._in_use.get("project")
        return known or self._use("project", resolve_bundle(self.given, self.start), None)

    @property
    def label(self) -> str:
        """The project's bundle as the user would name it."""
        return display_path(self.project.path)

    @property
    def root(self) -> str:
        project = self.project_if_any()
        return project.root if project else worktree_root(self.start) or self.start

    def bundles(self, scope: str = "all") -> list[Bundle]:
        """The bundles of `scope` that exist. A shared one that does not is named in a warning."""
        if not re.fullmatch(f"all|project|user|local|shared|@{scope_folders.SHARED_NAME}", scope):
            raise Refusal(f"'{scope}' is not a scope. Use project, user, local, shared or @name.")
        if scope == "project" or scope.startswith("@"):
            return [self.bundle(scope)]
        project = self.project_if_any()
        found = [project] if project and scope == "all" else []
        for name in ("local", "user"):
            if scope in ("all", name) and os.path.isdir(self._personal_path(name)):
                found.append(self.bundle(name))
        if project and scope in ("all", "shared"):
            found += self._shared_bundles(project)
        return found if found or scope != "all" else [self.project]

    def bundle(self, scope: str) -> Bundle:
        if scope in self._in_use:
            return self._in_use[scope]
        if scope == "project":
            return self.project
        if scope in ("user", "local"):
            return self._use(scope, self._personal_path(scope), self.root)
        sources = scope_folders.shared_sources(self.project.path)
        if scope[1:] not in sources:
            raise Refusal(f"There is no shared bundle {scope}. See: {okf_command('scopes')}")
        path = scope_folders.shared_bundle(self.root, scope[1:], sources[scope[1:]])
        return self._use(scope, path, self.root)

    def locate(self, address: str) -> tuple[Bundle, str]:
        """The bundle and id that `ID`, `user:ID`, `local:ID` or `@name/ID` names."""
        match = re.match(f"(user|local|project):|(@{scope_folders.SHARED_NAME})/", address)
        bundle = self.bundle((match[1] or match[2]) if match else "project")
        concept_id = normal_id(address[match.end() :] if match else address)
        # A path from the repository root is a natural slip.
        within = concept_id.removeprefix(f"{bundle.folder}/")
        return bundle, within if bundle.get(within) and not bundle.get(concept_id) else concept_id

    def concept(self, address: str) -> tuple[Bundle, Concept]:
        """The concept at `address`, or the one that has moved from there."""
        bundle, concept_id = self.locate(address)
        concept = bundle.get(concept_id) or bundle.moved_from(concept_id)
        if concept is None:
            raise not_found(bundle, concept_id)
        return bundle, concept

    def _shared_bundles(self, project: Bundle) -> list[Bundle]:
        found, names = [], []
        try:
            names = list(scope_folders.shared_sources(project.path))
        except CannotRun as error:
            self.warnings.append(str(error))
        for name in names:
            try:
                found.append(self.bundle(f"@{name}"))
            except CannotRun as error:
                self.warnings.append(str(error))
        return found

    def _personal_path(self, scope: str) -> str:
        return (
            scope_folders.user_bundle()
            if scope == "user"
            else scope_folders.local_bundle(self.root)
        )

    def project_if_any(self) -> Bundle | None:
        try:
            return self.project
        except NoBundle:
            if self.given:
                raise
            return None

    def _use(self, scope: str, path: str, root: str | None) -> Bundle:
        bundle = self._open.get((scope, path))
        if bundle and root in (None, bundle.root):
            bundle.refresh()
        else:
            bundle = self._open[scope, path] = Bundle(path, scope, root)
        self._in_use[scope] = bundle
        return bundle


def not_found(bundle: Bundle, concept_id: str) -> Refusal:
    name = concept_id.rpartition("/")[2]
    near = [bundle.address(known) for known in bundle.cache.ids_named(name) if bundle.get(known)]
    if moved := bundle.moved_from(concept_id):
        advice = f"It has moved to {bundle.address(moved.id)}."
    elif f"{concept_id}.md" in bundle.files.fingerprints:
        advice = "The file is there, but has no `type` in its frontmatter. Add one."
    else:
        advice = (
            f"Did you mean {near[0]}?" if near else f"Look for it: {suggest(SearchRequest(name))}"
        )
    return Refusal(f"Concept '{bundle.address(concept_id)}' not found. {advice}")
