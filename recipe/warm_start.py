"""Turns the model of release 0.1.0 into the first student: more vocabulary, and no character CNN."""

from collections import Counter
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ner_system.model.features import FLAG_COUNT
from ner_system.model.seen import save_seen
from ner_system.model.vocabulary import FIRST_ID, UNKNOWN, Vocabulary
from ner_system.training.networks.default import DefaultNetwork
from ner_system.training.storage import describe, load_network, save_network
from ner_system.training.vectors import Vectors

_MOST = {"characters": 8_000, "bigrams": 135_000, "words": 80_000}
# The release's items come by falling frequency. The rarest make room, unless they have a new vector too.
_ALWAYS_KEPT = {"characters": 8_000, "bigrams": 50_000, "words": 25_000}
_RIDGE = 1.0


def warm_start(release: Path, vectors: Path, out: Path) -> None:
    old, tables = load_network(release), Vectors(vectors).tables
    state, items = old.state_dict(), dict[str, list[str]]()
    for kind, (rows, matrix) in tables.items():
        known = list(old.vocabulary.items(kind))
        size = {"characters": 1, "bigrams": 2}.get(kind)
        wanted = dict.fromkeys([*known[: _ALWAYS_KEPT[kind]], *rows, *known])
        usable = (each for each in wanted if size in (None, len(each)))
        if kind == "bigrams":
            letters = set(items["characters"])
            usable = (each for each in usable if letters.issuperset(each))
        items[kind] = list(usable)[: _MOST[kind]]
        state[f"{kind}.weight"] = _extended(state[f"{kind}.weight"], known, items[kind], rows, matrix)
    vocabulary = Vocabulary("".join(items["characters"]), "".join(items["bigrams"]), items["words"])
    student = DefaultNetwork(old.settings.changed({"spelling_size": 0}), vocabulary, old.labels, {})
    student.load_state_dict(_without_spelling(state, old.settings.spelling_size))
    save_network(student, describe(student, "default", {}), out, exported=False)
    save_seen(out, Counter(), release)


def _extended(
    table: Tensor, known: list[str], items: list[str], rows: dict[str, int], matrix: np.ndarray
) -> Tensor:
    """A new item's row is predicted from its pretrained vector, by a regression over the known items."""
    ids = {item: index for index, item in enumerate(known, FIRST_ID)}
    vectors = torch.nn.functional.pad(
        torch.nn.functional.normalize(torch.from_numpy(matrix)), (0, 1), value=1
    )
    shared = [item for item in known if item in rows]
    inputs, targets = vectors[[rows[item] for item in shared]], table[[ids[item] for item in shared]]
    mapping = torch.linalg.solve(inputs.T @ inputs + _RIDGE * torch.eye(inputs.shape[1]), inputs.T @ targets)
    extended = table[[*range(FIRST_ID), *(ids.get(item, UNKNOWN) for item in items)]]
    new = [(index, rows[item]) for index, item in enumerate(items, FIRST_ID) if item not in ids]
    extended[[index for index, _ in new]] = vectors[[row for _, row in new]] @ mapping
    return extended


def _without_spelling(state: dict[str, Tensor], size: int) -> dict[str, Tensor]:
    """Its channels lie just before the flags."""
    width = len(state["convolution.bias"])
    kept = [*range(width - FLAG_COUNT - size), *range(width - FLAG_COUNT, width)]
    state = {name: each for name, each in state.items() if not name.startswith("spelling.")}
    state["convolution.weight"] = state["convolution.weight"][kept][:, kept]
    state["convolution.bias"] = state["convolution.bias"][kept]
    for direction in ("ahead", "back"):
        state[f"lstms.0.{direction}.weight_ih_l0"] = state[f"lstms.0.{direction}.weight_ih_l0"][:, kept]
    return state
