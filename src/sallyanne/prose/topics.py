"""Find the sentences that tell of a topic, by their words and by the encoder's sense of them."""

from collections.abc import Container, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from sallyanne.english.words import GRAMMAR
from sallyanne.prose.frames import WORD
from sallyanne.prose.spelling import stems

if TYPE_CHECKING:
    from sallyanne.prose.encoder import Array, Encoder

_CLOSE = 0.42
"""The least score of a match: a cosine, plus a little for having all the topic's words."""
_SHARED_WORDS = 0.25
_NEAR_BEST = 0.22
_DENIALS = frozenset(("not", "t", "never", "cannot"))


def about(topic: str, texts: Sequence[str], people: Container[str], *, learned: bool) -> list[int]:
    """To ask about a thing, or to refuse to tell it, is not to tell it."""
    # Every line about Ann would otherwise be close to "Ann's wedding".
    rest = " ".join(word for word in topic.split() if word.removesuffix("'s") not in people)
    wanted, topic = _content(topic), rest if _content(rest) else topic
    scores = {}
    for index, text in enumerate(texts):
        if not text.rstrip("\"')").endswith("?"):
            score = float(_meaning(topic) @ _meaning(text)) if learned else 0.0
            if wanted and wanted <= _content(text):
                score = max(score, _CLOSE) + _SHARED_WORDS
            if score >= _CLOSE:
                scores[index] = score
    scores = {n: s for n, s in scores.items() if _denies(texts[n]) <= _denies(topic)} or scores
    best = max(scores.values(), default=0)
    return [index for index, score in scores.items() if score >= best - _NEAR_BEST]


def _content(text: str) -> set[str]:
    words = (word for word in WORD.findall(text.lower()) if word[0].isalnum())
    return {stem for word in words if word not in GRAMMAR and word[1:] for stem in stems(word)}


def _denies(text: str) -> bool:
    return not _DENIALS.isdisjoint(WORD.findall(text.lower()))


@cache
def _encoder() -> "Encoder":
    """The encoder as it was published. The tagger's copy has been changed for its own job."""
    from sallyanne.prose import encoder

    return encoder.Encoder(encoder.model_bytes())


@lru_cache(maxsize=1 << 15)
def _meaning(text: str) -> "Array":
    from sallyanne.prose import encoder

    ids, _ = encoder.pieces()(WORD.findall(text))
    mean: Array = _encoder()(ids[: encoder.LONGEST]).mean(0)
    mean /= float(mean @ mean) ** 0.5
    return mean
