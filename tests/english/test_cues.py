import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sallyanne.english import patterns
from sallyanne.english.cues import Sieve

FORMS = [
    (table, index, form)
    for table in patterns._FORMS.keys() - {"verbs", "slots"}
    for index, (_, form) in enumerate(patterns._forms(table)[0])
]


def test_a_form_is_ruled_out_if_the_text_lacks_one_of_its_words():
    sieve = Sieve(["{who} (went|goes) out", "{who} left( again)?", "{anything}"])
    assert sieve("Ann goes out") == [0, 2]
    assert sieve("Ann LEFT") == [1, 2]
    assert sieve("Ann went in") == [2]


@pytest.mark.parametrize("table", sorted({table for table, _, _ in FORMS}))
@given(st.data())
def test_no_form_that_fits_is_ruled_out(table, data):
    _, index, form = data.draw(st.sampled_from([each for each in FORMS if each[0] == table]))
    for slot, words in patterns._FORMS["slots"].items():
        form = form.replace(f"{{{slot}}}", f"(?:{words})")
    bare = re.sub(r"\(\?[=!](?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)", "", form)
    text = data.draw(st.from_regex(re.sub(r"\{[a-z_]+\}", "9", bare), fullmatch=True))
    assert index in patterns._forms(table)[1](text)
