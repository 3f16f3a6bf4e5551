"""The project's rules that a page cannot match to a path. With any, it calls no path free.

Personal bundles are never looked at: a page must not tell its readers that its author has any.
"""

from contextlib import suppress

from okf_memory.errors import CannotRun
from okf_memory.secrets.redaction import REDACTED
from okf_memory.store.bundle import Bundle
from okf_memory.store.discovery import repository_bundles
from okf_memory.store.memory import Memory
from okf_memory.store.packages import readable_packages
from okf_memory.store.scope_folders import shared_sources
from okf_memory.store.settings import SETTINGS
from okf_memory.store.sweep import UNREADABLE
from okf_memory.viewer.page_data import PageEntry


def unchecked_rules(
    memory: Memory, readable: list[Bundle], shown: list[Bundle], entries: list[PageEntry]
) -> list[str]:
    """The names of the bundles that are left out, and the ids of what is unreadable or redacted.

    `readable` is what `project_bundles` gives.
    """
    names = _bundles_left_out(memory, readable, shown)
    for bundle in shown:
        names += _unreadable_in(bundle)
    for entry in entries:
        is_rule = entry["governance"] != "context" and not entry["deprecated"]
        if is_rule and entry["refs"] and REDACTED in " ".join([entry["id"], *entry["refs"]]):
            names.append(entry["id"])
    return list(dict.fromkeys(names))


def project_bundles(memory: Memory) -> list[Bundle]:
    """The project's bundles that can be read, whether the page shows them or not."""
    bundles = readable_packages(memory, _package_folders(memory))
    if project := memory.project_if_any():
        bundles.insert(0, project)
    return list(dict.fromkeys(bundles))


def _package_folders(memory: Memory) -> list[str]:
    # Naming one bundle keeps the others from the page, but not from the hooks.
    if memory.given and memory.project.in_git:
        with suppress(CannotRun):
            return repository_bundles(memory.root)
    return memory.package_folders()


def _bundles_left_out(memory: Memory, readable: list[Bundle], shown: list[Bundle]) -> list[str]:
    """The other bundles that have rules for paths, or may have."""
    readable_folders = {bundle.folder for bundle in readable}
    names = [folder for folder in _package_folders(memory) if folder not in readable_folders]
    shown_paths = {bundle.path for bundle in shown}
    for bundle in readable:
        has_rules = bundle.cache.bindings("hold") or bundle.cache.bindings("constraint")
        if bundle.path not in shown_paths and (has_rules or _unreadable_in(bundle)):
            names.append(bundle.prefix or bundle.scope)
    return names + _shared_left_out(memory, readable, shown)


def _shared_left_out(memory: Memory, projects: list[Bundle], shown: list[Bundle]) -> list[str]:
    """These are not opened, as one person has fetched them and another has not."""
    shown_scopes = {bundle.scope for bundle in shown}
    names = []
    for bundle in projects:
        try:
            for name, source in shared_sources(bundle.path).items():
                scope = f"@{name}"
                # A package may mean another bundle by the name.
                if scope not in shown_scopes or source != shared_sources(memory.project.path)[name]:
                    names.append(scope)
        except CannotRun:  # Faulty settings may name any.
            names.append(f"{bundle.folder}/{SETTINGS}")
    return names


def _unreadable_in(bundle: Bundle) -> list[str]:
    ids = [file.id for file in bundle.cache.undecodable_files()]
    ids += [path for path, why in bundle.files.skipped.items() if why.startswith(UNREADABLE)]
    return [bundle.address(each) for each in ids]
