"""The state of a training after each epoch, in one file that is replaced whole."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from ner_system.errors import ModelError

FOLDER = "checkpoint"
Groups = dict[str, dict[str, Tensor]]


class Checkpoint:
    def __init__(self, model_folder: Path, signature: str) -> None:
        """`signature` stands for the data and the settings; a checkpoint resumes only the same training."""
        self._path, self._signature = model_folder / FOLDER / "state.safetensors", signature

    def save(self, groups: Groups, history: list[dict[str, Any]]) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        tensors = {
            f"{group}/{name}": each.cpu().clone()
            for group, named in groups.items()
            for name, each in named.items()
        }
        draft = self._path.with_suffix(".draft")
        save_file(tensors, draft, {"signature": self._signature, "history": json.dumps(history)})
        draft.replace(self._path)

    def load(self) -> tuple[Groups, list[dict[str, Any]]] | None:
        if not self._path.exists():
            return None
        groups: Groups = {}
        try:
            with safe_open(self._path, "pt") as stored:
                if stored.metadata()["signature"] != self._signature:
                    raise ModelError("bad_model.other_checkpoint", folder=str(self._path.parent))
                for key in stored.keys():  # noqa: SIM118 - it is no dict
                    group, name = key.split("/", 1)
                    groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
                return groups, json.loads(stored.metadata()["history"])
        except SafetensorError as error:
            raise ModelError(
                "bad_model.damaged_checkpoint", folder=str(self._path.parent), reason=str(error)
            ) from error

    def remove(self) -> None:
        if self._path.parent.exists():
            for path in (self._path, self._path.with_suffix(".draft")):
                path.unlink(missing_ok=True)
            self._path.parent.rmdir()
