"""OpenToM keeps its stories in one file, and each kind of question in another beside it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sallyanne.errors import SallyanneError
from sallyanne.files import located, parse_json, read_text

_STORIES = "meta_data.json"


def holds(path: Path) -> bool:
    """Whether this is such a folder, or one of its files."""
    if path.is_dir():
        return (path / _STORIES).is_file()
    is_beside = path.suffix == ".json" and path.with_name(_STORIES).is_file()
    return is_beside and (path.name == _STORIES or bool(_questions(path)))


def rows(path: Path) -> Iterator[dict[str, Any]]:
    """The questions of one file. The folder, or the file of stories, stands for them all."""
    folder = path if path.is_dir() else path.parent
    stories = _read(folder / _STORIES)
    is_all = path.is_dir() or path.name == _STORIES
    for file in sorted(folder.glob("*.json")) if is_all else [path]:
        for name, questions in _questions(file).items():
            try:
                about = {"story": stories[name]["narrative"], "story_id": name, "file": file.stem}
            except (KeyError, TypeError):
                raise SallyanneError(
                    f"{folder / _STORIES} has no narrative for {name!r}, which {file.name} asks"
                    " about. Use files of the same release."
                ) from None
            yield from (about | question for question in questions)


def _questions(path: Path) -> dict[str, list[dict[str, Any]]]:
    """Each story's, or nothing if the file is of another kind."""
    data = _read(path)
    fits = isinstance(data, dict) and all(
        isinstance(its, list) and all(isinstance(q, dict) and "story" not in q for q in its)
        for its in data.values()
    )
    return dict(data) if fits else {}


def _read(path: Path) -> Any:
    text = read_text(path)
    with located(str(path)):
        return parse_json(text)
