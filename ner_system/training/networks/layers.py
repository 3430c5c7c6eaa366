"""Layers that several architectures share."""

import torch
from torch import Tensor, nn

from ner_system.model.vocabulary import PADDING, UNKNOWN

# Such a processor multiplies faster in bfloat16. It still tags in float, so that a batch changes no tag.
CPU_HAS_BFLOAT16 = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
_SMALLEST_HALVED = 2000  # positions in a batch; fewer don't repay compiling the bfloat16 kernels


def mixed_precision(layer: nn.Module, inputs: Tensor) -> torch.autocast:
    large = inputs.shape[0] * inputs.shape[1] >= _SMALLEST_HALVED
    return torch.autocast("cpu", enabled=layer.training and CPU_HAS_BFLOAT16 and large)


class Embedding(nn.Embedding):
    """Padding is the zero vector. Training sometimes shows an item as unknown, so that unknown is learned."""

    def __init__(self, items: int, size: int, unknown_rate: float = 0.0) -> None:
        super().__init__(items, size, padding_idx=PADDING)
        self.unknown_rate = unknown_rate
        nn.init.uniform_(self.weight[1:], -0.5, 0.5)

    def forward(self, input: Tensor) -> Tensor:
        if self.training and self.unknown_rate:
            hidden = torch.rand(input.shape, device=input.device) < self.unknown_rate
            input = input.masked_fill(hidden & (input != PADDING), UNKNOWN)
        return super().forward(input)


class Dropout(nn.Dropout):
    """On a CPU one random number serves eight channels; drawing one for each takes a tenth of a step."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or input.is_cuda:
            return super().forward(input)
        numbers = torch.empty(input.numel() // 8 + 1, dtype=torch.int64, device="cpu").random_(-(2**63), None)
        dropped = min(round(256 * self.p), 255)
        kept = numbers.view(torch.uint8)[: input.numel()].view(input.shape) >= dropped
        return input * kept.to(input.dtype).mul_(256 / (256 - dropped))


class BiLstm(nn.Module):
    """Each direction meets the padding last, so padding changes nothing. Packing is far slower on a CPU."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, hidden, batch_first=True)
        self.back = nn.LSTM(inputs, hidden, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        with mixed_precision(self, inputs):
            backwards = self.back(reverse(inputs, lengths))[0]
            return torch.cat((self.ahead(inputs)[0], reverse(backwards, lengths)), 2).float()


class CharacterCnn(nn.Module):
    """One vector for each word, from its characters: a convolution, then the maximum over the word."""

    def __init__(self, characters: int, size: int, filters: int) -> None:
        super().__init__()
        self.table = Embedding(characters, size)
        self.convolution = nn.Conv1d(size, filters, 3, padding=1)

    def forward(self, spellings: Tensor) -> Tensor:
        filtered = self.convolution(self.table(spellings).transpose(1, 2)).relu()
        return (filtered * (spellings != PADDING)[:, None]).amax(2)


def reverse(sequences: Tensor, lengths: Tensor) -> Tensor:
    """Turns each sequence round within its own length."""
    steps = torch.arange(sequences.shape[1], device=sequences.device)
    order = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
    rows = order + sequences.shape[1] * torch.arange(len(order), device=order.device)[:, None]
    return sequences.flatten(0, 1).index_select(0, rows.flatten()).view(sequences.shape)


def length_mask(lengths: Tensor, longest: int) -> Tensor:
    return torch.arange(longest, device=lengths.device) < lengths[:, None]


def unpack_flags(flags: Tensor) -> Tensor:
    """The four bytes of each character's flags as 32 zeros and ones, lowest bit first."""
    return (
        (flags[..., None] >> torch.arange(8, device=flags.device, dtype=torch.uint8) & 1).flatten(-2).float()
    )


def take(sequences: Tensor, positions: Tensor) -> Tensor:
    """The vectors at `positions`, each row from its own sequence."""
    return sequences.gather(1, positions[..., None].expand(-1, -1, sequences.shape[2]))


def masked_softmax(scores: Tensor, allowed: Tensor) -> Tensor:
    """Over the last axis. A row that allows nothing is padding; it gets even weights, not NaN."""
    return torch.where(allowed, scores, -1e9).softmax(-1)


class Attention(nn.Module):
    """Multi-head attention, added to the queries and normalised. `allowed` is by sample, query and key."""

    def __init__(self, size: int, key_size: int, heads: int) -> None:
        super().__init__()
        self.heads, self.head_size = heads, max(size // heads, 1)
        self.queries = nn.Linear(size, heads * self.head_size)
        self.keys_and_values = nn.Linear(key_size, 2 * heads * self.head_size)
        self.merge = nn.Linear(heads * self.head_size, size)
        self.norm = nn.LayerNorm(size)

    def forward(self, queries: Tensor, keys: Tensor, allowed: Tensor) -> Tensor:
        asked = self.queries(queries).unflatten(2, (self.heads, -1)).transpose(1, 2)
        offered, values = self.keys_and_values(keys).unflatten(2, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)
        weights = masked_softmax(asked * self.head_size**-0.5 @ offered.mT, allowed[:, None])
        return self.norm(queries + self.merge((weights @ values).transpose(1, 2).flatten(2)))


def blend(gates: Tensor, *kept: Tensor) -> Tensor:
    """A gated mean of a new value and the `kept` ones.

    `gates` holds the new value, then a gate for it and for each kept one. They compete in each channel.
    """
    parts = gates.unflatten(-1, (len(kept) + 2, -1))
    values = torch.stack((parts[..., 0, :].tanh(), *kept), -2)
    return (parts[..., 1:, :].sigmoid().softmax(-2) * values).sum(-2)
