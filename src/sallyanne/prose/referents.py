"""Give each mention in one sentence its name in the story."""

from collections.abc import Sequence

from sallyanne.english.words import is_plural
from sallyanne.prose import lexicon
from sallyanne.prose.frames import PRONOUNS, Frame, Mention, Tagged
from sallyanne.prose.people import NARRATOR, People
from sallyanne.prose.scene import Scene
from sallyanne.prose.spelling import head
from sallyanne.prose.things import Things, Use
from sallyanne.prose.witnessing import Witnessing

_HANDLING = ("put", "take", "carry", "look", "shut", "state", "read", "sleep")
_ONLOOKING = ("watch", "spy", "miss", "busy")
_SUBJECTS = ("she", "he")
_CLOSE_CALL = 0.12


class Referents:
    """People are settled at once, in the sentence's order. Things wait until they are asked for."""

    def __init__(
        self, tagged: Tagged, people: People, things: Things, scene: Scene, witnessing: Witnessing
    ) -> None:
        self._tagged, self._people, self._things = tagged, people, things
        self._scene, self._witnessing = scene, witnessing
        self._found: dict[int, tuple[str, ...]] = {}
        self._things_found: dict[int, str | None] = {}
        self.speaker: str | None = None
        self.narrator: str | None = None
        self.hearers: tuple[str, ...] = ()
        self.close_calls: list[str] = []
        """Pronouns that might as well have meant someone else."""
        people.salience.fade()
        things.salience.fade()

    def settle(self) -> None:
        mentions = [mention for mention in self._tagged.mentions if self.is_person(mention)]
        fills = {m.position for f in self._tagged.frames for ms in f.roles.values() for m in ms}
        aliases = {m.same_as.position: m for m in mentions if m.same_as and not m.is_pronoun}
        for mention in mentions:
            if mention.is_pronoun or mention.sort == "group" or self._is_nobody(mention):
                continue
            alias = mention.same_as or aliases.get(mention.position)
            if (self.speaker is not None or mention.quoted) and mention.position not in fills:
                continue  # People who are only talked about are not of the cast.
            is_general = (
                mention.text.islower() and is_plural(mention.text) and not mention.determiner
            )
            if is_general and mention.position not in fills:
                continue  # "She loves children" brings in nobody.
            self._found[mention.position] = (self._people.named(mention, alias),)
        named = {name for names in self._found.values() for name in names}
        weight, subjects = 1.0, dict[str, str]()
        for mention in mentions:
            if mention.position not in self._found:
                self._found[mention.position] = self._unnamed(mention, named, subjects)
            is_owner = mention.text.lower() in ("his", "her", "my", "their")
            for name in self._found[mention.position]:
                self._people.salience.mention(name, 0.3 if is_owner else weight)
            if self._found[mention.position] and not is_owner:
                weight = 0.5
        if len(known := list(self._people.salience)) == 1 and self.speaker is None:
            for mention in self._tagged.mentions:  # With one person about, "her" can only be hers.
                self._people.confirm(known[0], Mention(mention.determiner, "person"))
        if len(self._tagged.mentions) > 1:
            self._people.together(self._pair(mentions))

    def close(self) -> None:
        """Things that were only mentioned can still be the next sentence's "it"."""
        weight = 1.0
        for mention in self._tagged.mentions:
            if not self.is_person(mention) and mention.sort in ("thing", "surface"):
                name = self._things_found.get(mention.position)
                if name is None and not mention.is_pronoun and self.speaker is None:
                    name = self._things.known(mention) or mention.text
                if name is not None:
                    self._things.salience.mention(name, weight)
                    weight = 0.7

    def people(self, frame: Frame, role: str = "who") -> tuple[str, ...]:
        names = (name for m in frame.all(role) for name in self._found.get(m.position, ()))
        if "said" in frame.flags:
            names = (name for m in frame.all(role) for name in self._quoted(m))
        return tuple(dict.fromkeys(names))

    def everyone(self) -> tuple[str, ...]:
        """The people whom the sentence mentions, in its order, but for passers-by."""
        found = sorted(self._found.items())
        fills = {m.position for f in self._tagged.frames for ms in f.roles.values() for m in ms}
        mentioned = ((at, name) for at, names in found for name in names)
        rooms = self._scene.rooms
        return tuple(
            {n: None for at, n in mentioned if at in fills or n in rooms or not n.islower()}
        )

    def is_followed_by(self, frame: Frame, kind: str) -> bool:
        return any(f.kind == kind and f.position > frame.position for f in self._tagged.frames)

    def person(self, frame: Frame, role: str = "who") -> str | None:
        return next(iter(self.people(frame, role)), None)

    def thing(
        self, mention: Mention, use: Use, frame: Frame, but: Sequence[str | None] = ()
    ) -> str | None:
        if mention.position not in self._things_found:
            self._things_found[mention.position] = self._thing(mention, use, frame, but)
        return self._things_found[mention.position]

    def _thing(
        self, mention: Mention, use: Use, frame: Frame, but: Sequence[str | None]
    ) -> str | None:
        things, doer = self._things, self.person(frame)
        if not mention.is_pronoun:
            owner = self._people.owner(mention.determiner, near=doer)
            name = things.named(mention, use, owner)
            if use == "item" and frame.kind != "be" and (guess := things.corrects(name)):
                self._scene.rename(guess, name)
            return name
        others = {m.position for role in frame.roles.values() for m in role}
        before = [
            self._things_found.get(m.position) or things.known(m) or m.text
            for m in self._tagged.mentions
            if m.position < mention.position and m.position not in others
            if m.sort == "thing" and not m.is_pronoun
        ]
        linked = mention.same_as and (
            self._things_found.get(mention.same_as.position)
            or things.known(mention.same_as)
            or mention.same_as.text
        )
        for name in before:
            things.salience.mention(name, 0.0)
        rejected = [
            things.known(m) or m.text for m in self._tagged.mentions if m.position in others
        ]

        pronouns = (
            m for m in self._tagged.mentions if m.is_pronoun and m.position < mention.position
        )
        same = [self._things_found.get(m.position) for m in pronouns if m.text == mention.text]

        def fit(name: str) -> float:
            is_held = use == "item" and doer is not None and self._scene.holder(name) == doer
            bonus = 1.3 * (name == linked) + 1.0 * (name in before) + 1.5 * is_held
            is_packed = self._scene.holder(name) in things.labelled and things.items.get(name) == 1
            bonus -= 2.5 * (is_packed and frame.word.startswith("pick"))  # One picks up the box.
            bonus += 2.5 * (name in same[-1:] and not before)
            return bonus - 9 * (name in but or name in rejected)

        found = things.pronoun(mention, use, fit)
        if (
            use == "item"
            and found not in things.items
            and frame.kind in ("put", "take", "carry", "be")
        ):
            is_far_fetched = found is None or found in things.containers
            is_guess = found is None or found not in before
            found = "it" if is_far_fetched and not things.items and not (before or same) else found
            if found and is_guess and found not in things.containers:
                things.guessed(found)
        return found and things.meet(found)

    def _quoted(self, mention: Mention) -> tuple[str, ...]:
        found = self._found.get(mention.position, ())
        meaning = PRONOUNS.get(mention.text.lower())
        saying = [frame for frame in self._tagged.frames if frame.kind == "say"]
        if meaning in ("I", "you") and saying and self.speaker is None and self._tagged.has_quote:
            return self.people(saying[0], "who" if meaning == "I" else "to")
        return found

    def is_person(self, mention: Mention) -> bool:
        """The story's own earlier use of a name counts for more than the tagger's guess."""
        if mention.is_pronoun:
            return mention.is_person
        kind = self._people.names.kind(mention.text)
        if kind != "person" and self._things.known(mention, "item") in self._things.items:
            return mention.is_person and mention.text[1:].islower() and kind is None
        return mention.is_person or (
            kind == "person" and mention.sort != "room" and self._has_acted(mention)
        )

    def _has_acted(self, mention: Mention) -> bool:
        return not mention.text.islower() or self._people.known(mention) in self._scene.rooms

    def _is_nobody(self, mention: Mention) -> bool:
        return head(mention.text) in lexicon.NOBODY | lexicon.EVERYONE

    def _unnamed(
        self, mention: Mention, named: set[str], subjects: dict[str, str]
    ) -> tuple[str, ...]:
        people, meaning = self._people, PRONOUNS.get(mention.text.lower())
        frames = [f for f in self._tagged.frames if any(mention in ms for ms in f.roles.values())]
        if meaning == "I":
            if self.speaker is not None:
                return (self.speaker,)
            is_quoted = self._tagged.has_quote and not any("said" not in f.flags for f in frames)
            return () if is_quoted else (self.narrator or people.meet(NARRATOR),)
        if meaning == "you":
            is_narrated = self.speaker is None and frames and not self._tagged.has_quote
            return (people.meet("you"),) if is_narrated else self.hearers
        if meaning in ("they", "we") or mention.sort == "group" or self._is_nobody(mention):
            if head(mention.text) in lexicon.NOBODY or not frames:
                return ()
            if mention.same_as and mention.same_as.position in self._found:
                linked = self._found[mention.same_as.position]
                if mention.same_as.sort == "group":
                    return linked
            pair = self._pair([m for m in self._tagged.mentions if m.position < mention.position])
            group = pair or people.several(mention, self._scene.present())
            is_new = not group and not mention.is_pronoun and not self._is_nobody(mention)
            return (people.named(mention),) if is_new else group
        if meaning not in _SUBJECTS:
            return ()
        name = self._singular(mention, frames, named, subjects.get(meaning))
        if name is not None and mention.text.lower() in _SUBJECTS:
            subjects[meaning] = name
        return (name,) if name else ()

    def _singular(
        self, mention: Mention, frames: list[Frame], named: set[str], before: str | None
    ) -> str | None:
        scene, people = self._scene, self._people
        linked = self._found.get(mention.same_as.position, ()) if mention.same_as else ()
        doing = [frame for frame in frames if mention in frame.all("who")]
        kinds = {frame.kind for frame in doing}
        others = {
            name
            for frame in frames
            for role, fillers in frame.roles.items()
            if mention not in fillers
            for other in fillers
            for name in self._found.get(other.position, ())
        }
        doers = {
            name
            for frame in self._tagged.frames
            if frame.kind in _HANDLING[:3] and frame not in doing
            for name in self.people(frame)
        }

        def fit(name: str) -> float:
            away = scene.is_away(name)
            score = 1.2 * (name in linked) - 0.4 * (name in named and not linked)
            score += 0.4 * (name in scene.rooms and bool(doing))
            score -= 0.6 * (name not in scene.rooms and name.islower())
            score += 1.0 * (name == before) - 5 * (name in others)
            if "back" in kinds:
                score += 2.0 * away
            elif "wake" in kinds:
                score += 2.0 * (name in scene.asleep)
            elif "away" in kinds:
                score += 2.0 * away - 3 * (name in doers)
            elif kinds & set(_ONLOOKING):
                is_doer = name in doers or (not doers and name == self._witnessing.last_doer())
                score -= (3 if doers else 0.5) * is_doer
            elif kinds & {*_HANDLING, "say"}:
                score -= 0.7 * (away or name in scene.asleep)
            return score

        name, margin = people.pronoun(mention, fit)
        if name is None:
            return people.named(Mention(mention.text, mention.sort)) if doing else None
        if margin < _CLOSE_CALL and frames:
            self.close_calls.append(f"{mention.text!r} was taken to mean {name}")
        elif frames or mention.text.lower() in _SUBJECTS:
            people.confirm(name, mention)
        return name

    def _pair(self, mentions: Sequence[Mention]) -> tuple[str, ...]:
        """The people of "Ann, Bob and Cy"."""
        listed = [m for m in mentions if m.joined and len(self._found.get(m.position, ())) == 1]
        names = tuple(dict.fromkeys(self._found[m.position][0] for m in listed))
        return names if names[1:] else ()
