"""A reader with a few fixed habits, so that tests of exact guarantees depend on no model."""

import re
from dataclasses import replace

from sallyanne.minds.events import Arrive, Leave, Move, Place
from sallyanne.reader.parts import Part

_PUT = re.compile(r"(\w+) (?:put|moved|slips) the (\w+) (?:in|to|into) the (\w+)")
_NAMES = re.compile(r"\b(?:Ann|Bob|Cy|Sefa|Bram|Lio)\b")


class FakeReader:
    """Whoever "left" or says "bye" misses all until they are "back". "Cy peeked" makes Cy a secret
    witness of the passage before. Anything on "rain" is idle."""

    def __init__(self):
        self.calls = []

    def __call__(self, new, before=(), *, people=(), cast=(), unmet=()):
        self.calls.append([passage.text for passage in new])
        done, known = [], [*dict.fromkeys([*cast, *people])]
        for passage in new:
            met = [
                name for name in dict.fromkeys(_NAMES.findall(passage.text)) if name not in known
            ]
            known += met
            parts = [
                self._part(passage, text, [*before, *done], known)
                for text in passage.text.split("; ")
            ]
            parts = [replace(part, text=f"{part.text};") for part in parts[:-1]] + parts[-1:]
            if (peeker := re.match(r"(\w+) peeked", passage.text)) and done:
                seen = tuple(replace(part, secret=(peeker[1],)) for part in done[-1].parts)
                done[-1] = replace(done[-1], parts=seen)
            done.append(replace(passage, parts=tuple(parts), people=tuple(met)))
        return done

    def _part(self, passage, text, earlier, known):
        doer, events = passage.speaker or text.split()[0], ()
        if re.search(r"\b(left|bye)\b", text):
            events = (Leave(doer),)
        elif "back" in text:
            events = (Arrive(doer),)
        elif put := _PUT.search(text):
            events = (Place(*put.groups()[1:]),) if "put" in text else (Move(*put.groups()),)
        if passage.audience is not None:
            return Part(text, passage.audience, events=events)
        away = set()
        for part in (part for each in earlier if each.audience is None for part in each.parts):
            if (
                "rain" not in part.text
                and "thinking" not in part.text
                and "peeked" not in part.text
            ):
                leaving = {event.person for event in part.events if isinstance(event, Leave)}
                away = {name for name in part.doubts if name not in part.witnesses} | leaving
        there = [doer] if "thinking" in text else [p for p in known if p not in away or p == doer]
        doubts = dict.fromkeys(known, 0.1)
        return Part(text, tuple(there), events=events, doubts=doubts, idle="rain" in text)
