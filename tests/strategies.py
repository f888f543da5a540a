"""Random stories over a tiny world, so that everything collides. They need not make sense."""

from hypothesis import strategies as st

from sallyanne import events as e
from sallyanne.minds.rules import EVERYDAY, FIRST_EVERYDAY, PRESETS

PEOPLE = ["Ann", "Bob", "Cy"]
ROOMS = ["hall", "shed"]
BOXES = ["box", "bag", "tin"]
THINGS = ["key", "coin", *BOXES]
STATES = ["open", "transparent", "locked", "on"]

person = st.sampled_from(PEOPLE)
room = st.sampled_from(ROOMS)
box = st.sampled_from(BOXES)
thing = st.sampled_from(["key", "key", "key", *THINGS])
some_people = st.lists(person, max_size=2, unique=True).map(tuple)
rarely_people = st.sampled_from([()] * 9 + [(name,) for name in PEOPLE])
chains = st.lists(person, max_size=4).map(tuple)
rules = st.sampled_from([EVERYDAY, EVERYDAY, FIRST_EVERYDAY, *PRESETS.values()])
value = st.sampled_from(["red", "blue", "green", None])


def event(kind, *parts):
    unusual = dict.fromkeys(("secret", "distracted", "onlookers"), rarely_people)
    given = st.sampled_from([None] * 12 + [(), ("Ann",), ("Bob", "Cy")])
    noticed = st.sampled_from([()] * 9 + [(("Ann", "Bob"),), (("Bob", "Cy"), ("Cy", "Ann"))])
    return st.builds(kind, *parts, **unusual, witnesses=given, noticed=noticed)


facts = st.one_of(
    st.builds(e.Place, thing, box),
    st.builds(e.Place, thing, box, st.none() | room, st.booleans()),
    st.builds(e.Place, thing | person, st.none(), room),
    st.builds(e.SetState, box, st.sampled_from(STATES), st.booleans()),
    st.builds(e.Fact, st.just("code"), value),
)
basics = [
    event(e.Arrive, person, room, st.sampled_from(["enters", "goes", "is", "returns", "stays"])),
    event(e.Leave, person, st.none() | room),
    event(e.Place, thing, box),
    event(e.Move, person, thing, box),
]
denies = st.sampled_from([False, False, True])
claims = event(e.Claim, person, facts, some_people, rarely_people, denies)
code = st.builds(e.Fact, st.just("code"), value)
topics = [
    event(e.Fact, st.just("code"), value, st.none() | person),
    event(e.Claim, person, code, some_people, rarely_people, denies),
    event(e.Sign, code, rarely_people),
]
others = [
    event(e.Arrive, person),
    event(e.Place, thing, st.none(), room),
    event(e.Move, person, thing, st.none() | box, st.none() | room),
    event(e.Move, person, thing, box, st.none(), st.just(True)),
    event(e.Move, person, thing, person),
    event(e.Take, person, thing),
    event(e.Look, person, box, st.booleans()),
    event(e.SetState, thing, st.sampled_from(STATES), st.booleans(), st.none() | person),
    event(e.Label, box, thing),
    event(e.Claim, person, st.none(), some_people),
    event(e.Believe, person, facts),
    event(e.Sleep, person),
    event(e.Wake, person),
    event(e.Look, person, person),
    event(e.Sign, facts, rarely_people),
]
CAST = e.Aside(tuple(PEOPLE), "Ann, Bob and Cy like pears.")


def stories_of(*kinds):
    return st.lists(st.one_of(*kinds), min_size=4, max_size=24).map(lambda story: [CAST, *story])


stories = st.one_of(
    stories_of(*basics),
    stories_of(
        *basics,
        event(
            e.Claim,
            person,
            st.builds(e.Place, st.just("key"), box),
            some_people,
            st.just(()),
            denies,
        ),
    ),
    stories_of(*basics[:2], *topics),
    stories_of(*basics, claims, *others, *topics[:1]),
)
