"""`okf bootstrap`, which install.py also runs: install the pack, and create a bundle."""

import argparse
import os
from contextlib import chdir
from dataclasses import replace
from typing import Any

from okf_memory import __version__, dependencies
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.clients.claude_code.hook_commands import LOCAL_SETTINGS
from okf_memory.clients.registry import OPTIONAL_CLIENT_NAMES
from okf_memory.errors import OkfError, Refusal
from okf_memory.install.installer import (
    carry_out,
    plan_dropping_clients,
    plan_install,
    plan_uninstall,
)
from okf_memory.install.manifest import Manifest, Options, read_manifest
from okf_memory.install.planned_changes import ChangedPaths, PlannedChanges
from okf_memory.install.project_rules import bundle_folder
from okf_memory.locations import cache_folder, okf_command
from okf_memory.store.bundle_place import note_on_place

# The fields of Options that have a flag, such as --agents-md, and its opposite, --no-agents-md.
_SWITCHES = {
    "github": "workflows that check pull requests and fold after a merge",
    "makefile": "a Makefile with validate and search targets, where there is none",
    "skill": "the skill and the slash commands",
    "agents_md": "the block in AGENTS.md",
    "symlinks": "links in .claude/, rather than copies",
}
_DRY_RUN_HEADINGS = {
    "created": "Would create",
    "updated": "Would update",
    "removed": "Would remove",
}
_MOST_NAMED_IN_FOLDER = 3


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", default=".", metavar="DIR", help="the repository (default: here)")
    add("--name", help="the project's name, for the bundle's index")
    add(
        "--client",
        action="append",
        default=[],
        choices=OPTIONAL_CLIENT_NAMES,
        help="also set up this client, or with --uninstall remove only that (repeatable)",
    )
    for name, meaning in _SWITCHES.items():
        add("--" + name.replace("_", "-"), action=argparse.BooleanOptionalAction, help=meaning)
    add("--no-bundle", action="store_true", help="create no bundle")
    add("--pack-only", action="store_true", help="no bundle and no Makefile, as install.py does")
    add("--overwrite-agents-md", action="store_true", help="replace an edited AGENTS.md block")
    add("--dry-run", action="store_true", help="say what would change, and change nothing")
    add("--uninstall", action="store_true", help="remove the pack, and leave the bundle")


def run(args: Arguments) -> Reply:
    if not os.path.isdir(args.folder) and (args.pack_only or args.uninstall):
        raise Refusal(f"There is no folder '{args.folder}'. Name your repository's folder.")
    if args.uninstall and _given_switches(args):
        raise Refusal(
            "--uninstall removes all of okf, or the clients that --client names. To remove "
            "another part, leave --uninstall out and pass that part's flag, such as --no-github."
        )
    if args.uninstall and args.client:
        changes = plan_dropping_clients(args.folder, args.client)
    elif args.uninstall:
        changes = plan_uninstall(args.folder)
    else:
        changes = plan_install(args.folder, _asked_options(args), args.overwrite_agents_md)
    bundle = None
    if not (args.uninstall or args.pack_only or args.no_bundle):
        bundle = bundle_folder(changes.root)
    is_new_bundle = bundle is not None and not os.path.isdir(changes.full_path(bundle))

    status = 0
    if not args.dry_run:
        carry_out(changes)
        status = _finish_setting_up(changes, args, bundle)
    changed = changes.changed_paths()
    if is_new_bundle and status == 0:
        changed.created[:0] = [f"{bundle}/index.md", f"{bundle}/log.md"]
        if bundle and (note := note_on_place(bundle)):
            changes.notes.append(note)

    if args.uninstall and any(changed) and not args.client:
        changes.notes.append(
            f"Teammates must take okf's hooks out of their own {LOCAL_SETTINGS}. "
            "Any lines that okf added to .git/info/exclude stay. So does the cache, which all "
            f"your repositories share and which you may delete: {cache_folder()}"
        )

    lines = [_headline(args, any(changed), status), *_list_changes(changed, args.dry_run)]
    lines += [f"Note: {note}" for note in changes.notes]
    if any(changed) and not (args.dry_run or args.uninstall or status):
        lines += ["", _next_step(changes.root, bundle)]
    data = {
        "folder": args.folder,
        "dry_run": args.dry_run,
        **changed._asdict(),
        "notes": changes.notes,
    }
    return Reply(data, "\n".join(lines), status)


