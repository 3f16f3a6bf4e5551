"""Install, upgrade and uninstall. Each brings a repository from its manifest to what is wanted."""

import os
import re
from dataclasses import replace

from okf_memory import __version__
from okf_memory.clients.claude_code.hook_commands import (
    LOCAL_SETTINGS,
    SHARED_SETTINGS,
    our_hook_groups,
)
from okf_memory.clients.registry import OPTIONAL_CLIENTS, chosen_clients
from okf_memory.errors import Refusal
from okf_memory.format.refs import is_at_or_below
from okf_memory.git.ignore_rules import hide_from_git
from okf_memory.git.run import git_paths
from okf_memory.install import owned_files, pack
from okf_memory.install.doctor_for_clients import check_block_is_read, why_settings_are_unread
from okf_memory.install.json_layout import project_indent_step
from okf_memory.install.links_in_git import can_make_links, untrack_links_replaced_by_copies
from okf_memory.install.local_hooks import set_local_hooks
from okf_memory.install.manifest import Manifest, Options, read_manifest
from okf_memory.install.planned_changes import PlannedChanges
from okf_memory.install.program_files import install_program
from okf_memory.install.project_rules import rule_additions, rule_entries
from okf_memory.install.settings_entries import reconcile_entries
from okf_memory.install.settings_file import open_settings
from okf_memory.install.size_limit import size_limit_notes
from okf_memory.install.text_additions import reconcile_block, reconcile_lines
from okf_memory.locations import MANIFEST, pack_folder

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")


def plan_install(root: str, asked: Options, overwrite_block: bool) -> PlannedChanges:
    """The changes that install the pack, or upgrade the one that is there."""
    _check_clients_read_their_settings(root, asked.clients)
    return _plan_pack(root, asked, overwrite_block)


def _plan_pack(root: str, asked: Options, overwrite_block: bool) -> PlannedChanges:
    changes = PlannedChanges(root)
    installed = read_manifest(changes.root)
    old = installed or Manifest()
    _check_target(changes.root, old)
    new = Manifest(options=_workable_options(changes, asked, old))

    source = pack.read_pack()
    install_program(changes, source, old, new)
    _plan_files_and_links(changes, source, old, new)
    block = None
    if new.options.agents_md:
        block = source["templates/agents-block.md"].decode()
    reconcile_block(changes, block, old, new, overwrite_block)
    _plan_additions_to_users_files(changes, old, new)

    changes.notes += _notes_on_clients(changes, old, new)

    new.files = dict(sorted(new.files.items()))
    new.made.sort()
    if new != installed:
        changes.put(MANIFEST, new.as_text(project_indent_step(changes.root)))
    return changes


def plan_dropping_clients(root: str, names: list[str]) -> PlannedChanges:
    """The changes that take out these clients' parts, and keep every other choice."""
    options = (read_manifest(root) or Manifest()).options
    for name in names:
        if name not in options.clients:
            raise Refusal(f"{name} is not set up in '{root}', so nothing was removed.")
    kept = [name for name in options.clients if name not in names]
    return _plan_pack(root, replace(options, clients=kept), overwrite_block=False)


def plan_uninstall(root: str) -> PlannedChanges:
    """The changes that take out all that the manifest lists."""
    changes = PlannedChanges(root)
    old = read_manifest(changes.root)
    if old is None:
        return changes
    new = Manifest()
    owned_files.remove_links(changes, {}, old)
    owned_files.reconcile_files(changes, {}, old, new)
    reconcile_block(changes, None, old, new, overwrite=False)
    reconcile_lines(changes, [], old, new)
    reconcile_entries(changes, [], old, new)
    set_local_hooks(changes, {})
    changes.put(MANIFEST, None)
    return changes


def carry_out(changes: PlannedChanges) -> None:
    """Apply a plan. After an install, also see that git will carry the pack to teammates."""
    changes.apply()
    manifest = read_manifest(changes.root)
    if manifest is None:
        return
    hide_from_git(changes.root, LOCAL_SETTINGS)
    changes.notes += untrack_links_replaced_by_copies(changes.root, list(manifest.files))
    _note_ignored_files(changes, manifest)
    changes.notes += size_limit_notes(changes.root)


def _check_target(root: str, old: Manifest) -> None:
    if root in (os.path.realpath(pack_folder()), os.path.realpath(os.path.expanduser("~"))):
        raise Refusal(f"{root} is not a project to install into. Name your repository's folder.")
    if _version_numbers(old.version) > _version_numbers(__version__):
        raise Refusal(
            f"This repository has okf-memory {old.version}, and this is {__version__}. "
            "Use the newer installer, or go back with --uninstall first."
        )


