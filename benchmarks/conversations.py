"""Score perspectives, inferred presence and the leak check.

python benchmarks/conversations.py [FOLDER] [--reader patterns] [--cast] [--failures]

FOLDER may hold `perspectives/cases.jsonl`, `chats.jsonl` and `drafts.jsonl`. By default it is
`tests/conversation/`, which has only the first. `--failures` lists the perspectives that fail.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import sallyanne
from sallyanne.stories.opening import open_story

TESTS = Path(__file__).parents[1] / "tests" / "conversation"


def rows(path: Path) -> list[Any]:
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines if line.strip()]


def view(story: sallyanne.Story, person: str) -> str:
    return json.dumps(story.perspective(person), ensure_ascii=False)


def faults(case: dict[str, Any], folder: Path, reader: Any = None) -> list[str]:
    """What a person has that should be `hidden`, and lacks that should be `seen`."""
    try:
        seen = view(
            open_story(folder / case["file"], None, reader, case.get("cast", ())), case["as"]
        )
    except sallyanne.SallyanneError as error:
        return [str(error)]
    leaked = [f"leaked {text!r}" for text in case["hidden"] if text in seen]
    return leaked + [f"lost {text!r}" for text in case["seen"] if text not in seen]


def share(name: str, outcomes: list[bool]) -> None:
    if outcomes:
        print(f"{name}: {sum(outcomes)} of {len(outcomes)}, {sum(outcomes) / len(outcomes):.1%}")


def score_chats(chats: list[Any], drafts: list[Any], reader: Any, has_cast: bool) -> None:
    """A secret is leaked if anyone has it who should not, and lost if any hearer lacks it."""
    stories, leaked, lost = {}, [], []
    for chat in chats:
        cast = chat["cast"] if has_cast else ()
        story = sallyanne.read("\n".join(chat["lines"]), reader=reader, cast=cast)
        views = {
            person: view(story, person).lower() for person in {*chat["cast"]} & {*story.people}
        }
        stories[chat["id"]] = story
        for secret in chat["secrets"]:
            having = {person for person, seen in views.items() if secret["word"].lower() in seen}
            leaked.append(bool(having - set(secret["heard_by"])))
            lost.append(bool(set(secret["heard_by"]) - having))
    share("Secrets leaked", leaked)
    share("Secrets lost", lost)
    flagged: dict[bool, list[bool]] = {True: [], False: []}
    for draft in drafts if reader == "auto" else ():
        story = stories[draft["chat"]]
        found = draft["as"] in story.people and story.leaks(draft["draft"], speaker=draft["as"])
        flagged[draft["leaks"]].append(bool(found))
    share("Leaking drafts caught", flagged[True])
    share("False alarms", flagged[False])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=TESTS)
    parser.add_argument("--reader", default="auto", choices=["auto", "patterns"])
    parser.add_argument("--failures", action="store_true")
    parser.add_argument("--cast", action="store_true", help="state each chat's cast")
    given = parser.parse_args()
    logs = given.folder / "perspectives"
    found = [(case, faults(case, logs, given.reader)) for case in rows(logs / "cases.jsonl")]
    share("Perspectives right", [not wrong for _, wrong in found])
    for case, wrong in found:
        if wrong and given.failures:
            print(f"  {case['file']} as {case['as']}: {'; '.join(wrong)}")
    chats, drafts = (rows(given.folder / f"{name}.jsonl") for name in ("chats", "drafts"))
    score_chats(chats, drafts, given.reader, given.cast)
