"""The examples in the README, the docs and `examples/` do what they say."""

import doctest
import re
import runpy
import shlex
import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

import sallyanne

ROOT = Path(__file__).parent.parent
PAGES = sorted(
    page for each in ("*.md", "docs/*.md", "results/**/*.md") for page in ROOT.glob(each)
)


@pytest.mark.parametrize(
    ("example", "question", "expected"),
    [
        ("sally-anne", "Where will Sally look for the marble?", "basket"),
        ("sally-anne", "Where is the marble really?", "box"),
        ("sally-anne", "Where was the marble at the beginning?", "basket"),
        ("smarties", "What does Jo think is in the tube?", "pencils"),
        ("smarties", "What does Jo think Kit thinks is in the tube?", "Smarties"),
        ("ice-cream-van", "Where does Mary think the van is?", "church yard"),
        ("ice-cream-van", "Where does John think the van is?", "church yard"),
        ("ice-cream-van", "Where does John think Mary will look for the van?", "park"),
        ("umbrella", "Where does the assistant think Ella will look for the umbrella?", "closet"),
        ("umbrella", "Does the assistant think Ella knows where the umbrella is?", "no"),
        ("loft", "What doesn't Gwen know?", "Ivo moved the comb to the sack."),
        ("umbrella", "What did Ella miss?", "Bella moves the umbrella to the sports bag."),
    ],
)
def test_the_classic_stories(example, question, expected):
    answer = sallyanne.read((ROOT / "examples" / f"{example}.txt").read_text()).ask(question)
    assert (answer.answer, answer.unread, answer.warnings) == (expected, (), ())


def blocks(language, pages=PAGES):
    texts = (page.read_text(encoding="utf-8") for page in pages)
    found = [b for text in texts for b in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)]
    assert found
    return found


@pytest.mark.parametrize(
    "page", [p for p in PAGES if ">>>" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_python_examples(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    block = "\n".join(blocks("pycon", [page]))
    test = doctest.DocTestParser().get_doctest(block, {"sallyanne": sallyanne}, "docs", None, 0)
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.parametrize("block", blocks("console"))
def test_terminal_examples(block, run, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("NO_COLOR", "1")
    for example in block.split("$ ")[1:]:
        command, _, output = example.partition("\n")
        assert run(*shlex.split(command)[1:]).out == output


def test_the_tutorial_for_researchers(run, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    for command in "".join(blocks("shell")).splitlines():
        assert run(*shlex.split(command)[1:]).status == 0, command
    assert run("compare", "runs/a.jsonl", "runs/b.jsonl", "--json").json["difference"] > 0
    page = Path("runs/gates.html").read_text(encoding="utf-8")
    assert re.search(r'"model": ?{[^}]*?"(answer|error)": ?"(\w+)', page)[2] == "jar"


def test_the_sentences_in_the_guide_to_english_are_all_read():
    rows = re.findall(r"^\| [^|]+ \| (`.*`) \|$", (ROOT / "docs" / "english.md").read_text(), re.M)
    examples = [text for row in rows for text in re.findall("`(.*?)`", row)]
    sentences = [text for text in examples if not text.endswith("?")]
    story = sallyanne.read("\n".join(sentences))
    assert len(sentences) > 20 and story.unread == ()
    assert [
        story.ask(text).error for text in examples if text.endswith("?") and story.ask(text).error
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [each.lower().replace(" ", "-") for each in headings], anchor


def test_the_umbrella_assistant_notices_a_false_belief(capsys):
    runpy.run_path(ROOT / "examples" / "umbrella_assistant.py")
    assert "not in the closet any more. It is in the sports bag." in capsys.readouterr().out


def test_the_guide_to_conversations_makes_a_filtered_chat_call(monkeypatch, fake):
    (code,) = blocks("python")
    client = Mock()
    create = client().chat.completions.create
    create.return_value.choices = [Mock(message=Mock(content="I have no idea."))]
    monkeypatch.setattr("openai.OpenAI", client)
    exec(code, {})
    assert len(code.splitlines()) <= 15
    assert [message["content"] for message in create.call_args.kwargs["messages"]] == [
        "You are Lio.",
        "Bram: When does the boat go?",
    ]
