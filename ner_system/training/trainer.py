"""The training loop, the same for every architecture."""

import copy
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ner_system.evaluation.corpora.records import UNKNOWN, Mention
from ner_system.evaluation.scoring import Scores
from ner_system.model.decoding import Decoder
from ner_system.model.folder import Manifest
from ner_system.model.tagger import length_batches
from ner_system.training.checkpoints import Checkpoint, Groups
from ner_system.training.crf import BARRED
from ner_system.training.examples import Example, word_edges
from ner_system.training.networks.base import Network
from ner_system.training.networks.layers import Embedding, length_mask
from ner_system.training.torch_scorer import TorchScorer

Report = Callable[[str], None]
# Each position is also taught on its own. That keeps its scores meaningful without the transitions,
# which decoding relies on when it takes a position as certainly outside.
_OWN_POSITION_WEIGHT = 0.3
_WARM_UP = 0.05
_SECONDS_BETWEEN_REPORTS = 30
_BAND = 1.15  # the longest sample of a batch is at most so many times the shortest
_LARGE_TABLE = 10_000  # rows
# Momentum moves a rare row for many steps under dense updates, and for one under sparse ones.
_SPARSE_RATE = 3


class Trainer:
    def __init__(
        self,
        network: Network,
        examples: Sequence[Example],
        allowed: NDArray[np.bool_],
        dev: Sequence[Example],
        seed: int,
        report: Report,
    ) -> None:
        self.network, self.history = network, list[dict[str, Any]]()
        self._examples, self._dev, self._seed, self._report = examples, dev, seed, report
        self._settings = network.settings
        self._allowed = torch.from_numpy(allowed).to(network.crf.transitions.device)
        self._lengths = np.array([len(example.sample.text) for example in examples])
        self._average = copy.deepcopy(network).requires_grad_(False)
        self._best: dict[str, torch.Tensor] = {}
        self._tables = _make_sparse(network) if self._settings.sparse_updates else {}
        self._dense = {
            name: each
            for name, each in network.named_parameters()
            if each.requires_grad and name not in self._tables
        }
        groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
        for name, parameter in self._dense.items():
            decays = parameter.dim() > 1 and not name.startswith("crf.")
            groups.setdefault(
                (network.learning_rate_of(name), self._settings.weight_decay * decays), []
            ).append(parameter)
        self._peaks = [rate for rate, _ in groups]
        listed = [{"params": parameters, "weight_decay": decay} for (_, decay), parameters in groups.items()]
        self._optimisers: dict[str, torch.optim.Optimizer] = {
            "optimiser": torch.optim.AdamW(listed, betas=(0.9, 0.99), fused=True)
        }
        if self._tables:
            self._optimisers["sparse"] = torch.optim.SparseAdam(self._tables.values(), betas=(0.9, 0.99))
            self._peaks.append(self._settings.learning_rate * _SPARSE_RATE)

    def run(self, checkpoint: Checkpoint | None = None) -> Network:
        """Leaves the network with the averaged weights of its best epoch on dev; without dev, of the last."""
        if checkpoint and (saved := checkpoint.load()):
            self._restore(*saved)
            self._report(f"Resuming after epoch {len(self.history)}.")
        while len(self.history) < self._settings.epochs and self._stale_epochs() < self._settings.patience:
            started, number = time.monotonic(), len(self.history) + 1
            loss = self._epoch(number)
            self._average.load_state_dict(self._tables, strict=False)  # averaging them would undo the saving
            f1 = round(score_examples(self._average, self._dev).tallies["ALL"].f1, 2) if self._dev else None
            seconds = round(time.monotonic() - started, 1)
            self.history.append({"epoch": number, "loss": round(loss, 5), "dev_f1": f1, "seconds": seconds})
            if all((each["dev_f1"] or 0) <= (f1 or 0) for each in self.history):
                self._best = copy.deepcopy(self._average.state_dict())
            if checkpoint:
                checkpoint.save(self._state(), self.history)
            score = f", dev F1 {f1:.2f}" if self._dev else ""
            self._report(
                f"Epoch {number} of {self._settings.epochs}: loss {loss:.4f}{score}, {seconds:.0f} s"
            )
        self.network.load_state_dict(self._best)
        return self.network.eval()

    def _stale_epochs(self) -> int:
        """Epochs since the best. A model that has found nothing yet is still starting, not stuck."""
        scores = [each["dev_f1"] or 0 for each in self.history]
        return len(scores) - 1 - scores.index(max(scores)) if any(scores) else 0

    def _epoch(self, number: int) -> float:
        random = np.random.default_rng([self._seed, number])
        torch.manual_seed(int(random.integers(2**31)))
        batches = self._batches(random)
        self.network.train()
        weights = list[torch.Tensor](self._dense.values())
        averages = list[torch.Tensor](map(self._average.get_parameter, self._dense))
        groups = [group for each in self._optimisers.values() for group in each.param_groups]
        total, reported = torch.zeros((), device=self._allowed.device), time.monotonic()
        for index, batch in enumerate(batches):
            steps = (number - 1) * len(batches) + index + 1
            progress = (steps - 0.5) / (len(batches) * self._settings.epochs)
            for group, peak in zip(groups, self._peaks, strict=True):
                group["lr"] = peak * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
            loss = self._loss([self._examples[each] for each in batch.tolist()])
            self.network.zero_grad()
            # Scaled by a constant, so that a character counts the same in a small batch as in a full one.
            (loss * (40 / self._settings.batch_characters)).backward()
            torch.nn.utils.clip_grad_norm_(weights, 5.0)
            for optimiser in self._optimisers.values():
                optimiser.step()
            with torch.no_grad():
                torch._foreach_lerp_(
                    averages, weights, 1 - min(self._settings.averaging, steps / (steps + 9))
                )
            total += loss.detach()
            if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                self._report(f"Epoch {number}: {(index + 1) / len(batches):.0%}")
                reported = time.monotonic()
        return float(total) / int(self._lengths.sum())

    def _batches(self, random: np.random.Generator) -> list[NDArray[np.int64]]:
        """Mixed anew in each epoch, within bands of length.

        Little is padding then, and shapes repeat: a CPU compiles its kernels anew for each shape.
        """
        # A small corpus still gets enough steps to learn from.
        size = min(self._settings.batch_characters, max(int(self._lengths.sum()) // 16, 1))
        bands = np.ceil(np.log(self._lengths) / np.log(_BAND))
        batches = []
        for band in np.unique(bands):
            members = random.permutation(np.flatnonzero(bands == band))
            rows = max(round(size / self._lengths[members].mean()), 1)
            batches += np.split(members, range(rows, len(members), rows))
        return [batches[each] for each in random.permutation(len(batches))]

    def _loss(self, examples: list[Example]) -> torch.Tensor:
        passes = 2 if self._settings.consistency else 1
        examples = examples * passes
        scores = self.network.score([example.sample for example in examples]).float()
        lengths = np.array([len(example.targets) for example in examples])
        targets = np.zeros(scores.shape[:2], np.int64)
        targets[np.arange(scores.shape[1]) < lengths[:, None]] = np.concatenate(
            [each.targets for each in examples]
        )
        allowed = self._allowed[torch.from_numpy(targets).to(scores.device, non_blocking=True)]
        mask = length_mask(torch.from_numpy(lengths).to(scores.device, non_blocking=True), scores.shape[1])
        own = scores.logsumexp(2) - scores.masked_fill(~allowed, BARRED).logsumexp(2)
        loss = self.network.crf.loss(scores, allowed, mask) + _OWN_POSITION_WEIGHT * (own * mask).sum()
        if passes == 1:
            return loss
        return loss / passes + self._settings.consistency * disagreement(scores, mask)

    def _state(self) -> Groups:
        moments = {
            f"{kind}{index}": {name: torch.as_tensor(each) for name, each in state.items()}
            for kind, optimiser in self._optimisers.items()
            for index, state in optimiser.state_dict()["state"].items()
        }
        return {
            "network": self.network.state_dict(),
            "average": self._average.state_dict(),
            "best": self._best,
        } | moments

    def _restore(self, groups: Groups, history: list[dict[str, Any]]) -> None:
        self.network.load_state_dict(groups.pop("network"))
        self._average.load_state_dict(groups.pop("average"))
        self._best, self.history = groups.pop("best"), history
        for kind, optimiser in self._optimisers.items():
            own = (name for name in groups if name.startswith(kind))
            moments: dict[int, dict[str, Any]] = {int(name.removeprefix(kind)): groups[name] for name in own}
            if kind == "sparse":  # SparseAdam counts its steps in an int
                moments = {at: state | {"step": int(state["step"])} for at, state in moments.items()}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})


