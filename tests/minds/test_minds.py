"""What an answer means, in small stories."""

import pytest

import sallyanne
from sallyanne import events as e

MOVED = """Mina and Theo are in the shed. Mina put the key in the tin. Mina left the shed.
Theo moved the key to the sack."""
BACK = f"{MOVED} Mina entered the shed."
MINA = "Where does Mina think the key is?"
THEO_OF_MINA = "Where does Theo think Mina thinks the key is?"
MINA_OF_THEO = "Where does Mina think Theo thinks the key is?"


def ask(story, question, rules="everyday"):
    answer = sallyanne.read(story, rules=rules).ask(question)
    assert not answer.unread and answer.error is None
    return answer.answer


def test_a_false_belief_rests_on_the_last_line_witnessed():
    answer = sallyanne.read(BACK).ask("Where will Mina look for the key?")
    assert (answer.answer, answer.line, answer.missed) == ("tin", 2, (4,))
    assert answer.why == "Mina last saw it at line 2, and missed the change at line 4."


def test_reality_and_the_beginning():
    assert ask(BACK, "Where is the key really?") == "sack"
    assert ask(BACK, "Where was the key at the beginning?") == "tin"
    story = "Ann moved the key from the tin to the sack."
    assert ask(story, "Where was the key at the beginning?") == "tin"


def test_under_tomi_rules_coming_back_shows_what_is_in_the_containers():
    assert ask(BACK, MINA, "tomi") == ask(BACK, THEO_OF_MINA, "tomi") == "sack"
    unseen = f"{MOVED} Theo left. Mina entered the shed."
    assert [ask(unseen, q, "tomi") for q in (MINA, THEO_OF_MINA)] == ["sack", "tin"]


def test_another_room_shows_nothing():
    assert ask(f"{MOVED} Mina entered the yard.", MINA, "tomi") == "tin"


def test_any_order_and_a_person_twice_in_a_row():
    deep = "Where does Theo think " + "Mina thinks Theo thinks " * 200 + "the key is?"
    assert ask(BACK, deep) == "tin"
    assert ask(BACK, "Where does Theo think Theo thinks the key is?") == "sack"


def test_someone_who_never_saw_it_does_not_know():
    answer = sallyanne.read(f"{MOVED} Uma is in the yard.").ask("Where does Uma think the key is?")
    assert (answer.answer, answer.status, answer.line) == (None, "unknown", None)


def test_finding_the_place_empty_ends_the_belief():
    answer = sallyanne.read(f"{BACK} Mina looked inside the tin.").ask(MINA)
    assert (answer.answer, answer.status, answer.line) == (None, "unknown", 6)


class TestWhatStoriesLeaveOut:
    def test_whoever_acts_was_there_from_the_start_of_the_scene(self):
        story = "Mina placed the key in the tin. Theo moved the key to the sack."
        assert ask(story, MINA) == "sack"
        assert ask(story, "Where did Theo think the key was after line 1?") == "tin"

    def test_a_later_move_shows_which_room_a_container_is_in(self):
        story = """Theo entered the shed. Mina entered the shed. Uma entered the yard.
        The key is in the tin. Mina exited the shed. Mina entered the yard.
        Theo moved the key to the sack."""
        assert ask(story, MINA, "tomi") == "tin"
        assert ask(story, "Where does Uma think the key is?", "tomi") is None

    def test_narration_of_a_closed_container_reaches_only_those_already_named(self):
        story = "Theo entered the shed. The key is in the tin. Mina left the shed."
        assert ask(story, "Where does Theo think the key is?") == "tin"
        assert ask(story, MINA) is None

    def test_a_container_named_in_two_rooms_is_two_containers(self):
        story = """Mina entered the shed. Mina put the key in the tin. Theo entered the yard.
        Theo put the coin in the tin."""
        assert ask(story, "Which room is the key in?") == "shed"
        assert ask(story, "Which room is the coin in?") == "yard"
        assert ask(story, "What is in the tin?") == "coin"

    def test_also_when_only_the_narrator_names_it(self):
        story = """Mina entered the shed. The key is in the tin. Mina left. Theo entered the yard.
        The coin is in the tin."""
        assert ask(story, "Which room is the coin in?") == "yard"

    def test_but_one_that_is_said_to_be_elsewhere_is_walked_to(self):
        story = "The tin is in the garage. Mina is in the shed. Mina put the key in the tin."
        assert ask(story, "Where is Mina?") == "garage"


