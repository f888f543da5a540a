"""Match texts by the words that they share, to pick out what is worth the network's time."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from Stemmer import Stemmer

from sallyanne.english.words import GRAMMAR, key


@lru_cache(maxsize=1 << 16)
def content(text: str) -> frozenset[str]:
    words = [word for word in key.__wrapped__(text).split() if word not in GRAMMAR and word[1:]]
    return frozenset(Stemmer("english").stemWords(words))  # Threads cannot share a stemmer.


def nearest(query: str, texts: Sequence[str], room: int, around: int = 0) -> list[int]:
    """Indexes, in order, of about `room` characters of the texts and the `around` beside each.

    Those that share the rarest words with the query are taken first, and then the latest.
    """
    wanted = content(query)
    shared = [wanted & content(text) for text in texts]
    counts = Counter(word for words in shared for word in words)
    scores = [sum(math.log(1 + len(texts) / counts[word]) for word in words) for words in shared]
    kept: set[int] = set()
    for best in sorted(range(len(texts)), key=lambda n: (scores[n], n), reverse=True):
        if room < 0:
            break
        added = set(range(max(best - around, 0), min(best + around + 1, len(texts)))) - kept
        kept, room = kept | added, room - sum(len(texts[index]) for index in added)
    return sorted(kept)
