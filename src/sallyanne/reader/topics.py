"""Find the parts of a story that tell of a topic."""

import re
from collections.abc import Sequence

from sallyanne.reader.overlap import content
from sallyanne.reader.parts import Passage

_WITHHOLDS = re.compile(r"\?\W*$|\b(?:not|never|cannot)\b|n't\b")


def about(
    topic: str, passages: Sequence[Passage], *, learned: bool = True
) -> list[tuple[int, int]]:
    """Indexes of a passage and its part. To ask about a thing, or refuse it, is not to tell it."""
    wanted = content(topic)
    found = {
        (at, index)
        for at, passage in enumerate(passages)
        for index, part in enumerate(passage.parts)
        if wanted and wanted <= content(part.text)
        if _WITHHOLDS.search(topic) or not _WITHHOLDS.search(part.text)
    }
    if learned and passages:
        from sallyanne.reader.bearings import bearings
        from sallyanne.reader.windows import Query

        asked = bearings(Query.topic(topic), passages, ())
        found |= {(each.passage, each.part) for each in asked.bearings if each.chance > 0.5}
    return sorted(found)