class TestTalk:
    LIE = f"{BACK} Theo told Mina that the key is in the boot."

    def test_a_lie_changes_the_hearer_but_not_the_liar_or_the_world(self):
        assert [ask(self.LIE, q) for q in (MINA, MINA_OF_THEO, THEO_OF_MINA)] == ["boot"] * 3
        assert ask(self.LIE, "Where does Theo think the key is?") == "sack"
        assert ask(self.LIE, "Where is the key?") == "sack"

    def test_a_whisper_reaches_only_its_parties(self):
        story = f"{BACK} Uma entered the shed. Theo whispered to Mina that the key is in the sack."
        assert ask(story, "Who knows where the key is?") == "Mina and Theo"
        assert ask(story.replace("whispered to Mina", "said"), "Who knows where the key is?") == (
            "Mina, Theo and Uma"
        )

    def test_a_claim_that_is_merely_out_of_date_convinces_nobody(self):
        story = f"{MOVED} Mina phoned Theo and said that the key is in the tin."
        assert ask(story, "Where does Theo think the key is?") == "sack"
        assert ask(story, "Where does Theo think the key is?", "exploretom") == "tin"

    def test_nobody_believes_what_they_can_see_is_false(self):
        assert ask(self.LIE, MINA, "tomi") == "sack"
        on_show = "Mina and Theo are in the shed. The key is on the bench."
        assert ask(f"{on_show} Theo said that the key is in the tin.", MINA) == "bench"

    def test_under_hitom_rules_one_trusts_whoever_left_later(self):
        story = f"{MOVED} Theo left the shed. Mina and Theo entered the yard."
        told = f"{story} Theo privately told Mina that the key is in the boot."
        assert ask(told, MINA, "hitom") == ask(told, MINA_OF_THEO, "hitom") == "boot"
        assert (
            ask(told, "Where does Mina think Theo thinks Mina thinks the key is?", "hitom") == "tin"
        )
        told = f"{story} Mina privately told Theo that the key is in the boot."
        assert ask(told, "Where does Theo think the key is?", "hitom") == "sack"
        assert ask(told, MINA_OF_THEO, "hitom") == "boot"

    def test_a_stated_belief_is_that_persons_alone(self):
        story = f"{BACK} Mina believes that the key is in the boot."
        assert [ask(story, q) for q in (MINA, THEO_OF_MINA)] == ["boot", "tin"]

    def test_thousands_of_claims_need_no_deep_recursion(self):
        story = MOVED + " Mina texted Theo that the key is in the tin." * 3000
        assert ask(story, "Where does Theo think the key is?") == "sack"


class TestWitnesses:
    def test_a_secret_watcher_knows_and_nobody_thinks_so(self):
        story = f"{MOVED} Mina secretly watched this."
        assert [ask(story, q) for q in (MINA, MINA_OF_THEO, THEO_OF_MINA)] == [
            "sack",
            "sack",
            "tin",
        ]

    def test_a_distracted_person_misses_it_and_nobody_notices(self):
        story = MOVED.replace("Mina left the shed.", "") + " Mina did not notice."
        assert [ask(story, q) for q in (MINA, THEO_OF_MINA)] == ["tin", "sack"]

    def test_everyone_can_see_that_a_sleeper_misses_things(self):
        story = MOVED.replace("left the shed", "fell asleep") + " Mina woke up."
        assert [ask(story, q) for q in (MINA, THEO_OF_MINA)] == ["tin", "tin"]
        assert ask(story.replace("to the sack", "onto the bench"), MINA) == "bench"

    def test_each_sentence_has_its_witnesses(self):
        both = ("Mina", "Theo")
        assert sallyanne.read(BACK).witnesses() == [both, both, both, ("Theo",), both]


