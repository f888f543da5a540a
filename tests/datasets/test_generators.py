import hashlib
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import Reference

import sallyanne
from sallyanne.datasets import shortcuts
from sallyanne.datasets.answering import Tracker
from sallyanne.datasets.generators import KINDS, FalseBelief, Nested, TomBabi, Tomi, generate
from sallyanne.datasets.generators.scenes import HAPPENINGS
from sallyanne.datasets.loading import load
from sallyanne.english.writer import write_story
from sallyanne.minds.rules import PRESETS

EVERYTHING = ",".join(HAPPENINGS)


@pytest.mark.parametrize("suffix", [".jsonl", ".txt"])
@pytest.mark.parametrize(
    "arguments",
    [
        ["tomi", "--locations"],
        ["rooms", "--order", "3"],
        ["tom-babi", "--hard", "--noise", "0.5"],
        ["false-belief", "--world", "5", "--episodes", "5"],
        ["nested", "--order", "3", "--mix", EVERYTHING, "--rules", "tomi"],
        ["nested", "--order", "5", "--cast", "3", "--any-depth", "--mix", EVERYTHING],
    ],
)
def test_what_is_written_reads_back_with_a_clean_audit(run, tmp_path, arguments, suffix):
    path = tmp_path / f"data{suffix}"
    assert run("generate", *arguments, "--stories", 40, "-o", path).status == 0
    result = run("audit", path)
    assert result.status == 0, result.out
    manifest = json.loads((tmp_path / f"data{suffix}.manifest.json").read_text())
    assert manifest["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (manifest["stories"], manifest["items"]) == (40, len(load(path).items))


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_gives_the_same_bytes_in_any_process(tmp_path, kind):
    for hash_seed in "12":
        command = ["generate", kind, "--stories", "10", "-o", tmp_path / f"{hash_seed}.jsonl"]
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        subprocess.run([sys.executable, "-m", "sallyanne", *command], env=environment, check=True)
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()


@pytest.mark.parametrize("kind", KINDS.values())
def test_a_story_depends_only_on_the_seed_and_its_index(kind):
    few, many, other = (list(generate(kind(), n, seed)) for n, seed in ((10, 1), (20, 1), (20, 2)))
    assert many[: len(few)] == few
    assert len({item.sentences for item in few}) == 10
    assert len({item.id for item in many}) == len(many)
    assert not {item.sentences for item in many} & {item.sentences for item in other}


def test_tomi_has_six_questions_a_story_and_equal_shares_of_the_three_types():
    items = list(generate(Tomi(), 300, 0))
    traces = [item.extra["trace"].split(",") for item in items]
    assert set(Counter(trace[-1] for trace in traces).values()) == {600}
    assert set(Counter(item.sentences for item in items).values()) == {6}
    for item, trace, reality in zip(
        items, traces, (i for i in items[3::6] for _ in range(6)), strict=True
    ):
        if "order" in trace[-2]:
            assert trace[-2].endswith("_no_tom") == (item.answer == reality.answer)
            assert item.belief == "true" or trace[-1] != "true_belief"


def test_tomi_has_the_corrections_of_appendix_a():
    """Whoever leaves before the move and never comes back does not know of it."""
    checked = 0
    for item in generate(Tomi(), 100, 0):
        trace = item.extra["trace"]
        gone = trace.index("agent_1_exits") < trace.index("moves") and "reenters_loc" not in trace
        if gone and "second_order" in trace.split(",")[-2]:
            checked += 1
            assert any(line.endswith(f"is in the {item.answer}.") for line in item.sentences)
    assert checked > 50


def test_tom_babi_crosses_tasks_with_questions_and_nobody_observes_noise():
    items = list(generate(TomBabi(noise=0.3), 120, 0))
    assert set(Counter((i.extra["task"], i.question.split()[1]) for i in items).values()) == {10}
    lines = [pair for item in items for pair in zip(item.sentences, item.observers, strict=True)]
    assert all((sentence == "Phone rang.") == (not seen) for sentence, seen in lines)


@pytest.mark.parametrize(("p_false", "false"), [(0, 0), (0.25, 10), (0.5, 20), (1, 40)])
def test_false_beliefs_have_their_exact_share_of_each_template(p_false, false):
    items = list(generate(FalseBelief(p_false=p_false), 120, 0))
    for template in ("BA", "AB", "A(B)A"):
        beliefs = Counter(item.belief for item in items if item.extra["template"] == template)
        assert (beliefs["false"], beliefs.total()) == (false, 40)


def test_stories_as_released_name_both_places_and_the_tracker_reads_their_labels():
    items = list(generate(FalseBelief(as_released=True, world=30), 40, 0))
    bare = list(generate(FalseBelief(as_released=True, world=30, from_clause=False), 40, 0))
    assert len(items) == 200 and len({item.cast for item in items[:5]}) > 1
    for item, twin in zip(items, bare, strict=True):
        story = "\n".join(item.sentences)
        assert sallyanne.read(story, reader="patterns").ask(item.question).answer == item.answer
        assert story != "\n".join(twin.sentences) == re.sub(r" from the \w+", "", story)
        move = max(n for n, sentence in enumerate(item.sentences) if " shifted " in sentence)
        assert item.observers[move] == ((1, 2) if item.belief == "true" else (1,))


@pytest.mark.parametrize("as_released", [False, True])
def test_with_a_late_exit_length_does_not_give_the_belief_away(as_released):
    generator = FalseBelief("A(B)A", episodes=1, as_released=as_released, late_exit=True)
    shapes = {(item.belief, len(item.sentences)) for item in generate(generator, 10, 0)}
    assert shapes == {("true", 4), ("false", 4)}


def test_the_person_asked_about_is_observer_2_unless_shuffled():
    (item,) = generate(FalseBelief("A(B)A", p_false=1), 1, 0)
    assert item.observers == ((1, 2), (1, 2), (1,), (1, 2)) and item.cast[1] in item.question
    shuffled = generate(FalseBelief(shuffle_observers=True), 30, 0)
    assert {item.cast[1] in item.question for item in shuffled} == {True, False}


@given(st.integers(0, 10**6), st.integers(0, 4), st.booleans())
def test_reading_a_nested_story_gives_back_its_events(seed, order, real_depth):
    generator = Nested(order, length=30, mix=EVERYTHING, real_depth=real_depth)
    scene, _ = generator.draft(random.Random(seed))
    story = sallyanne.read("\n".join(write_story(scene.events, scene.people)))
    assert [replace(event, line=0) for event in story.events] == scene.events
    assert (len(story.sentences), story.unread, story.warnings) == (30, (), ())


@pytest.mark.parametrize("rules", PRESETS)
@pytest.mark.parametrize("order", [1, 2, 4, 8])
def test_nested_depth_is_real_by_the_slow_reference(order, rules):
    for item in generate(Nested(order, mix=EVERYTHING, rules=rules), 5, 0):
        reference = Reference(sallyanne.read("\n".join(item.sentences)).events, PRESETS[rules])
        words = item.question.split()
        chain, thing = tuple(words[2:-3:2]), words[-2]
        assert len(chain) == order
        assert reference.mind(chain).where(thing, "place")[0] in (item.answer, "by label")
        for shallower in [(), *(chain[:n] + chain[n + 1 :] for n in range(order))]:
            assert reference.mind(shallower).where(thing, "place")[0] != item.answer


def test_a_new_file_does_not_inherit_the_trace_of_the_one_it_replaces(run, tmp_path):
    for kind in ("tomi", "tom-babi"):
        run("generate", kind, "--stories", 3, "-o", tmp_path / "data.txt")
    assert run("eval", tmp_path / "data.txt").status == 0


def test_no_shortcut_beats_chance_on_nested_stories():
    scores = shortcuts.scores(list(generate(Nested(4), 300, 0)), Tracker())
    assert max(scores.values()) <= scores["chance"] + 0.05


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tommy"], "No such command 'tommy'"),
        (["tomi", "--order", "3"], "No such option"),
        (["nested", "--order", "4", "--cast", "3"], "--cast is 3. Give a value from 4"),
        (["nested", "--length", "5"], "--length is 5"),
        (["nested", "--mix", "dance=1"], "move, exit, talk"),
        (["false-belief", "--templates", "AC"], "BA, AB, A(B)A"),
        (["false-belief", "--p-false", "nan"], "--p-false is nan"),
    ],
)
def test_bad_settings_are_refused_and_nothing_is_written(run, tmp_path, arguments, message):
    result = run("generate", *arguments, "-o", tmp_path / "data.jsonl")
    assert result.status == 2 and message in result.err
    assert not list(tmp_path.iterdir())
