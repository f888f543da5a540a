"""Start a network's embeddings from GloVe vectors (Appendix B of the 2021 paper)."""

import re
from collections.abc import Iterable
from pathlib import Path

import torch

from sallyanne.errors import SallyanneError
from sallyanne.models.entnet import EntNet

Vectors = dict[str, list[float]]


def read_vectors(path: Path, words: Iterable[str]) -> Vectors:
    """The vectors that those words need, from a text file of any size."""
    wanted = {part.encode() for word in words for part in _parts(word)}
    vectors: Vectors = {}
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                word, _, values = line.removeprefix(b"\xef\xbb\xbf").partition(b" ")
                if word in wanted and word.decode() not in vectors:
                    vectors[word.decode()] = _vector(values, vectors, f"{path}, line {number}")
    except OSError as error:
        raise SallyanneError(
            f"{path}: cannot be read ({error.strerror}). Check the path."
        ) from None
    if not vectors:
        raise SallyanneError(f"{path} has none of the stories' words. Give a GloVe text file.")
    return vectors


def _vector(values: bytes, others: Vectors, where: str) -> list[float]:
    try:
        vector = [float(value) for value in values.split()]
    except ValueError:
        vector = []
    if not vector or len(vector) != len(next(iter(others.values()), vector)):
        raise SallyanneError(f"{where}: each line must be a word and the same count of numbers.")
    return vector


@torch.no_grad()
def start_from(network: EntNet, vectors: Vectors) -> None:
    """A word like `red_box` gets the mean of its parts. Each keeps the length that it had."""
    for row, word in zip(network.words.weight, network.vocabulary.words, strict=True):
        if known := [vectors[part] for part in _parts(word) if part in vectors]:
            mean = torch.tensor(known).mean(0)
            row.copy_(torch.nn.functional.normalize(mean, dim=0) * row.norm())


def _parts(word: str) -> list[str]:
    return re.split(r"[_ ]", word)
