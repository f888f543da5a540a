"""Cut a turn where its markup and its directions change whom it is for."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sallyanne.conversation.scene import Scene
from sallyanne.english import markup
from sallyanne.english.turns import Stretch, stretches
from sallyanne.english.words import GRAMMAR

_MAY_BE_DIRECTED = re.compile(r"[*(\[_/:]")
_AFTER_NAMES = re.compile(
    r"[;:!?\"]|(?<!\bMr)(?<!Mrs)(?<![DM][rs])\.(?: |$)"
    r"|\b(?:so|while|that|without|as|about|then|out|away|but|not|in|with|from|too|only)\b"
)


class Voice(NamedTuple):
    kind: Literal["open", "hushed", "thought", "hidden", "sent"]
    """`hidden` is machine markup, which is not part of the story. `sent` is a tag with hearers."""
    marker: re.Match[str] | None = None
    """For a whisper, the direction that says whom it is for."""


OPEN, THOUGHT, HIDDEN = Voice("open"), Voice("thought"), Voice("hidden")


def voiced(text: str, manner: str, *, strict: bool) -> list[tuple[Stretch, Voice]]:
    """Speech, directions and markup, in order. `manner` is a direction beside the name."""
    found: list[tuple[Stretch, Voice]] = []
    lasting = OPEN
    for stretch in _stretches(text, manner, strict):
        if isinstance(stretch, str):
            sent = markup.form("sent").match(stretch)
            found.append((Stretch(stretch), Voice("sent", sent) if sent else HIDDEN))
            continue
        voice = lasting
        match _directed(stretch.direction):
            case "aloud", _:
                voice = lasting = OPEN
            case "addressed", _ if lasting.kind != "thought":
                voice = lasting = OPEN
            case "inward", _:
                voice = lasting = THOUGHT
            case "hushed", marker:
                voice = lasting = Voice("hushed", marker)
            case "thought", _:
                voice = THOUGHT
        found.append((stretch, voice))
    # In '"It is heron." *she whispers to Odo*', the words are before their direction.
    if found[1:] and found[-1][0].direction and found[-1][1] is lasting is not OPEN:
        (words, before), is_bare = found[-2], len(found[-1][0].text.split()) < 12
        if before is OPEN and words.direction is None and is_bare:
            found[-2] = words, lasting
    return found


def _stretches(text: str, manner: str, strict: bool) -> Iterator[Stretch | str]:
    """Markup comes as a bare string."""
    if manner:
        yield Stretch(f"({manner})", manner)
    for span in markup.spans(text, strict=strict):
        if span.is_hidden:
            yield span.text
        elif _MAY_BE_DIRECTED.search(span.text):
            yield from stretches(span.text)
        else:
            yield Stretch(span.text)


def _directed(direction: str | None) -> tuple[str, re.Match[str] | None]:
    for kind, form in markup.directions() if direction else ():
        if found := form.search((direction or "")[:1000]):
            return kind, found
    return "", None


def addressed(marker: re.Match[str], speaker: str, scene: Scene) -> tuple[str, ...] | None:
    """Whom a whisper is for, or None if its direction does not plainly say."""
    groups = marker.groupdict()
    if "channel" in groups:
        return _channel(groups["channel"], scene)
    if (text := groups.get("to") or groups.get("named")) is None:
        is_bare = len(marker.string.split()) <= 4 and not re.search(" [A-Z]", marker.string)
        latest = scene.latest["other" if scene.latest["speaker"] == speaker else "speaker"]
        others = [person for person in scene.hearers(speaker) if person != speaker]
        is_alone_with = scene.is_closed and len(others) == 1
        partner = others[0] if is_alone_with else scene.partners.get(speaker) or latest
        return (partner,) if partner and is_bare and not scene.strict else None
    found: list[str] = []
    names = re.split(r",? and |, | & ", _AFTER_NAMES.split(text)[0])
    for index, name in enumerate(name.strip(" ,@#") for name in names):
        if (group := _named(name, scene, is_first=not index)) is None:
            break
        found += group
    return tuple(found) or None


def _named(name: str, scene: Scene, *, is_first: bool) -> tuple[str, ...] | None:
    """Only the first name of a list may have more words after it, or be in lower case."""
    words = name.split()
    if not words or name.lower() in GRAMMAR:
        return None
    for length in range(min(len(words), 5), 0, -1) if is_first else [len(words)]:
        start = " ".join(words[:length])
        if (group := _channel(start, scene)) is not None:
            return group
        if start.lower() not in GRAMMAR and (person := scene.find(start)):
            return (person,)
    is_name = all(word[0].isupper() for word in words) or (is_first and not words[1:])
    return (name,) if is_name and not scene.strict else None


def _channel(name: str, scene: Scene) -> tuple[str, ...] | None:
    wanted = name.lower().removeprefix("the ").removesuffix("'s").strip("'")
    return next((who for each, who in scene.channels.items() if each.lower() == wanted), None)
