import argparse
import os
from contextlib import chdir

from okf_memory import __version__, dependencies
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.errors import OkfError, Refusal
from okf_memory.install.client_entries import CLIENTS
from okf_memory.install.installer import carry_out, plan_install, plan_uninstall
from okf_memory.install.manifest import read_manifest
from okf_memory.install.planned_changes import Changes
from okf_memory.locations import okf_command, relative_path
from okf_memory.store.discovery import find_bundle

_SWITCHES = {
    "github": "a workflow that checks pull requests and folds after a merge",
    "makefile": "a Makefile with validate and search targets, where there is none",
    "skill": "the skill and the slash commands",
    "agents-md": "the block in AGENTS.md",
    "symlinks": "links in .claude/, rather than copies",
}
_HEADINGS = {"created": "create", "updated": "update", "removed": "remove"}


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", default=".", metavar="DIR", help="the repository (default: here)")
    add("--name", help="the project's name, for the bundle's index")
    add("--client", action="append", choices=CLIENTS, help="also set up this client (repeatable)")
    for name, meaning in _SWITCHES.items():
        add(f"--{name}", action=argparse.BooleanOptionalAction, help=meaning)
    add("--no-bundle", action="store_true", help="create no bundle")
    add("--pack-only", action="store_true", help="no bundle and no Makefile, as install.py does")
    add("--overwrite-agents-md", action="store_true", help="replace an edited AGENTS.md block")
    add("--dry-run", action="store_true", help="say what would change, and change nothing")
    add("--uninstall", action="store_true", help="remove the pack, and leave the bundle")


def run(args: Arguments) -> Reply:
    if not os.path.isdir(args.folder) and (args.pack_only or args.uninstall):
        raise Refusal(f"There is no folder '{args.folder}'. Name your repository's folder.")
    if not args.dry_run:
        os.makedirs(args.folder, exist_ok=True)
    changes = plan_uninstall(args.folder) if args.uninstall else _plan(args)
    done, status = changes.summary(), 0
    bundle = None if args.uninstall or args.pack_only or args.no_bundle else _bundle(changes.root)
    if bundle and not os.path.isdir(changes.full(bundle)):
        done["created"][:0] = [f"{bundle}/index.md", f"{bundle}/log.md"]
    if not args.dry_run:
        carry_out(changes)
        try:
            _finish(changes, args, bundle)
        except OkfError as error:
            changes.notes.append(str(error))
            done["created"] = changes.summary()["created"]
            status = error.exit_status
    data = {"folder": args.folder, "dry_run": args.dry_run, **done, "notes": changes.notes}
    lines = [_headline(args, any(done.values()), status)]
    for kind, paths in done.items():
        if paths:
            lines.append(f"Would {_HEADINGS[kind]}:" if args.dry_run else f"{kind.title()}:")
            lines += [f"  - {line}" for line in _grouped(paths)]
    lines += [f"Note: {note}" for note in changes.notes]
    if any(done.values()) and not (args.dry_run or args.uninstall or status):
        lines += ["", _next_step(changes.root, bundle)]
    return Reply(data, "\n".join(lines), status)


def _plan(args: Arguments) -> Changes:
    switches = (name.replace("-", "_") for name in _SWITCHES)
    choices = {name: vars(args)[name] for name in switches if vars(args)[name] is not None}
    old = read_manifest(args.folder)
    if not args.pack_only and (old is None or old.options.makefile is None):
        choices.setdefault("makefile", True)
    choices["clients"] = args.client or []
    return plan_install(args.folder, choices, args.overwrite_agents_md)


def _bundle(root: str) -> str:
    found = relative_path(find_bundle(root) or os.path.join(root, "knowledge"), root)
    return "knowledge" if found.startswith("..") else found


def _finish(changes: Changes, args: Arguments, bundle: str | None) -> None:
    if not args.uninstall:
        dependencies.provide()
    if bundle:
        from okf_memory.write.new_bundle import init_bundle

        init_bundle(changes.full(bundle), args.name)


def _headline(args: Arguments, changed: bool, status: int) -> str:
    where = f"'{args.folder}'"
    if not changed:
        state = "is not installed" if args.uninstall else f"{__version__} is up to date"
        return f"okf-memory {state} in {where}."
    if args.dry_run:
        return f"Dry run in {where}; nothing was changed."
    if args.uninstall:
        return f"Removed okf-memory from {where}. The bundle, if there is one, is still there."
    if args.pack_only or status:
        return f"Installed okf-memory {__version__} in {where}."
    return f"Successfully bootstrapped OKF Agent Memory in {where}!"


def _grouped(paths: list[str]) -> list[str]:
    """One line for each folder of interest, rather than one for each of a hundred files."""
    groups: dict[str, list[str]] = {}
    for path in paths:
        parts = path.split("/")
        depth = 3 if parts[1:2] == ["skills"] else 2 if parts[0] in (".agents", ".claude") else 1
        groups.setdefault("/".join(parts[:depth]), []).append("/".join(parts[depth:]))
    lines = []
    for folder, names in groups.items():
        if len(names) == 1:
            lines.append(f"{folder}/{names[0]}".rstrip("/"))
        else:
            listed = ", ".join(names) if len(names) <= 3 else f"{len(names)} files"
            lines.append(f"{folder}/ ({listed})")
    return lines


def _next_step(root: str, bundle: str | None) -> str:
    if bundle is None and os.path.isdir(os.path.join(root, _bundle(root))):
        return "Next: commit, to share it. Open conversations need a restart."
    if bundle is None:
        return "Next: open Claude Code there and type /okf-init. Then commit, to share it."
    manifest = read_manifest(root)
    make = " or 'make validate'" if manifest and manifest.options.makefile else ""
    with chdir(root):
        return f"Run '{okf_command('validate', bundle)}'{make} there to verify."
