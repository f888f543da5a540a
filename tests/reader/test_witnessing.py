import sallyanne
from sallyanne.reader.windows import Window


def test_a_late_speaker_is_not_guessed_at_in_windows_that_never_name_them(monkeypatch):
    followed, facts = [], Window.facts

    def noting(window, people, *rest):
        followed.append(set(people))
        return facts(window, people, *rest)

    monkeypatch.setattr(Window, "facts", noting)
    talk = [
        f"{speaker}: I counted {number} sheep on the hill this morning, and all of them were wet."
        for number, speaker in enumerate(["Sefa", "Bram"] * 20)
    ]
    story = sallyanne.Story([*talk, "Lio: Hello.", "Uma: Hello."], cast=["Uma"])
    assert "Lio" not in story.witnesses()[0]
    assert followed[0] == {"Sefa", "Bram", "Uma"}
    assert "Lio" in followed[-1]
