"""The stated limits. Each is far above real use, and past one the refusal is quick."""

from sallyanne.errors import SallyanneError

STORY = 10_000_000
"""Characters in a story. War and Peace has about 3 million."""
FILE = 500_000_000
"""Bytes in a file that is read whole. JSON Lines, CSV and bAbI-style data stream."""
BODY = 10_000_000
"""Bytes in the body of a request to the server."""
LINE = 100_000
"""Characters in one sentence, turn or message."""
CAST = 5_000
NESTING = 100
"""Levels of JSON."""
QUESTION = 50_000
"""Characters in a question."""
ORDER = 1_000
"""People in a question's chain."""


def check(size: int, limit: int, what: str, unit: str, remedy: str) -> None:
    if size > limit:
        raise SallyanneError(f"{what} has over {limit:,} {unit}, which is the limit. {remedy}")
