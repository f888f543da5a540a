"""What the reader adds to the encoder. Each head takes one window, with no batch dimension.

T is tokens, C clauses, P people and K choices. No weight belongs to any one person, so the heads
take a cast of any size.
"""

import torch
from torch import Tensor, nn

from sallyanne.reader.labels import DEEPEST, KINDS, MANNERS, ROLES, STANCES
from training.encoder import WIDTH

TOKEN, STATE, KEY = 256, 128, 64
_NEVER = -30.0


def dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.GELU(), nn.LayerNorm(outputs))


def narrowed() -> nn.Sequential:
    """From a token's states at two depths of the encoder to one that the heads work on."""
    return nn.Sequential(nn.LayerNorm(2 * WIDTH), nn.Dropout(0.1), dense(2 * WIDTH, TOKEN))


def distances(length: Tensor) -> Tensor:
    """[T, T], the offset from each token to each other in 41 steps that widen with distance."""
    order = torch.ones_like(length).cumsum(0)
    offsets = order[None] - order[:, None]
    return (20 + offsets.sign() * (3 * (1 + offsets.abs()).log2()).clamp(max=20).floor()).long()


def pooled(members: Tensor, tokens: Tensor) -> Tensor:
    return members @ tokens / members.sum(-1, keepdim=True).clamp(min=1)


def among(scores: Tensor, people: Tensor) -> Tensor:
    """[N, T] logits over tokens and [T, P] weights, to [N, P] logits over people."""
    top = scores.amax(1, keepdim=True).detach()
    return ((scores - top).exp() @ people + 1e-12).log() + top


class Pointer(nn.Module):
    """Scores every token for each of some queries, `ways` times over."""

    def __init__(self, ways: int) -> None:
        super().__init__()
        self.ways = ways
        self.query, self.key = nn.Linear(TOKEN, ways * KEY), nn.Linear(TOKEN, ways * KEY)
        self.alone = nn.Linear(TOKEN, ways)

    def forward(self, queries: Tensor, tokens: Tensor) -> Tensor:
        query = self.query(queries).view(-1, self.ways, KEY).transpose(0, 1)
        key = self.key(tokens).view(-1, self.ways, KEY).permute(1, 2, 0)
        scores: Tensor = query @ key / KEY**0.5 + self.alone(tokens).T[:, None]
        return scores  # [ways, queries, T]


class Nearby(nn.Module):
    """A pointer from token to token, which also learns how far to look."""

    def __init__(self, ways: int) -> None:
        super().__init__()
        self.pointer = Pointer(ways)
        self.distance = nn.Parameter(
            -0.04 * (torch.arange(41.0) - 19).abs()[:, None].repeat(1, ways)
        )

    def forward(self, tokens: Tensor, steps: Tensor) -> Tensor:
        scores: Tensor = self.pointer(tokens, tokens)
        return scores + 4 * nn.functional.embedding(steps, self.distance).permute(2, 0, 1)


class Mentions(nn.Module):
    """Who "she" is: each token looks for the names of the people whom it means."""

    def __init__(self) -> None:
        super().__init__()
        self.nearby, self.gates = Nearby(1), nn.Linear(TOKEN, 3)

    def forward(self, tokens: Tensor, names: Tensor, steps: Tensor) -> tuple[Tensor, Tensor]:
        scores = among(self.nearby(tokens, steps)[0], names)  # [T, P]
        gate, single, own = self.gates(tokens).split(1, 1)
        logits = gate - 2 + 2 * single.sigmoid() * scores.log_softmax(1)
        logits = logits + own.sigmoid() * nn.functional.logsigmoid(scores + 3)
        is_name = names.amax(1, keepdim=True)
        return logits, names + (1 - is_name) * logits.sigmoid()


