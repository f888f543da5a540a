"""Facts that are not places, and the check on events where they enter."""

import pytest

from sallyanne import SallyanneError
from sallyanne import events as e
from sallyanne.minds.checking import checked
from sallyanne.minds.findings import find
from sallyanne.minds.play import Play
from sallyanne.minds.questions import AfterLine, Beginning, Question, Topic
from sallyanne.minds.rules import EVERYDAY
from sallyanne.stories.event_json import from_json, to_json

CODE = Topic("code")
CHANGED = [
    e.Fact("code", "11", witnesses=("Ann", "Bo", "Cy")),
    e.Fact("code", "22", "Ann", witnesses=(), secret=("Cy",)),
]


def found(events, *question, **more):
    play = Play([[event] for event in events], EVERYDAY)
    assert not play.staging.problems
    return find(play.history, Question(*question, **more))


def test_a_topic_needs_no_rooms():
    assert found(CHANGED, CODE, ("Bo",))[:4] == ("11", 1, "sight", (2,))
    assert found(CHANGED, CODE, ("Cy", "Ann")).value == "22"
    assert found(CHANGED, CODE, ("Ann", "Cy")).value == "11"
    assert found(CHANGED, CODE, asks="who knows").value == ("Ann", "Cy")
    assert found(CHANGED, e.Fact("code", "22"), ("Bo",)).value is False
    assert found(CHANGED, CODE, when=Beginning()).value == "11"
    assert found(CHANGED, CODE, ("Bo",), AfterLine(1), "knows").value is True


@pytest.mark.parametrize(
    "told",
    [
        e.Claim("Ann", e.Fact("code", "33"), witnesses=("Bo", "Cy"), doubted_by=("Cy",)),
        e.Sign(e.Fact("code", "33"), witnesses=("Bo", "Cy"), doubted_by=("Cy",)),
    ],
)
def test_a_claim_or_a_sign_changes_only_those_who_credit_it(told):
    values = [found([*CHANGED, told], CODE, chain).value for chain in [(), ("Bo",), ("Cy",)]]
    assert values == ["22", "33", "22"]
    assert from_json(to_json(told)) == told


def test_news_that_the_old_value_is_gone():
    news = [*CHANGED, e.Fact("code", None, witnesses=("Ann", "Bo"))]
    assert [found(news, CODE, chain).value for chain in [(), ("Ann",), ("Bo",)]] == [
        "22",
        "22",
        None,
    ]
    assert found([*CHANGED, e.Fact("code", None, "Cy", witnesses=())], CODE).value is None


def test_groups_of_names_become_tuples():
    given = e.Claim("Ann", None, to=["Bo"], secret="Cy", witnesses="Lee, Jr.")
    assert checked(given, {"Lee, Jr."}) == e.Claim(
        "Ann", None, to=("Bo",), secret=("Cy",), witnesses=("Lee, Jr.",)
    )
    assert checked(CHANGED[1]) is CHANGED[1]


@pytest.mark.parametrize(
    ("event", "field"),
    [
        (e.Move("Ann", "key", "tin", secret="Bo, Cy"), '"secret" of Move'),
        (e.Move("Ann", "key", "tin", secret=None), '"secret" of Move'),
        (e.Move(None, "key"), '"person" of Move'),
        (e.Leave(" "), '"person" of Leave'),
        (e.Leave("Ann", line=-1), '"line" of Leave'),
        (e.Arrive("Ann", "hall", "flies"), '"how" of Arrive'),
        (e.SetState("box", "open", "no"), '"value" of SetState'),
        (e.Fact("code", 4471), '"value" of Fact'),
        (e.Claim("Ann", "the key is here"), '"content" of Claim'),
        (e.Believe("Ann", e.Place(3)), '"thing" of Place'),
        (e.Aside(("Ann", 7)), '"people" of Aside'),
        (e.Event(), "no kind of event"),
    ],
)
def test_a_bad_field_is_named(event, field):
    with pytest.raises(SallyanneError, match=field):
        checked(event)
