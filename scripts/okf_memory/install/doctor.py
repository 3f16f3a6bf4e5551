"""`okf doctor`: whether an installation is in working order, and how to mend each part."""

import shutil
import subprocess
from contextlib import suppress

from okf_memory import dependencies
from okf_memory.clients.claude_code.settings_layers import is_plugin_enabled
from okf_memory.clients.registry import OPTIONAL_CLIENTS
from okf_memory.dependencies.installers import InstallError
from okf_memory.dependencies.installing import remove_if_damaged, was_ever_tried
from okf_memory.errors import OkfError
from okf_memory.format.text import first_few
from okf_memory.git.worktrees import worktree_root
from okf_memory.install import doctor_for_claude, pack
from okf_memory.install.diagnosis import Diagnosis
from okf_memory.install.digests import is_exactly, is_unedited
from okf_memory.install.doctor_for_claude import MOST_NAMED, python_of_clients
from okf_memory.install.doctor_for_clients import check_client
from okf_memory.install.doctor_for_machine import examine_machine
from okf_memory.install.manifest import Manifest, read_manifest
from okf_memory.install.planned_changes import PlannedChanges
from okf_memory.locations import (
    MANIFEST,
    display_path,
    launcher_path,
    nearest_folder_with,
    okf_command,
)
from okf_memory.requests.audits import ValidateRequest
from okf_memory.store.discovery import advice_if_sparse, find_bundle, repository_bundles
from okf_memory.store.scope_folders import shared_sources

_VERSION_PROBE = "import sys; print(sys.version.split()[0]); sys.exit(sys.version_info < (3, 11))"


def examine(launch_folder: str) -> list[Diagnosis]:
    """A diagnosis of each part, for an agent that is launched in `launch_folder`."""
    root = nearest_folder_with(launch_folder, MANIFEST, ".git") or launch_folder
    diagnoses = [_check_python(), _check_packages(), *examine_machine(launch_folder)]
    try:
        diagnoses += _check_installation(root, launch_folder)
    except OkfError as error:
        diagnoses.append(Diagnosis("pack", "fail", str(error)))
    diagnoses.append(_check_bundle(launch_folder))
    return diagnoses


def _check_python() -> Diagnosis:
    name = python_of_clients()
    fix = "Install Python 3.11 or newer as python3, or set OKF_PYTHON to one."
    program = shutil.which(name)
    if program is None:
        return Diagnosis("python", "fail", f"clients run {name}, which is not on PATH", fix)
    probe = subprocess.run([program, "-c", _VERSION_PROBE], capture_output=True, text=True)
    detail = f"{name} is {probe.stdout.strip() or 'not working'}"
    if probe.returncode:
        # It will still do if the launcher can get from there to a newer one.
        launched = subprocess.run([program, launcher_path(), "version"], capture_output=True)
        if launched.returncode:
            return Diagnosis("python", "fail", detail, fix)
        detail += ", from which okf finds a newer one"
    return Diagnosis("python", "ok", detail)


def _check_packages() -> Diagnosis:
    for group in dependencies.GROUPS.values():
        remove_if_damaged(group)
    try:
        dependencies.provide()  # as any first use does, since a new clone is not at fault
    except InstallError as error:
        return Diagnosis("dependencies", "fail", error.problem, f"Run: {error.command}")
    except OkfError as error:
        return Diagnosis("dependencies", "fail", str(error))
    detail = "in this Python"
    if folder := dependencies.active_folder(dependencies.CORE):
        detail = f"in {folder}"
        with suppress(OkfError):  # it may have been out of reach when the core was installed
            dependencies.provide(dependencies.FAST_STEMS)
    if not dependencies.activate(dependencies.FAST_STEMS):
        detail += "; without PyStemmer, so indexing is slower"
    try:
        dependencies.provide(dependencies.SHELL_PARSER)
    except OkfError:
        detail += "; without tree-sitter, so shell commands are read word by word"
    # Not every project needs this one, so it is tried only if it has been tried before.
    try:
        if was_ever_tried(dependencies.CODE_PARSER):
            dependencies.provide(dependencies.CODE_PARSER)
    except (OkfError, OSError) as error:
        detail += f"; without ast-grep, so a ref to a definition watches its whole file. {error}"
    return Diagnosis("dependencies", "ok", detail)


