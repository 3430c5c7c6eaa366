"""A model folder: `model.json`, a vocabulary and the network's weights. None of them is a pickle."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from ner_system.errors import ModelError
from ner_system.model import seen, vocabulary
from ner_system.model.features import FEATURES_VERSION
from ner_system.text.folding import FOLDING_VERSION

FORMAT = 2  # format 1 had no gate
MANIFEST, ONNX_FILE, WEIGHTS_FILE = "model.json", "network.onnx", "weights.safetensors"
GATE_FILE, GATE_TABLES_FILE, ASSETS_FILE = "gate.onnx", "gate.npz", "assets.json"
FILES = (
    MANIFEST,
    ONNX_FILE,
    WEIGHTS_FILE,
    GATE_FILE,
    GATE_TABLES_FILE,
    ASSETS_FILE,
    vocabulary.FILE,
    seen.FILE,
)


@dataclass
class Manifest:
    arch: str
    labels: list[str]
    settings: dict[str, Any]
    window: int  # the most characters that the network reads at once
    joins_sentences: bool  # whether it reads neighbouring sentences together
    tags_words: bool
    transitions: list[list[float]]
    first: list[float]
    last: list[float]
    least_probability: float = 0.35  # a span below this is not proposed
    training: dict[str, Any] = field(default_factory=dict)
    gate: dict[str, Any] | None = None  # the settings of the gate, if the folder has one
    format: int = FORMAT
    folding: int = FOLDING_VERSION
    features: int = FEATURES_VERSION

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / MANIFEST).is_file():
            raise ModelError("bad_model.no_manifest", folder=str(folder), file=MANIFEST)
        try:
            fields = json.loads((folder / MANIFEST).read_bytes())
            for name, known in (
                ("format", FORMAT),
                ("folding", FOLDING_VERSION),
                ("features", FEATURES_VERSION),
            ):
                if not 1 <= fields[name] <= known:
                    raise ModelError(
                        "bad_model.newer", folder=str(folder), part=name, version=fields[name], known=known
                    )
            return cls(**fields)
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError("bad_model.damaged", path=str(folder / MANIFEST), reason=repr(error)) from error

    def save(self, folder: Path) -> None:
        (folder / MANIFEST).write_bytes(json.dumps(asdict(self), ensure_ascii=False).encode())


def fingerprint(folder: Path) -> str:
    """A hash of the folder's own files. Checkpoints lie in a subfolder and don't count."""
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir(), key=lambda each: each.name):
        if path.is_file() and not path.name.startswith("."):
            with path.open("rb") as stream:
                digest.update(path.name.encode() + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16]
