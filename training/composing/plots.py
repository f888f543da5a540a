"""The plots that are not about where a thing is: what a container holds, and a thing's state."""

from sallyanne.minds.events import Arrive, Claim, Label, Leave, Look, Place, SetState
from sallyanne.minds.questions import Condition, Contents, Labelled
from training.composing.draft import Draft, Mark, Topic, names
from training.composing.phrasings import inflect, words
from training.composing.scene import Scene
from training.composing.wording import Person


def labelled(draft: Draft) -> None:
    """People come upon a labelled container, and some look inside."""
    room, box, holds = draft.noun("rooms"), draft.noun("packages", 0.3), draft.noun("stuff")
    says = holds if draft.chance(0.08) else draft.noun("stuff")
    topic = Topic("contents", f"what is in the {box}", Contents(box), {"c": box, "bare": ""})
    draft.topics.append(topic)
    marks, filled = topic.marks, Place(holds, box, room, witnesses=())
    people = [draft.person() for _ in range(draft.rng.choice((2, 2, 3)))]
    is_early = draft.chance(0.6)  # The first person is there before the label is told of.
    if is_told := not is_early or draft.chance(0.3):
        marks.append(Mark(draft.add("contents", filled, m=holds, c=box), holds))
    if is_early:
        events = (*([] if is_told else [filled]), Arrive(people[0].name, room))
        draft.add("find container", *events, A=people[0], r=room, c=box)
    # Whoever comes upon the container sees its label, whether or not the story says so.
    label = draft.add("label", Label(box, says, onlookers=names(people)), c=box, n=says)
    marks.append(Mark(label, says, "-"))
    if draft.chance(0.5):
        wording = f"what the label on the {box} says", Labelled(box), topic.slots
        draft.topics.append(Topic("label", *wording, [Mark(label, says)]))
    present: list[Person] = []
    gone: list[Person] = []
    for left, person in zip(reversed(range(len(people))), people, strict=True):
        is_there = is_early and person is people[0]
        if not is_there:
            draft.add("find container", Arrive(person.name, room), A=person, r=room, c=box)
        present.append(person)
        if not is_there and draft.chance(0.3):
            part = draft.add("read", Look(person.name, box, inside=False), A=person, c=box)
            marks.append(Mark(part, says, "-"))
        if looks := (is_there and not is_told) or draft.chance(0.45 if left else 0.25):
            # With company, it would be unclear who else saw inside.
            for other in present[:-1]:
                draft.add("step out", Leave(other.name), A=other, r=room)
            gone, present = gone + present[:-1], [person]
            part = draft.add("look", Look(person.name, box), A=person, c=box, m=holds)
            marks.append(Mark(part, holds))
            if is_there and not is_told:
                seen = Place(holds, box, room, witnesses=(person.name,))
                marks.append(Mark(draft.add("contents", seen, m=holds, c=box), holds))
            if left:
                draft.remark("shut", present, A=person, c=box)
        elif draft.chance(0.5):
            draft.remark("blind", present, A=person, c=box)
        if draft.chance(0.15):
            draft.idle(room, present)
        if left and (looks or draft.chance(0.4)):
            draft.add("leave", Leave(person.name), A=person, r=room, p=draft.noun("destinations"))
            present.remove(person)
    if looks and gone and says != holds and draft.chance(0.5):
        claim = Claim(person.name, Place(holds, box, only=True), (gone[0].name,))
        part = draft.add("tell contents", claim, A=person, B=gone[0], m=holds, c=box)
        marks.append(Mark(part, holds, person.name))


def changed(draft: Draft) -> None:
    """A thing gets a new state, which does not show, while people come and go."""
    scene, rng = Scene(draft), draft.rng
    thing, _, changes = rng.choice(words("states")).partition(": ")
    states = rng.sample([change.split() for change in changes.split(" / ")], 2)
    topic = Topic("state", f"the state of the {thing}", Condition(thing), {"x": thing, "bare": ""})
    draft.topics.append(topic)
    scene.gather([draft.person() for _ in range(rng.choice((2, 2, 3)))])
    word = states[0][1]
    events = Place(thing, room=scene.room), SetState(thing, word)
    topic.marks.append(
        Mark(draft.add("state", *events, x=thing, w=word, G=(*scene.present,)), word)
    )
    for verb, word in states[::-1][: rng.choice((1, 1, 2))]:
        if len(scene.present) > 1 and draft.chance(0.7):
            scene.leave(rng.choice(scene.present))
        if draft.chance(0.5):
            scene.stir(arrivals=True)
        person = rng.choice(scene.present)
        event = SetState(thing, word, person=person.name)
        said = inflect(verb.rstrip("~"), past=draft.narrator.past, plural=False)
        beat = "change by its verb" if said == word else "change"
        topic.marks.append(Mark(draft.add(beat, event, A=person, x=thing, w=word, verb=verb), word))
    if draft.chance(0.5):
        scene.stir(arrivals=True)
