"""What both reproductions share: training on one thread, and writing a report."""

import json
import statistics
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from matplotlib.figure import Figure

from sallyanne import __version__
from sallyanne.experiments.sweep import Json
from sallyanne.files import replacing, write_text

RESULTS_VERSION = 1


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums depend on how they are split among threads, and a run must depend on nothing else."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def spread(shares: Sequence[float]) -> str:
    """Mean and standard deviation, in percent."""
    mean = f"{100 * statistics.mean(shares):.1f}"
    return f"{mean} ± {100 * statistics.stdev(shares):.1f}" if shares[1:] else mean


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _a_run_a_line(value: object) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(json.dumps(run, separators=(",", ":")) for run in value) + "\n]"
    if isinstance(value, dict):
        pairs = (f"{json.dumps(str(k))}: {_a_run_a_line(its)}" for k, its in value.items())
        return "{\n" + ",\n".join(pairs) + "\n}"
    return json.dumps(value)


def write_report(
    folder: Path, results: Json, parts: Iterable[str], figures: dict[str, Figure]
) -> Path:
    stamp = {"format_version": RESULTS_VERSION, "made_by": f"sallyanne {__version__}"}
    write_text(folder / "results.json", _a_run_a_line(stamp | results) + "\n")
    for name, figure in figures.items():
        with replacing(folder / name) as scratch:
            figure.savefig(scratch, format="png", dpi=110)
    write_text(folder / "report.md", "\n\n".join(parts) + "\n")
    return folder / "report.md"
