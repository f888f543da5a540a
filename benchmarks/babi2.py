"""Train MemN2N on stories in the style of bAbI task 2, and score it on that task's test file.

python benchmarks/babi2.py qa2_two-supporting-facts_test.txt --questions 1000 --recipes fast babi

The training stories are new, but each sentence is one that the test file also uses, as
in the task's own training file. With that file at hand, use `sallyanne train` instead.
"""

import argparse
import random
import re
import time
from pathlib import Path

import sallyanne
from sallyanne.datasets.items import Item
from sallyanne.datasets.loading import load
from sallyanne.datasets.scoring import score
from sallyanne.experiments.common import one_thread
from sallyanne.minds.events import Arrive, Take
from sallyanne.models.settings import recipe
from sallyanne.models.trained import Model
from sallyanne.models.trainer import Trainer


def wordings(test):
    """Every sentence of the file, by what it does, who does it, and to what."""
    found = {}
    for sentence in sorted({line for item in test for line in item.sentences}):
        event = sallyanne.read(sentence, reader="patterns").events[-1]
        kind = "go" if isinstance(event, Arrive) else "take" if isinstance(event, Take) else "drop"
        person, noun = sentence.split()[0], re.search(r"the (\w+)", sentence)[1]
        found.setdefault((kind, person, noun), []).append(sentence)
    return found


def questions(said, count, seed):
    chance, items = random.Random(seed), []
    while len(items) < count:
        rooms, holders, places, lines, asked = {}, {}, {}, [], 0
        while asked < 5:
            kind, person, noun = deed = chance.choice(list(said))
            if kind == "go" and rooms.get(person) != noun:
                rooms[person] = noun
            elif (
                kind == "take"
                and noun not in holders
                and places.get(noun) in (None, rooms.get(person))
            ):
                holders[noun] = person
            elif kind == "drop" and holders.get(noun) == person:
                del holders[noun]
            else:
                continue
            places |= {thing: rooms[who] for thing, who in holders.items() if who in rooms}
            lines.append(chance.choice(said[deed]))
            if places and len(lines) % 2 == 0 and chance.random() < 0.7:
                thing, asked = chance.choice(list(places)), asked + 1
                question = f"Where is the {thing}?"
                items.append(Item(sentences=tuple(lines), question=question, answer=places[thing]))
    return items[:count]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("test", type=Path)
parser.add_argument("--questions", type=int, default=1000)
parser.add_argument("--recipes", nargs="+", default=["fast", "babi"])
parser.add_argument("--seeds", type=int, default=1)
parser.add_argument("--set", nargs="*", default=[], metavar="NAME=VALUE")
options = parser.parse_args()
test = load(options.test).items
said = wordings(test)
train, validation = questions(said, options.questions, "train"), questions(said, 200, "val")
for name in options.recipes:
    for seed in range(options.seeds):
        settings = recipe("memn2n", name, seed=seed, **dict(x.split("=") for x in options.set))
        start = time.process_time()
        with one_thread():
            trainer = Trainer(settings, train, validation)
            answers = Model(trainer.finish(), "everyday").answer(test)
        print(
            f"{name}, seed {seed}: {score(test, answers).overall.accuracy:.1%} on the test file,"
            f" {max(epoch.accuracy for epoch in trainer.history):.1%} on validation data, last"
            f" training loss {trainer.history[-1].loss:.2f}, {time.process_time() - start:.0f} s",
            flush=True,
        )
