"""Time travel: a chain's belief is what it learned at the latest moment that it covers."""

from collections.abc import Callable, Iterator
from typing import Generic, Literal, NamedTuple, TypeVar

from sallyanne.minds.events import LOCKED, OPEN, Content, Fact, Place, SetState
from sallyanne.minds.history import (
    VALUE,
    History,
    Key,
    Report,
    Spot,
    between,
    current,
    key_of,
    spans,
)
from sallyanne.minds.sight import last_seen, last_seen_while, last_survey
from sallyanne.minds.witnesses import Chain, Moment, time_of

Source = Literal["reality", "sight", "claim", "sign", "statement", "label", "nothing"]
Trust = Callable[["Mind", Report], bool]
Value = TypeVar("Value", covariant=True)


class Belief(NamedTuple, Generic[Value]):
    """A value and where it comes from. None at a real time means that the old one was refuted."""

    value: Value | None = None
    time: int = -1
    source: Source = "nothing"


_NO_SPOT: Belief[Spot] = Belief()


class Mind:
    """The world as one chain takes it to be at one time. The empty chain's is the real world.

    `accepts` says which claims it believes. With None, it goes by sight alone.
    """

    def __init__(
        self, history: History, people: tuple[str, ...], now: int, accepts: Trust | None
    ) -> None:
        self.history = history
        self.chain = Chain(history.cast, people)
        self.people = self.chain.people
        self.now = now
        self._accepts = accepts
        self._sightings: dict[str, Moment | None] = {}
        self.own_words: dict[Key, set[int]] = {}
        """Where `trust` keeps what it has worked out for this mind."""

    def of(self, people: tuple[str, ...], now: int) -> "Mind":
        """Another mind in the same story."""
        return Mind(self.history, people, now, self._accepts)

    def at(self, time: int) -> "Mind":
        return self.of(self.people, time)

    def eyes(self, time: int) -> "Mind":
        """The same chain, going by sight alone."""
        return Mind(self.history, self.people, time, None)

    def holder(self, name: str) -> Belief[Spot]:
        """The first link of the path. Only news of a room alone could overrule it."""
        has_news = self.people and (name in self.history.handled or self.history.reports)
        return self.path(name)[0] if has_news else self.spot(name)

    def path(self, name: str) -> list[Belief[Spot]]:
        """What holds a thing, innermost first. The last link is its room, or has no value."""
        links = [self.spot(name)]
        names = [name]
        while (spot := links[-1].value) and not spot.is_room:
            # Being told things can leave someone with two boxes, each inside the other.
            links.append(Belief() if spot.name in names else self.spot(spot.name))
            names.append(spot.name)
        if not self.people or not (self.history.handled or self.history.reports):
            return links
        for depth in reversed(range(len(names))):
            # Hearing of a container that one has never come across leaves the room as it was.
            since = -1 if links[-1].time < 0 else max(link.time for link in links[depth:])
            room = self._room_alone(names[depth], since)
            if room.time >= max(since, 0):
                contradicted = room.value and links[-1].value not in (None, room.value)
                links[depth if contradicted else -1 :] = [room]
        return links

    def state(self, name: str, state: str) -> Belief[bool]:
        history = self.history
        if not self.people:
            setting = current(history.settings.get((name, state)), self.now)
            return Belief(setting.value, setting.time, "reality") if setting else Belief()
        moment = self.chain.latest(history.noticed.get((name, state)), 0, self.now)
        seen = None
        if history.is_visible(state):
            seen = self._last_seen(name)
        elif state == LOCKED:  # A lock does not show, unless the thing stands open.
            seen = last_seen_while(history, self.chain, name, OPEN, 0, self.now)
        if seen and (moment is None or seen.time > moment.time):
            moment = seen
        belief: Belief[bool] = Belief()
        if moment and (value := history.state(name, state, moment.time)) is not None:
            belief = Belief(value, moment.time, "sight")
        if report := self._latest_report(name, state, belief.time):
            assert isinstance(report.content, SetState)
            return Belief(report.content.value, report.time, report.source)
        return belief

    def value(self, topic: str) -> Belief[str]:
        history = self.history
        if not self.people:
            real = current(history.values.get(topic), self.now)
            return Belief(real.value, real.time, "reality") if real else Belief()
        belief: Belief[str] = Belief()
        if moment := self.chain.latest(history.noticed.get((topic, VALUE)), 0, self.now):
            belief = Belief(history.value(topic, moment.time), moment.time, "sight")
        if report := self._latest_report(topic, VALUE, belief.time):
            assert isinstance(report.content, Fact)
            belief = Belief(report.content.value, report.time, report.source)
        for denial in self.denials((topic, VALUE), belief.time):
            if belief.value and getattr(denial.content, "value", None) == belief.value:
                return Belief(None, denial.time, denial.source)
        news = self.chain.latest(history.outdated.get(topic), belief.time + 1, self.now)
        if news and belief.value != history.value(topic, news.time):
            return Belief(None, news.time, "sight")
        return belief

    def contents(self, spot: Spot, *, people: bool = False) -> Belief[tuple[str, ...]]:
        """The things, or else the people, that are directly at a spot."""
        history, cast = self.history, self.history.cast.bits
        names = cast if people else [n for n in history.ever_in.get(spot.name, ()) if n not in cast]
        links = {name: self.holder(name) for name in names}
        if there := {name: link for name, link in links.items() if link.value == spot}:
            latest = max(there.values(), key=time_of)
            times = [link.time for name, link in there.items() if self._said_to_fill(name, link)]
            since = max(times, default=-1)
            kept = tuple(name for name, link in there.items() if link.time >= since)
            return Belief(kept, latest.time, latest.source)
        emptied = [link.time for name, link in links.items() if self._knew_it_at(name, spot)]
        if not self.people:
            return Belief((), max(emptied), "reality") if emptied else Belief()
        if survey := last_survey(history, self.chain, spot, 0, self.now):
            emptied.append(survey.time)
        if emptied:
            return Belief((), max(emptied), "sight")
        says, time, source = self.label(spot.name)
        return Belief() if says is None else Belief((says,), time, source)

    def label(self, container: str) -> Belief[str]:
        labels = self.history.labels.get(container)
        if not self.people:
            label = current(labels, self.now)
            return Belief(label.says, label.time, "reality") if label else Belief()
        seen = self._last_seen(container)
        if seen is None or (label := current(labels, seen.time)) is None:
            return Belief()
        is_legible = not any(person in label.illegible_to for person in self.people)
        return Belief(label.says, seen.time, "label") if is_legible else Belief()

    def _last_seen(self, name: str) -> Moment | None:
        if name not in self._sightings:
            self._sightings[name] = last_seen(self.history, self.chain, name, 0, self.now)
        return self._sightings[name]

    def _said_to_fill(self, name: str, link: Belief[Spot]) -> bool:
        reports = between(self.history.reports.get((name, None), ()), link.time, link.time)
        return any(isinstance(report.content, Place) and report.content.only for report in reports)

    def _knew_it_at(self, name: str, spot: Spot) -> bool:
        return any(
            not self.people or last_seen(self.history, self.chain, name, first, last)
            for stay, first, last in spans(self.history.stays.get(name, ()), 0, self.now)
            if stay.spot == spot
        )

    def spot(self, name: str) -> Belief[Spot]:
        """What directly holds something, leaving aside any news of its room alone."""
        history = self.history
        if not self.people:
            stay = current(history.stays.get(name), self.now)
            return Belief(stay.spot, stay.time, "reality") if stay else Belief()
        seen = self._last_seen(name)
        belief = Belief(history.spot(name, seen.time), seen.time, "sight") if seen else _NO_SPOT
        if (name, None) in history.reports:
            # A thing that is said to be in a room may be in anything there. A person is just there.
            needs = None if name in history.cast.bits else "container"
            if report := self._latest_report(name, None, belief.time, needs):
                belief = Belief(self._claimed_spot(report), report.time, report.source)
        return self._unless_found_empty(name, self._unless_denied(name, belief))

    def last_survey(self, spot: Spot, name: str, since: int = 0) -> Moment | None:
        """When the chain last saw whether this thing or person was at a spot."""
        person = self.history.cast.bits.get(name, 0)
        return last_survey(self.history, self.chain, spot, since, self.now, person)

    def has_seen(self, content: Content) -> bool:
        """Whether the chain has ever seen for itself what this tells of."""
        name, state = key_of(content)
        log = self.history.handled.get(name) if state is None else None
        if self.chain.latest(log or self.history.noticed.get((name, state)), 0, self.now):
            return True
        return (state is None or self.history.is_visible(state)) and bool(self._last_seen(name))

    def denials(self, key: Key, since: int) -> Iterator[Report]:
        """Those after `since` that the chain accepts, earliest first."""
        if (accepts := self._accepts) and self.people and key in self.history.denials:
            for denial in between(self.history.denials[key], since + 1, self.now):
                if self.chain.covers(self.history.moments[denial.time]) and accepts(self, denial):
                    yield denial

    def _unless_denied(self, name: str, belief: Belief[Spot]) -> Belief[Spot]:
        if (spot := belief.value) is None or not self.history.denials:
            return belief
        for denial in self.denials((name, None), belief.time):
            assert isinstance(denial.content, Place)
            outer = [] if spot.is_room else self.at(denial.time - 1).path(spot.name)
            if self.history.spot_of(denial.content) in (spot, *(link.value for link in outer)):
                return Belief(None, denial.time, denial.source)
        return belief

    def _room_alone(self, name: str, since: int) -> Belief[Spot]:
        """The latest news of a thing's own room from `since` on, whatever it is in."""
        history = self.history
        if name in history.cast.bits:
            return Belief()
        moment = self.chain.latest(history.handled.get(name), since, self.now)
        if since < 0 and (seen := self._last_seen(name)):
            moment = max(seen, moment or seen, key=time_of)
        belief: Belief[Spot] = Belief()
        if moment:
            room = history.room(name, moment.time)
            belief = Belief(None if room is None else Spot(room, True), moment.time, "sight")
        if report := self._latest_report(name, None, max(since - 1, belief.time), "room"):
            assert isinstance(report.content, Place) and report.content.room
            belief = Belief(Spot(report.content.room, True), report.time, report.source)
        belief = self._unless_denied(name, belief)
        return self._unless_found_empty(name, belief) if history.rules.see_inside else belief

    def _unless_found_empty(self, name: str, belief: Belief[Spot]) -> Belief[Spot]:
        # Had a later look at the spot shown the thing, that sighting would be the belief.
        if belief.value is None:
            return belief
        look = self.last_survey(belief.value, name, belief.time + 1)
        return Belief(None, look.time, "sight") if look else belief

    def _claimed_spot(self, report: Report) -> Spot:
        """To hear that the key is in the chest is no news to those who saw its tin go in there."""
        assert isinstance(report.content, Place)
        claimed = self.history.spot_of(report.content)
        eyes = self.eyes(report.time)
        seen = [link.value for link in eyes.path(report.content.thing) if link.value]
        return seen[0] if claimed in seen else claimed

    def _latest_report(
        self, name: str, state: str | None, since: int, needs: str | None = None
    ) -> Report | None:
        """The last report after `since` that the chain accepts, of those that give that field."""
        history, accepts = self.history, self._accepts
        reports = (
            history.room_reports.get(name)
            if needs == "room"
            else history.reports.get((name, state))
        )
        if not reports or accepts is None:
            return None
        for report, _, _ in spans(reports, since + 1, self.now):
            if report.time <= since:
                break
            is_covered = self.chain.covers(self.history.moments[report.time])
            if (
                is_covered
                and (not needs or getattr(report.content, needs))
                and accepts(self, report)
            ):
                return report
        return None

    def agrees(self, content: Content) -> Belief[bool]:
        """Whether the chain takes something to be so."""
        if isinstance(content, Fact):
            held, time, source = self.value(content.topic)
            is_open = held is None or content.value is None
            return Belief(None if is_open else held == content.value, time, source)
        if isinstance(content, SetState):
            state = self.state(content.thing, content.state)
            value = None if state.value is None else state.value == content.value
            return Belief(value, state.time, state.source)
        links = self.path(content.thing)
        spot = self.history.spot_of(content)
        for depth, link in enumerate(links):
            if link.value == spot:
                latest = max(links[: depth + 1], key=time_of)
                return Belief(True, latest.time, latest.source)
        link = links[0] if content.container else max(links, key=time_of)
        if links[0 if content.container else -1].value is None:
            return Belief(None, link.time, link.source)
        return Belief(False, link.time, link.source)
