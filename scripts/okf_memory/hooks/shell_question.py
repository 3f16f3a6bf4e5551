"""Asking the person before a command that plainly writes to a held file."""

import os
from fnmatch import fnmatchcase

from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.clients.events import Edit, FileChange, Shell
from okf_memory.clients.hook_clients import SETTINGS_FOLDERS
from okf_memory.disk.spelling import stored_path, stored_real_path
from okf_memory.format.refs import parse_refs
from okf_memory.git.ignore_rules import ignored_paths
from okf_memory.git.run import TRACKED_AND_UNTRACKED, git_bytes, git_paths, split_fields
from okf_memory.git.worktrees import worktree_root
from okf_memory.governance.tiers import unreadable_holds
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.file_rules import warn_of_unreadable_holds
from okf_memory.hooks.governed_file import GovernedFile
from okf_memory.hooks.rule_finder import RuleFinder
from okf_memory.hooks.shell_changed_files import held_places, ignored_held_files
from okf_memory.hooks.tampering import SCRIPTS_FOLDER, check_for_tampering
from okf_memory.hooks.undecided import UNREADABLE_HOLD, warning_of
from okf_memory.locations import is_inside, relative_path
from okf_memory.shell.script import Step
from okf_memory.shell.writes import Write, plain_writes


def question_about(
    event: Shell, steps: list[Step], finder: RuleFinder, conversation: Conversation
) -> tuple[Decision, list[str]]:
    """The question, if there is one, and the real paths that are approved if the command runs."""
    writes = list(dict.fromkeys(plain_writes(steps)))
    files = {
        os.path.realpath(file.path): file for file in _held_files(writes, event.command, finder)
    }
    held = {path: file for path, file in files.items() if not conversation.is_approved(path)}
    # A hold follows a file that moves, and so does the approval.
    moved = []
    if files:
        moved = [os.path.realpath(write.path) for write in writes if write.action == "move in"]
    questions = _questions_on_tampering(event, writes)
    warning = warn_of_unreadable_holds(_near_unreadable_holds(writes, finder), conversation)
    if warning.verdict == "deny":
        return warning, []
    if not (held or questions):
        return warning, moved
    from okf_memory.hooks import rule_messages  # it loads the freshness code

    questions += rule_messages.hold_questions(list(held.values()))
    question = Decision("ask", "\n".join(questions), warning.context, held=tuple(held))
    return question, [*held, *moved]


def warn_of_unchecked_writes(finder: RuleFinder) -> Decision:
    """For a command that may write anything, if a hold near it cannot be read."""
    bundles = {bundle.path: bundle for bundle in finder.opened()}
    fix = unreadable_holds(list(bundles.values()))
    if not fix:
        return SILENCE
    from okf_memory.recall.quoting import escape_tags  # slow to load

    warning = warning_of(f"{UNREADABLE_HOLD} {escape_tags(fix)}")
    return Decision(context=warning, notice=warning)


def _near_unreadable_holds(writes: list[Write], finder: RuleFinder) -> list[GovernedFile]:
    files = []
    for folder in {os.path.dirname(os.path.realpath(write.path)) for write in writes}:
        bundles = [refs.bundle for refs in finder.refs_in(folder) if refs.path_from_root(folder)]
        unreadable = tuple(bundle for bundle in bundles if unreadable_holds([bundle]))
        files.append(GovernedFile(folder, [], unreadable))
    return files


def _questions_on_tampering(event: Shell, writes: list[Write]) -> list[str]:
    """What an edit of okf's scripts or hook settings would be asked. Concepts are seen after."""
    paths = [write.path for write in writes]
    for write in writes:
        if write.action == "remove" and os.path.isdir(write.path):
            paths += _hook_files_removed_by(write, event.origin.cwd)
    changes = [FileChange(path, None) for path in paths]
    edit = Edit(event.origin, changes, event.command)
    reasons = {check_for_tampering(edit, each, []).reason for each in changes}
    return sorted(reasons - {""})


def _hook_files_removed_by(write: Write, cwd: str) -> list[str]:
    """The scripts and settings that go with a folder. Those of a spare clone do not count."""
    removed = os.path.realpath(write.path)
    root = worktree_root(os.path.dirname(removed)) or worktree_root(cwd) or cwd
    files = []
    for ending in (SCRIPTS_FOLDER, *SETTINGS_FOLDERS):
        folder = os.path.realpath(root + ending)
        if is_inside(folder, removed) and os.path.isdir(folder):
            names = [name for name in os.listdir(folder) if fnmatchcase(name, write.names)]
            files += _joined(root + ending, names)
    return files


