from playwright.sync_api import expect

import sallyanne

pytest_plugins = ["serving"]
STORY = (
    "Ann and Bob are in the den. Ann put the key in the jar. Ann left."
    " Bob moved the key to the box."
)
LOOK = "Where will Ann look for the key?"


def ask(page, story, question):
    page.get_by_role("textbox", name="Story").fill(story)
    page.get_by_role("textbox", name="Question").fill(question)
    page.keyboard.press("Enter")


def test_type_ask_correct_download_and_undo(visit, serve):
    page = visit(serve())
    answer = page.locator("#answer strong")
    expect(answer).to_have_text("basket")
    ask(page, STORY, LOOK)
    expect(answer).to_have_text("jar")
    expect(page.locator("#answer")).to_contain_text("confidence 100%")
    expect(page.locator(".rests")).to_contain_text("Ann put the key in the jar.")
    expect(page.locator(".missed")).to_contain_text("Bob moved the key to the box.")

    page.get_by_label("Bob, line 4: witnessed").click()
    expect(page.locator("#status")).to_contain_text("Bob speaks or acts in line 4")
    page.get_by_label("Ann, line 4: missed it").click()
    expect(answer).to_have_text("box")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert sallyanne.load(download.value.path()).ask(LOOK).answer == "box"

    ask(page, STORY.replace("box", "tin"), LOOK)
    expect(page.locator("#status")).to_contain_text("without your corrections")
    for expected in ("box", "jar"):
        page.get_by_role("button", name="Undo").click()
        expect(answer).to_have_text(expected)


def test_a_correction_leaves_the_other_dots_as_they_were(visit, serve):
    page = visit(serve())
    page.locator("#example").select_option("boathouse")
    page.get_by_label("Mina, line 4: missed it").click()
    for dot in ("Mina, line 4: witnessed", "Ravi, line 4: watched in secret"):
        expect(page.get_by_label(dot)).to_be_visible()
    page.get_by_label("Ravi, line 4").click()
    expect(page.get_by_label("Ravi, line 4: missed it")).to_be_visible()


def test_a_chat_is_read_once_however_it_is_asked_or_corrected(visit, serve, fake):
    page = visit(serve())
    chat = "Sefa: Hello, Bram and Lio.\nLio: I must go, bye.\nSefa: The ferry sails.\nBram: Good."
    ask(page, chat, "What did Lio miss?")
    expect(page.locator("#answer strong")).to_have_text("Sefa: The ferry sails. Bram: Good.")
    calls = len(fake.calls)
    page.get_by_label("Lio, line 3: missed it").click()
    expect(page.locator("#answer strong")).to_have_text("Bram: Good.")
    page.locator("#eyes").select_option(label="Lio had it")
    expect(page.locator(".words").last).to_have_text("…")
    assert len(fake.calls) == calls


def test_it_asks_for_the_token_and_shows_errors_and_stories_as_text(visit, serve):
    page = visit(serve(token="sesame"), viewport={"width": 390, "height": 750})
    page.get_by_label("Token").fill("sesame")
    ask(page, '[{"name": "Ann", ', "")
    expect(page.locator("#status")).to_contain_text("not valid JSON")
    ask(page, '[{"name": "<img src=x>", "content": "<b>Hi</b> there"}]', "")
    expect(page.locator("#story thead .lane").first).to_have_text("<img src=x>")
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
