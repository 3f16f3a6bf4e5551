"""Install, upgrade and uninstall: each brings a repository from its manifest to what is wanted."""

import os
import re
import tempfile
from dataclasses import replace
from typing import Any

from okf_memory import __version__
from okf_memory.errors import Refusal
from okf_memory.git.ignore_rules import hide_from_git
from okf_memory.git.run import git, git_paths
from okf_memory.install import owned_files, pack, text_additions
from okf_memory.install.client_entries import wanted_entries
from okf_memory.install.json_settings import Settings, reconcile_entries, set_local_hooks
from okf_memory.install.launch_commands import LOCAL_SETTINGS, SHARED_SETTINGS
from okf_memory.install.local_hooks import our_hooks
from okf_memory.install.manifest import MANIFEST, Manifest, Options, read_manifest
from okf_memory.install.planned_changes import Changes
from okf_memory.locations import pack_folder

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")


def plan_install(root: str, choices: dict[str, Any], overwrite_block: bool = False) -> Changes:
    """`choices` are the fields of Options to change from the last installation's."""
    changes = Changes(root)
    old = read_manifest(changes.root) or Manifest()
    _check_target(changes.root, old)
    new = Manifest(options=_options(changes, old, choices))
    options = new.options

    source = pack.pack_files()
    wanted = pack.wanted_files(source, options)
    links = pack.for_claude(wanted)
    if not options.symlinks:
        wanted |= _copies(changes, wanted, links)
        links = {}
    owned_files.remove_links(changes, links, old)
    owned_files.reconcile_files(changes, wanted, old, new)
    if os.path.realpath(pack_folder()) == os.path.realpath(changes.full(".agents")):
        _keep_digests(old, new)
    owned_files.add_links(changes, links, new)

    block = source[".agents/templates/agents-block.md"].decode() if options.agents_md else None
    text_additions.reconcile_block(changes, block, old, new, overwrite_block)
    text_additions.reconcile_lines(changes, text_additions.wanted_lines(changes, options), old, new)
    reconcile_entries(changes, wanted_entries(changes.root, options.clients), old, new)
    if shared := Settings.open(changes, SHARED_SETTINGS):
        set_local_hooks(changes, our_hooks(shared.get([])))

    new.files = dict(sorted(new.files.items()))
    if new != read_manifest(changes.root):
        changes.put(MANIFEST, new.as_text())
    return changes


def plan_uninstall(root: str) -> Changes:
    changes = Changes(root)
    old, new = read_manifest(changes.root), Manifest()
    if old is None:
        return changes
    owned_files.remove_links(changes, {}, old)
    owned_files.reconcile_files(changes, {}, old, new)
    text_additions.reconcile_block(changes, None, old, new, overwrite=False)
    text_additions.reconcile_lines(changes, {}, old, new)
    reconcile_entries(changes, [], old, new)
    set_local_hooks(changes, {})
    changes.put(MANIFEST, None)
    return changes


def carry_out(changes: Changes) -> None:
    changes.apply()
    root = changes.root
    manifest = read_manifest(root)
    if manifest is None:
        return
    hide_from_git(root, LOCAL_SETTINGS)
    # Where links are checked out as text, git would commit a copy as a link to its own content.
    for line in git_paths(root, "ls-files", "--stage", "--", ".claude"):
        path = line.partition("\t")[2]
        is_copy = path in changes.summary()["updated"] and not os.path.islink(changes.full(path))
        if line.startswith("120000") and is_copy:
            git(root, "update-index", "--force-remove", "--", path)
    shared = [*manifest.files, *manifest.links, *{entry.file for entry in manifest.entries}]
    if ignored := git_paths(root, "ls-files", "-oi", "--exclude-standard", "--", *shared):
        more = f" and {len(ignored) - 1} more of our files" if ignored[1:] else ""
        changes.notes.append(
            f"Git ignores {ignored[0]}{more}, so teammates will not get the whole pack. "
            "Find the rule with `git check-ignore -v` and narrow it."
        )


def _check_target(root: str, old: Manifest) -> None:
    if root in (os.path.realpath(pack_folder()), os.path.realpath(os.path.expanduser("~"))):
        raise Refusal(f"{root} is not a project to install into. Name your repository's folder.")
    if _numbers(old.version) > _numbers(__version__):
        raise Refusal(
            f"This repository has okf-memory {old.version}, and this is {__version__}. "
            "Use the newer installer, or go back with --uninstall first."
        )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _options(changes: Changes, old: Manifest, choices: dict[str, Any]) -> Options:
    clients = sorted({*old.options.clients, *choices.get("clients", [])})
    options = replace(old.options, **{**choices, "clients": clients})
    if options.symlinks and not _can_link(changes.root):
        options.symlinks = False
    has_makefile = any(changes.get(name) is not None for name in _MAKEFILES)
    if options.makefile and has_makefile and "Makefile" not in old.files:
        options.makefile = False
        changes.notes.append("Kept your Makefile. Our targets are in .agents/templates/Makefile.")
    return options


def _can_link(root: str) -> bool:
    if git(root, "config", "--type=bool", "core.symlinks") == "false":
        return False
    with tempfile.TemporaryDirectory() as folder:
        try:
            os.symlink("target", os.path.join(folder, "link"))
        except OSError:
            return False
    return True


def _copies(changes: Changes, wanted: dict[str, bytes], links: dict[str, str]) -> dict[str, bytes]:
    return {
        place + name.removeprefix(source): content
        for place, source in links.items()
        if owned_files.place(changes, place) not in (None, owned_files.place(changes, source))
        for name, content in wanted.items()
        if name == source or name.startswith(f"{source}/")
    }


def _keep_digests(old: Manifest, new: Manifest) -> None:
    """Run from the installed copy, an edited file is its own source, and must stay 'edited'."""
    for name, recorded in old.files.items():
        if name.startswith((".agents/scripts/", ".agents/templates/")) or (
            name in new.files and name.startswith((pack.SKILL, ".agents/commands/"))
        ):
            new.files[name] = recorded