class TestContainers:
    BAG = """Mina and Theo are in the shed. Mina put the key in the tin.
    Mina put the tin in the bag.
    Mina left. Uma is in the yard. Theo carried the bag to the yard."""

    def test_what_is_in_a_bag_goes_where_the_bag_goes(self):
        answer = sallyanne.read(self.BAG).ask("Which room is the key in?")
        assert (answer.answer, answer.line) == ("yard", 6)
        answer = sallyanne.read(self.BAG).ask("In which room does Mina think the key is?")
        assert (answer.answer, answer.missed) == ("shed", (6,))

    def test_knowing_the_container_is_not_knowing_where_it_has_gone(self):
        answer = sallyanne.read(self.BAG).ask(MINA)
        assert (answer.answer, answer.missed) == ("tin", (6,))
        assert ask(self.BAG, "Who knows where the key is?") == "Theo"

    def test_a_true_but_rough_statement_undoes_no_finer_knowledge(self):
        story = self.BAG.replace("Mina left.", "Theo told Mina that the key is in the bag.")
        assert ask(f"{story} The key is in the yard.", "Where is the key?") == "tin"
        assert ask(story, MINA) == "tin"

    def test_on_is_not_in(self):
        story = f"{BACK} Theo put the cup on the sack."
        assert [ask(story, f"What is {prep} the sack?") for prep in ("in", "on")] == ["key", "cup"]
        assert ask(story, "Is the key on the sack?") == "no"
        assert ask(BACK.replace("sack", "table"), MINA) == "table"

    def test_a_claim_of_what_fills_a_container_replaces_the_earlier_idea(self):
        story = f"{BACK} Theo told Mina that the tin is full of tea."
        assert ask(story, "What does Mina think is in the tin?") == "tea"

    def test_what_is_locked_is_shut(self):
        assert (
            ask(f"{MOVED} Theo opened the sack. Theo locked the sack. Mina entered.", MINA) == "tin"
        )

    def test_seeing_a_bag_come_does_not_show_what_it_holds(self):
        assert ask(self.BAG, "Where does Uma think the bag is?") == "yard"
        assert ask(self.BAG, "Where does Uma think the key is?") is None

    def test_seeing_a_thing_go_does_not_show_where_to(self):
        story = self.BAG.replace("Mina left.", "")
        assert ask(story, "In which room does Mina think the key is?") is None
        assert ask(story, "Where does Mina think the bag is?") == "Theo"

    @pytest.mark.parametrize("state", ["The sack is open.", "The sack is transparent."])
    def test_open_and_transparent_containers_show_their_contents(self, state):
        assert ask(f"{MOVED} {state} Mina came back.", MINA) == "sack"

    def test_a_container_that_is_closed_again_does_not(self):
        assert (
            ask(f"{MOVED} Theo opened the sack. Theo closed the sack. Mina came back.", MINA)
            == "tin"
        )

    def test_a_container_called_transparent_is(self):
        assert ask(BACK.replace("sack", "transparent jar"), MINA) == "transparent jar"

    TUBE = """The tube is on the bench. The label on the tube says mints. The tube is full of pins.
    Mina looked inside the tube. Theo entered."""

    def test_a_label_informs_only_those_who_know_no_better(self):
        assert ask(self.TUBE, "What does Theo think is in the tube?") == "mints"
        assert ask(self.TUBE, "Where will Theo look for the mints?") == "tube"
        assert ask(self.TUBE, "What does Mina think is in the tube?") == "pins"
        assert ask(self.TUBE, "What does Mina think Theo thinks is in the tube?") == "mints"
        told = f"{self.TUBE} Mina said that the tube holds pins. Theo read the label on the tube."
        assert ask(told, "What does Theo think is in the tube?") == "pins"


