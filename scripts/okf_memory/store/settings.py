"""The bundle's committed settings, and the user's own choices."""

import json
import os
from typing import Any, Literal, TypedDict

from okf_memory.disk.files import read_any_text, read_bytes
from okf_memory.errors import CannotRun
from okf_memory.format.json_faults import RepeatedKeyError, describe_fault, object_with_unique_keys
from okf_memory.format.text import BOM, NOT_UTF8, decode_utf8
from okf_memory.locations import data_folder
from okf_memory.store.bundle_signs import OWN_FOLDER

SETTINGS = f"{OWN_FOLDER}/settings.json"
_CHOICES = "choices.json"
_FORMAT = 1


class SharedSource(TypedDict, total=False):
    """Where a shared bundle comes from: either a `path`, or `git` and a `commit`."""

    path: str  # a folder, from the repository root
    git: str  # a URL
    commit: str  # a full hash
    folder: str  # the bundle's, within that commit
    checks: str  # "yes" if it had checks when it was added, so that guard cannot pass without it


class BundleSettings(TypedDict, total=False):
    """A bundle's settings.json. People edit it, so whoever uses a value checks it first."""

    format: int
    fold: Literal["on-write", "on-index"]
    fold_when_alone: bool  # counts only without "fold"
    default_branch: str
    shared: dict[str, SharedSource]  # by name, without the @
    packages: list[str]  # folders whose bundles count, or after `!` do not; read at the root only


class UserChoices(TypedDict, total=False):
    """What only the user may decide. It is therefore kept outside every repository."""

    format: int
    capture: list[str]  # the local bundles in which turns are captured
    readable: list[str]  # shared bundles that may be read though they are outside the repository
    semantic: str  # a model's name or folder; empty when semantic search is off


def bundle_settings(bundle: str) -> BundleSettings:
    file = os.path.join(bundle, SETTINGS)
    text, bad_line = decode_utf8(read_bytes(bundle, SETTINGS) or b"")
    if bad_line:
        raise CannotRun(f"{file}:{bad_line}: {NOT_UTF8}.")
    settings: BundleSettings = parse_settings(file, text.removeprefix(BOM))
    return settings


def user_choices() -> UserChoices:
    file = os.path.join(data_folder(), _CHOICES)
    choices: UserChoices = parse_settings(file, read_any_text(file))
    return choices


def save_user_choices(choices: UserChoices) -> None:
    from okf_memory.disk.durable import make_folders, save_file  # a search only reads the choices

    make_folders(data_folder(), mode=0o700)
    file = os.path.join(data_folder(), _CHOICES)
    save_file(file, settings_text(choices).encode())


def settings_text(settings: BundleSettings | UserChoices) -> str:
    """The text of a file of settings or choices, which starts with its format."""
    return json.dumps({"format": _FORMAT, **settings}, indent=2, ensure_ascii=False) + "\n"


def parse_settings(path: str, text: str) -> Any:
    """The JSON object in a file of settings or choices. A blank file holds an empty one."""
    if not text.strip():
        return {}
    try:
        settings = json.loads(text, object_pairs_hook=object_with_unique_keys)
    except RepeatedKeyError as error:
        raise CannotRun(f'{path} has "{error.args[0]}" twice. Merge them, or keep one.') from None
    except json.JSONDecodeError as error:
        raise CannotRun(f"{path} is not valid JSON: {describe_fault(error)}.") from None
    if not isinstance(settings, dict):
        raise CannotRun(f"{path} must hold one JSON object. Mend it.")
    if str(settings.get("format", _FORMAT)) != str(_FORMAT):
        raise CannotRun(f"{path} has format {settings['format']}. Upgrade okf-memory to use it.")
    return settings
