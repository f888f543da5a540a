"""Run many experiments, on this machine or a Dask cluster, so that none is lost or done twice.

A run is a pure function of its settings. Workers only return results. This process writes each to
its own file, named by a hash of the settings, so workers need no shared disk, and a sweep that is
killed carries on from the files.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib

from sallyanne.datasets.workers import workers
from sallyanne.errors import SallyanneError
from sallyanne.files import write_text

VERSION = 1
Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Sweep:
    folder: Path
    jobs: int = -1
    """Processes on this machine. -1 is one for each core."""
    scheduler: str | None = None
    progress: Callable[[int, int], None] = lambda done, total: None

    def run(self, work: Callable[..., Json], runs: Sequence[Json], *shared: object) -> list[Json]:
        """`work(settings, *shared)` for each run. The settings must identify what is shared."""
        distinct = {_name(work, settings): settings for settings in runs}
        results = {name: found for name in distinct if (found := self._read(name)) is not None}
        calls = [
            joblib.delayed(_call)(name, work, settings, shared)
            for name, settings in distinct.items()
            if name not in results
        ]
        self.progress(len(results), len(distinct))
        if calls:
            with workers(self.jobs, self.scheduler, "Finished runs are kept. "):
                parallel = joblib.Parallel(batch_size=1, return_as="generator_unordered")
                for name, result in parallel(calls):
                    record = {
                        "format_version": VERSION,
                        "settings": distinct[name],
                        "result": result,
                    }
                    write_text(self.folder / name, text := json.dumps(record) + "\n")
                    results[name] = json.loads(text)["result"]
                    self.progress(len(results), len(distinct))
        return [results[_name(work, settings)] for settings in runs]

    def _read(self, name: str) -> Json | None:
        path = self.folder / name
        if not path.exists():
            return None
        try:
            record = json.loads(path.read_text(encoding="utf-8"))
            if record["format_version"] > VERSION:
                raise SallyanneError(f"{path} has a newer format. Upgrade sallyanne.")
            return dict(record["result"])
        except (OSError, ValueError, KeyError, TypeError):
            raise SallyanneError(
                f"{path} is damaged. Delete it, and it will be run again."
            ) from None


def _name(work: Callable[..., Json], settings: Json) -> str:
    text = json.dumps([work.__name__, settings], sort_keys=True)
    return f"{hashlib.sha256(text.encode()).hexdigest()[:20]}.json"


def _call(
    name: str, work: Callable[..., Json], settings: Json, shared: tuple[object, ...]
) -> tuple[str, Json]:
    return name, work(settings, *shared)
