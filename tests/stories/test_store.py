import json
import runpy
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sallyanne import SallyanneError, Store, Story, events
from sallyanne.stories import store as store_module

TESTS = Path(__file__).parents[1]


def test_a_retracted_turn_is_gone_in_every_view_and_after_reopening(tmp_path):
    with Store(tmp_path / "s.db") as store, Store(tmp_path / "s.db") as other:
        story = store.story("inn", cast=["Yara", "Kit"], reader="patterns")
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
    lost = runpy.run_path(TESTS.parent / "benchmarks" / "kills.py")["lost"]
    missing, acknowledged = lost(tmp_path / "s.db", 10)
    assert missing == 0 and acknowledged >= 8


def test_a_migration_that_is_killed_loses_nothing(tmp_path):
    spoiled = runpy.run_path(TESTS.parent / "benchmarks" / "kills.py")["spoiled"]
    assert spoiled(tmp_path, 3) == 0


@pytest.mark.parametrize("version", [1, 2])
def test_a_store_of_any_format_opens_with_no_model(tmp_path, offline, version):
    offline()
    path = shutil.copy(TESTS / "stored" / f"store-{version}.db", tmp_path)
    for _ in range(2):
        with Store(path) as store:
            story = store.story("hall")
            assert story.ask("Where will Ann look for the key?").answer == "tin"
            story.add("Cy: Hello.", read=False)
    with Store(path) as store:
        assert store.story("hall").sentences[-2:] == ("Cy: Hello.",) * 2


def test_a_migration_that_fails_leaves_the_old_format(tmp_path, monkeypatch):
    path = shutil.copy(TESTS / "stored" / "store-1.db", tmp_path)
    with monkeypatch.context() as patch:
        first, second = store_module._MIGRATIONS
        patch.setattr(store_module, "_MIGRATIONS", (first, (*second, "SELECT no_such_column")))
        with pytest.raises(SallyanneError):
            Store(path)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        assert db.execute("SELECT rewrites FROM stories").fetchall()


def test_the_reading_is_stored_with_the_text(tmp_path, fake, offline):
    lines = ["Ann: Hello.", "Bob: Well, bye.", "Ann: It is heron."]
    with Store(tmp_path / "s.db") as store:
        for line in lines:
            store.story("s", cast=["Ann", "Bob"]).add(line)
    assert len(fake.calls) == 1
    offline()
    with Store(tmp_path / "s.db") as store:
        story = store.story("s")
        assert story.perspective("Bob") == lines[:2] and story.warnings == ()
        story.add("Ann: It is egret.")
        story.reread()
        assert story.perspective("Bob") == lines[:2] and "no encoder" in story.warnings[0]


def test_a_reading_made_without_the_encoder_is_not_kept(tmp_path, fake, offline, monkeypatch):
    lines = ["Bob: Well, bye.", "Ann: It is heron."]
    offline()
    with Store(tmp_path / "s.db") as store:
        store.story("s", cast=["Ann", "Bob"]).add("\n".join(lines))
        assert store.story("s").perspective("Bob") == lines
    monkeypatch.setattr("sallyanne.reader.witnessing.read", fake)
    with Store(tmp_path / "s.db") as store:
        assert store.story("s").perspective("Bob") == lines[:1]


changes = st.tuples(st.integers(0, 1), st.sampled_from(["add", "add", "undo", "edit", "look"]))


@settings(max_examples=40)
@given(st.lists(changes, max_size=12))
def test_two_openings_of_a_store_agree_with_a_story_in_memory(tmp_path_factory, fake, changes):
    path, cast = tmp_path_factory.mktemp("store") / "s.db", ["Ann", "Bob"]
    with Store(path) as one, Store(path) as other:
        views, model = [s.story("s", cast=cast) for s in (one, other)], Story(cast=cast)
        for number, (which, change) in enumerate(changes):
            line = f"Bob: {['Bye, bye', 'I am back', 'Hm'][number % 3]} {number}."
            for story in (views[which], model):
                if change == "add":
                    story.add(line)
                elif change == "look":
                    story.witnesses()
                elif len(story):
                    story.undo() if change == "undo" else story.edit(1, line)
        for view in views:
            assert (view.sentences, view.witnesses()) == (model.sentences, model.witnesses())


def test_nothing_is_written_that_could_not_be_read_back(tmp_path):
    deep = {"name": "Ann", "content": "Hi.", "extra": json.loads("[" * 200 + "]" * 200)}
    with Store(tmp_path / "s.db") as store:
        story = store.story("s")
        for bad in (deep, events.Move("Ann", "key", "tin", secret=5)):
            with pytest.raises(SallyanneError):
                story.add(bad)
        story.add(events.Move("Ann", "key", "tin", secret="Bob"))
    with Store(tmp_path / "s.db") as store:
        assert store.story("s").witnesses() == [("Ann", "Bob")]


def test_a_spoiled_row_is_reported_and_can_be_mended(tmp_path):
    path = shutil.copy(TESTS / "stored" / "store-1.db", tmp_path)
    with closing(sqlite3.connect(path)) as db, db:
        row = '{"text": "", "events": [{"kind": "leave", "person": 7}]}'
        db.execute("UPDATE lines SET entry = ? WHERE line = 2", [row])
    with Store(path) as store:
        story = store.story("hall")
        assert story.unread == (2,) and "line 2: it is left out" in story.warnings[0]
        story.edit(2, "Ann left.")
        assert story.unread == () == story.warnings


def test_a_backup_has_every_change_so_far(tmp_path):
    with Store(tmp_path / "s.db") as store:
        store.story("s").add("Ann left.")
        store.backup(tmp_path / "copy.db")
        with pytest.raises(SallyanneError, match="the store itself"):
            store.backup(tmp_path / "s.db")
        with Store(tmp_path / "copy.db") as copy:
            assert copy.story("s").sentences == ("Ann left.",)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("PRAGMA user_version = 3", "has format 3.*Upgrade"),
        ("PRAGMA application_id = 1", "not a store"),
    ],
)
def test_a_newer_or_foreign_file_is_refused_and_left_alone(tmp_path, sql, message):
    path = Path(shutil.copy(TESTS / "stored" / "store-1.db", tmp_path))
    with closing(sqlite3.connect(path)) as db:
        db.execute(sql)
    before = path.read_bytes()
    with pytest.raises(SallyanneError, match=message):
        Store(path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused(write):
    with pytest.raises(SallyanneError, match="cannot be used as a store"):
        Store(write("s.db", "Ann left. " * 100))