def _asked_options(args: Arguments) -> Options:
    """The options of the last installation, as this command's flags change them."""
    manifest = read_manifest(args.folder) or Manifest()
    options = replace(manifest.options, **_given_switches(args))
    options.clients = sorted({*options.clients, *args.client})
    if options.makefile is None and not args.pack_only:
        options.makefile = True
    return options


def _given_switches(args: Arguments) -> dict[str, Any]:
    switches = {name: getattr(args, name) for name in _SWITCHES}
    return {name: value for name, value in switches.items() if value is not None}


def _finish_setting_up(changes: PlannedChanges, args: Arguments, bundle: str | None) -> int:
    """Install the packages and create the bundle. A failure is noted, and gives the exit status."""
    try:
        if not args.uninstall:
            dependencies.provide()
        if bundle:
            from okf_memory.write.new_bundle import init_bundle  # needs the packages

            init_bundle(changes.full_path(bundle), args.name)
    except OkfError as error:
        changes.notes.append(str(error))
        return error.exit_status
    return 0


def _headline(args: Arguments, anything_changed: bool, status: int) -> str:
    where = f"'{args.folder}'"
    if not anything_changed and args.uninstall:
        return f"okf-memory is not installed in {where}."
    if not anything_changed:
        return f"okf-memory {__version__} is up to date in {where}."
    if args.dry_run:
        return f"Dry run in {where}; nothing was changed."
    if args.uninstall and args.client:
        return f"Removed the set-up for {', '.join(args.client)} from {where}."
    if args.uninstall:
        return f"Removed okf-memory from {where}. The bundle, if there is one, is still there."
    if args.pack_only or status:
        return f"Installed okf-memory {__version__} in {where}."
    return f"Successfully bootstrapped OKF Agent Memory in {where}!"


def _list_changes(changed: ChangedPaths, dry_run: bool) -> list[str]:
    lines = []
    for kind, paths in changed._asdict().items():
        if not paths:
            continue
        heading = _DRY_RUN_HEADINGS[kind] if dry_run else kind.title()
        lines.append(f"{heading}:")
        lines += [f"  - {line}" for line in _summarise_by_folder(paths)]
    return lines


def _summarise_by_folder(paths: list[str]) -> list[str]:
    """One line for each folder of interest, rather than one for each of its files."""
    names_by_folder: dict[str, list[str]] = {}
    for path in paths:
        parts = path.split("/")
        if parts[1:2] == ["skills"]:
            depth = 3
        elif parts[0] in (".agents", ".claude"):
            depth = 2
        else:
            depth = 1
        names_by_folder.setdefault("/".join(parts[:depth]), []).append("/".join(parts[depth:]))
    lines = []
    for folder, names in names_by_folder.items():
        if len(names) == 1:
            lines.append(f"{folder}/{names[0]}".rstrip("/"))
        elif len(names) <= _MOST_NAMED_IN_FOLDER:
            lines.append(f"{folder}/ ({', '.join(names)})")
        else:
            lines.append(f"{folder}/ ({len(names)} files)")
    return lines


def _next_step(root: str, bundle: str | None) -> str:
    if bundle is None and os.path.isdir(os.path.join(root, bundle_folder(root))):
        return "Next: commit, to share it. Open conversations need a restart."
    manifest = read_manifest(root)
    if bundle is None and manifest and manifest.options.clients:
        return "Next: ask your agent there to use the skill okf-init. Then commit, to share it."
    if bundle is None:
        return "Next: open Claude Code there and type /okf-init. Then commit, to share it."
    with chdir(root):
        commands = f"'{okf_command('validate', bundle)}'"
    if manifest and manifest.options.makefile:
        commands += " or 'make validate'"
    return f"Run {commands} there to verify."