def _check_installation(root: str, launch_folder: str) -> list[Diagnosis]:
    manifest = read_manifest(root)
    reinstall = f"Run: {okf_command('bootstrap', display_path(root), '--pack-only')}"
    if manifest is None:
        if not is_plugin_enabled(root, launch_folder):
            return [Diagnosis("pack", "fail", f"not installed in {root}", reinstall)]
        return [
            Diagnosis("pack", "ok", "from the Claude Code plugin"),
            doctor_for_claude.check_hooks_run(root, launch_folder, reinstall),
        ]
    files = PlannedChanges(root)  # only to read through
    others = [client for client in OPTIONAL_CLIENTS if client.name in manifest.options.clients]
    return [
        _check_files(files, manifest, reinstall),
        doctor_for_claude.check_links(files, manifest, reinstall),
        doctor_for_claude.check_hooks(files, launch_folder, reinstall),
        doctor_for_claude.check_server(files, reinstall),
        *(check_client(client, files, launch_folder, reinstall) for client in others),
    ]


def _check_files(files: PlannedChanges, manifest: Manifest, reinstall: str) -> Diagnosis:
    missing = []
    changed_program = []
    edited = []
    for name, installed_digest in manifest.files.items():
        content = files.get(name)
        if content is None:
            missing.append(name)
        elif pack.is_program_file(name) and not is_exactly(content, installed_digest):
            changed_program.append(name)
        elif not is_unedited(name, content, installed_digest):
            edited.append(name)

    if changed_program:
        detail = f"damaged or swapped since it was installed: {', '.join(changed_program)}"
        # Not `reinstall`, which would run the very program that is in doubt.
        fix = "See who changed it with git log, and run install.py from a checkout of okf-memory."
        return Diagnosis("pack", "fail", detail, fix)
    if missing:
        return Diagnosis("pack", "fail", f"missing: {first_few(missing, MOST_NAMED)}", reinstall)
    detail = f"version {manifest.version}"
    if edited:
        detail += f"; you edited {first_few(edited, MOST_NAMED)}"
    return Diagnosis("pack", "ok", detail)


def _check_bundle(launch_folder: str) -> Diagnosis:
    path = find_bundle(launch_folder)
    if path is None and advice_if_sparse(launch_folder):
        return Diagnosis("bundle", "skip", "not checked out")
    if path is None:
        root = worktree_root(launch_folder)
        if root and (folders := repository_bundles(root)):
            return Diagnosis("bundle", "ok", f"in packages: {first_few(folders, MOST_NAMED)}")
        fix = (
            f"Type /okf-init, ask your agent for the skill okf-init, or run: {okf_command('init')}"
        )
        return Diagnosis("bundle", "warn", "none yet", fix)
    try:
        shared_sources(path)  # faulty settings stop each write, and hide the shared bundles
    except OkfError as error:
        return Diagnosis("bundle", "fail", str(error))
    name = display_path(path)
    if not dependencies.activate():
        return Diagnosis("bundle", "skip", f"{name} not checked, as packages are missing")
    # These need the packages.
    from okf_memory.audit.validate import validate
    from okf_memory.store.memory import Memory

    report = Memory(path).run(lambda memory: validate(memory, ValidateRequest()))
    detail = f"{name}: {report['concept_count']} concept(s), {len(report['errors'])} error(s)"
    if failed_gates := report.get("failed_gates"):
        detail += f", {len(failed_gates)} gate finding(s)"
    if secret_count := report.get("secret_count"):
        detail += f", {secret_count} secret(s)"
    if not report["gate_passed"]:
        return Diagnosis("bundle", "fail", detail, f"See why: {okf_command('validate', name)}")
    return Diagnosis("bundle", "ok", detail)
