"""A sentence-embedding model in ONNX form. Needs the `semantic` extra."""

import json
import os

import numpy
from numpy.typing import NDArray

from okf_memory.errors import CannotRun
from okf_memory.format.text import one_line, short_hash

Vectors = NDArray[numpy.float32]

# The files of a model. Of the weights, the 8-bit copy comes first: it is a quarter of the size,
# and faster.
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
CONFIG = "config.json"
POOLING = "1_Pooling/config.json"
CAUSE_WIDTH = 200  # how much of a library's error a message quotes
_MOST_TOKENS = 256
# The sizes of the English vocabularies of BERT and MPNet, which most English models use.
_ENGLISH_VOCABULARIES = (30522, 30527)
_END_OF_LATIN = "\u0250"


class Model:
    """Turns text into a vector, which lies close to those of texts that mean much the same."""

    def __init__(self, folder: str) -> None:
        weights = _find_weights(folder)
        if weights is None or not os.path.isfile(os.path.join(folder, TOKENIZER)):
            raise CannotRun(f"{folder} must hold {TOKENIZER}, and model.onnx or onnx/model.onnx.")
        try:
            self._load(folder, weights)
            probe = self.embed("What is this model?")
        except Exception as error:  # Both libraries raise bare Exceptions.
            cause = one_line(str(error), CAUSE_WIDTH)
            raise CannotRun(f"The model in {folder} does not load ({cause}).") from error
        # What it makes of a fixed text tells it from any other model, wherever it is kept.
        self.identity = short_hash(probe.tobytes())
        self.width = len(probe)  # of its vectors

    def embed(self, text: str) -> Vectors:
        """The unit vector of one text. In a batch, 8-bit results would depend on the others."""
        token_ids = numpy.array([self._tokenizer.encode(text).ids], dtype=numpy.int64)
        offered = {
            "input_ids": token_ids,
            "attention_mask": numpy.ones_like(token_ids),
            "token_type_ids": numpy.zeros_like(token_ids),
        }
        inputs = {wanted.name: offered[wanted.name] for wanted in self._session.get_inputs()}
        first_output = self._session.run(None, inputs)[0]
        vector = self._pool(first_output[0])
        return numpy.asarray(vector / numpy.linalg.norm(vector), dtype=numpy.float32)

    def can_read(self, text: str) -> bool:
        """False for text without letters, or that an English model would turn into noise."""
        letters = [letter for letter in text if letter.isalpha()]
        if not letters:
            return False
        if not self._is_english:
            return True
        latin_count = sum(letter < _END_OF_LATIN for letter in letters)
        return latin_count > len(letters) / 2

    def _pool(self, output: Vectors) -> Vectors:
        """One vector for the text, where the model gives one for each token."""
        if output.ndim != 2:
            return output
        if self._pools_by_first_token:
            return numpy.asarray(output[0])
        return numpy.asarray(output.mean(axis=0))

    def _load(self, folder: str, weights: str) -> None:
        # Left alone, ONNX Runtime reports to its maker over the network, so this comes first.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        tokenizer = Tokenizer.from_file(os.path.join(folder, TOKENIZER))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._pools_by_first_token = _read_setting(folder, POOLING, "pooling_mode_cls_token")
        self._is_english = _read_setting(folder, CONFIG, "vocab_size") in _ENGLISH_VOCABULARIES


def _find_weights(folder: str) -> str | None:
    for name in WEIGHTS:
        file = os.path.join(folder, name)
        if os.path.isfile(file):
            return file
    return None


def _read_setting(folder: str, name: str, key: str) -> object:
    """One value from a model's JSON file, or None if the file or the key is missing."""
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return json.load(file).get(key)
    except FileNotFoundError:
        return None
