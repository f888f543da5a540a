"""Put a run's weights in the package, calibrate them, and draw the run's learning curve."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from safetensors import safe_open

from sallyanne.reader.network import FOLDER, loaded
from training.export import export
from training.lessons import HERE, corpus
from training.validating import accuracies, calibration, trials

CURVE = HERE / "curve.json"
_SHOWN = {"all": "all held-out stories", "fresh-1": "things", "fresh-2": "other facts"}
_SHOWN |= {"fresh-3": "long scenes", "fresh-4": "chats", "fresh-5": "old tales"}


def ship(folder: Path) -> Iterator[str]:
    """Scores a checkpoint for each doubling of the stories seen. The last one stays."""
    saved = sorted(folder.glob("[0-9]*.safetensors"))
    counts = sorted({max(len(saved) >> halvings, 1) for halvings in range(5)})
    stories, curve = corpus(held_out=True), []
    for path in (saved[count - 1] for count in counts):
        export(path, FOLDER)
        loaded.cache_clear()
        done = [*trials(stories)]
        with safe_open(path, "np") as file:
            sizes = {"seen": int(path.stem), "distinct": int(file.metadata()["distinct"])}
        curve.append({**sizes, "questions": len(done), "right": accuracies(done)})
        yield json.dumps(curve[-1])
    (FOLDER / "calibration.json").write_text(json.dumps(calibration(done), indent=1) + "\n")
    CURVE.write_text(json.dumps(curve, indent=1) + "\n")
    draw(curve, CURVE.with_suffix(".png"))


def draw(curve: list[dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes, seen = figure.subplots(), [point["seen"] for point in curve]
    for name, label in _SHOWN.items():
        style: dict[str, Any] = {"color": "black", "linewidth": 3} if name == "all" else {}
        axes.plot(seen, [point["right"][name] for point in curve], "o-", label=label, **style)
    axes.set_xscale("log")
    axes.set_xticks(seen, [f"{point['seen']:,}\n({point['distinct']:,})" for point in curve])
    axes.minorticks_off()
    axes.set(xlabel="stories seen (distinct written stories)", ylabel="% of questions right")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)
