from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from playwright.sync_api import expect
from strategies import rules, stories

import sallyanne
from sallyanne.answers import beliefs
from sallyanne.minds.events import Fact
from sallyanne.minds.findings import find
from sallyanne.minds.play import Play
from sallyanne.minds.questions import AfterLine, Question
from sallyanne.stories.story import reading_of
from sallyanne.web.tables import title
from sallyanne.web.timeline import timeline

pytest_plugins = ["serving"]
STORY = (Path(__file__).parents[2] / "examples" / "boathouse.txt").read_text()
QUESTIONS = ["Where is the compass?", "Where will Mina look for the compass?"]


@settings(max_examples=80)
@given(stories, rules)
def test_the_tables_hold_the_trackers_beliefs_at_every_line(events, rules):
    reading = reading_of(sallyanne.Story(events, rules=rules, reader="patterns"))
    data, history = timeline(reading, []), reading.play.history
    for fact in beliefs.facts(history):
        shown = [shown for shown in data["facts"] if shown["title"] == title(fact)]
        if shown[1:]:
            continue  # Two boxes of one name.
        (shown,) = shown
        for indices in [(), (0,), (1,), (0, 1), (2, 0)]:
            series = shown["beliefs"].get(".".join(map(str, indices)), [])
            changes, value = dict(zip(series[::2], series[1::2], strict=True)), 0
            chain = tuple(data["people"][index] for index in indices)
            for line in range(1, len(events) + 1):
                value = changes.get(line, value)
                true = find(history, Question(fact, chain, AfterLine(line)))
                assert shown["values"][value] == beliefs.words(fact, true), (fact, chain, line)


def test_choosing_a_question_goes_back_and_the_keyboard_moves_through_time(visit):
    page = visit(sallyanne.view(sallyanne.read(STORY), QUESTIONS))
    mina = page.locator("#beliefs tr", has_text="Mina").locator("td")
    expect(mina).to_have_text("✗ tackle box")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#when")).to_have_text("Line 5 of 6")
    page.locator("#question").press("ArrowDown")
    expect(page.locator("#when")).to_have_text("Line 2 of 6")
    expect(page.locator("#beliefs-title")).to_have_text("Beliefs after line 2")
    expect(page.locator("#answer")).to_contain_text(
        "This answer is about the end of the story. The tables show things after line 2."
    )
    expect(page.locator(".missed")).to_contain_text(
        "Theo moved the compass to the rucksack.✗ missed"
    )
    expect(mina).to_have_text("tackle box")
    for _ in range(2):
        page.locator("#scroll").press("ArrowDown")
    expect(mina).to_have_text("✗ tackle box")
    expect(page.locator("#nested tr", has_text="Theo thinks").locator("td").last).to_have_text(
        "✗ tackle box ≠"
    )
    page.locator("#time").press("Home")
    expect(mina).to_have_text("?")


def test_the_users_text_stays_text(visit, modelless):
    hostile = "</script><img src=x onerror=alert(1)><!--<script>{data}"
    story = sallyanne.Story([sallyanne.events.Move(hostile, hostile + "a", hostile + "b")])
    page = visit(sallyanne.view(story, [hostile], title=hostile))
    expect(page.locator("h1")).to_have_text(hostile)
    expect(page.locator("#story thead .lane")).to_have_text(hostile)
    assert page.locator("img").count() == 0


