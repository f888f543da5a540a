"""How a question is put to a language model, the same in every tool."""

from collections.abc import Sequence

NO_BELIEF = "unknown"


def prompt(sentences: Sequence[str], question: str, choices: Sequence[str] = ()) -> str:
    options = f"Choices: {', '.join(choices)}\n" if choices else ""
    return (
        f"Read the story and answer in a few words. If the person has no idea, say {NO_BELIEF}.\n\n"
        + "\n".join(sentences)
        + f"\n\nQuestion: {question}\n{options}Answer:"
    )
