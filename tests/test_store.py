import runpy
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from sallyanne import SallyanneError, Store

HERE = Path(__file__).parent


def test_a_retracted_turn_is_gone_in_every_view_and_after_reopening(tmp_path):
    with Store(tmp_path / "s.db") as store, Store(tmp_path / "s.db") as other:
        story = store.story("inn", cast=["Yara", "Kit"])
        story.add("Yara: Good evening.")
        story.add("Yara: The code is 4471.")
        assert [k.person for k in other.story("inn").who_knows("the code")] == ["Yara", "Kit"]
        story.undo()
        story.add("Kit: Evening.")
        views = [story, other.story("inn")]
        with Store(tmp_path / "s.db") as reopened:
            for view in (*views, reopened.story("inn")):
                assert view.perspective("Kit") == ["Yara: Good evening.", "Kit: Evening."]
                assert view.who_knows("the code") == []


def test_stories_are_kept_apart_and_a_fork_is_not_stored(tmp_path):
    with Store(tmp_path / "s.db") as store:
        store.story("a", rules="tomi").add("Ann left.")
        store.story("b").add("Bo left.")
        store.story("a").fork().add("Cy left.")
        store.story("a").edit(1, "Di left.")
        gone = store.story("b")
        store.delete("b")
        assert store.names() == ["a"] and store.story("a").sentences == ("Di left.",)
        with pytest.raises(SallyanneError, match="deleted"):
            gone.add("Bo came back.")
        with pytest.raises(SallyanneError, match="has the tomi rules"):
            store.story("a", rules="everyday")


def test_two_processes_write_at_once(tmp_path):
    code = (
        "import sys, sallyanne; story = sallyanne.Store(sys.argv[1]).story('s')\n"
        "for n in range(100): story.add({'name': sys.argv[2], 'content': str(n)}, read=False)"
    )
    writers = [
        subprocess.Popen([sys.executable, "-c", code, tmp_path / "s.db", name]) for name in "AB"
    ]
    assert [writer.wait() for writer in writers] == [0, 0]
    with Store(tmp_path / "s.db") as store:
        lines = store.story("s").sentences
    for name in "AB":
        assert [line for line in lines if line[0] == name] == [f"{name}: {n}" for n in range(100)]


def test_a_killed_writer_loses_nothing_that_it_acknowledged(tmp_path):
    lost = runpy.run_path(HERE.parent / "benchmarks" / "kills.py")["lost"]
    missing, acknowledged = lost(tmp_path / "s.db", 10)
    assert missing == 0 and acknowledged >= 8


def test_a_store_of_format_1_opens(tmp_path):
    with Store(shutil.copy(HERE / "stored" / "store-1.db", tmp_path)) as store:
        assert store.story("hall").ask("Where will Ann look for the key?").answer == "tin"


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("PRAGMA user_version = 2", "has format 2.*Upgrade"),
        ("PRAGMA application_id = 1", "not a store"),
    ],
)
def test_a_newer_or_foreign_file_is_refused_and_left_alone(tmp_path, sql, message):
    path = Path(shutil.copy(HERE / "stored" / "store-1.db", tmp_path))
    with closing(sqlite3.connect(path)) as db:
        db.execute(sql)
    before = path.read_bytes()
    with pytest.raises(SallyanneError, match=message):
        Store(path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused(write):
    with pytest.raises(SallyanneError, match="cannot be used as a store"):
        Store(write("s.db", "Ann left. " * 100))
