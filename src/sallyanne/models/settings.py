"""Everything that decides a training run, and the named recipes. Needs no torch."""

from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sallyanne.errors import SallyanneError

ModelName = Literal[
    "entnet",
    "memory-updater",
    "heuristic-time-travel",
    "learned-time-travel",
    "memn2n",
    "multi-observer",
    "relnet",
    "witness-net",
]
MODELS: tuple[str, ...] = get_args(ModelName)


class Settings(BaseModel):
    """The defaults are the 2021 paper's. `train --set NAME=VALUE` changes any of them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: ModelName
    seed: int = Field(0, ge=0, lt=2**32)

    dimension: int = Field(100, ge=1, le=4096)
    hops: int = Field(1, ge=1, le=32)
    encoder: Literal["mask", "bag"] = "mask"
    """EntNet's learned mask, or a plain bag of words."""
    slots: Literal["all", "mentioned"] = "all"
    """One for each name in the vocabulary, or only the story's own. Each holds exactly what it
    would among all, but attention no longer sees the rest, so that is a variant of the model."""
    start: Literal["random", "keyed"] = "random"
    """Every weight from N(0, 0.1), or each gate shut unless the sentence names its key."""
    memory_size: int = Field(50, ge=1, le=10_000)
    """How many of the latest sentences memn2n, multi-observer and relnet see."""
    tying: Literal["adjacent", "layerwise"] = "adjacent"
    relu: bool = True
    """Whether one follows each of MemN2N's hops."""
    marks: Literal["none", "position", "name"] = "none"
    """What tells multi-observer's caches apart. The paper's Equation 4 has nothing."""
    without: Literal["nothing", "witnesses", "rooms", "product", "recency"] = "nothing"
    """An ablation of witness-net."""
    width: int = Field(256, ge=1, le=4096)
    """Units in relnet's layers."""

    epochs: int = Field(200, ge=1)
    batch_size: int = Field(32, ge=1)
    """The loss is summed over the batch."""
    by_story: bool = False
    """A batch is of stories, bucketed by length and each encoded once, and not of questions that
    each have a copy of theirs. The gradient is exactly the same."""
    rate: float = Field(0.01, gt=0)
    schedule: Literal["halve", "constant", "cosine"] = "halve"
    """The first halves the rate every 25 epochs."""
    clip: float = Field(40, gt=0)
    patience: int = Field(0, ge=0)
    """Stop after so many epochs without a better validation score. 0 runs them all."""
    linear_start: int = Field(0, ge=0)
    """MemN2N's first epochs, which have no softmax."""
    rename: bool = False
    """Each epoch, swap each training story's names for others of their kind."""
    location_steps: Literal["one", "all"] = "one"
    """Ask the location questions at one random step, or at every step."""
    location_weight: float = Field(1, ge=0)

    def record(self) -> dict[str, Any]:
        """What names a sweep's run. A setting that is newer than format 1 is left out at its
        default, so that finished runs are still found."""
        return self.model_dump(exclude={"relu"} if self.relu else None)


Changes = dict[str, object]
_FAST: Changes = {"by_story": True, "schedule": "cosine", "patience": 15, "rename": True}
_SLOTS = _FAST | {
    "slots": "mentioned",
    "start": "keyed",
    "epochs": 30,
    "batch_size": 16,
    "rate": 4e-3,
}
_MEMORY: Changes = {"dimension": 50, "hops": 3}
_MEMORY_NETWORK = {
    "paper": _MEMORY | {"epochs": 100, "schedule": "constant"},
    "fast": _MEMORY | _FAST | {"epochs": 40},
}
RECIPES: dict[str, dict[str, Changes]] = {
    # With one hop, EntNet's score swings by several points from seed to seed.
    "entnet": {"paper": {}, "fast": _SLOTS | {"hops": 3, "epochs": 40}},
    "memory-updater": {"paper": {}, "fast": _SLOTS},
    "heuristic-time-travel": {"paper": {}, "fast": _SLOTS | {"batch_size": 32, "rate": 0.01}},
    "learned-time-travel": {
        "paper": {},
        "fast": _SLOTS
        | {"location_steps": "all", "location_weight": 0.6, "epochs": 50, "patience": 0},
    },
    "memn2n": _MEMORY_NETWORK
    # Sukhbaatar et al. have no ReLU, and need a linear start for questions with two facts.
    | {"babi": _MEMORY | _FAST | {"relu": False, "linear_start": 20, "epochs": 100, "patience": 0}},
    "multi-observer": _MEMORY_NETWORK,
    "relnet": {
        "paper": {"dimension": 32, "memory_size": 20, "rate": 2e-4, "schedule": "constant"},
        "fast": _FAST
        | {"dimension": 64, "width": 64, "memory_size": 20}
        | {"epochs": 45, "batch_size": 8, "rate": 3e-3},
    },
    "witness-net": {
        "fast": _FAST | {"dimension": 32, "epochs": 15, "rate": 0.01, "rename": False},
    },
}


def recipe(model: str, name: str = "fast", /, **changes: object) -> Settings:
    """A model's settings by the named recipe, with any changes."""
    if model not in RECIPES:
        raise SallyanneError(f"There is no model called {model!r}. Use {', '.join(MODELS)}.")
    if name not in RECIPES[model]:
        raise SallyanneError(f"{model} has no {name} recipe. Use {' or '.join(RECIPES[model])}.")
    try:
        return Settings.model_validate({**RECIPES[model][name], **changes, "model": model})
    except ValidationError as error:
        first = error.errors()[0]
        setting = first["loc"][0]
        if first["type"] == "extra_forbidden":
            known = ", ".join(name for name in Settings.model_fields if name != "model")
            raise SallyanneError(f"There is no setting called {setting!r}. Use {known}.") from None
        raise SallyanneError(f"{setting} cannot be {first['input']!r}: {first['msg']}.") from None
