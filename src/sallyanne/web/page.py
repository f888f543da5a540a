"""Put a timeline, its style and its script into one page."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from pathlib import Path

from sallyanne.files import write_text
from sallyanne.minds.rules import PRESETS
from sallyanne.stories.story import Story, reading_of
from sallyanne.web.tables import Json
from sallyanne.web.timeline import timeline


class Page(str):
    """The page's HTML. It shows itself in Jupyter."""

    __slots__ = ()

    def save(self, path: str | Path) -> None:
        write_text(Path(path), self)

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{html.escape(self)}" sandbox="allow-scripts" title="Who believes'
            ' what" style="width: 100%; height: 640px; border: 0"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<sallyanne page of {len(self):,} characters>"


def view(
    story: Story,
    questions: Sequence[str] = (),
    *,
    model: str | Path | None = None,
    title: str = "Who believes what",
) -> Page:
    """A page with no network use. Without questions it suggests some. A model adds its gates."""
    data = timeline(reading_of(story), [questions] if isinstance(questions, str) else questions)
    if model is not None:
        from sallyanne.models.looking import look_inside

        for question in data["questions"]:
            question["model"] = look_inside(Path(model), story, question["text"])
        if not questions:  # The page opens on the first, which should have something to show.
            data["questions"].sort(key=lambda question: "error" in question["model"])
    return Page(_assembled(title, data, "", _source("page.js"), "")[0])


def playground() -> tuple[str, str]:
    """The same page with an editor, and the content security policy that it needs."""
    package = Path(__file__).parent.parent
    # A wheel has the examples in the package, and a checkout has them at its root.
    paths = [*package.glob("examples/*.txt")] or [*package.parent.parent.glob("examples/*.txt")]
    examples = {path.stem: path.read_text(encoding="utf-8") for path in sorted(paths)}
    data = {"examples": examples, "presets": [*PRESETS]}
    script = _source("page.js") + _source("editor.js")
    return _assembled("sallyanne", data, _source("editor.html"), script, "; connect-src 'self'")


def _assembled(title: str, data: Json, editor: str, script: str, allowed: str) -> tuple[str, str]:
    style = _source("page.css")
    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:;"
        f" style-src '{_digest(style)}'; script-src '{_digest(script)}'{allowed}"
    )
    # Without "<", nothing in the data can end its element.
    inert = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    parts = {"style": style, "script": script, "policy": policy, "editor": editor, "data": inert}
    return _source("page.html").format(title=html.escape(title), **parts), policy


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
