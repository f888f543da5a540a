"""The networks against their papers' equations, and the shortcuts that claim to be exact."""

from dataclasses import replace

import pytest
import torch

import sallyanne
from sallyanne.datasets.generators import Tomi, generate
from sallyanne.datasets.items import Item
from sallyanne.datasets.locations import ALTERNATE, MAIN, UNKNOWN
from sallyanne.experiments.time_travel import COMPARED
from sallyanne.models import hints
from sallyanne.models.batches import encode
from sallyanne.models.registry import build
from sallyanne.models.settings import recipe
from sallyanne.models.trained import Model
from sallyanne.models.trainer import predict
from sallyanne.models.vocabulary import LOCATION_IDS, Vocabulary

STORY = (
    "Theo entered the shed.",
    "Mina entered the shed.",
    "The key is in the tin.",
    "Mina exited the shed.",
    "Mina entered the yard.",
    "Theo moved the key to the sack.",
)
ITEM = Item(sentences=STORY, question="Where will Mina look for the key?", answer="tin")
ITEMS = [ITEM, *generate(Tomi(), 8, 0)]
VOCABULARY = Vocabulary.of(ITEMS)


def make(model, name="fast", **changes):
    return build(recipe(model, name, dimension=12, width=8, **changes), VOCABULARY).eval()


def batch_of(network, items, **options):
    return encode(items, VOCABULARY, network.settings, network.needs, **options)


@pytest.mark.parametrize("model", ["entnet", "memory-updater", "heuristic-time-travel"])
def test_the_paper_recipe_computes_the_equations_of_section_4_2_1(model):
    net = make(model, "paper")
    with torch.no_grad():
        for parameter in net.parameters():
            parameter.normal_(0, 0.5, generator=torch.Generator().manual_seed(parameter.numel()))

    def embed(text, f):
        return sum(f[i] * net.words.weight[word] for i, word in enumerate(VOCABULARY.encode(text)))

    def phi(x, slope):
        return torch.where(x > 0, x, slope * x)

    slots = sorted(VOCABULARY.entities)
    w = [net.words.weight[j] for j in slots]
    h, stored = list(w), []
    for sentence in STORY:
        s = embed(sentence, net.story_mask)
        for j, word in enumerate(slots):
            g = torch.sigmoid(s @ h[j] + s @ w[j] + net.gate_bias[word])
            new = net.U.weight @ h[j] + net.V.weight @ w[j] + net.W.weight @ s
            h[j] = h[j] + g * phi(new, net.update_activation.weight)
            h[j] = h[j] / h[j].norm()
        stored.append(torch.stack(h))
    memory = stored[3 if model == "heuristic-time-travel" else -1]
    q = embed(ITEM.question, net.question_mask)
    total = q + net.H1.weight @ ((memory @ q).softmax(0) @ memory)
    if model != "entnet":
        total = total + net.H2.weight @ ((torch.stack(w) @ q).softmax(0) @ memory)
    y = net.R.weight @ phi(total, net.output_activation.weight)

    net.words.weight.data[0] = 0  # Padding, which training never changes.
    torch.testing.assert_close(net(batch_of(net, [ITEM])).logits[0], y, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ["fast", "paper"])
