"""Say in a sentence why an answer is what it is."""

from sallyanne.english.words import listed
from sallyanne.minds.findings import Finding
from sallyanne.minds.questions import LEARNING, TALK, Deed, Question

_TESTS = {
    "knows": ("are right about it", "are wrong about it or have no idea"),
    "knows that": ("rightly believe it", "do not rightly believe it"),
    "thinks": ("believe it", "do not believe it"),
    "errs": ("are wrong about it", "are right about it or have no idea"),
}


def explain(question: Question, finding: Finding) -> str:
    chain = question.chain
    test = question.asks.removeprefix("who ")
    if test in TALK:
        verb = "lied to" if "lied" in test else "told"
        said = [
            f"{each.speaker} {verb} {listed(each.hearers) or 'nobody'} at line {each.line}."
            for each in finding.tellings[-6:]
        ]
        no_lie = "No such claim went against its speaker's own belief."
        return " ".join(said) or (no_lie if "lied" in test else "No line says so.")
    if test != question.asks:
        who = _TESTS[test][question.negated]
        return f"These are the people who {who}." if finding.value else f"There are none who {who}."
    if test in LEARNING and finding.value is None:
        return f"{_subject(chain)} never found out."
    if question.fact is None:
        return f"{_subject(chain)} missed {lines(finding.missed) or 'nothing'}."
    if isinstance(question.fact, Deed) and (chain or finding.line is None):
        verb = "perceived" if finding.value else "did not perceive"
        return (
            f"{_subject(chain)} {verb} line {finding.line}." if finding.line else "No line says so."
        )
    if not chain:
        if finding.line is None:
            return "The story does not say."
        if finding.value is None:
            return f"The story does not say, as of line {finding.line}."
        return f"Line {finding.line} {'made it' if finding.source == 'reality' else 'says'} so."

    subject, line = _subject(chain), finding.line
    together = " together" if len(set(chain)) > 1 else ""
    match finding.source:
        case "sight":
            basis = f"{'first' if test in LEARNING else 'last'} saw it{together} at line {line}"
        case "claim":
            basis = f"heard it said{together} at line {line}"
        case "sign":
            basis = f"went by a sign or rumour{together} at line {line}"
        case "statement":
            basis = f"is said to believe it at line {line}"
        case "label":
            basis = f"saw only the label{together}, at line {line}"
        case _:
            basis = f"never saw or heard of it{together}"
    if finding.speaker is not None and finding.value is not None and not together:
        how = "said so" if finding.speaker == chain[0] else f"heard it from {finding.speaker}"
        basis = f"{how} at line {line}"
    if finding.value is None and line is not None:
        basis = f"lost track of it{together} at line {line}"
    if not finding.missed:
        return f"{subject} {basis}."
    missed = "did not share" if together else "missed"
    changes = "changes" if finding.missed[1:] else "change"
    return f"{subject} {basis}, and {missed} the {changes} at {lines(finding.missed)}."


def lines(numbers: tuple[int, ...], most: int = 6) -> str:
    """ "line 4", "lines 4 and 7", and for many, the first few and a count."""
    shown = [str(number) for number in numbers[:most]]
    if numbers[most:]:
        shown.append(f"{len(numbers) - most} more")
    return f"line{'s' * (len(numbers) > 1)} {listed(shown)}" if numbers else ""


def _subject(chain: tuple[str, ...]) -> str:
    people = list(dict.fromkeys(chain))
    return f"As far as {chain[0]} knows, {listed(people)}" if people[1:] else people[0]
