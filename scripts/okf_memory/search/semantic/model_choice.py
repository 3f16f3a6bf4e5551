"""The user's choice of a model for semantic search, and loading that model.

Only `choose_model` installs or downloads anything. The modules that need numpy are imported
late, since it may not be installed until then.
"""

import os
import re
import sys
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from okf_memory import dependencies
from okf_memory.errors import CannotRun, NoBundle, Refusal
from okf_memory.locations import data_folder, okf_command
from okf_memory.search.bm25 import Scorer
from okf_memory.search.ranking import Ranker
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.settings import save_user_choices, user_choices

if TYPE_CHECKING:
    from okf_memory.search.semantic.embedding_model import Model
    from okf_memory.search.semantic.meanings import Meanings

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_HUB_NAME = r"\w[\w.-]*/\w[\w.-]*"  # OWNER/NAME


def chosen_model() -> str:
    """A model's name on the hub, or its absolute folder, or "" if semantic search is off."""
    return str(user_choices().get("semantic") or "")


def choose_model(memory: Memory, value: str) -> None:
    """Take `on`, `off`, a folder or a model's name. If that is refused, the choice stays as it was.

    The bundles are embedded at once, to spare the next search the wait.
    """
    name = _model_meant_by(value)
    user_choices()  # refuses a damaged file before anything is installed
    if not name:
        _save_choice("")
        return
    memory.run(_existing_bundles)  # refuses one that cannot be read, likewise
    model = _prepare(name)
    # Saved first, so that a search takes up the embedding if it is interrupted.
    _save_choice(name)
    memory.run(lambda _: _meanings_of(model, Ranker(_existing_bundles(memory)).scorer))


def meanings_for(memory: Memory, ranker: Ranker, query: str) -> "Meanings | None":
    """The vectors with which to rank `query` by meaning.

    This is None if the model cannot read the query, or, with a warning, if it does not load.
    """
    try:
        model = _load(_folder_of(chosen_model()))
    except CannotRun as error:
        choose_again = okf_command("config", "semantic", chosen_model())
        memory.warnings.append(f"Searched by words only. {error} Mend it, or run: {choose_again}")
        return None
    if not model.can_read(query):
        return None
    return _meanings_of(model, ranker.scorer)


def _model_meant_by(value: str) -> str:
    if value == "on":
        return DEFAULT_MODEL
    if value == "off":
        return ""
    if os.path.isdir(value):
        return os.path.realpath(value)
    if re.fullmatch(_HUB_NAME, value):
        return value
    raise Refusal(f"semantic is on, off, a folder or a model's OWNER/NAME, not '{value}'.")


def _save_choice(name: str) -> None:
    choices = user_choices()
    choices["semantic"] = name
    save_user_choices(choices)


def _existing_bundles(memory: Memory) -> list[Bundle]:
    try:
        return memory.bundles()
    except NoBundle:
        return []


def _prepare(name: str) -> "Model":
    """Install and download what a model needs, and load it."""
    dependencies.provide(dependencies.SEMANTIC)
    if not os.path.isabs(name):
        _download_unless_present(name)
    return _load(_folder_of(name))


@lru_cache(maxsize=1)
def _load(folder: str) -> "Model":
    if not dependencies.activate(dependencies.SEMANTIC):
        raise CannotRun("This Python lacks the packages for semantic search.")
    from okf_memory.search.semantic.embedding_model import Model

    return Model(folder)


@lru_cache(maxsize=2)
def _meanings_of(model: "Model", scorer: Scorer) -> "Meanings":
    from okf_memory.search.semantic.meanings import Meanings

    return Meanings(model, scorer)


def _folder_of(model: str) -> str:
    if os.path.isabs(model):
        return model
    return os.path.join(data_folder(), "models", model)


def _download_unless_present(model: str) -> None:
    """Fetch a model from the hub, unless a copy that loads is here already."""
    folder = _folder_of(model)
    with suppress(CannotRun):
        _load(folder)
        return
    from okf_memory.search.semantic.download import download

    revision = "main"
    if model == DEFAULT_MODEL:
        revision = _DEFAULT_REVISION
    print(f"okf: downloading {model} into {folder}", file=sys.stderr, flush=True)
    download(model, revision, folder)