def test_it_fits_a_phone_in_light_and_dark(visit):
    html, colours = sallyanne.view(sallyanne.read(STORY)), set()
    for scheme in ("light", "dark"):
        page = visit(html, viewport={"width": 340, "height": 640}, color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        assert page.locator("#scroll").evaluate("pane => pane.scrollWidth <= pane.clientWidth")
        for name, table in (("Beliefs", "#beliefs"), ("Story", "#story")):
            page.get_by_role("button", name=name).click()
            expect(page.locator(table)).to_be_in_viewport(ratio=0.9)
            expect(page.locator("#time")).to_be_in_viewport()
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


def test_it_shows_inline_as_jupyter_would_show_it(visit):
    page = visit(sallyanne.view(sallyanne.read(STORY), QUESTIONS)._repr_html_())
    expect(page.frame_locator("iframe").locator("#answer strong")).to_have_text("rucksack")


@pytest.mark.parametrize(
    ("model", "rules"), [("witness-net", "everyday"), ("learned-time-travel", "tomi")]
)
def test_a_model_adds_its_gates_and_attention(visit, run, write, tmp_path, model, rules):
    output = tmp_path / "out.html"
    run(
        "view",
        write("s.txt", STORY),
        "-o",
        output,
        "-q",
        QUESTIONS[1],
        "--model",
        model,
        "--rules",
        rules,
    )
    page = visit(output.read_text(encoding="utf-8"))
    headings = page.locator("#story thead .meter").all_inner_texts()
    assert "gate Mina" in headings and headings[-1] == "attention"
    expect(page.locator("#answer")).to_contain_text(f"{model} answers")
    expect(page.locator("#answer")).to_contain_text("A gate is how far")


def test_in_a_long_crowded_story_the_evidence_comes_into_view(visit):
    crowd = [f"P{n % 12} entered the room{n % 5}." for n in range(150)]
    story = sallyanne.Story([*crowd, *STORY.splitlines(), *crowd])
    expect(visit(sallyanne.view(story, QUESTIONS[1:])).locator(".rests")).to_be_in_viewport()


def dots(page, line):
    cells = page.locator("#story tbody tr").nth(line - 1).locator(".lane")
    return "".join(
        text[:1] if text[:1] in ("●", "◐", "◆", "○") else "-" for text in cells.all_text_contents()
    )


def test_a_conversation_shows_who_had_which_part_and_who_knows_what(visit):
    lines = [
        "Sefa: Evening.",
        "Sefa: Fine weather. (whispering to Bram) The ferry sails at dawn.",
        "Bram: *thinks that Lio is a spy* Indeed.",
    ]
    story = sallyanne.Story(lines, cast=["Sefa", "Bram", "Lio"], reader="patterns")
    page = visit(sallyanne.view(story, ["Who knows about the ferry?"]))
    assert [dots(page, line) for line in (1, 2, 3)] == ["●●●", "●●◐", "◐●◐"]
    expect(page.locator(".part")).to_have_text(
        [
            "Only Sefa, Bram: “(whispering to Bram) The ferry sails at dawn.”",
            "Only Bram: “*thinks that Lio is a spy*”",
        ]
    )
    ferry = page.locator("#heard tbody tr").first
    expect(ferry.locator("th, td")).to_have_text(["the ferry", "Sefa, Bram", "Lio"])
    expect(page.locator("#heard tbody tr").last.locator("td")).to_have_text(["Bram", "Sefa, Lio"])
    page.keyboard.press("Home")
    expect(ferry.locator("td").first).to_have_text("nobody")
    page.locator("#eyes").select_option(label="Lio had it")
    expect(page.locator(".words")).to_have_text(
        ["Sefa: Evening.", "Sefa: Fine weather.", "Bram: Indeed."]
    )
    assert "ferry" not in page.locator("#story").inner_text()


def test_a_secret_watcher_is_not_fooled_and_a_titled_person_has_one_lane(visit, modelless):
    story = sallyanne.read(
        "Grandma Ruth and Bob are in the hall. The keys are in the jug. Ruth left. Bob moved the"
        " keys to the case. Ruth secretly watched this. The rain fell on and on. Grandma came back."
        " Bob told Ruth that the keys are in the jug."
    )
    page = visit(sallyanne.view(story))
    expect(page.locator("#story thead .lane")).to_have_text(["Grandma Ruth", "Bob"])
    assert [dots(page, line) for line in (4, 6)] == ["◆●", "-●"]
    expect(page.locator("#beliefs tr", has_text="Ruth").locator("td")).to_have_text("case")


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Ruth is in the hall. Grandma Ruth left. Grandma came back.", ("Ruth",)),
        ("Mr Pell is in the hall. Pell left. Mrs Pell left.", ("Mr Pell", "Mrs Pell")),
        ("Pell is in the hall. Mr Pell left. Mrs Pell left.", ("Pell", "Mrs Pell")),
        ("Mary Ann and Ann are in the hall.", ("Mary Ann", "Ann")),
    ],
)
def test_a_title_joins_only_names_that_can_be_one_person(text, people):
    assert sallyanne.read(text, reader="patterns").people == people


def test_a_line_in_doubt_says_why(visit, modelless, monkeypatch):
    def doubting(*given, **named):
        passages = modelless(*given, **named)
        parts = (replace(passages[-1].parts[0], doubts={"Bob": 0.7}),)
        return [*passages[:-1], replace(passages[-1], parts=parts)]

    monkeypatch.setattr("sallyanne.reader.witnessing.read", doubting)
    story = sallyanne.read("Ann and Bob idle about. Ann slips the key into the vase, humming.")
    expect(visit(sallyanne.view(story)).locator(".remark")).to_have_text(
        "? unsure whether Bob perceived this"
    )


def test_a_question_on_prose_puts_its_topic_in_the_place_of_a_misread_one(modelless, monkeypatch):
    def topic_play(reading, question):
        both, one = ("Ann", "Bob"), ("Ann",)
        told = [Fact(question, "red", witnesses=both), Fact(question, "blue", witnesses=one)]
        return Play([[event] for event in told], reading.rules)

    monkeypatch.setattr("sallyanne.web.timeline.topic_play", topic_play)
    reading = reading_of(
        sallyanne.read("Ann and Bob settle on red. Ann moved the wall to the blue.")
    )
    reading.note("What colour does Bob think the wall will be?")
    (column,) = timeline(reading, [])["facts"]
    assert "colour" in column["title"] and column["values"] == [None, "red", "blue"]
    assert (column["beliefs"]["0"], column["beliefs"]["1"]) == ([1, 1, 2, 2], [1, 1])


def test_suggested_questions_are_grammatical_and_the_false_beliefs_come_first():
    story = sallyanne.read(
        "Ann and the nurse are in the hall. The pen is in the box. Ann moved the pen to the bag."
        " Ann moved the pen to the tin. The scissors are in the jar. The door is locked."
        " The nurse left. Ann moved the scissors to the drawer. Ann unlocked the door.",
        reader="patterns",
    )
    data = timeline(reading_of(story), [])
    assert [(each["text"], each["answer"]) for each in data["questions"][:2]] == [
        ("Where does the nurse think the scissors are?", "jar"),
        ("Does the nurse think the door is locked?", "yes"),
    ]
    assert [each["text"] for each in data["questions"]] == data["suggested"]


def test_an_unreadable_question_gives_a_page_and_status_1(run, write, tmp_path):
    result = run("view", write("s.txt", STORY), "-o", tmp_path / "a.html", "-q", "Where is Zed?")
    assert result.status == 1 and "Zed" in result.err and (tmp_path / "a.html").exists()
