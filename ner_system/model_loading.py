"""Loads a model folder: on ONNX Runtime if its network was exported, else on torch."""

from pathlib import Path

from ner_system.errors import ModelError, NersysError, missing_extra
from ner_system.locations import SHIPPED_MODEL
from ner_system.model.folder import ONNX_FILE, Manifest, fingerprint
from ner_system.model.tagger import Tagger


def load_tagger(folder: Path | None = None) -> Tagger:
    folder = folder or SHIPPED_MODEL
    manifest = Manifest.load(folder)
    try:
        return (_on_onnx if (folder / ONNX_FILE).exists() else _on_torch)(folder, manifest)
    except NersysError:
        raise
    except Exception as error:  # ONNX Runtime's and safetensors' errors share no narrower base
        raise ModelError("bad_model.damaged", path=str(folder), reason=str(error)) from error


def _on_onnx(folder: Path, manifest: Manifest) -> Tagger:
    from ner_system.model.gate import Gate, GateSettings
    from ner_system.model.onnx_scorer import OnnxScorer

    scorer = OnnxScorer(folder)
    gate = Gate(folder, scorer.vocabulary, GateSettings(**manifest.gate)) if manifest.gate else None
    return Tagger(manifest, scorer, folder, fingerprint(folder), gate)


def _on_torch(folder: Path, manifest: Manifest) -> Tagger:
    try:
        from ner_system.training.storage import load_network
        from ner_system.training.torch_scorer import TorchScorer
    except ModuleNotFoundError as error:
        raise missing_extra("train", f"A model of the architecture '{manifest.arch}'") from error
    return Tagger(manifest, TorchScorer(load_network(folder)), folder, fingerprint(folder))