def _check_clients_read_their_settings(root: str, names: list[str]) -> None:
    """What we add to a file that its client cannot read would never run."""
    for client in OPTIONAL_CLIENTS:
        if client.name in names and (unreadable := why_settings_are_unread(client, root)):
            raise Refusal(unreadable)


def _version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _workable_options(changes: PlannedChanges, asked: Options, old: Manifest) -> Options:
    """The options asked for, without those that this repository rules out."""
    options = replace(asked)
    if options.symlinks and not can_make_links(changes.root):
        options.symlinks = False
    has_makefile = any(changes.get(name) is not None for name in _MAKEFILES)
    if options.makefile and has_makefile and "Makefile" not in old.files:
        options.makefile = False
        changes.notes.append("Kept your Makefile, so ours was not added.")
    return options


def _plan_files_and_links(
    changes: PlannedChanges, source: dict[str, bytes], old: Manifest, new: Manifest
) -> None:
    files = pack.editable_files(source, new.options)
    links = {}
    for client in chosen_clients(new.options.clients):
        links.update(pack.links_for(client, files))
        files.update({name: source[path] for name, path in client.own_files().items()})
    if not new.options.symlinks:
        files.update(_copies_instead_of_links(changes, files, links))
        links = {}
    owned_files.remove_links(changes, links, old)
    owned_files.reconcile_files(changes, files, old, new)
    owned_files.add_links(changes, links, new)


def _plan_additions_to_users_files(changes: PlannedChanges, old: Manifest, new: Manifest) -> None:
    clients = chosen_clients(new.options.clients)
    client_files = [name for client in clients for name in client.own_files()]
    additions = rule_additions(changes.root, client_files)
    entries = rule_entries(changes.root, client_files)
    for client in clients:
        additions += client.text_additions(changes.root, new.options.agents_md)
        entries += client.settings_entries(changes.root)
    reconcile_lines(changes, additions, old, new)
    reconcile_entries(changes, entries, old, new)
    if shared_settings := open_settings(changes, SHARED_SETTINGS):
        set_local_hooks(changes, our_hook_groups(shared_settings.get([])))


def _notes_on_clients(changes: PlannedChanges, old: Manifest, new: Manifest) -> list[str]:
    """What the person must do before new hooks run, and which other clients seem to be in use."""
    added_to = {entry.file for entry in new.entries if entry not in old.entries}
    notes = []
    unchosen = []
    for client in OPTIONAL_CLIENTS:
        if client.name not in new.options.clients:
            is_seen = any(os.path.exists(changes.full_path(sign)) for sign in client.signs)
            if is_seen and client.name not in old.options.clients:  # else it is being dropped
                unchosen.append(client)
            continue
        if client.trust_step and client.hooks_file in added_to:
            step = client.trust_step
            notes.append(f"{client.title} runs no hooks until each person does this: {step}")
        if unread := check_block_is_read(client, changes):
            notes.append(f"{unread.detail}. {unread.fix}")
    if unchosen:
        titles = ", ".join(client.title for client in unchosen)
        flags = " ".join(f"--client {client.name}" for client in unchosen)
        notes.append(f"This repository has files of {titles}. For okf's hooks there, add: {flags}")
    return notes


def _copies_instead_of_links(
    changes: PlannedChanges, files: dict[str, bytes], links: dict[str, str]
) -> dict[str, bytes]:
    copies = {}
    for link, source in links.items():
        place = changes.resolve_up_to_name(link)
        # There is nothing to copy if the user has linked a folder above it to .agents/.
        if place is None or place == changes.resolve_up_to_name(source):
            continue
        for name, content in files.items():
            if is_at_or_below(name, source):
                copies[link + name.removeprefix(source)] = content
    return copies


def _note_ignored_files(changes: PlannedChanges, manifest: Manifest) -> None:
    to_commit = {*manifest.files, *manifest.links, MANIFEST}
    to_commit.update(entry.file for entry in manifest.entries)
    options = ["--others", "--ignored", "--exclude-standard"]
    ignored = git_paths(changes.root, "ls-files", *options, "--", *to_commit)
    if not ignored:
        return
    named = ignored[0]
    if SHARED_SETTINGS in ignored:
        named = f"{SHARED_SETTINGS} (the hooks)"
    if len(ignored) > 1:
        named += f" and {len(ignored) - 1} more of our files"
    changes.notes.append(
        f"Git ignores {named}, so teammates will not get the whole pack. "
        "Find the rule with `git check-ignore -v` and narrow it."
    )
