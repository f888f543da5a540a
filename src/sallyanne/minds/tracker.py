"""Play a story's steps in order, and record what each one changes and shows, and to whom."""

from sallyanne.minds.events import (
    SEE_THROUGH,
    Arrive,
    Aside,
    Believe,
    Claim,
    Fact,
    Label,
    Leave,
    Look,
    Move,
    Place,
    SetState,
    Sign,
    Sleep,
    Take,
    Wake,
    actor,
)
from sallyanne.minds.history import (
    VALUE,
    History,
    Report,
    Setting,
    Spot,
    Stay,
    Sticker,
    Valuation,
    key_of,
    shared_spot,
)
from sallyanne.minds.rules import Rules
from sallyanne.minds.staging import Staging, Step
from sallyanne.minds.witnesses import EVERYONE, Cast, Moment, People


def track(staging: Staging, rules: Rules) -> History:
    """The history of a staged story."""
    tracker = Tracker(rules)
    tracker.follow(staging)
    return tracker.history


class _ExitOrder:
    """The order in which people walked out of the latest scene."""

    def __init__(self, room: str | None = None) -> None:
        self.room = room
        self.gone: People = 0
        self._gone_before: dict[People, People] = {}

    def leave(self, person: People) -> None:
        self._gone_before[person] = self.gone & ~person
        self.gone |= person

    def doubters(self, speaker: People, still_there: People) -> People:
        earlier = self.gone if speaker & still_there else self._gone_before.get(speaker, 0)
        return self.gone & ~earlier | still_there


