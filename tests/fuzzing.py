"""Feed each parser damaged copies of good input. Anything but our own error is a bug.

python tests/fuzzing.py TARGET SECONDS [SEED]
"""

import json
import random
import re
import sys
import tempfile
import time
import traceback
from dataclasses import replace
from pathlib import Path

import sallyanne
from sallyanne.datasets import loading
from sallyanne.datasets.answering import Tracker
from sallyanne.datasets.items import Item
from sallyanne.datasets.replies import Replies
from sallyanne.english.sentences import split
from sallyanne.stories import reading_json
from sallyanne.stories.opening import open_story

HERE = Path(__file__).parent
CASES = [json.loads(line) for line in (HERE / "everyday.jsonl").read_text("utf-8").splitlines()]
ROW = CASES[0] | {"choices": ["basket", "box"], "rules": "tomi", "observers": [[1], [2], [1, 2]]}
CHAT = [
    {"role": "system", "content": "You are Bo."},
    {"role": "user", "name": "Ann", "content": "*puts the key in the tin* Hi, Bo.", "to": ["Bo"]},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
    {"role": "tool", "content": [{"type": "text", "text": "ok"}]},
]
TURNS = """Ann: Hello, Bo! The key is in the tin.
Bo (whispering to Cy): I moved it to the bag. (aloud) Nice day. *leaves*
[Cy enters and opens the tin]
Cy -> Ann: <think>Liar.</think> I've got to run.
Narrator: Ann tells Bo in private. "It's in the box," she says.
Bo: I'm back."""
ODD = [
    *"\"'\\\n\t\r,;:.?!*()[]{}<>-=0 \x00\x1b\ufeff\u2019\u0130\u00df\u4e2d\U0001f600",
    *(
        "null",
        "true",
        "[]",
        "{}",
        '""',
        "-1",
        "1e999",
        "9" * 30,
        "\\ud800",
        " it ",
        " they ",
        " I ",
    ),
]
_TOKEN = re.compile(r'"[^"\n]{0,30}"|\w+|.', re.DOTALL)


def damaged(chance, texts):
    tokens, donor = (_TOKEN.findall(chance.choice(texts)) for _ in range(2))
    for _ in range(chance.choice([0, 1, 1, 2, 4, 10])):
        at, start = chance.randrange(len(tokens) + 1), chance.randrange(len(donor))
        new = [[], [chance.choice(ODD)], donor[start : start + 1], donor[start : start + 12]]
        tokens[at : at + chance.choice([0, 1, 1, 5])] = chance.choice(new) * chance.choice(
            [1] * 9 + [40]
        )
    return "".join(tokens)


def saved(chance, path, texts):
    data = damaged(chance, texts).encode(
        chance.choice(["utf-8"] * 6 + ["utf-16", "cp1252"]), "ignore"
    )
    path.write_bytes(data if chance.random() < 0.9 else data[: chance.randrange(len(data) + 1)])
    return path


def use(story, question):
    story.ask(question)
    json.dumps(reading_json.dump(story))
    for person in story.people[:2]:
        story.perspective(person)
        story.false_beliefs(person)
    sallyanne.view(story)


def sampled(chance, register, count):
    if register == "question":
        return [case["question"] for case in chance.choices(CASES, k=count)]
    return chance.choices([line for case in CASES for line in split(case["story"])], k=count)


