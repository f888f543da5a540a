import random

import pytest

import sallyanne
from sallyanne.reader.parts import Passage
from sallyanne.readings.recollecting import Recollection, Shelf, recollection
from sallyanne.stories.story import reading_of

CAST = ["Ann", "Bob", "Cy"]
EXACT = ["{} entered the hall.", "{} left the hall.", "{} moved the key to the tin."]
LOOSE = ["{}: The key is lost, bye.", "{}: I am back.", "{} peeked", "{} is thinking; it is late"]


@pytest.mark.parametrize("seed", range(30))
def test_what_is_kept_up_to_date_is_what_a_fresh_look_gives(fake, seed):
    chance, forms = random.Random(seed), EXACT + LOOSE * (seed % 2)
    story = sallyanne.Story(cast=CAST)
    for _ in range(25):
        text, roll = chance.choice(forms).format(chance.choice(CAST)), chance.random()
        if roll < 0.15 and len(story):
            story.undo()
        elif roll < 0.3 and len(story):
            story.edit(chance.randint(1, len(story)), text)
        else:
            story.add(text, witnesses=chance.sample(CAST, 2) if roll > 0.85 else None)
        kept, fresh = recollection(reading := reading_of(story), "Cy"), Recollection("Cy")
        fresh.update(reading)
        assert kept.known.near("key") == fresh.known.near("key")
        assert kept.missed.near("key") == fresh.missed.near("key")


def test_an_old_line_with_a_rare_word_is_among_the_few_that_are_searched():
    shelf = Shelf()
    shelf.add(1, Passage("The password is heron."))
    for number in range(2, 1000):
        shelf.add(number, Passage("The password is secret."))
    near = shelf.near("Herons are passwords.")
    assert 1 in near
    assert len(near) < 200
    shelf.cut(0)
    assert shelf.near("Herons are passwords.") == {}
