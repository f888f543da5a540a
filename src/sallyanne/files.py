"""Read text as people really save it, and write files whole or not at all."""

import codecs
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sallyanne.errors import SallyanneError

STDIN = Path("-")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def shown(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def read_text(path: Path) -> str:
    """A text file, or standard input for `-`, with `\\n` line ends."""
    try:
        data = sys.stdin.buffer.read() if path == STDIN else path.read_bytes()
    except FileNotFoundError:
        raise SallyanneError(f"{path}: there is no such file. Check the path.") from None
    except IsADirectoryError:
        raise SallyanneError(f"{path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise SallyanneError(f"{path}: cannot be read ({error.strerror}).") from None
    text = decode(data, shown(path))
    if not text.strip():
        raise SallyanneError(f"{shown(path)} is empty. Check that it is the one you meant.")
    return text


def decode(data: bytes, source: str) -> str:
    """UTF-8, UTF-16 or UTF-32 with a byte-order mark, or failing those Windows-1252."""
    encodings = [name for mark, name in _MARKS if data.startswith(mark)][:1]
    for encoding in encodings or ("utf-8-sig", "cp1252"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        text = text.removesuffix("\x1a")
        if not any(chr(code) in text for code in (*range(9), *range(14, 27))):
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise SallyanneError(f"{source} is not a text file. Save it as plain text in UTF-8.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path beside `path`, which takes its place only if all goes well."""
    if path.is_dir():
        raise SallyanneError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device cannot be replaced.
        return
    scratch = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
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
