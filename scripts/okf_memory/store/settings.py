"""The bundle's committed settings, the user's own choices, and a client's settings."""

import json
import os
from typing import Any

from okf_memory.disk.files import read_any_text, read_text, replace_file
from okf_memory.errors import CannotRun
from okf_memory.locations import data_folder
from okf_memory.store.discovery import OWN_FOLDER

SETTINGS = f"{OWN_FOLDER}/settings.json"
_CHOICES = "choices.json"
_FORMAT = 1


def bundle_settings(bundle: str) -> dict[str, Any]:
    return _parse(os.path.join(bundle, SETTINGS), read_text(bundle, SETTINGS))


def user_choices() -> dict[str, Any]:
    """What only the user may decide, so kept outside every repository."""
    file = os.path.join(data_folder(), _CHOICES)
    return _parse(file, read_any_text(file))


def save_user_choices(choices: dict[str, Any]) -> None:
    os.makedirs(data_folder(), mode=0o700, exist_ok=True)
    replace_file(os.path.join(data_folder(), _CHOICES), settings_text(choices).encode())


def client_settings(path: str) -> dict[str, Any]:
    """A client's settings as it has them: none, if the file is missing or invalid."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            settings = json.load(file)
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}


def settings_text(settings: dict[str, Any]) -> str:
    return json.dumps({"format": _FORMAT, **settings}, indent=2, ensure_ascii=False) + "\n"


def _parse(path: str, text: str) -> dict[str, Any]:
    try:
        settings = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise CannotRun(f"{path}:{error.lineno}: {error.msg}. Mend the JSON.") from None
    if not isinstance(settings, dict):
        raise CannotRun(f"{path} must hold one JSON object. Mend it.")
    if str(settings.get("format", _FORMAT)) != str(_FORMAT):
        raise CannotRun(f"{path} has format {settings['format']}. Upgrade okf-memory to use it.")
    return settings
