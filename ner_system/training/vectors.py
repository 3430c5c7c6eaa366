"""Pretrained vectors: a folder with any of characters.txt, bigrams.txt and words.txt, as word2vec text."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from ner_system.errors import InputError
from ner_system.model.vocabulary import FIRST_ID
from ner_system.readers.decoding import decode
from ner_system.text.folding import fold_keys
from ner_system.training.networks.base import Network

KINDS = ("characters", "bigrams", "words")
# The spread that pretrained vectors are scaled to; that of the random ones is 0.29.
_SPREAD = 0.45


class Vectors:
    def __init__(self, folder: Path) -> None:
        self.tables = {kind: _read(path) for kind in KINDS if (path := folder / f"{kind}.txt").exists()}
        if not self.tables:
            raise InputError(
                "bad_input.no_vector_files",
                folder=str(folder),
                files=", ".join(f"{kind}.txt" for kind in KINDS),
            )

    def known(self) -> dict[str, list[str]]:
        return {kind: list(rows) for kind, (rows, _) in self.tables.items()}

    def start(self, network: Network) -> None:
        """Copies the vectors in. Longer ones are cut down to their principal components."""
        for kind, table, items in network.embedding_tables():
            if kind not in self.tables:
                continue
            rows, matrix = self.tables[kind]
            matrix = matrix - matrix.mean(axis=0)
            if matrix.shape[1] > table.embedding_dim:
                matrix = matrix @ np.linalg.eigh(matrix.T @ matrix)[1][:, -table.embedding_dim :]
            matrix /= np.linalg.norm(matrix, axis=1, keepdims=True) + 1e-6
            matrix *= _SPREAD * matrix.shape[1] ** 0.5
            pairs = np.array(
                [(FIRST_ID + at, rows[item]) for at, item in enumerate(items) if item in rows], np.int64
            )
            targets, sources = pairs.reshape(-1, 2).T
            with torch.no_grad():
                table.weight[targets, : matrix.shape[1]] = torch.from_numpy(matrix[sources]).to(table.weight)


def _read(path: Path) -> tuple[dict[str, int], NDArray[np.float32]]:
    items: list[str] = []
    vectors: list[NDArray[np.float32]] = []
    for number, line in enumerate(decode(path.read_bytes()).split("\n"), 1):
        item, *numbers = line.split() or [""]
        if not numbers or (not items and len(numbers) == 1):  # an empty line, or the header
            continue
        try:
            vectors.append(np.array(numbers, np.float32).reshape(len(vectors[0]) if vectors else -1))
        except ValueError as error:
            raise InputError("bad_input.vector_line", path=str(path), line=number) from error
        items.append(item)
    if not items:
        raise InputError("bad_input.no_vectors", path=str(path))
    rows: dict[str, int] = {}
    for row, key in enumerate(fold_keys(items)):
        rows.setdefault(key, row)
    return rows, np.stack(vectors)
