"""A sentence-embedding model in ONNX form. Needs the `semantic` extra."""

import json
import os
from typing import Any

import numpy
from numpy.typing import NDArray

from okf_memory.errors import CannotRun
from okf_memory.format.text import one_line, short_hash

Vectors = NDArray[numpy.float32]

# The 8-bit copy comes first: it is a quarter of the size, and faster.
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER, CONFIG, POOLING = "tokenizer.json", "config.json", "1_Pooling/config.json"
_MOST_TOKENS = 256
# The sizes of the English vocabularies of BERT and MPNet, which most English models use.
_ENGLISH_VOCABULARIES = (30522, 30527)


class Model:
    def __init__(self, folder: str) -> None:
        paths = (os.path.join(folder, name) for name in WEIGHTS)
        weights = next(filter(os.path.isfile, paths), None)
        if weights is None or not os.path.isfile(os.path.join(folder, TOKENIZER)):
            raise CannotRun(f"{folder} must hold {TOKENIZER}, and model.onnx or onnx/model.onnx.")
        # Left alone, ONNX Runtime reports to its maker over the network.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            self._load(folder, weights)
            probe = self.embed("What is this model?")
        except Exception as error:  # Both libraries raise bare Exceptions.
            cause = one_line(str(error), 200)
            raise CannotRun(f"The model in {folder} does not load ({cause}).") from error
        # What it makes of a fixed text tells it from any other model, wherever it is kept.
        self.fingerprint, self.width = short_hash(probe.tobytes()), len(probe)

    def embed(self, text: str) -> Vectors:
        """A unit vector. One text at a time: in a batch, 8-bit results depend on the others."""
        ids = numpy.array([self._tokenizer.encode(text).ids], dtype=numpy.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        inputs = {wanted.name: given[wanted.name] for wanted in self._session.get_inputs()}
        output = self._session.run(None, inputs)[0][0]
        if output.ndim == 2:
            output = output[0] if self._pools_first else output.mean(axis=0)
        return numpy.asarray(output / numpy.linalg.norm(output), dtype=numpy.float32)

    def reads(self, text: str) -> bool:
        """False for text mostly in a script that an English model would turn into noise."""
        letters = [letter for letter in text if letter.isalpha()]
        is_latin = 2 * sum(letter < "\u0250" for letter in letters) > len(letters)
        return bool(letters) and (is_latin or not self._is_english)

    def _load(self, folder: str, weights: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        tokenizer = Tokenizer.from_file(os.path.join(folder, TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._pools_first = _settings(folder, POOLING).get("pooling_mode_cls_token", False)
        self._is_english = _settings(folder, CONFIG).get("vocab_size") in _ENGLISH_VOCABULARIES


def _settings(folder: str, name: str) -> Any:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return json.load(file)
    except FileNotFoundError:
        return {}
