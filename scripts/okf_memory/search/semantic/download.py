"""Fetching a model's files from the Hugging Face Hub."""

import os
import shutil

from okf_memory.errors import CannotRun
from okf_memory.format.text import one_line
from okf_memory.search.semantic.embedding_model import (
    CAUSE_WIDTH,
    CONFIG,
    POOLING,
    TOKENIZER,
    WEIGHTS,
)


def download(model: str, revision: str, folder: str) -> None:
    """Replace `folder` with the model's files, once they have all arrived."""
    staging = f"{folder}.partial"
    try:
        _fetch_model(model, revision, staging)
    except Exception as error:  # Those of the hub's HTTP library come through too.
        shutil.rmtree(staging, ignore_errors=True)
        raise CannotRun(
            f"Could not download {model} ({one_line(str(error), CAUSE_WIDTH)}). "
            "Check the name and the network, or give a folder that holds the model."
        ) from error
    shutil.rmtree(folder, ignore_errors=True)
    os.replace(staging, folder)


def _fetch_model(model: str, revision: str, folder: str) -> None:
    # The library reads this as it is imported.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    def fetch(name: str) -> bool:
        try:
            hf_hub_download(model, name, revision=revision, local_dir=folder)
        except EntryNotFoundError:  # also raised when the hub cannot be reached
            return False
        return True

    is_whole = fetch(TOKENIZER) and fetch(CONFIG) and any(fetch(name) for name in WEIGHTS)
    if not is_whole:
        raise FileNotFoundError("the hub did not give its tokenizer, config and ONNX weights")
    fetch(POOLING)  # A model need not have this one.