class TestQuestions:
    @pytest.mark.parametrize(
        ("question", "expected"),
        [
            ("Does Mina know where the key is?", "no"),
            ("Does Theo know where the key is?", "yes"),
            ("Does Mina know which room the key is in?", "yes"),
            ("Does Mina think Theo knows where the key is?", "yes"),
            ("Does Theo think Mina knows where the key is?", "no"),
            ("Does Theo know that the key is in the tin?", "no"),
            ("Does Theo know whether the key is in the tin?", "yes"),
            ("Who knows that the key is in the sack?", "Theo"),
            ("Is the key in the shed?", "yes"),
            ("Does Mina think the key is in the sack?", "no"),
            ("What is in the tin?", "nothing"),
            ("What does Mina think is in the tin?", "key"),
            ("What did Mina miss?", "Theo moved the key to the sack."),
            ("What did Theo miss?", "nothing"),
            ("Where was the key after line 3?", "tin"),
            ("Where was the key before Theo moved the key to the sack?", "tin"),
            ("Did Mina know where the key was before Mina left?", "yes"),
            ("Where does Theo think Mina is?", "shed"),
            ("Where will Mina look?", "tin"),
            ("Who is in the shed?", "Mina and Theo"),
            ("Did Theo think Mina was in the shed after line 4?", "no"),
            ("What is Theo carrying?", None),
            ("Does the sack contain the key?", "yes"),
            ("Where was Mina after line 4?", None),
        ],
    )
    def test_kinds(self, question, expected):
        assert ask(BACK, question) == expected

    def test_states(self):
        story = (
            "Mina and Theo are in the shed. The lamp is off. Mina left. Theo turned the lamp on."
        )
        assert ask(story, "Is the lamp on?") == "yes"
        assert ask(story, "Does Mina think the lamp is off?") == "yes"

    def test_before_a_room_means_before_the_latest_arrival_there(self):
        story = """Mina went to the shed. Mina took the key. Mina went to the yard.
        Mina went to the hall. Mina went to the yard.
        Mina dropped the key. Mina went to the shed."""
        assert ask(story, "Where was the key before the yard?") == "hall"

    def test_choices_match_despite_case_and_articles_and_may_name_an_outer_place(self):
        story = sallyanne.read(BACK)
        assert story.ask(MINA, choices=["The Sack", "The Tin."]).answer == "The Tin."
        assert story.ask(MINA, choices=["yard", "shed"]).answer == "shed"
        assert story.ask(MINA, choices=["boot", "sack"]).status == "unreadable"


class TestImpossibleEvents:
    @pytest.mark.parametrize(
        ("sentences", "warning"),
        [
            ("Mina exited the yard.", "line 6: Mina is not in the yard; taken to leave the shed"),
            ("Mina moved the key from the tin to the sack.", "line 6: the key was somewhere else"),
            ("Mina left. Mina left.", "line 7: Mina has already left; the line is ignored"),
            ("Mina put the sack in the sack.", "line 6: the sack would be inside itself"),
            (
                "Mina put the sack in the tin. Mina put the tin in the sack.",
                "line 7: the tin would",
            ),
            (
                "Mina left. Mina opened the tin.",
                "line 7: Mina is not in the shed; taken to go there",
            ),
        ],
    )
    def test_a_warning_names_the_line_and_the_rest_stands(self, sentences, warning):
        answer = sallyanne.read(f"{BACK} {sentences}").ask("Where is the key?")
        assert answer.answer == "sack"
        assert len(answer.warnings) == 1 and answer.warnings[0].startswith(warning)

    def test_containers_nested_too_deep_to_follow_are_an_error_not_a_crash(self):
        def nested(depth):
            moves = [e.Move("Mina", f"box{n}", f"box{n + 1}") for n in range(depth)]
            story = sallyanne.Story([*moves, e.Arrive("Theo", "shed")], rules="tomi")
            return story.ask("In which room does Theo think the box0 is?")

        assert nested(100).answer == "shed"
        assert "too deep" in nested(1200).error


class TestTypedEvents:
    def test_a_story_needs_no_text(self):
        story = sallyanne.Story(
            [
                e.Arrive("Mina", "shed"),
                e.Move("Mina", "key", "tin"),
                e.Move("Theo", "key", "sack", distracted=("Mina",)),
            ]
        )
        assert story.ask(MINA).missed == (3,)
        assert story.sentences[2] == "Theo moved the key to the sack."

    @pytest.mark.parametrize("events", ["Mina left.", [e.Sleep("A", line=2), e.Wake("A", line=1)]])
    def test_misuse_is_named(self, events):
        with pytest.raises(sallyanne.SallyanneError):
            sallyanne.Story(events)

    def test_unknown_rules_are_refused(self):
        with pytest.raises(sallyanne.SallyanneError, match="everyday, tomi"):
            sallyanne.read(BACK, rules="tommy")
