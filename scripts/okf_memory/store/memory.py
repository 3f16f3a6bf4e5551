"""The bundles that a request can reach: the project's, its packages', and other scopes'."""

import os
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeVar

from okf_memory.errors import CannotRun, NoBundle, Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.ids import normalize_id
from okf_memory.git.worktrees import may_be_sparse, worktree_root
from okf_memory.locations import display_path, okf_command
from okf_memory.store import scope_folders
from okf_memory.store.bundle import NO_DEADLINE, Bundle
from okf_memory.store.database import retry_without_cache
from okf_memory.store.discovery import advice_if_sparse, repository_bundles, resolve_bundle
from okf_memory.store.scope_folders import SHARED_NAME, Scope

if TYPE_CHECKING:
    from okf_memory.store.journal import Replacement

T = TypeVar("T")

PERSONAL_SCOPES: tuple[Scope, ...] = ("local", "user")
_SCOPE_WORDS = ("all", "project", "user", "local", "shared")
# What comes before the id in an address such as "user:a" or "@team/a".
_SCOPE_PREFIX = f"(?P<own>user|local|project):|(?P<shared>@{SHARED_NAME})/"

# Most repositories have one bundle, so what deals with more is imported where it is used.


class Memory:
    """Opens bundles as they are asked for.

    Pass every operation through `run`. A server keeps one Memory for many operations.

    With `user_folder` it serves a guest, who is not this machine's user. That folder is their user
    scope, they have no local scope, and they see no bundle or file that git ignores.
    """

    def __init__(
        self,
        bundle: str | None = None,
        start: str | None = None,
        *,
        found: bool = False,
        deadline: float = NO_DEADLINE,
        user_folder: str | None = None,
    ) -> None:
        self.given = bundle  # the project's bundle, if the user named one or a hook `found` it
        self._is_named = bool(bundle) and not found
        self.start = os.path.realpath(start or os.getcwd())
        self.deadline = deadline  # for parsing what is no rule: see bundle.py
        self.user_folder = user_folder
        # Takes a write's changes to a project's bundle, in place of the disk.
        self.publish: Callable[[Bundle, Mapping[str, Replacement]], None] | None = None
        self.warnings: list[str] = []  # of the latest operation
        self._lacks_project = False  # as this operation has found
        self._open: dict[tuple[str, str], Bundle] = {}  # by scope and path, across operations
        self._in_use: dict[str, Bundle] = {}  # refreshed for this operation, by scope or prefix

    def run(self, operation: Callable[["Memory"], T]) -> T:
        """Call `operation` on the files as they are now, and again if a cache proves damaged."""
        if self.user_folder is None:
            return retry_without_cache(lambda: self._attempt(operation))
        from okf_memory.store.guests import serving_guest

        with serving_guest():
            return retry_without_cache(lambda: self._attempt(operation))

    def _attempt(self, operation: Callable[["Memory"], T]) -> T:
        self.warnings = []
        self._lacks_project = False
        self._in_use = {}
        try:
            result = operation(self)
            self._warn_of_git_faults()
            return result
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
                for answers in bundle.git_answers.values():
                    answers.blobs.close()

    def _warn_of_git_faults(self) -> None:
        for fault in {bundle.git_fault for bundle in self._in_use.values()}:
            if fault and not any(fault in warning for warning in self.warnings):
                self.warnings.append(f"Freshness may be unknown. {fault}")

    @property
    def project(self) -> Bundle:
        """The nearest of the project's bundles, to which plain ids lead. Raises NoBundle."""
        if "project" in self._in_use:
            return self._in_use["project"]
        project = self._use("project", resolve_bundle(self.given, self.start), None)
        project.is_named = self._is_named
        if project.in_git and may_be_sparse(project.root):
            from okf_memory.store.left_out import advice_on_bundle

            if advice := advice_on_bundle(project.path, project.root):
                self.warn(advice)
        return project

    def project_if_any(self) -> Bundle | None:
        """The project's bundle, or None. One that the user named must exist all the same."""
        if self._lacks_project:
            return None
        try:
            return self.project
        except NoBundle:
            if self.given:
                raise
            self._lacks_project = True
            return None

    def has_project_bundle(self) -> bool:
        """Whether the project has a bundle, be it only a package's."""
        return bool(self.project_if_any() or self.package_folders())

    @property
    def label(self) -> str:
        """The path of the project's bundle as the user would type it, or else of the root."""
        if project := self.project_if_any():
            return display_path(project.path)
        return display_path(self.root)

    @property
    def root(self) -> str:
        """The root of the repository, whether it has a bundle or not."""
        if project := self.project_if_any():
            return project.root
        return worktree_root(self.start) or self.start

    def bundles(self, scope: str = "all") -> list[Bundle]:
        """The bundles of `scope` that exist. One that cannot be read is named in a warning."""
        if scope not in _SCOPE_WORDS and not re.fullmatch(f"@{SHARED_NAME}", scope):
            from okf_memory.store.packages import package_named

            if package := package_named(self, scope):
                return [package]
            raise Refusal(
                f"'{scope}' is not a scope. Use project, user, local, shared, @name "
                "or a package's folder."
            )
        if scope.startswith("@"):
            return [self.bundle(scope)]
        found = []
        project = self.project_if_any()
        if project and scope in ("all", "project"):
            found.append(project)
        if scope in ("all", "project") and self.package_folders():
            from okf_memory.store.packages import packages_in_view

            found += packages_in_view(self)
        for personal in PERSONAL_SCOPES:
            if personal == "local" and self.user_folder:
                continue
            if scope in ("all", personal) and os.path.isdir(self._personal_folder(personal)):
                found.append(self.bundle(personal))
        if project and scope in ("all", "shared"):
            # A package that is shared as well is still the project's own.
            paths = {bundle.path for bundle in found}
            found += [each for each in self._shared_bundles(project) if each.path not in paths]
        if scope in ("all", "project") and not found:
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
        """The bundle and id that `ID`, `user:ID`, `@name/ID` or `p/knowledge:ID` names."""
        bundle, text = self._split_address(address)
        concept_id = normalize_id(text)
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
            raise self.missing_concept_refusal(bundle, concept_id)
        return bundle, concept

    def missing_concept_refusal(self, bundle: Bundle, concept_id: str) -> Refusal:
        """The refusal for an id that names no concept, with the likeliest next step."""
        from okf_memory.store.missing_concepts import advice_on_missing
        from okf_memory.store.packages import readable_packages

        others = []
        if bundle.scope == "project":
            others = readable_packages(self, self.package_folders())
        advice = advice_on_missing(bundle, concept_id, others)
        if bundle.scope == "project" and (left_out := advice_if_sparse(self.start)):
            advice = f"{left_out}\n{advice}"
        return Refusal(f"Concept '{bundle.address(concept_id)}' not found. {advice}")

    def _split_address(self, address: str) -> tuple[Bundle, str]:
        prefix = re.match(_SCOPE_PREFIX, address)
        if prefix and prefix["own"]:
            return self.bundle(prefix["own"]), address[prefix.end() :]
        if ":" in address:
            from okf_memory.store.packages import package_named, refuse_package_without_bundle

            folder, _, rest = address.rpartition(":")
            if package := package_named(self, folder):
                return package, rest
            if not prefix:
                refuse_package_without_bundle(self, address)
        if prefix:
            return self.bundle(prefix["shared"]), address[prefix.end() :]
        project = self.project_if_any()
        if (project and project.get(normalize_id(address))) or not self.package_folders():
            return self.project, address
        from okf_memory.store.packages import locate_among_packages

        return locate_among_packages(self, address)

    def package_folders(self, *, afresh: bool = False) -> list[str]:
        """The folders of the project's bundles but the nearest. Empty if one was named."""
        if self.given:
            return []
        project = self.project_if_any()
        if project and not project.in_git:
            return []
        root = self.root
        if project is None and worktree_root(root) is None:
            return []
        try:
            folders = repository_bundles(root, afresh=afresh)
        except CannotRun as error:
            self.warn(f"The packages' bundles are left out. {error}")
            return []
        others = [folder for folder in folders if project is None or folder != project.folder]
        others = [folder for folder in others if os.path.isdir(os.path.join(root, folder))]
        # A package's bundle must not pass for the whole memory, where the root's is left out.
        has_package = others or (project and "/" in project.folder)
        if has_package and (advice := advice_if_sparse(self.start)):
            self.warn(advice)
        return others

    def may_open(self, folder: str) -> bool:
        """Whether a request may name the bundle in `folder`, which is a path from the root."""
        if self.user_folder is None or folder in self.package_folders():
            return True
        project = self.project_if_any()
        return project is not None and folder == project.folder

    def package(self, folder: str) -> Bundle:
        """The project's bundle in `folder`, which is a path from the root."""
        project = self.project_if_any()
        if project and folder == project.folder:
            return project
        key = f"{folder}:"
        if key not in self._in_use:
            path = os.path.normpath(os.path.join(self.root, folder))
            self._in_use[key] = self._refreshed("project", path, None)
            self._in_use[key].prefix = folder
        return self._in_use[key]

    def warn(self, warning: str) -> None:
        """Add a warning, once."""
        if warning not in self.warnings:
            self.warnings.append(warning)

    def _shared_bundles(self, project: Bundle) -> list[Bundle]:
        try:
            sources = scope_folders.shared_sources(project.path)
        except CannotRun as error:
            self.warn(f"Any shared bundles are left out, so their rules do not apply. {error}")
            return []
        found = []
        for name in sources:
            try:
                found.append(self.bundle(f"@{name}"))
            except CannotRun as error:
                self.warn(str(error))
        return found

    def _personal_folder(self, scope: Scope) -> str:
        if scope == "user":
            return self.user_folder or scope_folders.user_bundle()
        if self.user_folder:
            raise Refusal("There is no local scope here. For a personal note, use user:ID.")
        return scope_folders.local_bundle(self.root)

    def _use(self, scope: str, path: str, root: str | None) -> Bundle:
        self._in_use[scope] = self._refreshed(scope, path, root)
        return self._in_use[scope]

    def _refreshed(self, scope: str, path: str, root: str | None) -> Bundle:
        """Open a bundle for this operation, or refresh the one that an earlier operation opened."""
        bundle = self._open.get((scope, path))
        if bundle and root in (None, bundle.root):
            bundle.refresh()
        else:
            is_for_guest = self.user_folder is not None
            bundle = Bundle(path, scope, root, self.deadline, is_for_guest=is_for_guest)
            self._open[scope, path] = bundle
        bundle.prefix = ""
        if self._in_use:
            bundle.git_answers = next(iter(self._in_use.values())).git_answers
        return bundle
