"""Prose leaves more unsaid than a benchmark does, so some answers are less strict than the
tracker's. One that rests on an assumption says so in a note."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sallyanne.english.words import is_room
from sallyanne.minds.events import Arrive, Look, Move, Place, Wake, handled
from sallyanne.minds.findings import Finding, find
from sallyanne.minds.history import History
from sallyanne.minds.questions import AfterLine, Beginning, Contents, Labelled, Question, Where

if TYPE_CHECKING:
    from sallyanne.prose.reader import ProseReader


def as_meant(
    history: History, prose: "ProseReader", question: Question, found: Finding, notes: list[str]
) -> Finding:
    if not isinstance(question.fact, Where | Contents):
        return found
    case = _Case(history, prose, question, question.fact.thing, found, notes)
    rules: tuple[Callable[[], Finding | None], ...]
    if question.asks != "value":
        rules = (case.told_is_known,)
    elif isinstance(question.fact, Contents):
        rules = (case.hearsay, case.label, case.glance)
    elif question.fact.level == "room":
        rules = (case.room_as_place,)
    else:
        rules = (case.hearsay, case.portion, case.first_container, case.glance, case.first_place)
    return next(filter(None, (rule() for rule in rules)), found)


@dataclass
class _Case:
    """Each rule gives another finding, or None if it does not apply."""

    history: History
    prose: "ProseReader"
    question: Question
    thing: str
    found: Finding
    notes: list[str]

    def told_is_known(self) -> Finding | None:
        """In talk alone there is no reality to be right about."""
        question, history = self.question, self.history
        is_hearsay = (self.thing, None) in history.reports and not self.prose.scene.has_seen(
            self.thing
        )
        if not (is_hearsay and isinstance(question.fact, Where)) or question.asks == "errs":
            return None
        self.notes.append(
            f"The story never shows the {self.thing}, so to have been told is to know."
        )
        if question.asks.startswith("who"):
            chains = {name: (*question.chain, name) for name in history.cast.bits}
            return Finding(
                tuple(name for name in chains if self._ask(chain=chains[name], asks="value"))
            )
        belief = find(history, replace(question, asks="value"))
        return belief._replace(value=belief.value is not None)

    def hearsay(self) -> Finding | None:
        """What has been said of a thing that the story never shows, unless people disagree."""
        history, is_contents = self.history, isinstance(self.question.fact, Contents)
        if self.found.value is not None or self.question.chain or self.question.when:
            return None
        things = history.ever_in.get(self.thing, ()) if is_contents else [self.thing]
        reports = [
            report for thing in things for report in history.reports.get((thing, None), ())[-50:]
        ]
        latest = {report.speaker: report for report in reports if report.speaker}.values()
        said = {
            (c.thing, c.container or c.room) for r in latest if isinstance(c := r.content, Place)
        }
        if len(said) != 1 or self.prose.scene.has_seen((fact := said.pop())[0]):
            return None
        line = history.moments[max(report.time for report in latest)].line
        self.notes.append(f"The story does not show it, but line {line} says so.")
        return Finding(fact[not is_contents], line, "claim")

    def label(self) -> Finding | None:
        """With nothing else to go by, the label."""
        labels, chain = self.history.labels.get(self.thing), self.question.chain
        if not labels or self.found.value is not None or set(chain) & set(labels[-1].illegible_to):
            return None
        if not chain and self._ask(fact=Contents(self.thing), when=Beginning()):
            return None
        label = self._ask(fact=Labelled(self.thing), chain=())
        self.notes += ["The story gives nothing to go by but the label."] * bool(label)
        return label and label._replace(source="label")

    def room_as_place(self) -> Finding | None:
        """A room that nobody enters is kept as a place to put things."""
        place = self._ask(fact=Where(self.thing))
        return place if place and is_room(str(place.value)) else None

    def portion(self) -> Finding | None:
        """Seeds in "a packet of seeds" are wherever the packet is."""
        is_portion = self.found.value in self.prose.things.portions
        return self._ask(fact=Where(str(self.found.value), "container")) if is_portion else None

    def first_container(self) -> Finding | None:
        """ "Ann took the ring and put it in the tin" begins in the tin, not in her hand."""
        firsts = self._placings()[:1] if self.question.when == Beginning() else []
        is_put_away = any(first.container in self.prose.things.containers for first in firsts)
        return self._ask(fact=Where(self.thing, "container")) if is_put_away else None

    def glance(self) -> Finding | None:
        """Someone who merely comes in need not notice what is missing, or what another holds."""
        chain, line, scene = self.question.chain, self.found.line, self.prose.scene
        is_held = scene.holder(self.thing) in self.history.cast.bits or self.found.value == ()
        if not chain or line is None:
            return None
        events = scene.events[line - 1]
        if any(e.inside if isinstance(e, Look) else handled(e) == self.thing for e in events):
            return None
        arrives = any(isinstance(event, Arrive | Wake) for event in events)
        earlier = self._ask(when=AfterLine(line - 1)) if arrives else None
        if earlier and self.found.value is not None and not is_held:
            if earlier.value != self.found.value and not self.history.rules.see_inside:
                self.notes.append(f"{chain[-1]} is taken to see it, in plain view, at line {line}.")
            return None
        if earlier:
            self.notes.append(
                f"{chain[-1]} may have noticed at line {line} that it had been moved."
            )
        return earlier

    def first_place(self) -> Finding | None:
        """If a thing is moved from its place while someone is out, they knew that place."""
        scene, found = self.prose.scene, self.found
        absent = [person for person in self.question.chain if person in scene.went_off]
        if not absent or scene.is_live or found.line or self.question.when:
            return None
        placings = self._placings()
        if not (placings[1:] and isinstance(first := placings[0], Place)):
            return None
        self.notes.append(f"{absent[-1]} is taken to have known where the {self.thing} started.")
        missed = found.missed[1:] or found.missed
        return Finding(first.container or first.room, first.line, "sight", missed)

    def _ask(self, **changes: object) -> Finding | None:
        finding = find(self.history, replace(self.question, **changes))  # type: ignore[arg-type]
        return None if finding.value is None else finding

    def _placings(self) -> list[Move | Place]:
        events = (
            e for line in self.prose.scene.events for e in line if isinstance(e, Move | Place)
        )
        return [event for event in events if event.thing == self.thing]
