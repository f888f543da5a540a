"""How likely a belief is to rest on each clause, given all that the reader is unsure of."""

import json
from collections.abc import Sequence
from functools import cache
from math import exp, log, prod

from sallyanne.reader.bearings import Bearing
from sallyanne.reader.network import FOLDER
from sallyanne.reader.parts import Part

_HEARSAY = 0.8
"""The chance that a claim is right, or meant, where there is nothing else to go by."""


def landings(
    bearings: Sequence[Bearing], parts: Sequence[Part], chain: Sequence[str], *, first: bool = False
) -> list[float]:
    """A chance for each bearing, whose part is beside it. What they leave of 1 is for none."""
    order = range(len(bearings)) if first else range(len(bearings) - 1, -1, -1)
    found, left = [0.0] * len(bearings), 1.0
    for is_hearsay in (False, True):
        for index in order:
            bearing = bearings[index]
            if _is_hearsay(bearing, chain) == is_hearsay and _is_taken(bearing, chain):
                chance = bearing.chance * covered(parts[index], chain) * _HEARSAY**is_hearsay
                found[index], left = left * chance, left * (1 - chance)
    return found


def covered(part: Part, chain: Sequence[str]) -> float:
    """The chance that the first person perceived it and that the later ones seemed to."""
    chances: dict[str, float] = {}
    for depth, person in enumerate(chain):
        doubt = (part.doubts_of_others if depth else part.doubts).get(person, 0)
        is_in = person in part.witnesses or person in (part.distracted if depth else part.secret)
        chances[person] = min(1 - doubt if is_in else doubt, chances.get(person, 1))
    return prod(chances.values())


def log_odds(chance: float) -> float:
    return log((max(chance, 0) + 1e-3) / (max(1 - chance, 0) + 1e-3))


def calibrated(chance: float, form: str) -> float:
    """How often answers of that form and chance are right, on stories held out from training."""
    slope, bias = _scales().get(form, _scales()["value"])
    return min(round(1 / (1 + exp(-slope * log_odds(chance) - bias)), 2), 0.99)


@cache
def _scales() -> dict[str, list[float]]:
    scales: dict[str, list[float]] = json.loads((FOLDER / "calibration.json").read_bytes())
    return scales


def _is_hearsay(bearing: Bearing, chain: Sequence[str]) -> bool:
    return set(chain) <= {bearing.speaker} and bearing.manner in ("claim", "sign")


def _is_taken(bearing: Bearing, chain: Sequence[str]) -> bool:
    return chain[-1] not in bearing.doubters if chain else bearing.manner != "gone"
