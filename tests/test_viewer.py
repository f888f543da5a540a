import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from playwright.sync_api import expect, sync_playwright
from strategies import rules, stories

import sallyanne
from sallyanne.minds.findings import find
from sallyanne.minds.questions import AfterLine, Question
from sallyanne.stories import beliefs
from sallyanne.stories.story import reading_of
from sallyanne.web.timeline import timeline, title

STORY = (Path(__file__).parent.parent / "examples" / "boathouse.txt").read_text()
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


@pytest.fixture(scope="module")
def browser():
    path = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if path is None and not os.environ.get("CI"):
        pytest.skip("install chromium to test the viewer's page")
    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    is_root = hasattr(os, "getuid") and os.getuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=flags, chromium_sandbox=not is_root
        )


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page, and fail the test if it logs an error or asks for anything else."""
    troubles = []

    def visit(html, **options):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page = browser.new_page(**options)
        page.on("pageerror", troubles.append)
        page.on("console", troubles.append)
        page.on(
            "request", lambda request: request.url.endswith("page.html") or troubles.append(request)
        )
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield visit
    assert troubles == []


def test_choosing_a_question_goes_back_and_the_keyboard_moves_through_time(visit):
    page = visit(sallyanne.view(sallyanne.read(STORY), QUESTIONS))
    mina = page.locator("#beliefs tr", has_text="Mina").locator("td")
    expect(mina).to_have_text("✗ tackle box")
    page.locator("#question").press("ArrowDown")
    expect(page.locator("#when")).to_have_text("Line 2 of 6")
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


def test_the_users_text_stays_text(visit):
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


def test_in_a_long_crowded_story_the_evidence_comes_into_view(visit):
    crowd = [f"P{n % 12} entered the room{n % 5}." for n in range(150)]
    story = sallyanne.Story([*crowd, *STORY.splitlines(), *crowd])
    expect(visit(sallyanne.view(story, QUESTIONS[1:])).locator(".rests")).to_be_in_viewport()
