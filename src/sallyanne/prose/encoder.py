"""The pretrained encoder: fetch it once, and run it."""

import hashlib
import os
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sallyanne.errors import ReaderUnavailableError

Array = NDArray[np.float32]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MODEL, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_SHA256 = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
_FOLDER = "SALLYANNE_ENCODER"
LONGEST = 256
"""The most word pieces in one pass."""


def path(name: str) -> Path:
    """One of the encoder's files: in the user's folder, in the hub's cache, or from the hub."""
    if folder := os.environ.get(_FOLDER):
        if not (Path(folder) / name).is_file():
            raise ReaderUnavailableError(
                f"{_FOLDER} names {folder}, which has no {name}. Copy it there from"
                f" {REPOSITORY}, or unset the variable."
            )
        return Path(folder) / name
    from huggingface_hub import constants  # The rest of it is slow to import.

    repository = Path(constants.HF_HUB_CACHE) / f"models--{REPOSITORY.replace('/', '--')}"
    cached = repository / "snapshots" / REVISION / name
    return cached if cached.is_file() else _download(name)


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import logging

    if name == MODEL and sys.stderr.isatty():
        print(f"Fetching the encoder {REPOSITORY} (23 MB, once).", file=sys.stderr)
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # The hub's client raises errors of several HTTP libraries.
        raise ReaderUnavailableError(
            f"Reading ordinary English needs the encoder {REPOSITORY} (23 MB), which could not be"
            f" downloaded ({type(error).__name__}). Go online"
            f" once, or set {_FOLDER} to a folder that holds a copy."
        ) from None
    finally:
        logging.set_verbosity(verbosity)


def model_bytes() -> bytearray:
    data = bytearray(path(MODEL).read_bytes())
    if hashlib.sha256(data).hexdigest() != _SHA256:
        raise ReaderUnavailableError(
            f"{path(MODEL)} is damaged or of another version."
            f" Delete it to fetch revision {REVISION[:7]} again."
        )
    return data


class Pieces:
    """Cuts words into the encoder's word pieces."""

    def __init__(self) -> None:
        from tokenizers import Tokenizer

        try:
            loaded: Any = Tokenizer.from_file(str(path(TOKENIZER)))
        except ReaderUnavailableError:
            raise
        except Exception:  # The library raises nothing narrower.
            raise ReaderUnavailableError(f"{path(TOKENIZER)} is damaged. Delete it.") from None
        # From tokenizers 1.0 on, only the compiled form encodes.
        self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded
        self._known: dict[str, list[int]] = {}

    def __call__(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """The pieces' ids, and where each word starts among them."""
        ids, starts = [101], []
        for word in words:
            if (pieces := self._known.get(word)) is None:
                text = word[:40].encode(errors="replace").decode()  # JSON allows half a character.
                encoding = self._tokenizer.encode(text, add_special_tokens=False)
                pieces = [piece for piece in encoding.ids if piece][:6] or [100]
                if len(self._known) < 1 << 16:
                    self._known[word] = pieces
            starts.append(len(ids))
            ids += pieces
        return [*ids, 102], starts


pieces = cache(Pieces)


class Encoder:
    """Takes one text at a time: its arithmetic is rounded by batch, so company would change it."""

    def __init__(self, model: bytearray) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session: Any = onnxruntime.InferenceSession(
            bytes(model), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, ids: Sequence[int]) -> Array:
        """[pieces, width]"""
        row = np.array([ids], dtype=np.int64)
        inputs = {"input_ids": row, "attention_mask": row * 0 + 1, "token_type_ids": row * 0}
        states: Array = self._session.run(None, inputs)[0][0]
        return states
