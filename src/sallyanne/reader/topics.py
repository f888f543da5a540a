"""Find the parts of a story that tell of a topic."""

import re
from collections.abc import Sequence

from sallyanne.reader.overlap import content
from sallyanne.reader.parts import Passage

_WITHHOLDS = re.compile(r"\?\W*$|\b(?:not|never|cannot)\b|n't\b")


def about(
    topic: str, passages: Sequence[Passage], people: Sequence[str], *, learned: bool = True
) -> dict[tuple[int, int], str | None]:
    """For the indexes of a passage and its part, whoever the reader takes to say it.

    To ask about a thing, or to refuse it, is not to tell it.
    """
    wanted = content(topic)
    found: dict[tuple[int, int], str | None] = {
        (at, index): None
        for at, passage in enumerate(passages)
        for index, part in enumerate(passage.parts)
        if wanted and wanted <= content(part.text)
        if _WITHHOLDS.search(topic) or not _WITHHOLDS.search(part.text)
    }
    if learned and passages:
        from sallyanne.reader.bearings import bearings
        from sallyanne.reader.windows import Query

        asked = bearings(Query.topic(topic), passages, people)
        found |= {(b.passage, b.part): b.speaker for b in asked.bearings if b.chance > 0.5}
    return dict(sorted(found.items()))
