"""Trains the gate to mark the characters that the student finds in names, and exports it.

The gate reads the student's own vectors through a narrow projection, which export folds into small tables.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto, helper
from torch import Tensor, nn

from ner_system.evaluation.corpora.records import Record
from ner_system.lexicon.lookup import read
from ner_system.lexicon.snapshot import Lexicon
from ner_system.model.features import MATCH_START, USED_FLAGS, character_flags
from ner_system.model.folder import GATE_FILE, GATE_TABLES_FILE
from ner_system.model.gate import PAIR_BITS, ROW, table_rows
from ner_system.model.vocabulary import FIRST_ID, UNKNOWN, Vocabulary
from ner_system.text.characters import hash_slots
from ner_system.text.folding import fold_text
from ner_system.training.export import Graph, integers
from ner_system.training.networks.default import DefaultNetwork
from recipe.voting import side_by_side

_SIZES = {name: ROW[name].itemsize for name in ROW.names}
_HIDDEN, _DILATIONS = ROW.itemsize, (1, 2, 4)  # their sum stays within the gate's REACH
_LENGTH, _ROWS_A_STEP, _GROUP = 256, 16, 2000
_NAME_WEIGHT = 4.0  # a missed name costs more than a stretch read in vain
_EPOCHS, _LEARNING_RATE = 3, 0.008


class GateNetwork(nn.Module):
    def __init__(self, student: DefaultNetwork) -> None:
        super().__init__()
        self.tables = {
            "characters": student.characters.weight.detach(),
            "pairs": _hashed_bigrams(student),
            "word_flags": _bits(MATCH_START),
            "match_flags": _bits(USED_FLAGS - MATCH_START),
        }
        self.projections = nn.ModuleDict(
            {name: nn.Linear(self.tables[name].shape[1], size, bias=False) for name, size in _SIZES.items()}
        )
        self.own = nn.Embedding(student.characters.num_embeddings, _SIZES["characters"])
        nn.init.zeros_(self.own.weight)
        self.layers = nn.ModuleList(nn.Linear(3 * _HIDDEN, _HIDDEN) for _ in _DILATIONS)
        self.output = nn.Linear(_HIDDEN, 1)

    def vectors(self, name: str, ids: Tensor) -> Tensor:
        projected = self.projections[name](nn.functional.embedding(ids, self.tables[name]))
        return projected + self.own(ids) if name == "characters" else projected

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        states = torch.cat([self.vectors(name, batch[name]) for name in _SIZES], 2)
        for layer, step in zip(self.layers, _DILATIONS, strict=True):
            padded = nn.functional.pad(states, (0, 0, step, step))
            states = (
                states + layer(torch.cat((padded[:, : -2 * step], states, padded[:, 2 * step :]), 2)).relu()
            )
        return self.output(states)[..., 0]


def train_gate(student: DefaultNetwork, records: list[Record], lexicon: Lexicon, folder: Path) -> None:
    """`records` mark what must get through: the names, and the spans that may be."""
    torch.manual_seed(1)
    random.Random(1).shuffle(records)
    groups = list(_encoded(records, student.vocabulary, lexicon))
    columns = {name: np.concatenate([each[name] for each in groups]) for name in groups[0]}
    rows = {
        name: torch.from_numpy(each.astype(np.int32)[: len(each) // _LENGTH * _LENGTH]).view(-1, _LENGTH)
        for name, each in columns.items()
    }
    network, count = GateNetwork(student), len(rows["targets"])
    steps = [batch for _ in range(_EPOCHS) for batch in torch.randperm(count).split(_ROWS_A_STEP)]
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, len(steps), pct_start=0.05)
    loss = nn.BCEWithLogitsLoss(pos_weight=torch.tensor(_NAME_WEIGHT))
    for chosen in steps:
        batch = {name: each[chosen] for name, each in rows.items()}
        optimiser.zero_grad()
        loss(network(batch), batch["targets"].float()).backward()
        optimiser.step()
        schedule.step()
    _export(network.requires_grad_(False), folder)


def _encoded(
    records: list[Record], vocabulary: Vocabulary, lexicon: Lexicon
) -> Iterator[dict[str, np.ndarray]]:
    for first in range(0, len(records), _GROUP):
        parts, targets = [], []
        for record in records[first : first + _GROUP]:
            parts.append(fold_text(record.text))
            inside = np.zeros(len(record.text), bool)
            for start, end, _ in record.mentions:
                inside[start:end] = True
            targets += [inside[parts[-1].offsets], [False]]
        folded = side_by_side(parts)
        flags = character_flags(read(folded, lexicon))
        yield table_rows(vocabulary, folded.points, flags) | {"targets": np.concatenate(targets)}


def _hashed_bigrams(student: DefaultNetwork) -> Tensor:
    """Each slot takes the vector of its commonest bigram. The vocabulary lists the common ones first."""
    vocabulary, vectors = student.vocabulary, student.bigrams.weight.detach()
    keys = vocabulary.bigram_keys(vocabulary.character_ids(vocabulary.bigrams))[::2]
    slots, firsts = np.unique(hash_slots(keys.astype(np.uint32), PAIR_BITS), return_index=True)
    ids = np.full(1 << PAIR_BITS, UNKNOWN)
    ids[slots] = firsts + FIRST_ID
    return vectors[ids]


def _bits(count: int) -> Tensor:
    return (torch.arange(1 << count)[:, None] >> torch.arange(count) & 1).float()


def _export(network: GateNetwork, folder: Path) -> None:
    graph, tables, scales = Graph(), {}, []
    for name in _SIZES:
        table = network.vectors(name, torch.arange(len(network.tables[name]))).numpy()
        scales.append(np.abs(table).max(axis=0) / 127)
        tables[name] = np.round(table / scales[-1]).astype(np.int8)
    np.savez(folder / GATE_TABLES_FILE, **tables)
    states = graph("Cast", graph("Transpose", "bytes"), to=TensorProto.FLOAT)
    states = graph("Mul", states, np.hstack(scales)[None, :, None])
    for layer, step in zip(network.layers, _DILATIONS, strict=True):
        kernel = layer.weight.unflatten(1, (3, -1)).mT.contiguous().numpy()
        mixed = graph("Conv", states, kernel, layer.bias.numpy(), dilations=[step], pads=[step, step])
        states = graph("Add", states, graph("Relu", mixed))
    scores = graph("Add", graph("MatMul", network.output.weight.numpy(), states), network.output.bias.numpy())
    inputs = [helper.make_tensor_value_info("bytes", TensorProto.INT8, ["steps", _HIDDEN])]
    graph.save(folder / GATE_FILE, inputs, graph("Reshape", scores, integers(-1)), ["steps"])
