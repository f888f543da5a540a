"""Who is where while a plot unfolds, and the comings and goings that change it."""

from sallyanne.minds.events import Arrive, Leave, Sleep, Wake
from training.composing.draft import Draft
from training.composing.wording import Person


class Scene:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.room, self.other_room = draft.noun("rooms"), draft.noun("rooms")
        self.present: list[Person] = []
        """In the room and awake."""
        self.asleep: list[Person] = []
        self.outside: list[Person] = []
        """Gone, but near enough to look in."""
        self.far: list[Person] = []
        self.next_door: list[Person] = []

    @property
    def away(self) -> list[Person]:
        return self.outside + self.far + self.next_door

    def gather(self, people: list[Person], *, entering: bool = False) -> None:
        """Bring on the people with whom the story opens."""
        draft, room = self.draft, self.room
        arrivals = [Arrive(person.name, room) for person in people]
        if len(people) == 2 and not (entering or draft.narrator.plain) and draft.chance(0.45):
            draft.add("two here", *arrivals, A=people[0], B=people[1], r=room)
        elif len(people) > 1 and draft.chance(0.45 if len(people) == 2 else 0.8):
            draft.add("enter together", *arrivals, G=tuple(people), r=room)
        else:
            for index, person in enumerate(people):
                opening = "here" if not entering and draft.chance(0.4) else "enter"
                beat = "join" if index or self.present else opening
                draft.add(beat, arrivals[index], A=person, r=room)
        self.present += people

    def leave(self, person: Person) -> None:
        draft, room = self.draft, self.room
        self.present.remove(person)
        how = draft.rng.choices(("step out", "leave", "go", "sleep"), (40, 33, 15, 12))[0]
        if how == "sleep":
            draft.add(how, Sleep(person.name), A=person)
            self.asleep.append(person)
        elif how == "go":
            draft.add(
                how, Arrive(person.name, self.other_room), A=person, r=self.other_room, q=room
            )
            self.next_door.append(person)
        else:
            draft.add(how, Leave(person.name), A=person, r=room, p=draft.noun("destinations"))
            (self.far if how == "leave" else self.outside).append(person)

    def leave_together(self, people: list[Person]) -> None:
        draft, events = self.draft, [Leave(person.name) for person in people]
        place = draft.noun("destinations")
        draft.add("leave together", *events, G=tuple(people), r=self.room, p=place)
        self.present = [person for person in self.present if person not in people]
        self.far += people

    def come_back(self, person: Person) -> None:
        if person in self.asleep:
            self.draft.add("wake", Wake(person.name), A=person)
        else:
            self.draft.add("back", Arrive(person.name, self.room), A=person, r=self.room)
        for group in (self.asleep, self.outside, self.far, self.next_door):
            if person in group:
                group.remove(person)
        self.present.append(person)

    def newcomer(self) -> None:
        person = self.draft.person()
        self.draft.add("join", Arrive(person.name, self.room), A=person, r=self.room)
        self.present.append(person)

    def bystander(self) -> None:
        """Someone in a third room, who has no part in the plot."""
        person, room = self.draft.person(), self.draft.noun("rooms")
        beat = self.draft.rng.choice(("enter", "here"))
        self.draft.add(beat, Arrive(person.name, room), A=person, r=room)

    def stir(self, *, arrivals: bool) -> None:
        """Someone comes or goes, or nothing much happens. One person always stays."""
        draft, absent = self.draft, self.away + self.asleep
        has_room = len(draft.people) < 5
        weights = {
            "leave": 6 * (len(self.present) > 1),
            "pair": 1 * (len(self.present) > 2),
            "back": 4 * bool(absent and arrivals),
            "new": 1 * (has_room and arrivals),
            "bystander": 0.6 * has_room,
            "idle": 1.5,
        }
        match draft.rng.choices(list(weights), list(weights.values()))[0]:
            case "leave":
                self.leave(draft.rng.choice(self.present))
            case "pair":
                self.leave_together(draft.rng.sample(self.present, 2))
            case "back":
                self.come_back(draft.rng.choice(absent))
            case "new":
                self.newcomer()
            case "bystander":
                self.bystander()
            case "idle":
                draft.idle(self.room, self.present)
