"""Fetching a model's files from the Hugging Face Hub."""

import os
import shutil

from okf_memory.errors import CannotRun
from okf_memory.format.text import one_line
from okf_memory.search.semantic.embedding_model import CONFIG, POOLING, TOKENIZER, WEIGHTS


def download(model: str, revision: str, folder: str) -> None:
    """Replace `folder` with the model's files, once they have all arrived."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    staging = f"{folder}.partial"

    def fetch(name: str) -> bool:
        try:
            hf_hub_download(model, name, revision=revision, local_dir=staging)
        except EntryNotFoundError:  # also raised when the hub cannot be reached
            return False
        return True

    try:
        is_whole = fetch(TOKENIZER) and fetch(CONFIG) and any(map(fetch, WEIGHTS))
        if is_whole:
            fetch(POOLING)
        cause = "the hub did not give its tokenizer, config and ONNX weights"
    except Exception as error:  # Those of the hub's HTTP library come through too.
        is_whole, cause = False, one_line(str(error), 200)
    if not is_whole:
        shutil.rmtree(staging, ignore_errors=True)
        raise CannotRun(
            f"Could not download {model} ({cause}). "
            "Check the name and the network, or give a folder that holds the model."
        )
    shutil.rmtree(folder, ignore_errors=True)
    os.replace(staging, folder)
