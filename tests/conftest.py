import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from faking import FakeReader
from hypothesis import HealthCheck, settings

from sallyanne.cli import main
from sallyanne.errors import ReaderUnavailableError

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("SALLYANNE_EXAMPLES", "200")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(capsys):
    """Run the command in this process. An uncaught exception fails the test."""

    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return Result(exit.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        if isinstance(content, list):
            content = "".join(f"{json.dumps(row)}\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def published():
    """The folder of other people's data sets, which the project does not hold."""
    if not (folder := os.environ.get("SALLYANNE_DATA")):
        pytest.skip("set SALLYANNE_DATA to a folder of the data sets in docs/results.md")
    return Path(folder)


@pytest.fixture
def fake(monkeypatch):
    """Puts `faking.FakeReader` in the learned reader's place."""
    monkeypatch.setattr("sallyanne.reader.witnessing.read", reader := FakeReader())
    return reader


@pytest.fixture
def offline(monkeypatch):
    """Call it to take the learned reader away, as on a machine with no encoder."""

    def unavailable(*_, **__):
        raise ReaderUnavailableError("There is no encoder.")

    return lambda: monkeypatch.setattr("sallyanne.reader.witnessing.read", unavailable)
