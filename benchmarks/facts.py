"""Scores `nersys facts` against model-labelled facts, from each report's PDF and from its text dump.

    python -m benchmarks.facts DATA

DATA/reports holds the PDFs and facts.jsonl. The dumps need `pdftotext`.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import ner_system
from ner_system.facts.finding import find_facts
from ner_system.text.folding import fold_key

# For each kind: where the labels list it, the fields that tell which fact it is, and those that must agree.
KINDS = {
    "figure": ("figures", ("item", "period", "scope"), ("value",)),
    "holder": ("holders", ("holder",), ("shares", "percent")),
    "officer": ("officers", ("person",), ("roles", "status")),
}


def values(fact: dict[str, Any], names: tuple[str, ...]) -> tuple[Any, ...]:
    fields = (fact[name] for name in names)
    return tuple(
        frozenset(each) if isinstance(each, list) else each and fold_key(each).replace(" ", "")
        for each in fields
    )


def score(labels: dict[str, Any], facts: list[dict[str, Any]], name: str) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for kind, (listed, key, checked) in KINDS.items():
        for wanted in labels[listed]:
            found = [
                values(each, checked)
                for each in facts
                if each["kind"] == kind and values(each, key) == values(wanted, key)
            ]
            given = [each for each in found if None not in each]
            verdict = "right" if values(wanted, checked) in given else "wrong" if given else "missing"
            counts[kind, verdict] += 1
            if verdict != "right":
                print(f"  {name}: {verdict}: {[wanted[each] for each in key + checked]} {given or ''}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["pdf", "text"])
    arguments = parser.parse_args()
    folder, pipeline = arguments.data / "reports", ner_system.load()
    reports = [json.loads(line) for line in (folder / "facts.jsonl").read_bytes().splitlines()]
    for form in [arguments.only] if arguments.only else ["pdf", "text"]:
        counts: Counter[tuple[str, str]] = Counter()
        for labels in reports:
            path = folder / labels["file"]
            if form == "pdf":
                extraction = pipeline.extract_file(path)
            else:
                extraction = pipeline.extract(
                    subprocess.check_output(["pdftotext", "-layout", path, "-"]).decode()
                )
            counts += score(labels, [fact.to_dict() for fact in find_facts(extraction).facts], path.stem)
        for kind in KINDS:
            print(
                f"{form} {kind}s:",
                ", ".join(f"{counts[kind, each]} {each}" for each in ("right", "missing", "wrong")),
            )


if __name__ == "__main__":
    main()
