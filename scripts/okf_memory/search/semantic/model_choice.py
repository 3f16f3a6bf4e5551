"""Semantic search: the user's choice of model, and its use. Only `choose` installs or downloads."""

import os
import re
import sys
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from okf_memory import dependencies
from okf_memory.errors import CannotRun, NoBundle, Refusal
from okf_memory.locations import data_folder, okf_command
from okf_memory.store.memory import Memory
from okf_memory.store.settings import save_user_choices, user_choices

if TYPE_CHECKING:
    from okf_memory.search.ranking import Ranker
    from okf_memory.search.semantic.embedding_model import Model
    from okf_memory.search.semantic.meanings import Meanings

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_PACKAGES = dependencies.SEMANTIC_OLDEST, dependencies.SEMANTIC_PINS


def chosen() -> str:
    """A model's name on the hub, an absolute folder, or nothing."""
    return str(user_choices().get("semantic") or "")


def choose(value: str) -> None:
    """Take `on`, `off`, a folder or a model's name. A model that fails changes nothing."""
    model = {"on": DEFAULT_MODEL, "off": ""}.get(value, value)
    if value not in ("on", "off") and os.path.isdir(value):
        model = os.path.realpath(value)
    elif value != "off" and not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model):
        raise Refusal(f"semantic is on, off, a folder or a model's OWNER/NAME, not '{value}'.")
    if model:
        _provide_packages()
        if not os.path.isabs(model):
            _download(model)
        _load(_folder_of(model))
    save_user_choices({**user_choices(), "semantic": model})


def embed_ahead(memory: Memory) -> None:
    """Spare the next search the wait."""
    from okf_memory.search.ranking import ranker_for

    with suppress(NoBundle):
        if model := chosen():
            _meanings(_load(_folder_of(model)), ranker_for(memory.bundles()))


def meanings_for(memory: Memory, ranker: "Ranker", query: str) -> "Meanings | None":
    """None if the model cannot read `query`, or, with a warning, if there is no model."""
    try:
        model = _load(_folder_of(chosen()))
    except CannotRun as error:
        again = okf_command("config", "semantic", chosen())
        memory.warnings.append(f"Searched by words only. {error} Mend it, or run: {again}")
        return None
    return _meanings(model, ranker) if model.reads(query) else None


@lru_cache(maxsize=1)
def _load(folder: str) -> "Model":
    if not dependencies.activate(*_PACKAGES):
        raise CannotRun("This Python lacks the packages for semantic search.")
    from okf_memory.search.semantic.embedding_model import Model

    return Model(folder)


@lru_cache(maxsize=2)
def _meanings(model: "Model", ranker: "Ranker") -> "Meanings":
    from okf_memory.search.semantic.meanings import Meanings

    return Meanings(model, ranker)


def _folder_of(model: str) -> str:
    return model if os.path.isabs(model) else os.path.join(data_folder(), "models", model)


def _provide_packages() -> None:
    if not dependencies.activate(*_PACKAGES):
        try:
            dependencies.install(*_PACKAGES)
        except (OSError, CannotRun) as error:
            raise CannotRun(
                f"Could not install the packages for semantic search ({error}). "
                f"Install them for {sys.executable}: {' '.join(dependencies.SEMANTIC_PINS)}"
            ) from None
        dependencies.activate(*_PACKAGES)


def _download(model: str) -> None:
    """Fetch the model, unless a whole copy is here already."""
    folder = _folder_of(model)
    with suppress(CannotRun):
        _load(folder)
        return
    from okf_memory.search.semantic.download import download

    print(f"okf: downloading {model} into {folder}", file=sys.stderr, flush=True)
    download(model, _DEFAULT_REVISION if model == DEFAULT_MODEL else "main", folder)