class Tracker:
    def __init__(self, rules: Rules) -> None:
        self.history = History(Cast(()), rules)
        self.steps: list[Step] = []
        """One for each moment of the history."""
        self._bits = self.history.cast.bits
        self.present = self.history.present
        self._asleep: People = 0
        self._unnamed: People = 0
        """People who turn out to be there, but whom the story has not mentioned yet."""
        self._exits = _ExitOrder()

    def follow(self, staging: Staging) -> None:
        """Play the steps that have been staged since the last call."""
        if len(staging.people) > len(self._bits):
            self.history.cast.extend(staging.people)
        for step in staging.steps():
            self.steps.append(step)
            self._play(step)

    def _play(self, step: Step) -> None:
        action, room, history = step.action, step.room, self.history
        person = self._bits.get(getattr(action, "person", ""), 0)
        if step.cause is None:
            self._unnamed |= person
        elif self._unnamed:
            stays = self._bits[step.cause.person] if isinstance(step.cause, Arrive) else 0
            self._unnamed &= ~(person | stays)
        if self._asleep & person and not isinstance(action, Believe):
            self._asleep &= ~person  # Whoever acts is awake.

        match action:
            case Move() | Place():
                self._put(step, action)
            case Arrive() | Wake():
                assert room is not None
                if room == self._exits.room and not self.present[room]:
                    self._exits = _ExitOrder()
                self.present[room] |= person
                moment = self._moment(step)
                self._settle(action.person, spot := shared_spot(room, True), moment)
                history.surveyed[spot].append(moment)
            case Leave():
                moment = self._moment(step)
                self.present[room] &= ~person
                self._settle(action.person, None, moment)
                if self._carries(action.person):
                    history.news.append(moment)
                if isinstance(step.cause, Leave):
                    if room != self._exits.room:
                        self._exits = _ExitOrder(room)
                    self._exits.leave(person)
            case Take(name, thing):
                self._relocate(thing, shared_spot(name, False, True), self._moment(step))
            case Look(_, thing, inside):
                moment = self._moment(step)
                self._show(thing, moment)
                if inside:
                    history.surveyed[shared_spot(thing)].append(moment)
            case SetState():
                self._set_state(action, self._moment(step))
            case Label(container, says, illegible_to):
                moment = self._moment(step)
                history.labels[container].append(Sticker(moment.time, says, illegible_to))
                self._show(container, moment)
            case Claim():
                self._claim(step, action, person)
            case Believe(_, content):
                moment = self._moment(step, person)
                moment.witnesses, moment.apparent = person, 0
                self._report(Report(moment.time, content, None, source="statement"))
            case Fact():
                self._set_value(action, self._moment(step, self.present[room] & ~self._unnamed))
            case Sign(content, doubted_by):
                history.news.append(moment := self._moment(step))
                self._report(Report(moment.time, content, None, 0, doubted_by, "sign"))
            case Sleep():
                self._moment(step)
                self._asleep |= person
            case Aside():
                self._moment(step)
            case _:
                raise TypeError(f"{action!r} is not one of the kinds in sallyanne.events")

    def _moment(self, step: Step, audience: People | None = None) -> Moment:
        people = self.present[step.room] if audience is None else audience
        if self._asleep:
            people &= ~self._asleep
        moments, cause, group = self.history.moments, step.cause, self.history.cast.group
        if cause is not None and cause.witnesses is not None:
            people = group(cause.witnesses) | self._bits.get(getattr(cause, "person", ""), 0)
        moment = Moment(len(moments), step.line, people, people)
        if cause is not None and (cause.secret or cause.distracted or cause.onlookers):
            people |= group(cause.onlookers)
            secret = group(cause.secret)
            moment.witnesses = (people | secret) & ~group(cause.distracted)
            moment.apparent = people & ~secret
        moments.append(moment)
        if (person := actor(step.action)) is not None:
            self.history.shown[person].append(moment)
        return moment

    def _carries(self, person: str) -> bool:
        history = self.history
        if person not in history.ever_in:
            return False
        spots = (history.spot(thing, history.end) for thing in history.ever_in[person])
        return Spot(person, False, True) in spots

    def _put(self, step: Step, action: Place | Move) -> None:
        spot = self.history.spot_of(action, step.room)
        audience = self.present[step.room]
        hidden = self._unnamed and not self.history.shows(spot, self.history.end)
        if hidden and isinstance(action, Place):
            audience &= ~self._unnamed
        self._relocate(action.thing, spot, self._moment(step, audience))

    def _relocate(self, thing: str, spot: Spot, moment: Moment) -> None:
        if self._settle(thing, spot, moment):
            self.history.news.append(moment)
            self.history.ever_in[spot.name][thing] = None
        self._show(thing, moment)

    def _settle(self, name: str, spot: Spot | None, moment: Moment) -> bool:
        stays = self.history.stays[name]
        moved = not stays or stays[-1].spot != spot
        if moved:
            stays.append(Stay(moment.time, spot))
        return moved

    def _show(self, thing: str, moment: Moment) -> None:
        """To see a thing is to see all that it lies in."""
        while True:
            self.history.shown[thing].append(moment)
            spot = self.history.stays[thing][-1].spot
            if spot is None or spot.is_room:
                return
            thing = spot.name

    def _set_state(self, action: SetState, moment: Moment) -> None:
        history, key = self.history, (action.thing, action.state)
        if history.state(*key, moment.time) != action.value:
            history.settings[key].append(Setting(moment.time, action.value))
            history.news.append(moment)
        history.noticed[key].append(moment)
        if action.state in SEE_THROUGH:
            self._show(action.thing, moment)
        elif action.person is not None:
            history.handled[action.thing].append(moment)

    def _set_value(self, fact: Fact, moment: Moment) -> None:
        history, topic = self.history, fact.topic
        history.topics[topic][fact.value] = None
        values = history.values[topic]
        may_be_news = fact.value is None and fact.person is None and len(values) > 1
        if may_be_news and moment.witnesses & ~history.moments[values[-1].time].witnesses:
            return history.outdated[topic].append(moment)
        if not values or values[-1].value != fact.value:
            values.append(Valuation(moment.time, fact.value))
            history.news.append(moment)
        history.noticed[topic, VALUE].append(moment)

    def _claim(self, step: Step, claim: Claim, speaker: People) -> None:
        audience = None
        if claim.to:
            audience = speaker | self.history.cast.group(claim.to)
        elif self.history.rules.broadcast:
            audience = EVERYONE
        moment = self._moment(step, audience)
        self.history.news.append(moment)
        if claim.content is not None:
            doubters = self._exits.doubters(speaker, self.present[self._exits.room])
            self._report(
                Report(moment.time, claim.content, claim.person, doubters, claim.doubted_by)
            )

    def _report(self, report: Report) -> None:
        content = report.content
        self.history.reports[key_of(content)].append(report)
        if isinstance(content, Fact):
            self.history.topics[content.topic][content.value] = None
        if isinstance(content, Place) and (place := content.container or content.room):
            self.history.ever_in[place][content.thing] = None
            if content.room:
                self.history.rooms_spoken_of[content.room] = None
                self.history.room_reports[content.thing].append(report)
