"""A slow, plainly right tracker: the oracle for the fast one.

It writes down everything that each step shows, cuts the story once for each person in the chain,
and reads what is left from the start. It shares only the staged steps with the real tracker.
"""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from sallyanne.minds import events as e
from sallyanne.minds.staging import Staging

SEE_THROUGH = ("open", "transparent")


@dataclass
class Scene:
    """One step. A spot is ("room", name), ("in", name) or ("on", name)."""

    time: int
    line: int
    action: e.Event
    witnesses: set
    apparent: set
    spots: dict
    states: dict
    labels: dict
    doubters: set
    values: dict = field(default_factory=dict)
    slips: list = field(default_factory=list)
    """(observer, person, whether the observer takes them to perceive it, who knows of that)."""
    is_news_of_a_change: bool = False
    seen: set = field(default_factory=set)
    searched: set = field(default_factory=set)
    shown: set = field(default_factory=set)
    looked_in: set = field(default_factory=set)
    """These two are what the step itself shows, without all that is seen along with it."""


def outwards(spots, name):
    """The spots that hold something, innermost first."""
    spot = spots.get(name)
    return [] if spot is None else [spot] + ([] if spot[0] == "room" else outwards(spots, spot[1]))


def room_of(spots, name):
    return next((place for kind, place in outwards(spots, name) if kind == "room"), None)


def key_of(content):
    return content.thing, "=" if isinstance(content, e.Fact) else getattr(content, "state", None)


def told(action):
    """What is said, and whether it is denied. To deny a state is to claim its opposite."""
    content, denies = action.content, getattr(action, "denies", False)
    if denies and isinstance(content, e.SetState):
        return replace(content, value=not content.value), False
    return content, denies


