"""Every name, argument, flag, tool and seed of a release still works."""

from pathlib import Path

import interface


def test_all_that_the_first_release_offered_is_still_there(tmp_path):
    released = (Path(__file__).with_name("stored") / "interface-1.txt").read_text().splitlines()
    assert set(released) - set(interface.everything(tmp_path)) == set()
