"""Play a story's steps in order, and record what each one changes and shows, and to whom."""

from dataclasses import replace

from sallyanne.minds.attention import Attention, ExitOrder
from sallyanne.minds.events import (
    LOCKED,
    OPEN,
    SEE_THROUGH,
    Arrive,
    Aside,
    Believe,
    Claim,
    Event,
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
    Key,
    Report,
    Setting,
    Spot,
    Sticker,
    Valuation,
    key_of,
    shared_spot,
)
from sallyanne.minds.rules import Rules
from sallyanne.minds.staging import Staging, Step
from sallyanne.minds.starts import Starts
from sallyanne.minds.witnesses import EVERYONE, Cast, DisputedMoment, Moment, People, Slip


def track(staging: Staging, rules: Rules) -> History:
    """The history of a staged story."""
    tracker = Tracker(rules)
    tracker.follow(staging)
    return tracker.history


class Tracker:
    def __init__(self, rules: Rules) -> None:
        self.history = History(Cast(()), rules)
        self._bits = self.history.cast.bits
        self.present = self.history.present
        self._asleep: People = 0
        self._unnamed: People = 0
        """People who turn out to be there, but whom the story has not mentioned yet."""
        self._exits = ExitOrder()
        self._attention = Attention()
        self._starts = Starts()

    def follow(self, staging: Staging) -> None:
        """Play the steps that have been staged since the last call."""
        if len(staging.people) > len(self._bits):
            self.history.cast.extend(staging.people)
        for step in staging.steps():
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
                    self._exits = ExitOrder()
                is_news = not self.present[room] & person
                self.present[room] |= person
                if self._attention.slips:
                    self._attention.forget(room, person)
                if step.cause is None and action.secret and history.rules.roll_call:
                    self._attention.hide(room, person)
                elif is_news and step.cause is not None:
                    self._cross(step, step.cause, person, leaves=False)
                if action.person not in history.stays and getattr(action, "how", "") == "is":
                    self._starts.found[room] |= person
                moment = self._moment(step)
                self._settle(action.person, spot := shared_spot(room, True), moment)
                history.surveyed[spot].append(moment)
            case Leave():
                moment = self._moment(step)
                self.present[room] &= ~person
                if step.cause is not None:
                    self._cross(step, step.cause, person, leaves=True)
                if self._attention.slips:
                    self._attention.forget(room, person)
                self._settle(action.person, None, moment)
                if self._carries(action.person):
                    history.news.append(moment)
                if isinstance(step.cause, Leave):
                    if room != self._exits.room:
                        self._exits = ExitOrder(room)
                    self._exits.leave(person)
            case Take(name, thing):
                self._starts.change((thing, None), history)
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
                self._report(Report(moment.time, content, None, source="statement"))
            case Fact():
                self._set_value(step, action)
            case Sign(content, doubted_by):
                history.news.append(moment := self._moment(step))
                self._report(Report(moment.time, content, None, 0, doubted_by, "sign"))
            case Sleep():
                self._moment(step)
                self._asleep |= person
                history.naps[action.person].append(history.end)
            case Aside():
                self._moment(step)
            case _:
                raise TypeError(f"{action!r} is not one of the kinds in sallyanne.events")

    def _moment(self, step: Step, audience: People | None = None, without: People = 0) -> Moment:
        """With no `audience`, it happens before the room."""
        people = self.present[step.room] if audience is None else audience
        if self._asleep or without:
            people &= ~(self._asleep | without)
        moments, cause = self.history.moments, step.cause
        time, line = len(moments), step.line
        # An earlier moment's time is the same number, and sharing it saves memory.
        moment = Moment(time, moments[line].time if line < time else line, people)
        action = step.action
        if type(action) is Believe:
            moment = DisputedMoment(time, moment.line, self._bits[action.person], apparent=0)
        elif cause is not None and (
            cause.secret or cause.distracted or cause.onlookers or cause.witnesses is not None
        ):
            moment = self._rewitnessed(moment, action, cause)
        if self._attention.slips or (cause is not None and cause.noticed):
            moment = self._with_slips(moment, step, before_the_room=audience is None)
        moments.append(moment)
        if (person := action.person if type(action) is Move else actor(action)) is not None:
            self.history.shown[person].append(moment)
        return moment

    def _rewitnessed(self, moment: Moment, action: Event, cause: Event) -> Moment:
        group, people = self.history.cast.group, moment.witnesses
        secret = group(cause.secret)
        if cause.witnesses is not None:
            people = group(cause.witnesses) | self._bits.get(getattr(cause, "person", ""), 0)
        elif isinstance(action, Arrive | Leave) and action.person in cause.secret:
            people = 0
        people |= group(cause.onlookers)
        moment.witnesses = (people | secret) & ~group(cause.distracted)
        if (apparent := people & ~secret) == moment.witnesses:
            return moment
        return DisputedMoment(moment.time, moment.line, moment.witnesses, apparent=apparent)

    def _with_slips(self, moment: Moment, step: Step, *, before_the_room: bool) -> Moment:
        action, cause, bits = step.action, step.cause or Event(), self._bits
        if step.cause is not None and not isinstance(action, Believe):
            dealt_with = getattr(action, "container", None), *getattr(action, "to", ())
            for name in (getattr(action, "person", None), *dealt_with):
                self._attention.show(bits.get(name or "", 0), moment.witnesses)
        slips: tuple[Slip, ...] = ()
        if before_the_room and cause.witnesses is None:
            slips = self._attention.slips.get(step.room, ())
        for observer, name in cause.noticed:
            slips += (Slip(bits[observer], bits[name], moment.witnesses & bits[name] > 0, 0, True),)
        if not slips:
            return moment
        return DisputedMoment(
            moment.time, moment.line, moment.witnesses, None, moment.apparent, slips
        )

    def _cross(self, step: Step, cause: Event, person: People, *, leaves: bool) -> None:
        """Someone comes in or goes out, and those in the room who miss it are none the wiser."""
        is_unusual = cause.secret or cause.distracted or self._attention.slips
        if not (is_unusual and self.history.rules.lasting):
            return
        group, there = self.history.cast.group, self.present[step.room] & ~person
        secret, missing = group(cause.secret), group(cause.distracted)
        known_to = group(observer for observer, name in cause.noticed if name in cause.distracted)
        if secret & person and cause.witnesses is None:
            missing, known_to = missing | ~(secret | group(cause.onlookers)), EVERYONE
        elif secret & missing:
            known_to = EVERYONE
        self._attention.cross(step.room, Slip(there & missing, person, leaves, known_to))

    def _carries(self, person: str) -> bool:
        history = self.history
        if person not in history.ever_in:
            return False
        spots = (history.spot(thing, history.end) for thing in history.ever_in[person])
        return Spot(person, False, True) in spots

    def _put(self, step: Step, action: Place | Move) -> None:
        spot = self.history.spot_of(action, step.room)
        if isinstance(action, Move):
            if self._starts.open:
                self._starts.change((action.thing, None), self.history)
            return self._relocate(action.thing, spot, self._moment(step))
        hidden = self._unnamed and not self.history.shows(spot, self.history.end)
        moment = self._moment(step, without=self._unnamed if hidden else 0)
        if action.thing not in self.history.stays and not spot.is_room:
            self._begin((action.thing, None), step, moment)
        self._relocate(action.thing, spot, moment)

    def _begin(self, key: Key, step: Step, moment: Moment) -> None:
        cause = step.cause or Event()
        if self.history.rules.known_start and cause.witnesses is None:
            unnamed = self.present[step.room] & self._unnamed
            unusual = self.history.cast.group(cause.secret + cause.distracted)
            self._starts.begin(key, moment, step.room, unnamed, unusual)

    def _relocate(self, thing: str, spot: Spot, moment: Moment) -> None:
        if self._settle(thing, spot, moment):
            self.history.news.append(moment)
            self.history.ever_in[spot.name][thing] = None
        self._show(thing, moment)

    def _settle(self, name: str, spot: Spot | None, moment: Moment) -> bool:
        stays = self.history.stays[name]
        moved = not stays or stays[-1].spot != spot
        if moved:
            moment.spot = spot
            stays.append(moment)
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
        if action.state == OPEN and action.value and history.state(key[0], LOCKED, moment.time):
            self._set_state(SetState(action.thing, LOCKED, False), moment)
        if history.state(*key, moment.time) != action.value:
            history.settings[key].append(Setting(moment.time, action.value))
            history.news.append(moment)
        history.noticed[key].append(moment)
        if action.state in SEE_THROUGH:
            self._show(action.thing, moment)
        elif action.person is not None:
            history.handled[action.thing].append(moment)

    def _set_value(self, step: Step, fact: Fact) -> None:
        history, topic = self.history, fact.topic
        if fact.person is not None:
            moment = self._moment(step, self._bits[fact.person] if step.room is None else None)
        else:
            moment = self._moment(step, without=self._unnamed)
        if topic not in history.values and fact.person is None:
            self._begin((topic, VALUE), step, moment)
        elif fact.value != history.value(topic, moment.time):
            self._starts.change((topic, VALUE), history)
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
        content, denies = claim.content, claim.denies
        if denies and isinstance(content, SetState):
            content, denies = replace(content, value=not content.value), False
        if content is not None:
            doubters = 0
            if self.history.rules.trust == "later-leaver":
                doubters = self._exits.doubters(speaker, self.present[self._exits.room])
            told = content, claim.person, doubters, claim.doubted_by
            self._report(Report(moment.time, *told, denies=denies))

    def _report(self, report: Report) -> None:
        content = report.content
        log = self.history.denials if report.denies else self.history.reports
        log[key_of(content)].append(report)
        if isinstance(content, Fact):
            self.history.topics[content.topic][content.value] = None
        if isinstance(content, Place) and (place := content.container or content.room):
            self.history.ever_in[place][content.thing] = None
            if content.room:
                self.history.rooms_spoken_of[content.room] = None
            if content.room and not report.denies:
                self.history.room_reports[content.thing].append(report)
