"""A slow, plainly right tracker: the oracle for the fast one.

It writes down everything that each step shows, cuts the story once for each person in the chain,
and reads what is left from the start. It shares only the staged steps with the real tracker.
"""

from dataclasses import dataclass, field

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
    seen: set = field(default_factory=set)
    searched: set = field(default_factory=set)


def outwards(spots, name):
    """The spots that hold something, innermost first."""
    spot = spots.get(name)
    return [] if spot is None else [spot] + ([] if spot[0] == "room" else outwards(spots, spot[1]))


def room_of(spots, name):
    return next((place for kind, place in outwards(spots, name) if kind == "room"), None)


class Reference:
    def __init__(self, events, rules):
        staging = Staging(events)
        self.people, self.rules, self.scenes = set(staging.people), rules, []
        self.spots, self.states, self.labels = {}, {}, {}
        self.asleep, self.unnamed = set(), set()
        self.exit_room, self.exits = None, []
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
            self.spots[person] = "room", room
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
                shown |= {action.thing} if action.state in SEE_THROUGH else set()
            case e.Label():
                self.labels[action.container] = action.says
                shown.add(action.container)
            case e.Claim() if action.to:
                audience = {person, *action.to}
            case e.Claim() if self.rules.broadcast:
                audience = set(self.people)

        audience -= self.asleep
        cause = step.cause or e.Event()
        if cause.witnesses is not None:
            audience = {*cause.witnesses, getattr(cause, "person", None)} - {None}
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
        self.look(scene, shown, searched)
        self.scenes.append(scene)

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
        while (seen, searched) != (scene.seen, scene.searched):
            scene.seen, scene.searched = set(seen), set(searched)
            searched |= {("on", name) for name in seen}
            searched |= {("in", name) for name in seen if self.clear(name)}
            seen |= {name for name, spot in self.spots.items() if spot in searched}

    def cut(self, chain, scenes):
        """The story as the chain has it."""
        for person in chain[:1]:
            scenes = [scene for scene in scenes if person in scene.witnesses]
        for person in chain[1:]:
            scenes = [scene for scene in scenes if person in scene.apparent]
        return scenes

    def mind(self, chain, before=None, hearsay=True):
        chain = tuple(name for i, name in enumerate(chain) if chain[i - 1 : i] != (name,))
        mind = Mind(self, chain)
        for scene in self.cut(chain, self.scenes[:before]):
            mind.learn(scene, hearsay) if chain else mind.know(scene)
        return mind

    def accepts(self, chain, scene):
        if isinstance(scene.action, e.Believe):
            return True
        speaker, content = scene.action.person, scene.action.content
        if chain == (speaker,) or chain in [(name,) for name in scene.action.doubted_by]:
            return False
        if self.rules.trust == "later-leaver":
            if chain[0] == speaker:
                return len(chain) == 2
            return chain[0] not in scene.doubters and chain[1:] in [(), (speaker,)]
        if self.rules.trust == "always" or chain[-1] == speaker:
            return True
        eyes = self.mind(chain, scene.time, hearsay=False)
        agrees, since = eyes.agrees(content)
        if agrees:
            return True
        true = len(chain) == 1 and self.mind((), scene.time).agrees(content)[0]
        if eyes.has_in_view(content) and not true:
            return False
        out_of_date = agrees is False and all(
            self.mind((*chain, speaker), time).agrees(content)[0]
            for time in (since + 1, scene.time)
        )
        return not out_of_date


class Mind:
    """Tables of (value, time), filled in as the cut story is read."""

    def __init__(self, story, chain):
        self.story, self.chain = story, chain
        self.spots, self.states, self.labels = {}, {}, {}
        self.rooms_heard, self.rooms_seen, self.rooms_handled = {}, {}, {}
        self.searched, self.seen_used = {}, set()

    def know(self, scene):
        for mine, real in (self.spots, scene.spots), (self.states, scene.states):
            for key, value in real.items():
                if key not in mine or mine[key][0] != value:
                    mine[key] = value, scene.time
        self.seen_used |= set(scene.spots.values())

    def learn(self, scene, hearsay):
        action, time = scene.action, scene.time
        self.searched |= dict.fromkeys(scene.searched, time)
        for name in scene.seen:
            self.spots[name] = scene.spots[name], time
            self.rooms_seen[name] = room_of(scene.spots, name), time
            self.seen_used.add(scene.spots[name])
            self.labels[name] = scene.labels.get(name)
            for state in SEE_THROUGH:
                if (name, state) in scene.states:
                    self.states[name, state] = scene.states[name, state], time
        if isinstance(action, e.SetState):
            self.states[action.thing, action.state] = action.value, time
            if action.person and action.state not in SEE_THROUGH:
                self.rooms_handled[action.thing] = room_of(scene.spots, action.thing), time
        content = getattr(action, "content", None)
        if content is None or not hearsay or not self.story.accepts(self.chain, scene):
            return
        # What is seen in the very moment of a claim outweighs it.
        if isinstance(content, e.SetState):
            if self.states.get((content.thing, content.state), (None, -1))[1] < time:
                self.states[content.thing, content.state] = content.value, time
            return
        is_spot = content.container or content.thing in self.story.people
        if is_spot and content.thing not in scene.seen:
            claimed = self.story.spot_of(content, content.room)
            eyes = self.story.mind(self.chain, time + 1, hearsay=False)
            seen = [spot for spot, _ in eyes.path(content.thing)]
            self.spots[content.thing] = seen[0] if claimed in seen else claimed, time
        if content.room and content.thing not in self.story.people:
            self.rooms_heard[content.thing] = content.room, time

    def checked(self, spot, time):
        """A place that has since been searched does not hold the thing."""
        searched = self.searched.get(spot, -1)
        return (None, searched) if searched > time else (spot, time)

    def path(self, name, outer=()):
        """(spot, time) from the innermost outwards. The last is a room, or has no spot."""
        if name in outer:
            return [(None, -1)]
        links = [self.checked(*self.spots.get(name, (None, -1)))]
        if links[0][0] and links[0][0][0] != "room":
            links += self.path(links[0][0][1], (*outer, name))
        lost = links[-1][1] < 0
        tables = [self.rooms_heard, self.rooms_handled, self.rooms_seen if lost else {}]
        news = [table[name] for table in tables if name in table]
        room, time = max(news, key=lambda pair: pair[1], default=(None, -1))
        if time < 0 or name in self.story.people or not (lost or time >= max(t for _, t in links)):
            return links
        link = (None if room is None else ("room", room)), time
        link = self.checked(*link) if self.story.rules.see_inside else link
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
        if inside or emptied or ("in", box) in self.searched:
            return inside
        return {self.labels[box]} if self.labels.get(box) else None

    def agrees(self, content):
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
            placed = self.checked(*self.spots.get(name, (None, -1)))[0]
            links = [spot for spot, _ in self.path(name)]
            return bool(room and placed) and links[-1] == room and all(map(self.shows, links))

        if isinstance(content, e.SetState):
            known = (content.thing, content.state) in self.states
            return content.state in SEE_THROUGH and known and visible(content.thing)
        if content.container:
            spot = self.story.spot_of(content, None)
            return visible(content.thing) or (self.shows(spot) and visible(content.container))
        bare = self.story.rules.see_inside or content.thing in self.story.people
        return visible(content.thing) or (bare and room == ("room", content.room))
