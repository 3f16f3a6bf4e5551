"""Adding, fetching, allowing and removing the shared bundles that a project's settings name."""

import os
import re

from okf_memory.errors import CannotRun, Refusal
from okf_memory.locations import is_inside, okf_command, relative_path
from okf_memory.requests.sharing import ScopesRequest
from okf_memory.scopes.checkouts import keep_checkout, temporary_checkout
from okf_memory.secrets.finding import find_secrets
from okf_memory.store import scope_folders
from okf_memory.store.bundle import Bundle
from okf_memory.store.discovery import resolve_bundle
from okf_memory.store.memory import Memory
from okf_memory.store.settings import (
    SETTINGS,
    SharedSource,
    UserChoices,
    bundle_settings,
    save_user_choices,
    settings_text,
    user_choices,
)
from okf_memory.write.transaction import Author, open_write

_GIT_URL = r"\w+://|[\w.-]+@[\w.-]+:"  # such as https://host/a.git or git@host:a.git
_URL_WITH_LOGIN = r"https?://[^/]*@"  # such as https://token@host/a.git


def add_shared(memory: Memory, request: ScopesRequest) -> None:
    """Add a folder, or a git repository pinned to the commit that the revision names now.

    Writing the settings may still be refused, so the user's data folder changes only after it.
    """
    if not re.fullmatch(scope_folders.SHARED_NAME, request.name):
        raise Refusal(f"'{request.name}' cannot name a bundle. Use letters, digits, - and _.")
    if find_secrets(request.source) or re.match(_URL_WITH_LOGIN, request.source):
        raise Refusal("The URL holds a credential and would be committed. Use a credential helper.")
    if request.commit or re.match(_GIT_URL, request.source):
        _add_repository(memory, request)
    else:
        _add_folder(memory, request)


def remove_shared(memory: Memory, name: str) -> None:
    _source_named(memory.project, name)  # refuses a name that is not in the settings
    _save_source(memory, name, None)


def fetch_shared(memory: Memory, name: str) -> None:
    """Fetch the named bundle, or with no name each one, if it comes from git and is not here."""
    if name:
        sources = [_source_named(memory.project, name)]
    else:
        sources = list(scope_folders.shared_sources(memory.project.path).values())
    for source in sources:
        if "git" in source and not os.path.isdir(scope_folders.checkout_folder(source)):
            with temporary_checkout(source["git"], source["commit"]) as checkout:
                keep_checkout(checkout)


def allow_shared(memory: Memory, name: str) -> None:
    """Record that the user lets us read this bundle's folder, outside the repository."""
    source = _source_named(memory.project, name)
    if "path" not in source:
        raise Refusal(f"@{name} comes from git. Run: {okf_command('scopes', 'fetch', name)}")
    folder = os.path.realpath(os.path.join(memory.root, source["path"]))
    save_user_choices(_choices_allowing(folder))


def _add_repository(memory: Memory, request: ScopesRequest) -> None:
    url = request.source
    if os.path.isdir(url):
        url = os.path.abspath(url)
    with temporary_checkout(url, request.commit or "HEAD") as checkout:
        folder = resolve_bundle(request.folder or ".", checkout.folder)
        if not is_inside(folder, checkout.folder):
            raise CannotRun(
                f"The folder of @{request.name} leads outside its repository. "
                "Name one inside it with --folder."
            )
        source = SharedSource(
            git=url, commit=checkout.commit, folder=relative_path(folder, checkout.folder)
        )
        _note_checks(source, folder)
        _save_source(memory, request.name, source)
        keep_checkout(checkout)


def _add_folder(memory: Memory, request: ScopesRequest) -> None:
    folder = resolve_bundle(os.path.join(request.source, request.folder), memory.start)
    source = SharedSource(path=relative_path(folder, memory.root))
    _note_checks(source, folder)
    if is_inside(folder, memory.root):
        _save_source(memory, request.name, source)
        return
    choices = _choices_allowing(folder)  # first, as the file of choices may be unreadable
    _save_source(memory, request.name, source)
    save_user_choices(choices)


def _note_checks(source: SharedSource, folder: str) -> None:
    if Bundle(folder, "@").cache.checked_concepts():
        source["checks"] = "yes"


def _source_named(project: Bundle, name: str) -> SharedSource:
    sources = scope_folders.shared_sources(project.path)
    if name not in sources:
        raise Refusal(f"There is no shared bundle @{name}. See: {okf_command('scopes')}")
    return sources[name]


def _choices_allowing(folder: str) -> UserChoices:
    """The user's choices, with `folder` among those that may be read."""
    choices = user_choices()
    choices["readable"] = sorted({*choices.get("readable", []), folder})
    return choices


def _save_source(memory: Memory, name: str, source: SharedSource | None) -> None:
    """Write one shared bundle's source to the project's settings, or with None remove it."""
    project = memory.project
    with open_write(memory, project, Author()) as write:
        sources = scope_folders.shared_sources(project.path)
        if source is None:
            sources.pop(name, None)
        else:
            sources[name] = source
        settings = bundle_settings(project.path)
        settings["shared"] = sources
        write.put_own(SETTINGS, settings_text(settings))
