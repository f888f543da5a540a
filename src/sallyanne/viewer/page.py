"""Put a timeline, its style and its script into one page."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from pathlib import Path

from sallyanne.files import write_text
from sallyanne.stories.story import Story, reading_of
from sallyanne.viewer.timeline import timeline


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
    page, style, script = (
        Path(__file__).with_name(f"page.{kind}").read_text(encoding="utf-8")
        for kind in ("html", "css", "js")
    )
    parts = {
        "style": style,
        "script": script,
        "digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "title": html.escape(title),
        # Without "<", nothing in the data can end its element.
        "data": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    }
    return Page(page.format(**parts))
