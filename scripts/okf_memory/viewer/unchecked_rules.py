"""The rules that a page cannot match to a path. While there are any, it calls no path free."""

from contextlib import suppress

from okf_memory.errors import CannotRun, NoBundle
from okf_memory.secrets.redaction import REDACTED
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.packages import readable_packages
from okf_memory.store.scope_folders import shared_sources
from okf_memory.viewer.page_data import PageEntry


def unchecked_rules(memory: Memory, shown: list[Bundle], entries: list[PageEntry]) -> list[str]:
    """The names of the bundles that are left out, and the ids of what is unreadable or redacted."""
    names = _bundles_left_out(memory, shown)
    for bundle in shown:
        names += [bundle.address(file.id) for file in bundle.cache.undecodable_files()]
    for entry in entries:
        is_rule = entry["governance"] != "context" and not entry["deprecated"]
        if is_rule and entry["refs"] and REDACTED in " ".join([entry["id"], *entry["refs"]]):
            names.append(entry["id"])
    return names


def _bundles_left_out(memory: Memory, shown: list[Bundle]) -> list[str]:
    """The other bundles that have rules for paths, or that cannot be read and so may have."""
    declared = memory.package_folders()
    readable = readable_packages(memory, declared)
    with suppress(NoBundle):
        readable += memory.bundles("all")
    with suppress(NoBundle, CannotRun):
        declared += [f"@{name}" for name in shared_sources(memory.project.path)]
    by_name = {bundle.prefix or bundle.scope: bundle for bundle in readable}
    shown_paths = {bundle.path for bundle in shown}
    names = [name for name in declared if name not in by_name]
    for name, bundle in by_name.items():
        has_rules = bundle.cache.bindings("hold") or bundle.cache.bindings("constraint")
        if has_rules and bundle.path not in shown_paths:
            names.append(name)
    return names