def _held_files(writes: list[Write], command: str, finder: RuleFinder) -> list[GovernedFile]:
    # Each file, after the path that makes it a build product if git ignores that path.
    files = []
    for write in writes:
        if write.action == "remove":
            # Removing a link leaves its target alone, but `link/` is the target.
            folder, name = os.path.split(write.path)
            folder = stored_real_path(folder)
            path = os.path.normpath(os.path.join(folder, stored_path(folder, name)))
            if os.path.isdir(path) and not os.path.islink(path):
                files += [(path, file) for file in _files_in_folder(write, path, finder)]
            elif os.path.lexists(path) and name in command:  # by its name, and not by a glob
                files.append((folder, finder.governing_real_path(path)))
            elif os.path.lexists(path):
                files.append((path, finder.governing_real_path(path)))
        elif write.action == "restore" and os.path.isdir(write.path):
            folder = stored_real_path(write.path)
            files += [(folder, file) for file in _files_in_folder(write, folder, finder)]
        else:
            folder = os.path.dirname(os.path.realpath(write.path))
            files.append((folder, finder.governing(write.path)))
    held = [(path, file) for path, file in files if file.of_tier("hold")]
    return _without_build_products(held)


def _files_in_folder(write: Write, folder: str, finder: RuleFinder) -> list[GovernedFile]:
    """The files that go with a folder, or that git would put back in it. It is a real path."""
    spare_root = None
    goes_whole = write.action == "remove" and write.names == "*"
    if goes_whole and not is_inside(os.path.realpath(finder.cwd), folder):
        # A spare clone or worktree takes its own holds with it, and its files are only copies.
        spare_root = folder
    bundles = [refs for refs in finder.refs_in(folder) if refs.bundle.root != spare_root]
    if not any(refs.reach_into(folder, refs.held) for refs in bundles):
        return []
    if write.action == "remove":
        paths = _files_below(folder) + ignored_held_files(bundles)
    else:  # as with `git restore .`, which matters only if a held file differs
        paths = _files_that_differ(folder, write.revision)
    files = []
    for path in paths:
        if is_inside(path, folder) and fnmatchcase(os.path.basename(path), write.names):
            concepts = finder.governing_real_path(path).concepts
            kept = [(bundle, concept) for bundle, concept in concepts if bundle.root != spare_root]
            files.append(GovernedFile(path, kept))
    return files


def _files_that_differ(folder: str, revision: str) -> list[str]:
    """The files that differ from `revision`, or from the index if that is empty."""
    options = ["--name-only", "--no-renames", "--relative"]
    if revision and revision.isprintable():
        options += ["--end-of-options", revision]
    # If git fails here, the command will fail as well.
    return _joined(folder, git_paths(folder, "diff", *options, "--", "."))


def _files_below(folder: str) -> list[str]:
    """The files at any depth, without those that git ignores. If git fails, they all count."""
    listed = git_bytes(folder, "ls-files", "-z", *TRACKED_AND_UNTRACKED)
    files = []
    if listed is None:
        for parent, _, names in os.walk(folder):
            files += _joined(parent, names)
        return files
    for path in _joined(folder, split_fields(listed)):
        if os.path.exists(os.path.join(path, ".git")) and path != folder:
            files += _files_below(path)
        elif os.path.lexists(path):
            files.append(path)
    return files


def _joined(folder: str, paths: list[str]) -> list[str]:
    return [os.path.normpath(os.path.join(folder, path)) for path in paths]


def _without_build_products(held: list[tuple[str, GovernedFile]]) -> list[GovernedFile]:
    """The files, without those whose path git ignores, unless their hold is on an ignored place.

    So bytecode in a held folder is free, and so is a copy in `build/` that `**/*.sql` matches.
    """
    files = []
    by_hold: dict[tuple[str, tuple[str, ...]], list[tuple[str, GovernedFile]]] = {}
    for path, file in held:
        for bundle, hold in file.of_tier("hold"):
            entries = by_hold.setdefault((bundle.root, tuple(hold.refs)), [])
            entries.append((relative_path(path, bundle.root), file))
    for (root, refs), entries in by_hold.items():
        places = held_places(parse_refs(refs).values())
        ignored = ignored_paths(root, [*places, *{path for path, _ in entries}])
        if not ignored.isdisjoint(places):
            ignored = set()
        files += [file for path, file in entries if path not in ignored]
    return files
