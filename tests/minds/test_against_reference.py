"""The tracker and the slow reference agree on random stories, under every preset."""

from dataclasses import replace

import strategies as s
from hypothesis import given
from reference import Reference

from sallyanne import events as e
from sallyanne.minds.findings import find
from sallyanne.minds.questions import AfterLine, Contents, Question, Topic, Where
from sallyanne.minds.staging import Staging, plain
from sallyanne.minds.tracker import track

ALWAYS = [(), ("Ann",), ("Bob",), ("Ann", "Bob"), ("Cy", "Ann", "Cy")]


def is_hearsay(mind, name):
    """Whether the world, which has no place for this, may go by what is said."""
    return not mind.chain and mind.story.rules.hearsay and name not in mind.spots


@given(s.stories, s.rules, s.chains)
def test_topics_and_what_the_world_takes_from_hearsay(events, rules, random_chain):
    history, reference = track(Staging(events), rules), Reference(events, rules)
    for chain in [*ALWAYS, random_chain]:
        mind = reference.mind(chain)
        value, time = mind.value("code")
        finding = find(history, Question(Topic("code"), chain))
        if not chain and time < 0 and rules.hearsay:
            claims = [each for each in events if isinstance(each, e.Claim) and not each.denies]
            speakers = {each.person for each in claims if isinstance(each.content, e.Fact)}
            held = {reference.mind((name,)).value("code")[0] for name in speakers} - {None}
            value = held.pop() if len(held) == 1 else None
        elif value is not None:
            assert finding.line == reference.scenes[time].line, chain
        assert finding.value == value, chain


@given(s.stories, s.rules)
def test_a_lie_is_a_claim_against_the_speakers_own_belief(events, rules):
    history, reference = track(Staging(events), rules), Reference(events, rules)
    expected = []
    for scene in reference.scenes:
        claim = scene.action
        if isinstance(claim, e.Claim) and isinstance(claim.content, e.Fact):
            holds = reference.mind((claim.person,), scene.time + 1).holds(claim)[0]
            if holds is False or claim.person in claim.doubted_by:
                expected.append(scene.line)
    lies = find(history, Question(Topic("code"), asks="who lied")).tellings
    assert set(expected) <= {lie.line for lie in lies}
    if not any(getattr(event, "denies", False) for event in events):
        assert expected == [lie.line for lie in lies]


@given(s.stories, s.rules, s.chains)
def test_where_things_and_people_are_and_the_line_that_says_so(events, rules, random_chain):
    history, reference = track(Staging(events), rules), Reference(events, rules)
    for chain in [*ALWAYS, random_chain]:
        mind = reference.mind(chain)
        for name in s.THINGS + s.PEOPLE:
            for level in ("place", "room", "container"):
                finding = find(history, Question(Where(name, level), chain))
                place, time = mind.where(name, level)
                if is_hearsay(mind, name):
                    continue
                if place != "by label":
                    assert finding.value == (place and plain(place)), (chain, name, level)
                if time is not None:
                    assert finding.line == reference.scenes[time].line, (chain, name, level)


@given(s.stories, s.rules, s.chains)
def test_contents_and_states(events, rules, random_chain):
    history, reference = track(Staging(events), rules), Reference(events, rules)
    for chain in [*ALWAYS, random_chain]:
        mind = reference.mind(chain)
        history.rules = rules if chain else replace(rules, hearsay=False)  # Tested on topics.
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
                found = find(history, Question(fact, chain))
                is_denied = found.value is False and ("key", ("in", box)) in [
                    d[:2] for d in mind.denied
                ]
                assert found.value == agrees or is_denied, (chain, fact)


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
    mind = reference.mind(chain, before=steps)
    place, _ = mind.where("key", "place")
    if place != "by label" and not is_hearsay(mind, "key"):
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
        elif person is not None and step.room is not None:
            assert before[person] == ("room", step.room)
        before = scene.spots
    lines = [scene.line for scene in reference.scenes]
    assert lines == sorted(lines)
