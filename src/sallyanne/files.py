"""Read text as people really save it, and write files whole or not at all."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import accumulate
from pathlib import Path
from typing import Any, cast

from sallyanne import limits
from sallyanne.errors import SallyanneError

STDIN = Path("-")
_CHUNK = 1 << 16
_NARROW, _WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_BINARY = [chr(code) for code in (*range(0x09), *range(0x0E, 0x1B))]


def shown(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedReader]:
    if path == STDIN and sys.stdin is None:
        raise SallyanneError("Standard input is closed. Name a file instead.")
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
            yield (
                file if isinstance(file, io.BufferedReader) else io.BufferedReader(cast(Any, file))
            )
    except FileNotFoundError:
        raise SallyanneError(f"{path}: there is no such file. Check the path.") from None
    except IsADirectoryError:
        raise SallyanneError(f"{path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise SallyanneError(f"{path}: cannot be read ({error.strerror}).") from None


def read_text(path: Path) -> str:
    """A text file, or standard input for `-`, with `\\n` line ends."""
    with _opened(path) as file:
        data = file.read(limits.FILE + 1)
    limits.check(len(data), limits.FILE, shown(path), "bytes", "Cut it into parts.")
    text = decode(data, shown(path))
    if not text.strip():
        raise SallyanneError(f"{shown(path)} is empty. Check that it is the one you meant.")
    return text


def decode(data: bytes, source: str) -> str:
    found: object
    if data.isascii() and b"\0" not in data:  # To load the library slows a plain story by a fifth.
        found = data.decode()
    else:
        from charset_normalizer import from_bytes

        # Offered UTF-16 as well, it takes a short line of Windows-1252 for Chinese.
        only = _WIDE if b"\0" in data else _NARROW
        found = from_bytes(data, cp_isolation=only, threshold=99, preemptive_behaviour=False).best()
    text = str(found).removesuffix("\x1a")
    if found is None or any(map(text.__contains__, _BINARY)):
        raise SallyanneError(f"{source} is not a text file. Save it as plain text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, without their ends, read as they are needed."""
    with _opened(path) as file:
        start = file.peek(_CHUNK)[:_CHUNK]
        if b"\0" in start or (b"\r" in start[:-1] and b"\n" not in start):
            yield from decode(file.read(), shown(path)).split("\n")
            return
        # A pipe gives a line at a time, so that each is answered before the next is sent.
        while lines := file.read(0 if path == STDIN else _CHUNK) + file.readline():
            yield from decode(lines, shown(path)).removesuffix("\n").split("\n")


def parse_json(text: str) -> Any:
    """NaN, which is how some tools write a missing value, becomes null."""
    import json

    if text.count("[") + text.count("{") > limits.NESTING:
        brackets = re.sub(r'"(?:[^"\\]++|\\.)*+"?|[^][{}"]+', "", text, flags=re.DOTALL)
        depth = max(accumulate(1 if mark in "[{" else -1 for mark in brackets), default=0)
        limits.check(depth, limits.NESTING, "the JSON", "levels", "Flatten it.")
    try:
        return json.loads(text, parse_constant=lambda name: None)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " * (error.lineno > 1) + f"column {error.colno}"
        problem = f"{error.msg.removesuffix(' at')} at {place}"
    except ValueError:
        problem = "it holds too long a number"
    raise SallyanneError(f"not valid JSON ({problem}). Correct it there.")


@contextmanager
def located(where: str) -> Iterator[None]:
    """Put a file and a line before the message of any error."""
    try:
        yield
    except SallyanneError as error:
        raise SallyanneError(f"{where}: {error}") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path beside `path`, which takes its place only if all goes well.

    A file that is there keeps its mode, and a symbolic link is written through.
    """
    if path.is_dir():
        raise SallyanneError(f"{path} is a folder. Name a file to write.")
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        if path.exists() and not path.is_file():
            yield path  # A pipe or a device cannot be replaced.
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            if mode := target.exists() and target.stat().st_mode & 0o7777:
                scratch.touch(0o600)  # Not even for a moment may others read a private file.
            yield scratch
            if mode:
                scratch.chmod(mode)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        reason = error.strerror or error
        raise SallyanneError(f"{path}: cannot be written ({reason}). Try another path.") from None


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def make_folder(path: Path) -> None:
    """Find out that a folder cannot be written before the work that is to fill it, not after."""
    import tempfile

    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        raise SallyanneError(
            f"{path} cannot be used as a folder ({error.strerror}). Name another."
        ) from None
