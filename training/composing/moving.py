"""The plot in which things are moved while people come and go, watch, and tell."""

from dataclasses import dataclass, field

from sallyanne.minds.events import Claim, Leave, Look, Move, Place
from sallyanne.minds.questions import Where
from training.composing.draft import Draft, Mark, Topic, names
from training.composing.scene import Scene
from training.composing.wording import Filler, Person

_OF_CONTAINERS = r"container|box|\b(in|inside|out of|open)\b|^In wh"


@dataclass(slots=True)
class Thing:
    name: str
    place: Topic
    room: Topic
    knowers: list[Person] = field(default_factory=list)
    at: str = ""
    exposed: bool = False


def moving(draft: Draft) -> None:
    _Plot(draft).unfold()


class _Plot:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.rng, self.scene = draft, draft.rng, Scene(draft)
        self.things = [self._thing() for _ in range(2 if draft.chance(0.18) else 1)]
        self.adjectives = self.rng.choice((0, 0, 0.3, 1))
        self.arrivals = True
        """False once a newcomer would see that something has changed, which no mark records."""
        self.covert: list[Person] = []
        """Those who are secretly watching or not attending: what else they take in is unclear."""

    def unfold(self) -> None:
        draft, scene, rng = self.draft, self.scene, self.rng
        self._open()
        moves = rng.choices((1, 2, 3), (30, 45, 25))[0]
        for left in reversed(range(moves)):
            if len(scene.present) > 1 and draft.chance(0.6):
                scene.leave(rng.choice(scene.present))
            for _ in range(rng.choice((0, 0, 1, 1, 2) if moves < 3 else (0, 0, 1))):
                scene.stir(arrivals=self.arrivals)
            thing = rng.choice(self.things)
            mover = self._move(thing, last=not left)
            if left and draft.chance(0.1):
                self._talk(thing, mover)
        absent = scene.away + scene.asleep
        if absent and self.arrivals and draft.chance(0.55):
            scene.come_back(rng.choice(absent))
        if draft.chance(0.4):
            self._talk(thing, mover)
        if draft.chance(0.15):
            draft.idle(scene.room, [] if self.covert else scene.present)
        for thing in self.things:
            draft.topics.append(thing.place)
            carried = len({mark.value for mark in thing.room.marks}) > 1
            if carried or draft.chance(0.4):
                draft.topics.append(thing.room)

    def _thing(self) -> Thing:
        name = self.draft.noun("things", 0.1)
        place = Topic("where", f"where the {name} is", Where(name), {"x": name})
        room = Topic("room", f"which room the {name} is in", Where(name, "room"), {"x": name})
        return Thing(name, place, room)

    def _container(self) -> str:
        return self.draft.noun("containers", self.adjectives)

    def _settle(self, thing: Thing, part: int, at: str, knowers: list[Person], room: str) -> None:
        thing.at, thing.knowers = at, list(knowers)
        thing.place.marks.append(Mark(part, at))
        thing.room.marks.append(Mark(part, room))

    def _open(self) -> None:
        draft, scene = self.draft, self.scene
        people = [draft.person() for _ in range(self.rng.choices((2, 3, 4), (55, 35, 10))[0])]
        early = self.rng.choices((len(people), 1, 0), (75, 13, 12))[0]
        scene.gather(people[:early])
        for thing in self.things:
            name, slots = thing.name, dict[str, Filler](x=thing.name)
            thing.exposed = draft.chance(0.08)
            at = slots["s"] = slots["c"] = (
                draft.noun("surfaces") if thing.exposed else self._container()
            )
            seen = Place(name, at, scene.room, thing.exposed, onlookers=names(people[early:]))
            if thing.exposed:
                part = draft.add("place on", seen, **slots)
                thing.place.avoid = _OF_CONTAINERS
            elif early == len(people) and draft.chance(0.2 if draft.narrator.plain else 0.55):
                owner = self.rng.choice(people)
                part = draft.add("put", Move(owner.name, name, at), A=owner, **slots)
            else:
                part = draft.add("place", seen, **slots)
            self._settle(thing, part, at, people, scene.room)
            if not thing.exposed and draft.chance(0.12):
                stands = Place(at, room=scene.room, onlookers=seen.onlookers)
                draft.add("stands", stands, c=at, r=scene.room)
        scene.gather(people[early:], entering=True)

    def _move(self, thing: Thing, *, last: bool) -> Person:
        draft, scene, rng = self.draft, self.scene, self.rng
        mover = rng.choice([p for p in scene.present if p in thing.knowers] or scene.present)
        if mover not in thing.knowers and not thing.exposed:
            part = draft.add("find", Look(mover.name, thing.at), A=mover, x=thing.name, c=thing.at)
            self._settle(thing, part, thing.at, scene.present, scene.room)
        slots: dict[str, Filler] = {"A": mover, "x": thing.name}
        if thing.exposed:
            self.arrivals = False
        else:
            slots["d"] = thing.at
        if last and scene.present == [mover] and draft.chance(0.35):
            self._carry(thing, mover, slots)
        elif draft.chance(0.06):
            surface = draft.noun("surfaces")
            event = Move(mover.name, thing.name, surface, on=True)
            part = draft.add("put on", event, s=surface, **slots)
            self._settle(thing, part, surface, scene.present, scene.room)
            thing.exposed, thing.place.avoid, self.arrivals = True, _OF_CONTAINERS, False
        else:
            self._put_away(thing, mover, slots, last)
        return mover

    def _carry(self, thing: Thing, mover: Person, slots: dict[str, Filler]) -> None:
        draft, scene, room = self.draft, self.scene, self.scene.other_room
        container = self._container() if draft.chance(0.65) else None
        event = Move(mover.name, thing.name, container, room)
        beat = "carry and put" if container else "carry"
        part = draft.add(beat, event, c=container or "", r=room, **slots)
        scene.present.remove(mover)
        scene.next_door.append(mover)
        self._settle(thing, part, container or room, scene.next_door, room)
        if not container:
            thing.exposed, thing.place.avoid = True, "container|box|open|from|out of"

    def _put_away(self, thing: Thing, mover: Person, slots: dict[str, Filler], last: bool) -> None:
        draft, scene, rng = self.draft, self.scene, self.rng
        at = slots["c"] = self._container()
        others = [person for person in scene.present if person != mover]
        can_miss = last and not thing.exposed
        fancy = not draft.narrator.plain
        # Each way of moving it, with those who could be its second person, and its weight.
        ways = {
            "move": ([mover], 10),
            "put and leave": ([mover] if others and not last else [], 2 * fancy),
            "move while away": (scene.away, 3 * fancy),
            "move while asleep": (scene.asleep, 5 * fancy),
            "watched": (others, 3 * fancy),
            "unaware": (scene.away, 1.5 * fancy),
            "spied": (scene.outside, 14 * last),
            "distracted": (others, 3 * can_miss),
            "busy": (others, 2 * can_miss),
        }
        way = rng.choices(list(ways), [weight * bool(who) for who, weight in ways.values()])[0]
        other = slots["B"] = rng.choice(ways[way][0])
        secret = (other.name,) if way in ("spied", "busy") else ()
        missed = (other.name,) if way in ("distracted", "busy") else ()
        event = Move(mover.name, thing.name, at, secret=secret, distracted=missed)
        knowers = [person for person in scene.present if person.name not in missed]
        if secret or missed:
            self.covert.append(other)
            knowers += [] if missed else [other]
        in_one = {
            "watched": "move watched",
            "spied": "move spied",
            "distracted": "move unnoticed",
            "busy": "move unseen",
        }
        # With two things, "she saw everything" would leave it open which moves she saw.
        together = 0.4 if len(self.things) == 1 else 1
        if way == "put and leave":
            place = draft.noun("destinations")
            part = draft.add(way, event, Leave(mover.name), r=scene.room, p=place, **slots)
            scene.present.remove(mover)
            scene.far.append(mover)
        elif way.startswith("move") or (way in in_one and draft.chance(together)):
            part = draft.add(in_one.get(way, way), event, **slots)
        else:
            part = draft.add("move", event, **slots)
            witnesses = scene.present if way == "watched" else [other]
            draft.remark(way, witnesses, A=mover, B=other, x=thing.name)
        self._settle(thing, part, at, knowers, scene.room)
        thing.exposed = False

    def _talk(self, thing: Thing, mover: Person) -> None:
        """Someone who knows where it is speaks to someone who does not, truly or falsely."""
        draft, scene, rng = self.draft, self.scene, self.rng
        able = [person for person in scene.present + scene.away if person not in self.covert]
        speakers = [person for person in able if person in thing.knowers]
        hearers = [person for person in able if person not in thing.knowers]
        if thing.exposed or not speakers or not hearers:
            return
        speaker = mover if mover in speakers and draft.chance(0.7) else rng.choice(speakers)
        hearer = rng.choice(hearers)
        company = next((g for g in (scene.present, scene.next_door) if speaker in g), [speaker])
        is_false = draft.chance(0.45)
        at = self._container() if is_false else thing.at
        fills_in = (
            not is_false and speaker == mover and len(self.things) == 1 and draft.chance(0.45)
        )
        audience = [hearer]
        if hearer not in company:
            if speaker not in scene.present and hearer not in scene.present:
                return
            beat = "reveal by phone" if fills_in else "message"
        elif len(company) == 2 and not self.covert:
            beat = "reveal" if fills_in else "lie" if is_false and draft.chance(0.5) else "tell"
        elif not (is_false or self.covert) and draft.chance(0.5):
            beat, audience = "announce", [person for person in company if person != speaker]
        else:
            beat = "whisper"
        if beat == "tell" and draft.chance(0.2):
            beat = "announce"
        spies = scene.outside[:1] if beat in ("tell", "lie") and company is scene.present else []
        spies = [spy for spy in spies if spy not in thing.knowers and draft.chance(0.5)]
        room = scene.room if is_false else thing.room.marks[-1].value
        said = Place(thing.name, at, None if at == room else room)
        claim = Claim(speaker.name, said, names(audience), secret=names(spies))
        part = draft.add(beat, claim, A=speaker, B=hearer, x=thing.name, c=at)
        for topic, value in ((thing.place, at), (thing.room, room)):
            topic.marks.append(Mark(part, value, None if "reveal" in beat else speaker.name))
        for spy in spies:
            draft.remark("overheard", [spy], A=speaker, B=hearer, C=spy)
            scene.outside.remove(spy)
            scene.far.append(spy)
        thing.knowers += [] if is_false else audience + spies
