"""A trained model on disk: `model.safetensors`, and a versioned `config.json`. Never pickle."""

import hashlib
import json
from pathlib import Path
from typing import Annotated

import safetensors.torch
import torch
from pydantic import AfterValidator, BaseModel, ValidationError
from safetensors import SafetensorError, safe_open

from sallyanne.errors import SallyanneError
from sallyanne.files import replacing, write_text
from sallyanne.minds.rules import FIRST_EVERYDAY, PRESETS
from sallyanne.models.network import Network
from sallyanne.models.registry import build
from sallyanne.models.settings import MODELS, Settings
from sallyanne.models.trainer import Epoch, Trainer
from sallyanne.models.vocabulary import Vocabulary

VERSION = 1
CONFIG, WEIGHTS, PROGRESS = "config.json", "model.safetensors", "progress.safetensors"
_DAMAGE = (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError)


def _known_rules(name: str) -> str:
    if name not in (*PRESETS, FIRST_EVERYDAY.name):
        raise ValueError(f"{name!r} is not a preset")
    return name


class Run(BaseModel):
    """What tells one training run from another."""

    format_version: int = VERSION
    settings: Settings
    rules: Annotated[str, AfterValidator(_known_rules)]
    data: str
    """A hash of the training and validation items."""


class Progress(Run):
    history: list[Epoch]


class Config(Progress):
    best_epoch: int
    weights_sha256: str
    vocabulary: Vocabulary


def save(folder: Path, run: Run, trainer: Trainer) -> Config:
    """Write the best weights, then the config that marks the run as finished."""
    weights = safetensors.torch.save(trainer.best)
    with replacing(folder / WEIGHTS) as scratch:
        scratch.write_bytes(weights)
    config = Config(
        **dict(run),
        history=trainer.history,
        best_epoch=trainer.best_epoch,
        weights_sha256=hashlib.sha256(weights).hexdigest(),
        vocabulary=trainer.vocabulary,
    )
    write_text(folder / CONFIG, config.model_dump_json(indent=1) + "\n")
    (folder / PROGRESS).unlink(missing_ok=True)
    return config


def load(folder: Path) -> tuple[Network, Config]:
    if not (folder / CONFIG).is_file():
        raise SallyanneError(_not_a_model(folder))
    path = folder / CONFIG
    try:
        config = Config.model_validate(_versioned(path.read_text(encoding="utf-8"), path))
        network = build(config.settings, config.vocabulary)
        path = folder / WEIGHTS
        weights = path.read_bytes()
        if hashlib.sha256(weights).hexdigest() != config.weights_sha256:
            raise ValueError(f"it is not the file that {CONFIG} describes")
        network.load_state_dict(safetensors.torch.load(weights))
    except _DAMAGE as error:
        raise _damaged(path, error, "Restore it, or train again into a new folder.") from None
    return network.eval(), config


def save_progress(folder: Path, run: Run, trainer: Trainer) -> None:
    """All that the next epoch depends on, in one file, so that it is never half updated."""
    tensors = {f"now/{name}": value for name, value in trainer.network.state_dict().items()}
    tensors |= {f"best/{name}": value for name, value in trainer.best.items()}
    for index, state in trainer.optimizer.state_dict()["state"].items():
        tensors |= {f"adam/{index}/{name}": value for name, value in state.items()}
    progress = Progress(**dict(run), history=trainer.history).model_dump_json()
    copies = {name: value.to("cpu", copy=True) for name, value in tensors.items()}
    with replacing(folder / PROGRESS) as scratch:
        scratch.write_bytes(safetensors.torch.save(copies, {"progress": progress}))


def resume(folder: Path, run: Run, trainer: Trainer) -> None:
    """Pick up from the last whole epoch, if the folder holds an interrupted run."""
    path = folder / PROGRESS
    if not path.exists():
        return
    try:
        with safe_open(path, "pt") as file:
            progress = Progress.model_validate(_versioned(file.metadata()["progress"], path))
        check_same(folder, progress, run)
        tensors = safetensors.torch.load(path.read_bytes())
        trainer.network.load_state_dict(_under("now/", tensors))
        trainer.best = _under("best/", tensors)
        state = trainer.optimizer.state_dict()
        for name, value in _under("adam/", tensors).items():
            index, part = name.split("/")
            state["state"].setdefault(int(index), {})[part] = value
        trainer.optimizer.load_state_dict(state)
        trainer.history = progress.history
    except _DAMAGE as error:
        raise _damaged(path, error, "Delete it to train from the start.") from None


def check_same(folder: Path, found: Run, wanted: Run) -> None:
    old, new = (dict(r.settings) | {"rules": r.rules, "data": r.data} for r in (found, wanted))
    if differences := [name for name in new if old[name] != new[name]]:
        raise SallyanneError(
            f"{folder} holds a run that differs from this one in {', '.join(differences)}."
            " Choose another folder with -o, or delete that one."
        )


def _under(prefix: str, tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def _versioned(text: str, path: Path) -> object:
    data = json.loads(text)
    if (version := data["format_version"]) > VERSION:
        raise SallyanneError(
            f"{path} has format {version}, and this sallyanne reads up to {VERSION}. Upgrade it."
        )
    return data


def _not_a_model(folder: Path) -> str:
    if (folder / PROGRESS).exists():
        return f"{folder} holds an unfinished run. Repeat its 'train' command to finish it."
    if str(folder) in MODELS:
        train = f"sallyanne train {folder} --train FILE --val FILE -o DIR"
        return f"{folder} has to be trained first. Run '{train}', then use --model DIR."
    return f"{folder} is not a trained model: it has no {CONFIG}. Name a folder that 'train' wrote."


def _damaged(path: Path, error: Exception, remedy: str) -> SallyanneError:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        reason = f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}"
    elif isinstance(error, KeyError):
        reason = f"it lacks {error}"
    else:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0]
    return SallyanneError(f"{path} is damaged ({reason}). {remedy}")
