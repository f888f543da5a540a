"""Captions, and the chats and transcripts of meetings. None is for a text of another kind."""

import html
import re
from collections.abc import Collection, Iterator

from sallyanne.conversation.logs.records import (
    Record,
    in_meeting,
    is_name,
    listed_in,
    narration,
    notice,
    speech,
)
from sallyanne.english.sentences import tidy
from sallyanne.english.turns import turn
from sallyanne.errors import SallyanneError

_CAPTIONS = re.compile(r"\s*(?:(WEBVTT)\b|\d+\s+[\d:,.]+ *--> )")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? +([^<>]+)>")
_TAG = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
_LABEL = re.compile(r"([^:?!]{1,60}): (.*)")
_NEW_VOICE = re.compile(r"^(?:>>|-) ?")
_NOTICE = re.compile(
    r"[\[(]?(?:(?P<who>[^:.!?]{1,80}?) )??(?:has |have )?(?:(?P<joins>joined|entered)|left)"
    r" (?:the (?:meeting|call|channel|chat|conversation|huddle)|#[\w-]+)\.?[\])]?"
)
_TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[APap][Mm])?"
_DATE = r"(?:\d[\d/.-]{5,9},? )?"
_ZOOM = re.compile(
    rf"{_DATE}{_TIME} From (?P<name>[^:]{{1,80}}?)(?: [Tt]o (?P<to>[^:]{{1,80}}?))??"
    r" ?(?:\((?i:direct message|privately)\))? ?:(?: (?P<words>.*))?"
)
_HEADINGS = (
    re.compile(rf"(?P<name>[^\W\d][^:!?\t]{{0,59}}?)(?:\s\s+|\t| (?=[\[(]))[\[(]?{_TIME}[\])]?:?"),
    re.compile(rf"(?P<name>[^\W\d_a-z][\w'.-]*(?: [^\W_a-z][\w'.-]*){{0,3}}) {_TIME}"),
    re.compile(rf"\[{_DATE}{_TIME}\] (?P<name>[^\W\d][\w'.#-]*(?: [^\W_a-z][\w'.-]*){{0,3}})"),
)
_FOOTER = re.compile(
    r"Transcribed by \S+|={20,}|Exported \d+ message.*|.{1,60} \w+ed transcription"
)


def captions(text: str, cast: Collection[str]) -> list[Record] | None:
    """WebVTT and SRT. A cue with no name goes on from the one before."""
    if (start := _CAPTIONS.match(text)) is None:
        return None
    cues = [[*_voices(raw)] for raw in _cues(text, "vtt" if start[1] else "srt")]
    # Where nearly every cue has a label, as Zoom's do, even "ann's phone" is a name.
    is_labelled = sum(bool(cue and _LABEL.match(cue[0][1])) for cue in cues) > 0.7 * len(cues) > 1
    records, name = list[Record](), None
    for index, voice, line in ((at, *each) for cue in cues for at, each in enumerate(cue)):
        if voice is None and (change := _notice(line, None)):
            records.append(change)
            continue
        if voice is None and (said := turn(line)):
            voice, line = said.speaker, f"({said.manner}) " * bool(said.manner) + said.content
        elif voice is None and is_labelled and not index and (label := _LABEL.match(line)):
            voice, line = label.groups()
        name, last = voice or name, records[-1] if records else {}
        is_cut_off = index or not last.get("content", ".").endswith((".", "!", "?"))
        if name is not None and last.get("name") == name and is_cut_off:
            last["content"] += f" {line}"
        else:
            records.append(narration(line) if name is None else speech(name, line))
    return in_meeting(records, cast)


def _cues(text: str, kind: str) -> list[str]:
    import webvtt

    lines = [line.strip() for line in text.strip().split("\n")]
    try:
        found = webvtt.WebVTT.from_buffer(lines, kind, strict=True)
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise SallyanneError(f"The captions are damaged ({error}). Correct them.") from None
    return [caption.raw_text for caption in found.captions]


def _voices(cue: str) -> Iterator[tuple[str | None, str]]:
    """Each line of a cue, with the name in its voice tag."""
    pieces = [None, *_VOICE.split(cue)]
    for voice, text in zip(pieces[::2], pieces[1::2], strict=True):
        for line in html.unescape(_TAG.sub("", text or "")).split("\n"):
            if line := _NEW_VOICE.sub("", tidy(line)):
                yield voice and tidy(html.unescape(voice)), line


def zoom_chat(text: str, cast: Collection[str]) -> list[Record] | None:
    if not any(_ZOOM.fullmatch(tidy(line)) for line in text[:1000].strip().split("\n")[:3]):
        return None
    records = list[Record]()
    for line in map(tidy, text.split("\n")):
        if found := _ZOOM.fullmatch(line):
            records.append(speech(found["name"], found["words"] or ""))
            if found["to"] and not found["to"].lower().startswith(("everyone", "all ")):
                records[-1]["to"] = [found["to"]]
        elif change := _notice(re.sub(rf"^{_TIME} ", "", line), None):
            records.append(change)
        elif records and "content" in records[-1]:
            records[-1]["content"] = f"{records[-1]['content']} {line}".strip()
    records = in_meeting(records, cast)
    for record in records:  # A direct message is sent only between people in the meeting.
        if "to" in record:
            record["set"] = {"joins": [record["name"], *record["to"]]}
    return records


def headed(text: str, cast: Collection[str]) -> list[Record] | None:
    """A name and a time above each turn: Otter, Teams, Discord's text export, pasted Slack."""
    opening = [line.strip() for line in text[:20_000].split("\n") if line.strip()]
    counts = {form: sum(map(bool, map(form.fullmatch, opening))) for form in _HEADINGS}
    form = max(counts, key=counts.__getitem__)
    if counts[form] < max(2, len(opening) / 20) or not any(map(form.fullmatch, opening[:15])):
        return None
    records, name, is_open = list[Record](), None, False
    for line in filter(None, map(str.strip, text.split("\n"))):
        if heading := form.fullmatch(line):
            name, is_open = heading["name"], False
        elif change := _notice(tidy(line), name):
            records.append(change)
            is_open = False
        elif name is None or _FOOTER.fullmatch(line) or re.fullmatch(_TIME, line):
            continue  # A summary above the first turn would tell everyone everything.
        elif is_open:
            records[-1]["content"] += f" {line}"
        else:
            records.append(speech(name, line))
            is_open = True
    return in_meeting(records, cast)


def _notice(line: str, speaker: str | None) -> Record | None:
    """ "Ann left the meeting", or under her name "left #general"."""
    found = _NOTICE.fullmatch(line)
    if found is None or not (found["who"] or speaker):
        return None
    if not all(map(is_name, listed_in(found["who"] or ""))):
        return None
    names = listed_in(found["who"]) if found["who"] else [speaker or ""]
    return notice(joins=names) if found["joins"] else notice(leaves=names)
