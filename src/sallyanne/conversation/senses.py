"""A narrator's plain statement of someone's senses or languages, which lasts as a setting does."""

import re

from sallyanne.conversation.scene import Scene
from sallyanne.conversation.settings import Setting
from sallyanne.english.markup import form
from sallyanne.english.words import GRAMMAR

_LACKING = {"hear": "deaf", "see": "blind", "visible": "invisible"}


def stated(sentence: str, scene: Scene) -> Setting | None:
    """ "Wren is deaf", "Wren can hear again", "Only Mara and Odo speak Elvish"."""
    found = form("sense").fullmatch(sentence) or form("tongue").fullmatch(sentence)
    if found is None:
        return None
    names = re.split(r",? and |, ", found["who"])
    if any(not word[0].isupper() or word.lower() in GRAMMAR for n in names for word in n.split()):
        return None
    people = tuple(scene.find(name) or name for name in names)
    if found.re is form("tongue"):
        others = scene.languages.get(found["language"], scene.people)
        if found["not"]:
            people = tuple(person for person in others if person not in people)
        is_bounded = found["not"] or found["only"]
        return Setting(languages={found["language"]: people}) if is_bounded else None
    word = (found["lacks"] or found["has"] or found["again"]).lower()
    sense, senses = _LACKING.get(word, word), {}
    for person in people:
        rest = tuple(each for each in scene.senses.get(person, ()) if each != sense)
        senses[person] = (*rest, sense) if found["lacks"] else rest
    return Setting(joins=tuple(p for p in people if p not in scene.people), senses=senses)