class Reference:
    def __init__(self, events, rules):
        staging = Staging(events)
        self.people, self.rules, self.scenes = set(staging.people), rules, []
        self.spots, self.states, self.labels = {}, {}, {}
        self.asleep, self.unnamed = set(), set()
        self.exit_room, self.exits = None, []
        self.values, self.starts, self.found = {}, {}, []
        self.slips = []
        """(room, observer, person, whether the observer takes them to be there, who knows)."""
        for step in staging.steps():
            self.play(step)

    def there(self, room):
        return {name for name in self.people if self.spots.get(name) == ("room", room)}

    def clear(self, container):
        return self.rules.see_inside or any(self.states.get((container, s)) for s in SEE_THROUGH)

    def spot_of(self, place, room):
        if place.container is None:
            return "room", room
        return "on" if place.on or place.container in self.people else "in", place.container

    def play(self, step):
        action, room = step.action, step.room
        person = getattr(action, "person", None)
        (self.unnamed.add if step.cause is None else self.unnamed.discard)(person)
        if isinstance(step.cause, e.Arrive):
            self.unnamed.discard(step.cause.person)
        if not isinstance(action, e.Believe):
            self.asleep.discard(person)
        if isinstance(action, e.Arrive):
            if room == self.exit_room and not self.there(room):
                self.exit_room, self.exits = None, []
            if action.how == "is" and person not in self.spots:
                self.found.append((room, person))
            is_news, self.spots[person] = person not in self.there(room), ("room", room)
        if isinstance(action, e.Arrive | e.Wake):
            self.forget(room, person)
            if step.cause is None and action.secret and self.rules.roll_call:
                others = self.people - {person}
                self.slips += [(room, other, person, False, "stranger") for other in others]
            elif step.cause and isinstance(action, e.Arrive) and is_news:
                self.cross(step)
        before = dict(self.spots), dict(self.values)
        audience, shown, searched = self.there(room), {e.actor(action)} - {None}, set()

        match action:
            case e.Arrive() | e.Wake():
                searched.add(("room", room))
            case e.Leave():
                self.spots[person] = None
                if isinstance(step.cause, e.Leave):
                    earlier = self.exits if room == self.exit_room else []
                    self.exit_room, self.exits = room, [*earlier, person]
            case e.Place() | e.Move():
                spot = self.spots[action.thing] = self.spot_of(action, room)
                shown.add(action.thing)
                if isinstance(action, e.Place) and spot[0] == "in" and not self.clear(spot[1]):
                    audience -= self.unnamed
            case e.Take():
                self.spots[action.thing] = "on", person
                shown.add(action.thing)
            case e.Look():
                shown.add(action.thing)
                searched |= {("in", action.thing)} if action.inside else set()
            case e.SetState():
                self.states[action.thing, action.state] = action.value
                if (
                    action.state == "open"
                    and action.value
                    and self.states.get((action.thing, "locked"))
                ):
                    self.states[action.thing, "locked"] = False
                shown |= {action.thing} if action.state in SEE_THROUGH else set()
            case e.Label():
                self.labels[action.container] = action.says
                shown.add(action.container)
            case e.Fact(person=None):
                audience -= self.unnamed
            case e.Fact() if room is None:
                audience = {person}
            case e.Claim() if action.to:
                audience = {person, *action.to}
            case e.Claim() if self.rules.broadcast:
                audience = set(self.people)

        audience -= self.asleep
        cause = step.cause or e.Event()
        if cause.witnesses is not None:
            audience = {*cause.witnesses, getattr(cause, "person", None)} - {None}
        elif isinstance(action, e.Arrive | e.Leave) and person in cause.secret:
            audience = set()
        audience |= set(cause.onlookers)
        secret, distracted = set(cause.secret), set(cause.distracted)
        witnesses, apparent = (audience | secret) - distracted, audience - secret
        if isinstance(action, e.Believe):
            witnesses, apparent = {person}, set()
        if isinstance(action, e.Sleep):
            self.asleep.add(person)
        world = dict(self.spots), dict(self.states), dict(self.labels)
        scene = Scene(len(self.scenes), step.line, action, witnesses, apparent, *world, set())
        if isinstance(action, e.Claim):
            scene.doubters = self.doubters(person)
        if isinstance(action, e.Fact):
            self.set_value(scene)
        scene.values = dict(self.values)
        self.attend(step, scene)
        self.look(scene, shown, searched)
        self.scenes.append(scene)
        if self.rules.known_start:
            self.know_the_start(step, scene, *before)

    def set_value(self, scene):
        fact = scene.action
        changes = self.changes(lambda each: each.values.get(fact.topic, 0))
        if fact.value is None and fact.person is None and changes[1:]:
            scene.is_news_of_a_change = bool(scene.witnesses - changes[-1].witnesses)
        if not scene.is_news_of_a_change:
            self.values[fact.topic] = fact.value

    def changes(self, read):
        """The scenes at which something that is at first 0 changed."""
        before = [0, *map(read, self.scenes)]
        return [
            scene for scene, old in zip(self.scenes, before, strict=False) if read(scene) != old
        ]

    def know_the_start(self, step, scene, spots, values):
        action, cause = step.action, step.cause or e.Event()
        if isinstance(action, e.Fact):
            key = "topic", action.topic
            begins = action.topic not in values and action.person is None
            changes = action.value != values.get(action.topic)
        elif isinstance(action, e.Place | e.Move | e.Take):
            key = "thing", action.thing
            changes = not isinstance(action, e.Place)
            begins = not changes and action.thing not in spots and action.container
        else:
            return
        if begins and cause.witnesses is None:
            unusual = {*cause.secret, *cause.distracted}
            unnamed = self.there(step.room) & self.unnamed
            self.starts[key] = scene, step.room, unnamed, len(self.found), unusual
        elif changes and not begins and key in self.starts:
            start, room, unnamed, count, unusual = self.starts.pop(key)
            if key[0] == "topic" or start.action.container not in self.labels:
                found = {name for there, name in self.found[count:] if there == room}
                start.witnesses = start.witnesses | (unnamed | found) - unusual
                start.apparent = start.apparent | (unnamed | found) - unusual

    def forget(self, room, observer):
        self.slips = [s for s in self.slips if s[:2] != (room, observer) or s[4] == "stranger"]

    def cross(self, step):
        """Whoever misses it goes on thinking what they thought."""
        if not self.rules.lasting:
            return
        room, cause, person = step.room, step.cause, step.action.person
        missing = set(cause.distracted)
        known = {observer for observer, name in cause.noticed if name in missing}
        if person in cause.secret and cause.witnesses is None:
            missing, known = missing | self.people - {*cause.secret, *cause.onlookers}, self.people
        elif missing & set(cause.secret):
            known = self.people
        wrong = {s[1] for s in self.slips if (s[0], s[2]) == (room, person)}
        self.slips = [s for s in self.slips if (s[0], s[2]) != (room, person)]
        for observer in missing & self.there(room) - wrong - {person}:
            self.slips.append((room, observer, person, isinstance(step.action, e.Leave), known))

    def attend(self, step, scene):
        action, cause = step.action, step.cause or e.Event()
        if step.cause and not isinstance(action, e.Believe):
            dealt_with = [getattr(action, part, None) for part in ("person", "container")]
            dealt_with += getattr(action, "to", ())
            self.slips = [
                s
                for s in self.slips
                if s[3]
                or s[2] not in dealt_with
                or not (s[1] in scene.witnesses or s[4] == "stranger")
            ]
        is_private = isinstance(action, e.Believe) or (
            isinstance(action, e.Claim) and (action.to or self.rules.broadcast)
        )
        if cause.witnesses is None and not is_private:
            scene.slips = [
                (*s[1:4], self.people if s[4] == "stranger" else s[4])
                for s in self.slips
                if s[0] == step.room
            ]
        witnesses = set(scene.witnesses)
        scene.slips += [(one, other, other in witnesses, None) for one, other in cause.noticed]
        if isinstance(action, e.Leave):
            self.cross(step)
            self.forget(step.room, action.person)

    def doubters(self, speaker):
        """Those in the latest scene whom the speaker did not outstay."""
        inside = self.there(self.exit_room)
        last_exit = max((i for i, name in enumerate(self.exits) if name == speaker), default=0)
        outstayed = self.exits if speaker in inside else set(self.exits[:last_exit]) - {speaker}
        return inside | set(self.exits) - set(outstayed)

    def look(self, scene, shown, searched):
        """To see a thing is to see what holds it, what is on it and, if clear, what is in it."""
        seen = shown | {
            s[1] for name in shown for s in outwards(self.spots, name) if s[0] != "room"
        }
        scene.shown, scene.looked_in = set(seen), set(searched)
        while (seen, searched) != (scene.seen, scene.searched):
            scene.seen, scene.searched = set(seen), set(searched)
            searched |= {("on", name) for name in seen}
            searched |= {("in", name) for name in seen if self.clear(name)}
            seen |= {name for name, spot in self.spots.items() if spot in searched}

    def cut(self, chain, scenes):
        """The story as the chain has it."""
        for depth, person in enumerate(chain):
            scenes = [scene for scene in scenes if person in self.audience(scene, chain[:depth])]
        return scenes

    def audience(self, scene, chain):
        """Who perceives a scene, as the chain sees it."""
        if not chain:
            return scene.witnesses
        audience = set(scene.apparent)
        for depth, name in enumerate(chain):
            for observer, person, perceives, known in scene.slips:
                applies = len(chain) == 1 if known is None else not depth or chain[0] in known
                if observer == name and applies:
                    (audience.add if perceives else audience.discard)(person)
        return audience

    def overlooked(self, scene, chain):
        """The people whose presence or absence the chain has wrong."""
        return {
            person
            for observer, person, _, known in scene.slips
            if known is not None and observer in (chain if chain[0] in known else chain[:1])
        }

    def mind(self, chain, before=None, hearsay=True):
        chain = tuple(name for i, name in enumerate(chain) if chain[i - 1 : i] != (name,))
        mind = Mind(self, chain)
        for scene in self.cut(chain, self.scenes[:before]):
            mind.learn(scene, hearsay) if chain else mind.know(scene)
        return mind

    def accepts(self, mind, scene):
        action, chain = scene.action, mind.chain
        if isinstance(action, e.Believe):
            return True
        if chain in [(name,) for name in action.doubted_by]:
            return False
        if isinstance(action, e.Sign):
            return True
        speaker, (content, denies) = action.person, told(action)
        if chain == (speaker,):
            key = key_of(content)
            if denies or not self.rules.hearsay or key in mind.has_news_of:
                return False
            if mind.first_hearers.get(key, set()) - scene.apparent or self.sees_otherwise(
                chain, scene
            ):
                return False
            mind.first_hearers[key] = mind.first_hearers.get(key) or scene.apparent
            return True
        if self.rules.trust == "later-leaver":
            if chain[0] == speaker:
                return len(chain) == 2
            return chain[0] not in scene.doubters and chain[1:] in [(), (speaker,)]
        if self.rules.trust == "eyes" and self.sees_otherwise(chain, scene):
            return False
        if self.rules.trust == "always" or chain[-1] == speaker:
            return True
        eyes = self.mind(chain, scene.time, hearsay=False)
        agrees, since = eyes.holds(action)
        if agrees or (denies and agrees is None):
            return True
        if eyes.has_in_view(content) and not self.is_true(chain, scene):
            return False
        out_of_date = agrees is False and all(
            self.mind((*chain, speaker), time).holds(action)[0] for time in (since + 1, scene.time)
        )
        return not out_of_date

    def is_true(self, chain, scene):
        return len(chain) == 1 and self.mind((), scene.time).holds(scene.action)[0]

    def sees_otherwise(self, chain, scene):
        eyes, (content, denies) = self.mind(chain, scene.time, hearsay=False), told(scene.action)
        (agrees, since), watched, people = eyes.holds(scene.action), content.thing, set(chain)
        if isinstance(content, e.Place) and content.container and not eyes.direct(watched)[0]:
            since = eyes.search(watched, self.spot_of(content, None))
            if denies or since < 0:
                return False
            watched = content.container
        elif agrees is not False:
            return False
        if isinstance(content, e.Fact):
            people.add(watched := scene.action.person)
        scenes = self.scenes[since : scene.time]
        kept = all(self.kept_watch(person, watched, content, scenes) for person in people)
        return kept and not self.is_true(chain, scene)

    def kept_watch(self, person, watched, content, scenes):
        is_topic, spies = isinstance(content, e.Fact), scenes[0].witnesses - scenes[0].apparent

        def is_with_it(scene):
            room = room_of((scenes[0] if is_topic else scene).spots, watched)
            carries = not is_topic and ("on", person) in outwards(scene.spots, watched)
            return carries or (room is not None and room == room_of(scene.spots, person))

        def truth(scene):
            if isinstance(content, e.Place):
                return scene.spots.get(content.thing)
            return (
                scene.values.get(content.topic, 0)
                if is_topic
                else scene.states.get(key_of(content))
            )

        if not (
            is_with_it(scenes[0])
            or person in (scenes[0].witnesses if is_topic and spies else spies)
        ):
            return False
        if any(isinstance(s.action, e.Sleep) and s.action.person == person for s in scenes):
            return False
        return not any(
            (is_with_it(old) and not is_with_it(new))
            or (truth(old) != truth(new) and person not in new.witnesses | new.apparent)
            for old, new in pairwise(scenes)
        )


