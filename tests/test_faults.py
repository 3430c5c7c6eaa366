"""Small inputs that once gave a wrong value, one for each kind of fault.

A case has `text` and `suffix`, or `file`; entities to `expect` and to `forbid`; digits that must be `masked`;
and whether it `warns`, or a refusal is allowed.
"""

import json
from pathlib import Path

import pytest

from ner_system import NersysError
from ner_system.masking import mask

FOLDER = Path(__file__).with_name("faults")
CASES = [json.loads(line) for line in (FOLDER / "cases.jsonl").read_bytes().splitlines()]


def matches(wanted, entity):
    fields = {key: value for key, value in wanted.items() if key != "attributes"}
    return fields.items() <= entity.to_dict().items() and all(
        value in entity.attributes.get(key, "") if key == "role" else entity.attributes.get(key) == value
        for key, value in wanted.get("attributes", {}).items()
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["fault"][:60])
def test_fault(pipeline, tmp_path, case):
    if "file" in case:
        path = FOLDER / case["file"]
    else:
        path = tmp_path / f"case{case.get('suffix', '.txt')}"
        path.write_text(case["text"], "utf-8")
    try:
        extraction = pipeline.extract_file(path)
    except NersysError as error:
        assert case.get("refusal_allowed") and error.code == "unsupported"
        return

    def found(wanted):
        return any(matches(wanted, entity) for entity in extraction.entities)

    assert [wanted for wanted in case["expect"] if not found(wanted)] == []
    assert [wanted for wanted in case["forbid"] if found(wanted)] == []
    assert extraction.warnings or not case.get("warns")
    shown = json.dumps(mask(extraction).to_dict(rejected=True) | {"source": None}, ensure_ascii=False)
    assert [digits for digits in case.get("masked", []) if digits in shown] == []
