"""The multiple-observer model (Grant et al., 2017): one memory cache for each observer."""

import torch
from torch import Tensor, nn

from sallyanne.models.batches import Batch
from sallyanne.models.memn2n import MemN2N
from sallyanne.models.network import masked_softmax
from sallyanne.models.settings import Settings
from sallyanne.models.vocabulary import Vocabulary


class MultiObserver(MemN2N):
    """Cache 0 is the oracle's, who observes everything. With that alone, this is MemN2N.

    Equation 4 sees only what each cache returns, not whose it is. The `marks` setting adds a
    learned vector for the cache's `position`, or its observer's `name`, to what it compares.
    """

    needs = "observers"

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        if settings.marks == "position":
            shape = (settings.hops, vocabulary.observers + 1, settings.dimension)
            self.positions = nn.Parameter(0.1 * torch.randn(shape))

    def recall(
        self, batch: Batch, hop: int, u: Tensor, scores: Tensor, outputs: Tensor, kept: Tensor
    ) -> tuple[Tensor, dict[str, Tensor]]:
        assert batch.observers is not None
        observed = torch.cat([kept[:, None], batch.observers[batch.story] & kept[:, None]], 1)
        p = self.attend(scores[:, None], observed)  # Q M+1 T
        o = p @ outputs  # Q M+1 D
        matches = ((o + self._marks(batch, hop, o)) * u[:, None]).sum(-1)  # Q M+1
        r = masked_softmax(matches, observed.any(-1))  # (4)
        return (r[..., None] * o).sum(1), {"attention": p, "caches": r}  # (5)

    def _marks(self, batch: Batch, hop: int, o: Tensor) -> Tensor | float:
        if self.settings.marks == "position":
            known = self.positions[hop, : o.shape[1]]
            return nn.functional.pad(known, (0, 0, 0, o.shape[1] - len(known)))
        if self.settings.marks == "name":
            assert batch.observer_names is not None
            names = nn.functional.pad(batch.observer_names[batch.story], (1, 0))
            marks: Tensor = self.words[hop if self.adjacent else 0](names)
            return marks
        return 0.0