def targets():
    def prose(chance, path):
        texts = [" ".join(sampled(chance, "story", 6)), chance.choice(CASES)["story"]]
        use(sallyanne.load(saved(chance, path, texts)), *sampled(chance, "question", 1))

    def transcript(chance, path):
        said = "\n".join(
            f"{chance.choice(['Ann', 'Bo', 'Cy'])}: {s}" for s in sampled(chance, "speech", 4)
        )
        story = sallyanne.load(saved(chance, path, [TURNS, said]))
        use(story, "Does Ann know about the key?")

    def question(chance, path):
        case = chance.choice(CASES)
        story = re.sub(
            r"\b[A-Z][a-zëé]{2,4}\b(?! is)",
            lambda n: n[0] if n[0] in ("The", "She") else "Ann",
            case["story"],
            count=1,
        )
        asked = [case["question"], *sampled(chance, "question", 2)]
        told = sallyanne.read(f"Bo put the key in the tin. {story} Bo moved it to the bag.")
        told.ask(
            damaged(chance, asked),
            choices=chance.choice([None, ["tin", damaged(chance, ["a bag"])]]),
        )

    def data(*texts):
        def target(chance, path):
            rows = loading.parse(saved(chance, path, texts)).rows
            Tracker(reader="patterns").answer([row for row in rows if isinstance(row, Item)])

        return target

    def story_json(chance, path):
        kept = [
            (HERE / "stored" / name).read_text()
            for name in ("story-1.jsonl", "reading-1.json", "story-2.jsonl", "reading-2.json")
        ]
        story = sallyanne.load(saved(chance, path, [*kept, json.dumps(CHAT)]))
        use(story, "Where is the key?")
        story.save(path)
        assert sallyanne.load(path).sentences == story.sentences

    def log(chance, path):
        folders = (HERE / "conversation" / name for name in ("logs", "perspectives"))
        files = [file for folder in folders for file in folder.rglob("*.*")]
        saved(chance, path, [chance.choice(sorted(files)).read_text("utf-8")])
        use(open_story(path, reader="patterns"), "Does Wren know about the heron?")

    def replies(chance, path):
        texts = ['{"id": 1, "reply": "Not the bag; the tin."}', '[{"answer": null}]', "tin\nno"]
        item = Item(sentences=("Ann left.",), question="Where?", answer="tin", id=1)
        item = chance.choice([item, replace(item, choices=("tin", "bag"))])
        Replies(saved(chance, path, texts), Tracker()).answer([item])

    return {
        "prose": prose,
        "transcript": transcript,
        "question": question,
        "rows": data(
            json.dumps(ROW) + "\n" + json.dumps(ROW | {"story": CHAT}),
            json.dumps({"data": [ROW]}, indent=1),
        ),
        "babi": data(
            "1 Ann entered the hall.\t1\n2 The key is in the box.\n3 Where is the key?\tbox\t2\n"
        ),
        "csv": data(
            "Title\nstory;question;answer;choices\n"
            '"Ann put the key in the tin.\nAnn left.";Where is the key?;tin;tin|bag\n'
        ),
        "published": data(
            json.dumps({"input": [{"role": "user", "content": "Ann left. Where? A. in B. out"}]}),
            json.dumps(
                {
                    "txt": "He has [o1].",
                    "ctr": "tin",
                    "o1": "tea",
                    "o2": "",
                    "truth": "o1",
                    "belief": "o2",
                }
            ),
            json.dumps(ROW | {"OPTION-A": "tin", "OPTION-B": "bag", "answer": "B"}),
            "context,question,answer_choices,gt_answer\nAnn: Hi.,Who?,\"['Ann', 'Bo']\",Ann\n",
            "Ann left.;Where is Ann?;Ann is out now.;Ann is still in.\n",
        ),
        "story-json": story_json,
        "log": log,
        "replies": replies,
    }


def attempt(target, seed, folder):
    try:
        target(random.Random(seed), Path(folder) / "input.txt")
    except sallyanne.SallyanneError:
        return "refused"
    return "read"


if __name__ == "__main__":
    name, seconds, first = [*sys.argv[1:], "0"][:3]
    target, end, bugs, seed = targets()[name], time.monotonic() + float(seconds), set(), int(first)
    with tempfile.TemporaryDirectory() as folder:
        while (start := time.monotonic()) < end:
            try:
                attempt(target, seed := seed + 1, folder)
                assert time.monotonic() - start < 10, "too slow"
            except Exception as error:
                if (where := tuple(traceback.extract_tb(error.__traceback__)[-1])[:2]) not in bugs:
                    bugs.add(where)
                    print(f"seed {seed}: {traceback.format_exc(limit=-3)}", flush=True)
    print(f"{name}: {seed - int(first):,} inputs in {seconds} s, {len(bugs)} bugs")
    sys.exit(len(bugs) > 0)