def _make_sparse(network: Network) -> dict[str, torch.Tensor]:
    """Gives the large tables of vectors sparse gradients, and returns their weights."""
    tables = {}
    for name, module in network.named_modules():
        if isinstance(module, Embedding) and module.num_embeddings >= _LARGE_TABLE:
            module.sparse = True
            tables[f"{name}.weight"] = module.weight
    return tables


def disagreement(scores: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """The symmetric KL divergence between a batch's halves: the same samples under different dropout."""
    first, second = scores.log_softmax(2).chunk(2)
    return (((first.exp() - second.exp()) * (first - second)).sum(2) * mask[: len(first)]).sum()


def score_examples(network: Network, examples: Sequence[Example]) -> Scores:
    """Sample by sample, in large batches: quick enough for every epoch."""
    crf, scorer, scores = network.crf, TorchScorer(network), Scores()
    decoder = Decoder(crf.transitions.tolist(), crf.start_transitions.tolist(), crf.end_transitions.tolist())
    for batch in length_batches([len(example.sample.text) for example in examples], scorer.batch_characters):
        chosen = [examples[each] for each in batch]
        lengths = np.array([len(example.targets) for example in chosen])
        padded = scorer.score([example.sample for example in chosen])
        spans = decoder.decode(padded[np.arange(padded.shape[1]) < lengths[:, None]], lengths)
        firsts = np.cumsum(lengths) - lengths
        found: list[list[Mention]] = [[] for _ in chosen]
        for start, end, label, probability in zip(*(column.tolist() for column in spans), strict=True):
            row = int(firsts.searchsorted(start, "right")) - 1
            start, end = start - int(firsts[row]), end - int(firsts[row])
            if network.tags_words:
                start, end = word_edges(chosen[row].sample)[[start, end]].tolist()
            unknown = (each for each in chosen[row].mentions if each.label == UNKNOWN)
            if probability >= Manifest.least_probability and not any(
                start < b and a < end for a, b, _ in unknown
            ):
                found[row].append(Mention(start, end, network.labels[label]))
        for example, mentions in zip(chosen, found, strict=True):
            scores.add(
                example.sample.text, [each for each in example.mentions if each.label != UNKNOWN], mentions
            )
    return scores
