"""The tracker and the slow reference agree on random stories, under every preset."""

import strategies as s
from hypothesis import given
from reference import Reference

from sallyanne import events as e
from sallyanne.minds.findings import find
from sallyanne.minds.questions import AfterLine, Contents, Question, Where
from sallyanne.minds.staging import Staging, plain
from sallyanne.minds.tracker import track

ALWAYS = [(), ("Ann",), ("Bob",), ("Ann", "Bob"), ("Cy", "Ann", "Cy")]


@given(s.stories, s.rules, s.chains)
def test_where_things_and_people_are_and_the_line_that_says_so(events, rules, random_chain):
    history, reference = track(Staging(events), rules), Reference(events, rules)
    for chain in [*ALWAYS, random_chain]:
        mind = reference.mind(chain)
        for name in s.THINGS + s.PEOPLE:
            for level in ("place", "room", "container"):
                finding = find(history, Question(Where(name, level), chain))
                place, time = mind.where(name, level)
                if place != "by label":
                    assert finding.value == (place and plain(place)), (chain, name, level)
                if time is not None:
                    assert finding.line == reference.scenes[time].line, (chain, name, level)


@given(s.stories, s.rules, s.chains)
def test_contents_and_states(events, rules, random_chain):
    history, reference = track(Staging(events), rules), Reference(events, rules)
    for chain in [*ALWAYS, random_chain]:
        mind = reference.mind(chain)
        for box in s.BOXES:
            found, expected = (
                find(history, Question(Contents(box), chain)).value,
                mind.contents(box),
            )
            assert (found is None) == (expected is None), (chain, box)
            assert set(found or ()) == set(map(plain, expected or ())), (chain, box)
            for fact in [e.Place("key", box), *(e.SetState(box, state) for state in s.STATES)]:
                agrees = mind.agrees(fact)[0]
                if agrees is None and isinstance(fact, e.Place) and expected is not None:
                    agrees = "key" in expected
                assert find(history, Question(fact, chain)).value == agrees, (chain, fact)


@given(s.stories, s.rules, s.chains.filter(bool))
def test_missed_lines_are_the_later_moves_that_the_chain_did_not_cover(events, rules, chain):
    history, reference = track(Staging(events), rules), Reference(events, rules)
    mind = reference.mind(chain)
    place, time = mind.where("key", "container")
    if time is not None and not any(isinstance(event, e.Take | e.Label) for event in events):
        covered = {scene.time for scene in reference.cut(mind.chain, reference.scenes)}
        expected = {
            after.line
            for before, after in zip(
                reference.scenes[time:], reference.scenes[time + 1 :], strict=False
            )
            if before.spots.get("key") != after.spots.get("key") and after.time not in covered
        }
        finding = find(history, Question(Where("key", "container"), chain))
        assert (finding.value, set(finding.missed)) == (plain(place), expected)


@given(s.stories, s.rules, s.chains)
def test_an_earlier_line_is_answered_from_the_story_up_to_there(events, rules, chain):
    history, reference = track(Staging(events), rules), Reference(events, rules)
    line = len(events) // 2
    steps = sum(scene.line <= line for scene in reference.scenes)
    place, _ = reference.mind(chain, before=steps).where("key", "place")
    if place != "by label":
        finding = find(history, Question(Where("key"), chain, AfterLine(line)))
        assert finding.value == (place and plain(place))


@given(s.stories)
def test_staged_steps_are_always_possible(events):
    """However impossible the events, whoever acts is in the room and nothing is inside itself."""
    staging = Staging(events)
    reference = Reference(events, s.PRESETS["everyday"])
    before = {}
    for step, scene in zip(staging.steps(), reference.scenes, strict=True):
        person = e.actor(step.action)
        if isinstance(step.action, e.Arrive):
            assert before.get(person) in (None, ("room", step.room))
        elif person is not None:
            assert before[person] == ("room", step.room)
        before = scene.spots
    lines = [scene.line for scene in reference.scenes]
    assert lines == sorted(lines)
