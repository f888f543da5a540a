"""What the network finds of a topic, clause by clause, is made to agree as a whole."""

from sallyanne.answers.reconciling import LIKELY, reconciled
from sallyanne.minds.events import Move
from sallyanne.reader.bearings import Bearing, Outcome
from sallyanne.reader.parts import Part, Passage


def found(topic, *clauses):
    """Each clause is a part, its value and its manner."""
    passage = Passage("", parts=tuple(part for part, _, _ in clauses))
    bearings = [
        Bearing(0, index, 0.9, value, manner, None, (), Outcome(0, ()), 1, 1)
        for index, (_, value, manner) in enumerate(clauses)
    ]
    return reconciled(bearings, [passage], topic)


def test_a_clause_that_begins_with_after_came_first():
    clauses = [(Part("Bo hid it in the urn"), "urn", "fact")]
    clauses += [(Part("after finding it in the sink."), "sink", "fact")]
    assert [each.value for each in found("Where is it?", *clauses)] == ["sink", "urn"]


def test_the_move_of_another_thing_does_not_bear():
    clauses = [
        (Part(f"Bo put the {thing} in the {to}", events=(Move("Bo", thing, to),)), to, "fact")
        for thing, to in (("awl", "urn"), ("fan", "sink"))
    ]
    assert [each.chance > LIKELY for each in found("Where is the awl?", *clauses)] == [True, False]


def test_a_label_read_again_does_not_fool_someone_who_has_looked():
    label = (Part("It says tea.", ("Bo", "Cy")), "tea", "sign")
    look = (Part("Bo finds nails.", ("Bo",)), "nails", "fact")
    assert [b.doubters for b in found("What is in it?", label, look, label)] == [(), (), ("Bo",)]


def test_a_doubtful_clause_bears_if_it_repeats_the_value_of_a_likely_one():
    passage = Passage("", parts=(Part("It is at noon."), Part("Make it noon."), Part("Or six.")))
    bearings = [
        Bearing(0, index, chance, value, "fact", None, (), Outcome(0, ()), 1, 1)
        for index, (chance, value) in enumerate([(0.9, "noon"), (0.3, "Noon"), (0.3, "six")])
    ]
    chances = [each.chance for each in reconciled(bearings, [passage], "When is it?")]
    assert chances[0] == 0.9
    assert chances[1] > LIKELY > chances[2]
