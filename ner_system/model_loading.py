"""Loads a model folder: on ONNX Runtime if its network was exported, else on torch."""

from pathlib import Path

from ner_system.errors import ModelError, NersysError, missing_extra
from ner_system.locations import SHIPPED_MODEL
from ner_system.model.folder import ONNX_FILE, Manifest, fingerprint
from ner_system.model.tagger import Scorer, Tagger


def load_tagger(folder: Path | None = None) -> Tagger:
    folder = folder or SHIPPED_MODEL
    manifest = Manifest.load(folder)
    try:
        return Tagger(manifest, _load_scorer(folder, manifest), folder, fingerprint(folder))
    except NersysError:
        raise
    except Exception as error:  # ONNX Runtime's and safetensors' errors share no narrower base
        raise ModelError(f"The model in {folder} is damaged: {error}") from error


def _load_scorer(folder: Path, manifest: Manifest) -> Scorer:
    if (folder / ONNX_FILE).exists():
        from ner_system.model.onnx_scorer import OnnxScorer

        return OnnxScorer(folder)
    try:
        from ner_system.training.storage import load_network
        from ner_system.training.torch_scorer import TorchScorer
    except ModuleNotFoundError as error:
        raise missing_extra("train", f"A model of the architecture '{manifest.arch}'") from error
    return TorchScorer(load_network(folder))
