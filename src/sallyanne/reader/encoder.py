"""The pretrained encoder's files: fetch them once, and cut text into their tokens."""

import os
import sys
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sallyanne.errors import ReaderUnavailableError

Array = NDArray[np.float32]
Indexes = NDArray[np.int64]

REPOSITORY = "cross-encoder/nli-deberta-v3-xsmall"
REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
MODEL, TOKENIZER = "model.safetensors", "tokenizer.json"
LAYERS = 12
APART = 6
"""This many layers see a story and a question apart, so a story goes through them only once."""
_FOLDER = "SALLYANNE_ENCODER"


@cache
def _folder() -> Path | None:
    if not (named := os.environ.get(_FOLDER)):
        return None
    if (Path(named) / "onnx/model_quantized.onnx").is_file() and not Path(named, MODEL).is_file():
        warnings.warn(
            f"{_FOLDER} names a copy of an earlier encoder, so {REPOSITORY} is taken from the hub."
            f" Put its {MODEL} and {TOKENIZER} there, or unset the variable.",
            stacklevel=1,
        )
        return None
    return Path(named)


def path(name: str) -> Path:
    """One of the encoder's files: in the user's folder, in the hub's cache, or from the hub."""
    if folder := _folder():
        if not (folder / name).is_file():
            raise ReaderUnavailableError(
                f"{_FOLDER} names {folder}, which has no {name}. Copy it there from"
                f" {REPOSITORY}, or unset the variable."
            )
        return folder / name
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, name, revision=REVISION), str):
        return Path(cached)
    if name == MODEL and sys.stderr.isatty():
        print(f"Fetching the encoder {REPOSITORY} (283 MB, once).", file=sys.stderr)
    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # The hub's client raises errors of several HTTP libraries.
        raise ReaderUnavailableError(
            f"Reading ordinary English needs the encoder {REPOSITORY} (283 MB), which could not be"
            f" downloaded ({type(error).__name__}). Go online once, or set {_FOLDER} to a folder"
            " that holds a copy."
        ) from None


@cache
def _tokenizer() -> Any:
    from tokenizers import Tokenizer

    file = path(TOKENIZER)
    try:
        loaded: Any = Tokenizer.from_file(str(file))
    except Exception:  # The library raises nothing narrower.
        raise ReaderUnavailableError(f"{file} is damaged. Delete it to fetch it again.") from None
    loaded.no_truncation()
    loaded.no_padding()
    return loaded


def tokenize(text: str) -> tuple[Indexes, Indexes]:
    """[tokens] ids, and [tokens, 2] where each starts and ends in the text."""
    encoding = _tokenizer().encode(text.encode(errors="replace").decode())
    return np.array(encoding.ids, np.int64), np.array(encoding.offsets, np.int64)


def stems(ids: Indexes) -> NDArray[np.str_]:
    """Tokens that differ only in case or a plural come out the same."""
    tokens = map(_tokenizer().id_to_token, ids)
    return np.array([token.lower().lstrip("\u2581").removesuffix("s") for token in tokens])
