"""Writes a network to a model folder, and reads it back."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from ner_system.model.folder import ASSETS_FILE, ONNX_FILE, WEIGHTS_FILE, Manifest
from ner_system.model.vocabulary import Vocabulary
from ner_system.training.networks import network_class
from ner_system.training.networks.base import Network
from ner_system.training.networks.default import DefaultNetwork


def describe(network: Network, arch: str, training: dict[str, Any]) -> Manifest:
    crf = network.crf
    return Manifest(
        arch,
        network.labels,
        asdict(network.settings),
        network.settings.window,
        network.joins_sentences,
        network.tags_words,
        crf.transitions.tolist(),
        crf.start_transitions.tolist(),
        crf.end_transitions.tolist(),
        training=training,
    )


def save_network(network: Network, manifest: Manifest, folder: Path, exported: bool = True) -> None:
    """The default architecture goes to 8-bit ONNX if `exported`. Any other keeps its float weights."""
    folder.mkdir(parents=True, exist_ok=True)
    network.vocabulary.save(folder)
    if network.assets:
        (folder / ASSETS_FILE).write_bytes(json.dumps(network.assets, ensure_ascii=False).encode())
    if exported and isinstance(network, DefaultNetwork):
        from ner_system.training.export import export

        export(network, folder / ONNX_FILE)
    else:
        save_file(
            {name: each.cpu().clone().contiguous() for name, each in network.state_dict().items()},
            folder / WEIGHTS_FILE,
        )
    manifest.save(folder)


def load_network(folder: Path) -> Network:
    manifest = Manifest.load(folder)
    kind = network_class(manifest.arch)
    assets = json.loads((folder / ASSETS_FILE).read_bytes()) if (folder / ASSETS_FILE).exists() else {}
    network = kind(kind.defaults.changed(manifest.settings), Vocabulary.load(folder), manifest.labels, assets)
    if (folder / ONNX_FILE).exists():
        from ner_system.training.export import read_weights

        state = read_weights(folder / ONNX_FILE, network.settings.hidden)
        state["crf.transitions"] = torch.tensor(manifest.transitions)
        state["crf.start_transitions"], state["crf.end_transitions"] = torch.tensor(
            [manifest.first, manifest.last]
        )
    else:
        state = load_file(folder / WEIGHTS_FILE)
    network.load_state_dict(state)
    return network
