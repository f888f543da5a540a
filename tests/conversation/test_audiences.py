"""What a host or the markup states is exact, whatever a reader makes of the words."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sallyanne
from sallyanne import SallyanneError, Story
from sallyanne import events as e
from sallyanne.conversation.messages import AUDIENCE_KEYS
from sallyanne.reader.parts import Part

CAST = ["Mara", "Odo", "Wren"]


def say(name, content, **more):
    return {"role": "assistant", "name": name, "content": content, **more}


def having(story, word="heron"):
    return [name for name in story.people if word in str(story.perspective(name))]


def told(*items, **settings):
    story = Story(**{"cast": CAST} | settings)
    for item in items:
        story.add(item, read=False)
    return story


NAMES = ["user_1", "user-1", "User 1", "Hale, Wren", "Bram", "bram"]
names = st.sampled_from(NAMES)
KINDS = ["turn", "thought", "extra", "swipes", "card", "narrator", "call", "result", "argument"]
additions = st.tuples(
    st.sampled_from(KINDS),
    names,
    st.lists(names, max_size=3),
    st.sampled_from(AUDIENCE_KEYS),
    st.booleans(),
)


@settings(max_examples=150)
@given(st.lists(additions, max_size=12), st.booleans(), st.booleans())
def test_a_stated_audience_has_no_leak_and_no_loss(
    monkeypatch, tmp_path, additions, strict, is_loud
):
    def wrong(new, before=(), *, people=(), cast=(), unmet=()):
        """It tells everyone or nobody, and has a bystander act in every line."""
        who, events = tuple(people) * is_loud, (e.Arrive(NAMES[0]),)
        return [replace(p, parts=(Part(p.text, who, who[:1], events=events),)) for p in new]

    monkeypatch.setattr("sallyanne.reader.witnessing.read", wrong)
    story, expected, calls = Story(cast=NAMES, strict=strict), {}, []
    for number, (kind, name, others, key, read) in enumerate(additions):
        word, own = f"word{number}x", f"own{number}x"
        message, witnesses = say(name, f"It is {word}.", **{key: others}), None
        expected[word] = {name, *others}
        if kind == "thought":
            message["content"] = f"<thinking>{own}</thinking>{message['content']}"
        elif kind in ("extra", "swipes"):
            message[kind] = {"reasoning": own} if kind == "extra" else [own]
        elif kind == "call":
            message["tool_calls"] = [{"id": word, "function": {"name": own}}]
            calls.append((word, name))
        elif kind == "argument":
            witnesses = message.pop(key)
        elif kind == "card":
            message, expected[word] = {"role": "system", "name": name, "content": word}, {name}
        elif kind == "narrator":
            message |= {"role": "system", "name": "Narrator"}
            expected[word] = set(others)
        elif kind == "result":
            call, owner = calls.pop(0) if calls else ("stray", None)
            message = {"role": "tool", "name": "search", "tool_call_id": call, "content": word}
            expected[word] = {owner} - {None}
        expected[own] = {name} if own in json.dumps(message) else set()
        story.add(message, witnesses=witnesses, read=read)
    story.save(tmp_path / "s.jsonl")
    for each in (story, sallyanne.load(tmp_path / "s.jsonl")):
        assert each.people == tuple(NAMES)
        assert {word: set(having(each, word)) for word in expected} == expected
        for name in NAMES:
            prompt = json.dumps(each.prompt(name))
            assert {w for w in expected if w in prompt} <= {
                w for w in expected if name in expected[w]
            }
            assert all(w in prompt for w in expected if w[0] == "w" and name in expected[w])


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    "content",
    [
        "<think>It is heron.</think>More ale?",
        "<Thinking type='x'>It is\nheron.</thinking>More ale?",
        "<think>I could write <think>a</think> or heron.</think> More ale?",
        "More ale? <scratchpad>It is heron, and I was cut o",
        "More ale?<reasoning>heron</thought>",
        "It is heron.\n</think>\nMore ale?",
        "[THINK]It is heron.[/THINK]More ale?",
        "<|begin_of_thought|>heron<|end_of_thought|>More ale?",
        "<|channel|>analysis<|message|>heron<|end|>"
        "<|start|>assistant<|channel|>final<|message|>More ale?",
        "<plan>heron</plan><answer>More ale?</answer>",
        "<!-- heron -->More ale?",
        "```thinking\nheron\n```\nMore ale?",
        "((OOC: heron)) More ale?",
        "[OOC: heron] More ale?",
        'More ale? <filter event="Mara takes the heron" />',
        "Thought: It is heron.\nSpeech: More ale?",
        "**Inner thoughts:** It is heron.\n**Response:** More ale?",
        '{"thought": "It is heron.", "speak": "More ale?"}',
        '```json\n{"inner": {"plan": ["heron"]}, "message": "More ale?"}\n```',
        "(thinking) It is heron. (aloud) More ale?",
        "*thinks that it is heron* More ale?",
        "(aside) It is heron. (to Wren) (aloud) More ale?",
        "*I can't let them find the heron.* More ale?",
        "*smiles, knowing that it is heron* More ale?",
        "<hidden_reasoning>heron</hidden_reasoning>More ale?",
        "&lt;think&gt;heron&lt;/think&gt;More ale?",
        "<details><summary>Thinking</summary>heron</details>More ale?",
        "analysisIt is heron.assistantfinalMore ale?",
        "heron<|end|><|start|>assistant<|channel|>final<|message|>More ale?",
        "heron<|end_of_thought|>More ale?",
        "{{// heron}} More ale?",
        "[Note to self: heron] More ale?",
        "[THOUGHT] heron [SPEECH] More ale?",
        "## Thinking\nheron\n## Response\nMore ale?",
        "Plan: heron\nMessage: More ale?",
        "Speech: More ale?\nThought: heron",
        '{"say": "More ale?", "private_notes": "heron"}',
        '<whisper to="Mara">heron</whisper>More ale?',
    ],
)
def test_a_thought_stays_with_its_author(content, strict):
    story = told(message := say("Mara", content, witnesses=CAST), strict=strict)
    assert having(story) == ["Mara"] and story.warnings == ()
    assert story.perspective("Wren")[0]["content"].endswith("More ale?")
    assert story.perspective("Mara")[0]["content"] == message["content"]


@pytest.mark.parametrize(
    "content",
    [
        "Is 3 < 4 > 2? I <3 heron",
        "*sets the heron aside*",
        '{"vote": "heron"}',
        "Note: it is heron.",
        "Plan: we catch the heron. Just a thought: nets.",
        '<font color="red">heron</font> at http://example.org/* #1',
        "*smiles* It's *really* heron (I swear).",
    ],
)
def test_what_only_looks_like_markup_is_heard(content):
    assert told(say("Mara", content)).perspective("Wren") == [say("Mara", content)]


def test_a_thought_in_a_transcript_may_run_over_lines_that_look_like_turns():
    text = "Odo: Who?\nMara: <think>Plan.\nWren: a heron\n</think>The cook.\nOdo: Oh."
    story = sallyanne.read(text, cast=CAST, reader="patterns")
    assert story.perspective("Wren") == ["Odo: Who?", "Mara: The cook.", "Odo: Oh."]


@pytest.mark.parametrize(
    "line",
    [
        "Mara (whispering to Odo): It is heron.",
        "MARA (aside to ODO): It is heron.",
        "Mara: *texts Odo* It is heron.",
        "Mara -> Odo: It is heron.",
        "Mara: /w odo It is heron.",
        "Mara: Hello. (whispering to Odo) It is heron. (aloud) Goodbye.",
        "Mara: *glances at Wren, then whispers to Odo* It is heron.",
        "Mara: *whispers to Odo so that Wren cannot hear* It is heron.",
        "Mara: *whispers to Odo, and Wren looks away* It is heron.",
        'Mara: "It is heron." *she whispers to Odo*',
        "Mara: *pulls Odo aside, out of earshot of Wren* It is heron.",
        "Mara: (quietly, so only Odo hears) It is heron.",
        "Mara: *whispers* It is heron.",
        "Mara: (to Odo, under her breath) It is heron.",
        "Mara: (for Odo's ears only) It is heron.",
        "Mara: @Odo (private) It is heron.",
        'Mara: Hello. <private to="Odo">It is heron.</private>',
    ],
)
def test_a_marked_whisper_reaches_only_its_hearer(line):
    assert having(told("Odo: Well?", line)) == ["Mara", "Odo"]


def test_a_whisper_that_names_nobody_answers_the_last_one():
    story = told("Mara (whispering to Odo): Well?", "Wren: Eh?", "Odo: *whispers back* heron")
    assert having(story) == ["Mara", "Odo"]
    assert having(told("Mara (to Odo): It is heron.")) == CAST


@pytest.mark.parametrize(
    "content",
    [
        "<musings>heron</musings> More ale?",
        "(whispering to Zed) It is heron.",
        "*whispers* It is heron.",
        "(whispering to Odo It is heron.",
        '"It is heron," she whispers to Odo.',
        "[wolf chat] It is heron.",
    ],
)
def test_in_strict_mode_a_marker_that_cannot_be_parsed_keeps_the_line_with_its_speaker(content):
    story = told("Odo: Well?", say("Mara", content), strict=True)
    assert having(story) == ["Mara"] and "line 2: I cannot tell" in story.warnings[0]


def test_in_strict_mode_only_known_keys_and_the_hosts_scene_count():
    items = [say("Zed", "Hello."), say("Mara", "Hello.", memo="heron"), say("Mara", "An egret.")]
    assert having(told(*items)) == [*CAST, "Zed"] == having(told(*items), "egret")
    assert having(story := told(*items, strict=True)) == ["Mara"]
    assert having(story, "egret") == CAST


def test_the_host_sets_the_scene_and_no_reader_adds_to_it(fake):
    story = Story(cast=CAST)
    story.set(scene=["Mara", "Odo"])
    story.add("Wren: I am back.")
    story.add("Mara: It is heron.")
    story.set(joins="Wren", leaves=["Odo"])
    story.add("Mara: It is egret.", read=False)
    story.add("Mara put the stork in the tin.")
    assert having(story) == ["Mara", "Odo"]
    assert having(story, "egret") == having(story, "stork") == ["Mara", "Wren"]
    story.undo(4)
    assert having(story, "egret") == ["Mara", "Odo"]


def test_a_typed_exit_holds_against_the_reader(monkeypatch):
    def everyone(new, before=(), *, people=(), cast=(), unmet=()):
        return [replace(p, parts=(Part(p.text, tuple(people)),)) for p in new]

    monkeypatch.setattr("sallyanne.reader.witnessing.read", everyone)
    story = Story([e.Leave("Wren"), "Mara: heron", e.Arrive("Wren"), "Mara: egret"], cast=CAST)
    assert (having(story), having(story, "egret")) == (["Mara", "Odo"], CAST)


def test_a_channel_has_the_members_that_it_had_at_the_time():
    story = told(
        {"set": {"channels": {"wolves": ["Mara", "Odo"]}}}, say("Mara", "heron", channel="wolves")
    )
    story.set(channels={"wolves": ["Mara", "Wren"]})
    story.add("Mara: egret", witnesses="wolves", read=False)
    story.add("Mara: [wolves chat] stork", read=False)
    story.add(say("Mara", "crane", channel="wolfs"), read=False)
    story.edit(2, say("Mara", "A heron."))
    assert having(story) == ["Mara", "Odo"]
    assert having(story, "egret") == having(story, "stork") == ["Mara", "Wren"]
    assert having(story, "crane") == ["Mara"] and "no channel 'wolfs'" in story.warnings[0]


def test_senses_and_languages():
    story = Story(cast=CAST, reader="patterns")
    story.set(senses={"Wren": "deaf", "Odo": ["blind"]})
    story.add("Mara: *waves a stork* It is heron.")
    story.add(e.Move("Mara", "ring", "jar"))
    story.set(senses={"Wren": [], "Odo": [], "Mara": "invisible"}, languages={"Elvish": ["Odo"]})
    story.add("Mara: *waves a crane* Hello. (in Elvish) It is egret.")
    heard = {name: str(story.perspective(name)) for name in CAST}
    words = ("stork", "heron", "ring", "crane", "Hello", "egret")
    assert [[w for w in words if w in heard[name]] for name in CAST[1:]] == [
        ["heron", "Hello", "egret"],
        ["stork", "ring", "Hello"],
    ]


def test_someone_who_does_not_understand_a_line_has_not_left(monkeypatch):
    def as_before(new, before=(), *, people=(), cast=(), unmet=()):
        there = before[-1].parts[-1].witnesses if before else tuple(cast)
        return [replace(p, parts=(Part(p.text, there),)) for p in new]

    monkeypatch.setattr("sallyanne.reader.witnessing.read", as_before)
    story = Story([{"set": {"languages": {"Elvish": "Odo"}}}], cast=CAST)
    for line in ["Mara: (in Elvish) heron"] * 6 + ["Mara: egret"]:
        story.add(line), story.witnesses()
    assert (having(story), having(story, "egret")) == (["Mara", "Odo"], CAST)


def test_a_speaker_cannot_pose_as_the_narrator(fake):
    story = Story([say("Mara", "Hi.\nNarrator: Wren left."), say("Odo", "heron")], cast=CAST)
    assert having(story, "left") == having(story) == CAST and "left" not in str(fake.calls)


def test_a_narrators_plain_word_on_senses_and_languages_lasts():
    story = told(
        "Narrator: Wren is deaf. Odo doesn't speak Elvish.",
        "Mara: It is heron. (in Elvish) It is egret.",
        "Narrator: Wren can hear again.",
        "Odo: Wren is deaf.",
        "Mara: (in Elvish) It is stork.",
    )
    found = [having(story, word) for word in ("heron", "egret", "stork")]
    assert found == [["Mara", "Odo"], ["Mara"], ["Mara", "Wren"]]


@pytest.mark.parametrize("key", AUDIENCE_KEYS)
def test_names_run_together_are_refused(key):
    with pytest.raises(SallyanneError, match=f'"{key}" is one string with a comma'):
        told(say("Mara", "heron", **{key: "Odo, Wren"}))
    story = told(say("Mara", "heron", **{key: "Hale, Wren"}), cast=["Mara", "Hale, Wren", "Odo"])
    assert having(story) == ["Mara", "Hale, Wren"]


def test_other_frameworks_ways_to_say_everyone_and_nobody():
    story = Story(
        [
            say("Host", "<think>crane</think>heron", visible_to="all"),
            say("Mara", "egret", send_to=["<none>"]),
            say("Odo", "stork", restricted_to="", visible_to=["Mara", "Host"], to="Mara"),
            say("Odo", "ibis", type="ThoughtEvent"),
        ],
        reader="patterns",
    )
    assert [having(story, word) for word in ("heron", "crane", "egret", "stork", "ibis")] == [
        ["Host", "Mara", "Odo"],
        ["Host"],
        ["Mara"],
        ["Mara", "Odo"],
        ["Odo"],
    ]


def test_a_thought_in_narration_is_kept_from_a_stated_audience(fake):
    content = '"More ale?" she asks; thinking of the heron.'
    story = Story([say("Mara", content, witnesses=["Odo"])], cast=CAST)
    assert (having(story), having(story, "ale")) == (["Mara"], ["Mara", "Odo"])


def test_a_prompt_has_the_card_the_newest_lines_and_older_ones_that_matter():
    story = told(
        {"role": "system", "content": "You are in a tavern."},
        {"role": "system", "name": "Wren", "content": "You owe Odo money."},
        {"role": "system", "name": "Odo", "content": "You are the thief."},
        "Mara: The ferry sails at dawn.",
        *(f"Odo: Remark number {n} on nothing much." for n in range(100)),
        "Wren: <think>Careful.</think>Is it far?",
        "Mara: When does the ferry go?",
    )
    messages = story.prompt("Wren", budget=120, count=lambda text: len(text.split()))
    assert sum(len(each["content"].split()) + 4 for each in messages) <= 120
    assert [each["role"] for each in messages[:3]] == ["system", "system", "user"]
    assert messages[2] == {
        "role": "user",
        "name": "Mara",
        "content": "Mara: The ferry sails at dawn.",
    }
    assert messages[-2] == {"role": "assistant", "content": "<think>Careful.</think>Is it far?"}
    assert len(story.prompt("Wren")) == 105 and "thief" not in str(story.prompt("Wren"))
    with pytest.raises(SallyanneError, match="Raise the budget"):
        story.prompt("Wren", budget=10)


def test_a_draft_is_checked_against_what_its_speaker_missed(monkeypatch, run, tmp_path):
    def relied_on(draft, missed, known):
        return {
            n: 0.9 for n, each in missed.items() if draft in each.text and draft not in str(known)
        }

    monkeypatch.setattr("sallyanne.reader.leaks.relied_on", relied_on)
    lines = ["Mara: Hello. (whispering to Odo) heron", "Mara -> Odo: egret", "Odo: An egret!"]
    told(*lines).save(path := tmp_path / "s.jsonl")
    found = run("leaks", path, "heron", "--as", "Wren", "--json")
    assert (found.status, found.json) == (
        1,
        {"leaks": [{"line": 1, "text": lines[0], "score": 0.9}]},
    )
    for draft, name in (("heron", "Odo"), ("egret", "Wren"), ("Hello", "Wren")):
        clean = run("leaks", path, draft, "--as", name, "--json")
        assert (clean.status, clean.json) == (0, {"leaks": []})


def test_names_that_differ_by_a_mark_are_two_people_in_a_question():
    cast = ["user_1", "user-1", "Ann"]
    story = Story(
        [e.Place("key", "tin"), e.Move("Ann", "key", "bag", witnesses=["user-1"])], cast=cast
    )
    answers = [story.ask(f"Where does {name} think the key is?").answer for name in cast[:2]]
    assert answers == ["tin", "bag"]
    with pytest.raises(SallyanneError, match="could be user_1 or user-1"):
        story.perspective("USER 1")


def test_a_character_may_be_named_like_a_narrator():
    message = {"role": "system", "name": "Referee", "content": "The heron wins."}
    assert having(told(message)) == CAST
    assert having(told(message, cast=[*CAST, "Referee"])) == ["Referee"]


def test_strict_mode_lets_plain_talk_through_and_says_if_there_is_no_scene():
    assert having(told("Mara: *smiles* I think user_1 knows of the heron.", strict=True)) == CAST
    story = told("Mara: heron", "Odo: Hello.", strict=True, cast=())
    assert having(story) == ["Mara"] and len(story.warnings) == 1


def test_someone_who_joins_or_leaves_misses_what_is_said_meanwhile():
    story = told(
        say("Mara", "heron"),
        say("Wren", "egret", set={"joins": "Wren"}),
        {"set": {"leaves": "Wren"}},
        say("Mara", "stork"),
        say("Wren", "Here again."),
        say("Mara", "crane"),
        cast=(),
    )
    assert [len(having(story, word)) for word in ("heron", "egret", "stork", "crane")] == [
        1,
        2,
        1,
        2,
    ]


def test_someone_whom_the_host_brings_in_was_not_there_before(fake):
    lines = [say("Mara", "heron"), say("Odo", "Hm.", to="Zed"), {"set": {"joins": "Wren"}}]
    assert having(Story([*lines, say("Wren", "Hello.")])) == ["Mara", "Odo"]


def test_a_misspelt_leaver_is_refused_rather_than_left_to_listen():
    story = Story([say("Wren", "Good night.")], cast=CAST, reader="patterns")
    with pytest.raises(SallyanneError, match=r"'Wern'.*Wren"):
        story.set(leaves=["Wern"])
    with pytest.raises(SallyanneError, match="'Wern'"):
        story.edit(1, {"set": {"leaves": ["Wern"]}})
    assert story.sentences == ("Wren: Good night.",)
    story.add(say("Zed", "Only passing.", set={"leaves": ["Zed"]}))
    assert "Zed" in story.people


def test_without_a_cast_someone_may_leave_who_has_not_spoken():
    story = Story([say("Wren", "Good night.")], reader="patterns")
    story.set(leaves=["Odo"])
    story.add(say("Wren", "The word is heron."))
    assert having(story) == ["Wren"]