@pytest.mark.parametrize("model", COMPARED)
def test_sharing_a_story_and_padding_a_batch_change_no_answer(model, name):
    network = make(model, name)
    alone = torch.cat([predict(network, batch_of(network, [item])) for item in ITEMS[::4]])
    together = predict(network, batch_of(network, ITEMS))[::4]
    torch.testing.assert_close(together, alone, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("model", ["entnet", "heuristic-time-travel", "multi-observer", "relnet"])
def test_encoding_a_story_once_gives_the_same_gradients(model):
    gradients = []
    for by_story in (False, True):
        network = make(model, "paper", by_story=by_story).double()
        batch = batch_of(network, ITEMS, training=True)
        assert len(batch.stories) == (9 if by_story else len(ITEMS))
        network.loss(batch, network(batch)).backward()
        gradients.append([parameter.grad for parameter in network.parameters()])
    torch.testing.assert_close(*gradients)


def test_a_mentioned_slot_holds_what_it_would_among_all_slots():
    every, few = make("entnet", slots="all"), make("entnet", slots="mentioned")
    batch = batch_of(every, [ITEM])
    full, part = every.remember(batch), few.remember(batch)
    columns = [full.slots[0].tolist().index(word) for word in part.slots[0].tolist()]
    torch.testing.assert_close(full.values[:, :, columns], part.values)


@pytest.mark.parametrize("tying", ["adjacent", "layerwise"])
def test_multi_observer_with_the_oracle_cache_alone_is_memn2n(tying):
    plain, observing = make("memn2n", tying=tying), make("multi-observer", tying=tying, seed=1)
    observing.load_state_dict(plain.state_dict())
    batch = batch_of(observing, ITEMS)
    oracle_only = replace(batch, observers=batch.observers[:, :0])
    torch.testing.assert_close(observing(oracle_only).logits, plain(batch).logits)
    assert not torch.allclose(observing(batch).logits, plain(batch).logits)


def test_observers_come_from_the_file_or_else_the_tracker():
    network = make("multi-observer")
    assert batch_of(network, [ITEM]).observers[0].int().tolist() == [
        [1, 1, 1, 1, 0, 1],
        [0, 1, 1, 1, 1, 0],
    ]
    given = replace(ITEM, observers=((2,), (), (), (), (), (1,)))
    assert batch_of(network, [given]).observers[0].nonzero().tolist() == [[0, 5], [1, 0]]


def test_memn2n_forgets_what_is_older_than_its_memory():
    network = make("memn2n", memory_size=2)
    logits = predict(network, batch_of(network, [ITEM, replace(ITEM, sentences=STORY[-2:])]))
    torch.testing.assert_close(logits[0], logits[1])


def test_the_heuristic_counts_only_the_same_room_as_coming_back():
    assert hints.exit_times(STORY) == {"mina": 3}
    assert hints.exit_times((*STORY, "Theo exited the shed.", "Mina entered the shed.")) == {
        "theo": 6
    }
    assert hints.heuristic_moment({"mina": 3, "theo": 6}, ["theo", "mina"], 8) == 3
    assert hints.heuristic_moment({"mina": 3}, ["theo"], 8) == 7


def test_location_labels_follow_table_4():
    assert hints.location_labels(STORY)["mina"] == [
        UNKNOWN,
        MAIN,
        MAIN,
        UNKNOWN,
        ALTERNATE,
        ALTERNATE,
    ]


@pytest.mark.parametrize(
    ("mina", "moment"),
    [([0, 1, 1, 0, 2, 2], 3), ([0, 1, 0, 1, 1, 1], 5), ([1, 0, 0, 0, 0, 0], 1), ([0] * 6, 5)],
)
def test_learned_time_travel_goes_by_its_own_predictions(mina, moment):
    network = make("learned-time-travel")
    logits = torch.zeros(1, 2, 6, len(VOCABULARY.words))
    logits[..., LOCATION_IDS] = torch.nn.functional.one_hot(torch.tensor([[0] * 6, mina]), 3)
    network.locate = lambda names, memory: logits
    assert network(batch_of(network, [ITEM])).internals["moment"].tolist() == [moment]


def test_learned_time_travel_gets_no_help_when_it_answers(monkeypatch):
    def refuse(*arguments):
        raise AssertionError("the reader or the tracker was asked")

    for name in ("story_of", "reading_of"):
        monkeypatch.setattr(hints, name, refuse)
    model = Model(make("learned-time-travel"), "tomi")
    assert all(answer.status != "unreadable" for answer in model.answer(ITEMS))
    internals = model.inspect(" ".join(STORY), ITEM.question).internals
    assert (internals["gates"].shape, internals["locations"].shape) == ((1, 6, 7), (1, 2, 6))


def test_swapping_names_keeps_each_story_whole():
    network = make("entnet")
    kinds = [torch.tensor(ids) for ids in VOCABULARY.swappable]
    batch = batch_of(network, ITEMS, training=True)
    swapped = batch.renamed(kinds, len(VOCABULARY.words), torch.Generator().manual_seed(0))

    def text(ids):
        return " ".join(VOCABULARY.words[word] for word in ids.tolist() if word)

    assert not torch.equal(swapped.stories, batch.stories)
    for row, question, answer in zip(
        swapped.story, swapped.questions, swapped.answers, strict=True
    ):
        story = sallyanne.read("\n".join(map(text, swapped.stories[row])), rules="tomi")
        assert story.ask(text(question)).answer == VOCABULARY.words[answer]
