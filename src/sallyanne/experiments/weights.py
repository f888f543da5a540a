"""Train the models that ship with the package, on our own generators only."""

from pathlib import Path

from sallyanne.datasets.generators import Rooms, Tomi, generate
from sallyanne.datasets.items import digest
from sallyanne.experiments.common import one_thread
from sallyanne.models import checkpoint
from sallyanne.models.settings import recipe
from sallyanne.models.trainer import Trainer

_STORIES = {"train": 2000, "val": 300}


def rebuild(model: str, rules: str, folder: Path) -> str:
    """Returns a line that says how it went."""
    generator = Rooms(rules=rules) if model == "witness-net" else Tomi()
    train, validation = (list(generate(generator, n, split)) for split, n in _STORIES.items())
    settings = recipe(model)
    with one_thread():
        trainer = Trainer(settings, train, validation)
        trainer.finish()
    run = checkpoint.Run(settings=settings, rules=rules, data=digest((*train, *validation)))
    checkpoint.save(output := folder / f"{model}-{rules}", run, trainer)
    return f"{output}: {max(epoch.accuracy for epoch in trainer.history):.2%} on validation data."
