"""The check of `okf doctor` for each client that `--client` has set up."""

from okf_memory.agents_md.managed_block import END
from okf_memory.clients.adapted_client import AdaptedClient
from okf_memory.format.text import first_few
from okf_memory.install.diagnosis import Diagnosis
from okf_memory.install.doctor_for_claude import MOST_NAMED
from okf_memory.install.manifest import as_installed
from okf_memory.install.planned_changes import PlannedChanges
from okf_memory.install.settings_entries import describe_entry, has_some_version
from okf_memory.install.settings_file import open_settings
from okf_memory.install.text_additions import AGENTS_MD


def check_client(
    client: AdaptedClient, files: PlannedChanges, launch_folder: str, reinstall: str
) -> Diagnosis:
    if unreadable := why_settings_are_unread(client, files.root):
        return Diagnosis(client.name, "fail", unreadable)
    if missing := _missing_parts(client, files):
        return Diagnosis(
            client.name, "fail", f"missing: {first_few(missing, MOST_NAMED)}", reinstall
        )
    if not client.has_own_hooks(files.root):
        fix = f"Move that file away. {reinstall}"
        return Diagnosis(client.name, "fail", f"{client.hooks_file} is not okf's", fix)
    # None of these is a failure, since this person may use another client.
    if found := client.why_hooks_are_off(files.root, launch_folder):
        cause, fix = found
        return Diagnosis(client.name, "warn", f"{client.title} enforces no holds: {cause}", fix)
    if not client.trusts(files.root):
        detail = f"{client.title} enforces no holds: you have not trusted the folder"
        return Diagnosis(client.name, "warn", detail, client.trust_step)
    if skipped := client.skipped_events(files.root):
        detail = f"{client.title} skips the hooks that you have not approved: {', '.join(skipped)}"
        return Diagnosis(client.name, "warn", detail, client.trust_step)
    if unread := check_block_is_read(client, files):
        return unread
    detail = "the hooks and the server are registered"
    if client.hides_trust:
        detail += ", and run only if you have trusted the folder"
    return Diagnosis(client.name, "ok", detail)


def why_settings_are_unread(client: AdaptedClient, root: str) -> str | None:
    """A sentence with the cause and the fix, if the client cannot read a file that we add to."""
    for name in client.strict_settings:
        if why := client.why_unreadable(root, name):
            return f"{client.title} cannot read {name}: {why}."
    return None


def check_block_is_read(client: AdaptedClient, files: PlannedChanges) -> Diagnosis | None:
    """A warning, if AGENTS.md has our block and the client would not get to its end."""
    content = files.get(files.resolve(AGENTS_MD) or AGENTS_MD)
    if not isinstance(content, bytes) or END.encode() not in content:
        return None
    found = client.why_block_is_unread(files.root, content.rindex(END.encode()))
    if found is None:
        return None
    cause, fix = found
    detail = f"{client.title} does not read okf's block in {AGENTS_MD}: {cause}"
    return Diagnosis(client.name, "warn", detail, fix)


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