class Clauses(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weight, self.out = nn.Linear(TOKEN, 1), dense(2 * TOKEN, TOKEN)

    def forward(self, tokens: Tensor, members: Tensor) -> Tensor:
        weights = (self.weight(tokens).T + 2 * _NEVER * (1 - members)).softmax(1)
        clauses: Tensor = self.out(torch.cat([weights @ tokens, pooled(members, tokens)], 1))
        return clauses  # [C, TOKEN]


class Recall(nn.Module):
    """Attention from clause to clause, for "she had seen it all" long after what she saw."""

    def __init__(self, ways: int = 4) -> None:
        super().__init__()
        self.ways, self.split, self.out = (
            ways,
            nn.Linear(2 * STATE, 3 * STATE),
            nn.Linear(STATE, STATE),
        )
        self.distance = nn.Parameter(0.2 * torch.randn(41, ways))

    def forward(self, x: Tensor) -> Tensor:
        people, clauses, _ = x.shape
        each = self.split(x).view(people, clauses, 3, self.ways, STATE // self.ways)
        query, key, value = each.permute(2, 0, 3, 1, 4).unbind(0)  # [P, ways, C, width]
        near = nn.functional.embedding(distances(x[0, :, 0]), self.distance).permute(2, 0, 1)
        weights = (query @ key.transpose(2, 3) / (STATE / self.ways) ** 0.5 + 4 * near).softmax(3)
        found: Tensor = self.out((weights @ value).transpose(1, 2).flatten(2))
        return found  # [P, C, STATE]


class Words(nn.Module):
    """Each token of a story, and whether it begins or continues someone's name."""

    def __init__(self) -> None:
        super().__init__()
        self.tokens = narrowed()
        self.person = nn.Linear(TOKEN, 3)

    def forward(self, lower: Tensor, upper: Tensor) -> dict[str, Tensor]:
        tokens = self.tokens(torch.cat([lower, upper], 1))
        return {"tokens": tokens, "person": self.person(tokens)}


class Witnesses(nn.Module):
    """Follows each person through the clauses, first alone and then beside whoever is acting."""

    def __init__(self) -> None:
        super().__init__()
        self.mentions, self.clauses = Mentions(), Clauses()
        self.role, self.scene = dense(TOKEN, STATE), nn.Linear(TOKEN, STATE)
        self.facts = nn.Linear(8, STATE)
        self.first, self.second = dense(5 * STATE, STATE), dense(4 * STATE, STATE)
        self.alone = nn.GRU(STATE, STATE // 2, batch_first=True, bidirectional=True)
        self.recall = Recall()
        self.together = nn.GRU(STATE, STATE // 2, batch_first=True, bidirectional=True)
        self.stance = nn.Sequential(dense(2 * STATE, STATE), nn.Linear(STATE, len(STANCES)))
        self.idle = nn.Linear(TOKEN, 1)
        self.kind, self.on = nn.Linear(TOKEN, len(KINDS)), nn.Linear(TOKEN, 1)
        self.roles = Nearby(1 + 2 * len(ROLES))

    def forward(
        self, tokens: Tensor, names: Tensor, members: Tensor, facts: Tensor
    ) -> dict[str, Tensor]:
        steps = distances(tokens[:, 0])
        logits, meant = self.mentions(tokens, names, steps)  # [T, P]
        clauses, roles = self.clauses(tokens, members), self.role(tokens)
        own = members * meant.T[:, None]  # [P, C, T]
        others = members * (meant.amax(1) - meant.T)[:, None]
        amounts = torch.stack([own.sum(2), others.sum(2)], 2).clamp(max=1)  # [P, C, 2]
        known = 3 * self.facts(torch.cat([facts, amounts], 2))
        mine, theirs = pooled(own, roles), pooled(others, roles)  # [P, C, STATE]
        scene = self.scene(clauses).expand_as(mine)
        x = self.first(torch.cat([scene, mine, theirs, known, scene * amounts[..., :1]], 2))
        alone = self.alone(x)[0]
        acting = amounts[..., :1] + facts[..., 2:3]
        actors = ((acting * alone).sum(0) / acting.sum(0).clamp(min=1)).expand_as(alone)
        x = x + self.second(torch.cat([x, alone, actors, alone * actors], 2))
        x = x + self.recall(torch.cat([x, alone], 2))
        pointers = self.roles(tokens, steps)
        return {
            "mentions": logits,
            "stances": self.stance(torch.cat([x, self.together(x)[0]], 2)),  # [P, C, stances]
            "idle": self.idle(clauses)[:, 0],
            "kinds": self.kind(tokens),
            "on": self.on(tokens)[:, 0],
            "who": among(pointers[0], meant),  # [T, P]
            "roles": pointers[1:],  # [start and end of each role, T, T]
        }


class Bearings(nn.Module):
    """Given a story and then a query: which clauses give its topic a value, and whose mind."""

    def __init__(self) -> None:
        super().__init__()
        self.sides = nn.Parameter(0.05 * torch.randn(6, WIDTH))
        self.tokens = narrowed()
        self.mentions, self.clauses, self.queries = Mentions(), Clauses(), Clauses()
        self.mixed = dense(3 * TOKEN, TOKEN)
        self.context = nn.GRU(TOKEN, STATE // 2, batch_first=True, bidirectional=True)
        self.back = nn.Linear(STATE, TOKEN)
        self.nothing = nn.Linear(TOKEN, TOKEN)
        self.bears, self.manner = nn.Linear(TOKEN, 1), nn.Linear(TOKEN, len(MANNERS))
        self.pointer = Pointer(4)
        self.inside = nn.Linear(TOKEN, 4)
        self.valued = dense(2 * TOKEN, STATE)
        self.option = dense(TOKEN, STATE)
        self.fits = nn.Sequential(dense(3 * STATE + 3, STATE), nn.Linear(STATE, 1))
        self.overlap = nn.Parameter(torch.tensor([1.0, 0.0, 1.0]))
        self.rivalry = nn.Parameter(torch.tensor([0.1]))
        self.standing = nn.Linear(7, STATE, bias=False)
        self.standing.weight.data *= 0.3
        self.verdict = nn.Sequential(dense(3 * STATE, STATE), nn.Linear(STATE, 2))
        self.form = nn.Linear(TOKEN, 2 + DEEPEST + 1)
        self.thinkers = nn.Linear(TOKEN, DEEPEST)

    def forward(
        self,
        lower: Tensor,
        upper: Tensor,
        names: Tensor,
        clauses: Tensor,
        asked: Tensor,
        shared: Tensor,
    ) -> dict[str, Tensor]:
        tokens = self.tokens(torch.cat([lower, upper], 1))
        logits, meant = self.mentions(tokens, names, distances(tokens[:, 0]))
        queries = self.queries(tokens, asked)  # [1 + K, TOKEN]
        x = self.clauses(tokens, clauses)
        query = queries[:1].expand_as(x)
        x = x + self.mixed(torch.cat([x, query, x * query], 1))
        x = x + self.back(self.context(x[None])[0][0])  # [C, TOKEN]

        pointers = self.pointer(x, tokens) + (2 + self.inside(x).T[..., None]) * clauses
        pointers = pointers + _NEVER * (1 - clauses.amax(0))  # [4, C, T]
        value = (pointers[0].softmax(1) + pointers[1].softmax(1)) / 2

        bears = self.bears(x)[:, 0] - 1.5
        telling = (shared / shared[1:].sum(0).clamp(min=1) ** 2).T  # [T, 1 + K]
        overlap = torch.stack([value @ shared.T, pooled(clauses, telling), value @ telling], 2)
        standing = _standing(bears.detach(), (value @ lower).detach())
        rows = self.valued(torch.cat([x, value @ tokens], 1))
        rows = rows + 8 * self.standing(torch.cat([overlap[:, 0], standing], 1))

        # The last row stands for having seen no clause at all.
        rows = torch.cat([rows, self.valued(self.nothing(queries[:1]).repeat(1, 2))])
        overlap = torch.cat([overlap, overlap[:1] * 0])  # [C + 1, 1 + K, 3]
        options = self.option(queries)
        left, right = rows[:, None] + 0 * options, options + 0 * rows[:, None]
        pairs = torch.cat([left, right, left * right], 2)
        fits = self.fits(torch.cat([pairs, 3 * overlap], 2))[..., 0] + 2 * overlap @ self.overlap
        # A choice that fits one clause is the less likely for a clause with another value.
        rivals = bears.detach().sigmoid()[None]
        fits = fits - 4 * self.rivalry * (rivals @ fits[:-1] / (rivals.sum() + 0.5))
        verdict = self.verdict(pairs[:, 0])
        thinkers = (self.thinkers(tokens).T + _NEVER * (1 - asked[:1])).log_softmax(1)
        return {
            "mentions": logits,
            "bears": bears,
            "manners": self.manner(x),
            "values": pointers[:2],
            "speakers": among(pointers[2], meant),  # [C, P]
            "doubters": among(pointers[3], meant) - 6,
            "choices": torch.cat([verdict[:, 1:], fits[:, 1:]], 1),  # [C + 1, none of them + K]
            "yes": verdict[:, 0],
            "form": self.form(queries[0]),  # Yes or no; at first; then each length of chain.
            "chain": among(thinkers, meant),  # [DEEPEST, P]
        }


def _standing(bears: Tensor, values: Tensor) -> Tensor:
    """[C, 4]: whether each clause is the first or the last to bear, and has that one's value."""
    misses = nn.functional.logsigmoid(-bears)
    ends = torch.stack([misses.cumsum(0) - misses, misses.sum() - misses.cumsum(0)], 1).exp()
    values = nn.functional.normalize(values, dim=1)
    alike = (values @ values.T) ** 2 @ (ends * bears.sigmoid()[:, None])
    return torch.cat([ends, alike], 1)
