"""Each model's name and network."""

import torch

from sallyanne.models.entnet import EntNet, MemoryUpdater
from sallyanne.models.memn2n import MemN2N
from sallyanne.models.multi_observer import MultiObserver
from sallyanne.models.network import Network
from sallyanne.models.relnet import RelNet
from sallyanne.models.settings import Settings
from sallyanne.models.time_travel import HeuristicTimeTravel, LearnedTimeTravel
from sallyanne.models.vocabulary import Vocabulary
from sallyanne.models.witness_net import WitnessNet

NETWORKS: dict[str, type[Network]] = {
    "entnet": EntNet,
    "memory-updater": MemoryUpdater,
    "heuristic-time-travel": HeuristicTimeTravel,
    "learned-time-travel": LearnedTimeTravel,
    "memn2n": MemN2N,
    "multi-observer": MultiObserver,
    "relnet": RelNet,
    "witness-net": WitnessNet,
}


def build(settings: Settings, vocabulary: Vocabulary) -> Network:
    """A network whose first weights depend on the seed alone."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings.seed)
        return NETWORKS[settings.model](settings, vocabulary)
