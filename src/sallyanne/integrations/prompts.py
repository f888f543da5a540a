"""How a question is put to a language model, the same in every tool."""

from collections.abc import Sequence

NO_BELIEF = "unknown"


def prompt(
    sentences: Sequence[str], question: str, choices: Sequence[str], may_not_know: bool
) -> str:
    """Small models seize on "unknown", so it is offered only for data that has such labels."""
    way_out = f" If the person has no idea, say {NO_BELIEF}." if may_not_know else ""
    story = "\n".join(sentences)
    options = f"Choices: {', '.join(choices)}\n" if choices else ""
    return (
        f"Read the story and answer in a few words.{way_out}\n\n{story}\n\n"
        f"Question: {question}\n{options}Answer:"
    )