class Mind:
    """Tables of (value, time), filled in as the cut story is read."""

    def __init__(self, story, chain):
        self.story, self.chain = story, chain
        self.spots, self.states, self.labels = {}, {}, {}
        self.rooms_heard, self.rooms_seen, self.rooms_handled = {}, {}, {}
        self.searched, self.seen_used = [], set()
        self.values, self.denied, self.has_news_of, self.first_hearers = {}, [], set(), {}

    def know(self, scene):
        for mine, real in zip(
            (self.spots, self.states, self.values),
            (scene.spots, scene.states, scene.values),
            strict=True,
        ):
            for key, value in real.items():
                if key not in mine or mine[key][0] != value:
                    mine[key] = value, scene.time
        self.seen_used |= set(scene.spots.values())

    def learn(self, scene, hearsay):
        action, time = scene.action, scene.time
        overlooked = self.story.overlooked(scene, self.chain)
        self.searched += [(spot, time, overlooked) for spot in scene.searched]
        seen = {name for name in scene.seen if name not in overlooked}
        for name in scene.seen - scene.shown:  # What an unnoticed person carries is unnoticed.
            if overlooked & {spot[1] for spot in outwards(scene.spots, name)}:
                seen.discard(name)
        self.searched = [
            s
            for s in self.searched
            if s[1] < time or s[0][1] not in scene.seen - seen or s[0] in scene.looked_in
        ]
        visible = (*SEE_THROUGH, *self.story.rules.visible)
        for name in seen:
            self.spots[name] = scene.spots[name], time
            self.rooms_seen[name] = room_of(scene.spots, name), time
            self.seen_used.add(scene.spots[name])
            self.labels[name] = scene.labels.get(name)
            self.has_news_of |= {(name, state) for state in (None, *visible)}
            for state in (*visible, *["locked"] * scene.states.get((name, "open"), False)):
                if (name, state) in scene.states:
                    self.states[name, state] = scene.states[name, state], time
        if isinstance(action, e.SetState):
            self.states[action.thing, action.state] = action.value, time
            self.has_news_of.add(key_of(action))
            if action.person and action.state not in SEE_THROUGH:
                self.rooms_handled[action.thing] = room_of(scene.spots, action.thing), time
                self.has_news_of.add((action.thing, None))
        if isinstance(action, e.Fact) and not scene.is_news_of_a_change:
            self.values[action.topic] = action.value, time
            self.has_news_of.add(key_of(action))
        elif (
            isinstance(action, e.Fact) and self.value(action.topic)[0] != scene.values[action.topic]
        ):
            self.values[action.topic] = None, time
        if getattr(action, "content", None) is None:
            return
        content, denies = told(action)
        is_accepted = hearsay and self.story.accepts(self, scene)
        is_own = isinstance(action, e.Claim) and self.chain == (action.person,)
        if not (is_own or denies):
            self.has_news_of.add(key_of(content))
        if not is_accepted:
            return
        if denies:
            return self.deny(content, time)
        if isinstance(content, e.Fact):
            self.values[content.topic] = content.value, time
            return
        # What is seen in the very moment of a claim outweighs it.
        if isinstance(content, e.SetState):
            if self.states.get((content.thing, content.state), (None, -1))[1] < time:
                self.states[content.thing, content.state] = content.value, time
            return
        is_spot = content.container or content.thing in self.story.people
        if is_spot and content.thing not in seen:
            claimed = self.story.spot_of(content, content.room)
            eyes = self.story.mind(self.chain, time + 1, hearsay=False)
            seen = [spot for spot, _ in eyes.path(content.thing)]
            self.spots[content.thing] = seen[0] if claimed in seen else claimed, time
        if content.room and content.thing not in self.story.people:
            self.rooms_heard[content.thing] = content.room, time

    def deny(self, content, time):
        """To deny that it is in the chest is to deny that it is in the tin that is in there."""
        if isinstance(content, e.Fact):
            if content.value and self.value(content.topic)[0] == content.value:
                self.values[content.topic] = None, time
            return
        denied, spot = (
            self.story.spot_of(content, content.room),
            self.spots.get(content.thing, [None])[0],
        )
        before = self.story.mind(self.chain, time)
        outer = before.path(spot[1]) if spot and spot[0] != "room" else []
        within = [spot] if denied in [link for link, _ in outer] else []
        self.denied += [(content.thing, each, time) for each in (denied, *within)]

    def undenied(self, name, spot, time):
        times = [at for *what, at in self.denied if what == [name, spot] and at > time]
        return (None, times[0]) if times else (spot, time)

    def search(self, name, spot):
        """When it was last seen whether this was at a spot."""
        times = [at for where, at, but in self.searched if where == spot and name not in but]
        return max(times, default=-1)

    def checked(self, name, spot, time):
        """A place that has since been searched does not hold the thing."""
        searched = self.search(name, spot)
        return (None, searched) if searched > time else (spot, time)

    def direct(self, name):
        return self.checked(name, *self.undenied(name, *self.spots.get(name, (None, -1))))

    def path(self, name, outer=()):
        """(spot, time) from the innermost outwards. The last is a room, or has no spot."""
        if name in outer:
            return [(None, -1)]
        links = [self.direct(name)]
        if links[0][0] and links[0][0][0] != "room":
            links += self.path(links[0][0][1], (*outer, name))
        lost = links[-1][1] < 0
        tables = [self.rooms_heard, self.rooms_handled, self.rooms_seen if lost else {}]
        news = [table[name] for table in tables if name in table]
        room, time = max(news, key=lambda pair: pair[1], default=(None, -1))
        if time < 0 or name in self.story.people or not (lost or time >= max(t for _, t in links)):
            return links
        link = (None if room is None else ("room", room)), time
        link = self.undenied(name, *link)
        link = self.checked(name, *link) if self.story.rules.see_inside else link
        contradicted = link[0] and links[-1][0] not in (None, link[0])
        return [link] if contradicted else [*links[:-1], link]

    def where(self, name, level):
        """(place, time), with no place for "doesn't know"."""
        links, people = self.path(name), self.story.people
        if links[0][1] < 0:
            labelled = [box for box in self.labels if self.contents(box) == {name}]
            if labelled:
                return "by label", None
        wanted = {"room": ["room"], "container": ["in", "on"], "place": ["room", "in", "on"]}[level]
        for allow_people in (False, level == "place"):
            for depth, (spot, _) in enumerate(links):
                if (
                    spot
                    and spot[1]
                    and spot[0] in wanted
                    and (allow_people or spot[1] not in people)
                ):
                    return spot[1], max(time for _, time in links[: depth + 1])
        return None, None

    def contents(self, box):
        things = {*self.spots, *self.rooms_heard} - self.story.people
        inside = {name for name in things if self.path(name)[0][0] == ("in", box)}
        emptied = ("in", box) in self.seen_used
        if inside or emptied or self.search(None, ("in", box)) >= 0:
            return inside
        return {self.labels[box]} if self.labels.get(box) else None

    def value(self, topic):
        return self.values.get(topic, (None, -1))

    def holds(self, action):
        content, denies = told(action)
        agrees, time = self.agrees(content)
        return agrees if agrees is None else agrees != denies, time

    def agrees(self, content):
        if isinstance(content, e.Fact):
            value, time = self.value(content.topic)
            return None if None in (value, content.value) else value == content.value, time
        if isinstance(content, e.SetState):
            value, time = self.states.get((content.thing, content.state), (None, -1))
            return None if value is None else value == content.value, time
        links = self.path(content.thing)
        for depth, (spot, _) in enumerate(links):
            if spot == self.story.spot_of(content, content.room):
                return True, max(time for _, time in links[: depth + 1])
        if content.container:
            return False if links[0][0] else None, links[0][1]
        return False if links[-1][0] else None, max(time for _, time in links)

    def shows(self, spot):
        clear = spot and any(self.states.get((spot[1], s), [False])[0] for s in SEE_THROUGH)
        return bool(spot) and (spot[0] != "in" or self.story.rules.see_inside or clear)

    def has_in_view(self, content):
        room = self.path(self.chain[-1])[-1][0]

        def visible(name):
            placed = self.direct(name)[0]
            links = [spot for spot, _ in self.path(name)]
            return bool(room and placed) and links[-1] == room and all(map(self.shows, links))

        if isinstance(content, e.Fact):
            return False
        if isinstance(content, e.SetState):
            known = (content.thing, content.state) in self.states
            return (
                content.state in (*SEE_THROUGH, *self.story.rules.visible)
                and known
                and visible(content.thing)
            )
        if content.container:
            spot = self.story.spot_of(content, None)
            return visible(content.thing) or (self.shows(spot) and visible(content.container))
        bare = self.story.rules.see_inside or content.thing in self.story.people
        return visible(content.thing) or (bare and room == ("room", content.room))
