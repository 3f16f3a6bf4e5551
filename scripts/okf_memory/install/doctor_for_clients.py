"""The check of `okf doctor` for each client that `--client` has set up."""

from okf_memory.clients.adapted_client import AdaptedClient
from okf_memory.format.text import first_few
from okf_memory.install.diagnosis import Diagnosis
from okf_memory.install.doctor_for_claude import MOST_NAMED
from okf_memory.install.manifest import as_installed
from okf_memory.install.planned_changes import PlannedChanges
from okf_memory.install.settings_entries import describe_entry, has_some_version
from okf_memory.install.settings_file import open_settings


def check_client(
    client: AdaptedClient, files: PlannedChanges, launch_folder: str, reinstall: str
) -> Diagnosis:
    if missing := _missing_parts(client, files):
        return Diagnosis(
            client.name, "fail", f"missing: {first_few(missing, MOST_NAMED)}", reinstall
        )
    if not client.has_own_hooks(files.root):
        fix = f"Move that file away. {reinstall}"
        return Diagnosis(client.name, "fail", f"{client.hooks_file} is not okf's", fix)
    if found := client.why_hooks_are_off(files.root, launch_folder):
        cause, fix = found
        # Not a failure, since this person may use another client.
        return Diagnosis(client.name, "warn", f"{client.title} enforces no holds: {cause}", fix)
    return Diagnosis(client.name, "ok", "the hooks and the server are registered")


def _missing_parts(client: AdaptedClient, files: PlannedChanges) -> list[str]:
    missing = [name for name in client.own_files() if files.get(name) is None]
    for entry in map(as_installed, client.settings_entries(files.root)):
        settings = open_settings(files, entry.file)
        if settings and not has_some_version(settings, entry):
            missing.append(describe_entry(entry))
    for addition in client.text_additions(files.root, with_agents_md=False):
        if not addition.is_in(files.get_text(addition.file) or ""):
            missing.append(f"our lines in {addition.file}")
    return missing
