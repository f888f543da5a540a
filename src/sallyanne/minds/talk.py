"""Who said what to whom, and which of it was a lie: a claim against the speaker's own belief."""

from collections.abc import Iterator
from typing import NamedTuple

from sallyanne.minds.beliefs import Mind
from sallyanne.minds.events import Place, SetState
from sallyanne.minds.facts import believe, is_same, keys_of
from sallyanne.minds.history import History, Report, between
from sallyanne.minds.questions import Contents, Fact, Not, Proposition
from sallyanne.minds.witnesses import Chain, time_of


class Telling(NamedTuple):
    line: int
    speaker: str
    hearers: tuple[str, ...]
    """Those whom it openly reached. An eavesdropper is told nothing."""


def tellings(observer: Mind, fact: Fact | None, *, only_lies: bool) -> Iterator[Telling]:
    """The claims on a fact, or on any, that the observer knows of, in order."""
    history = observer.history
    keys = {*history.reports, *history.denials} if fact is None else keys_of(history, fact)
    logs = (log.get(key, ()) for key in keys for log in (history.reports, history.denials))
    for report in sorted((r for log in logs for r in between(log, 0, observer.now)), key=time_of):
        moment, speaker = history.moments[report.time], report.speaker
        if speaker is None or not observer.chain.covers(moment):
            continue
        if not _is_on(history, report, fact, exactly=not only_lies):
            continue
        if not only_lies or _is_lie(observer, report, speaker):
            hearers = tuple(
                name
                for name in history.cast.names(moment.apparent)
                if name != speaker and Chain(history.cast, (*observer.people, name)).covers(moment)
            )
            yield Telling(moment.line, speaker, hearers)


def _is_on(history: History, report: Report, fact: Fact | None, *, exactly: bool) -> bool:
    """To lie about something is to speak of it at all. To tell it is to say just that."""
    content = report.content
    if isinstance(fact, Contents):
        return isinstance(content, Place) and fact.thing in (content.container, content.room)
    if not exactly or fact is None:
        return True
    if not isinstance(fact, Proposition):
        return not report.denies
    if not isinstance(fact, Not):
        return not report.denies and is_same(history, content, fact)
    is_denial = report.denies or isinstance(content, SetState)
    return is_denial and is_same(history, content, fact.content) == report.denies


def _is_lie(observer: Mind, report: Report, speaker: str) -> bool:
    """An observer who takes the speaker at their word sees no lie."""
    mind, content = observer.of((*observer.people, speaker), report.time), report.content
    if mind.people == (speaker,) and speaker in report.doubted_by:
        return True
    if isinstance(content, Place) and content.container and not mind.spot(content.thing).value:
        # Knowing only its room, or what else is there, is no reason to think that it is not there.
        looked = mind.last_survey(mind.history.spot_of(content), content.thing)
        return bool(looked) and not report.denies
    return believe(mind, content).value is report.denies
