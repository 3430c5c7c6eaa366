import gzip
import json

import pytest

from ner_system import NersysError
from ner_system.evaluation.corpora import read_corpus

TEXT = "王建国在北京大学任教"
OURS = {
    "text": TEXT,
    "entities": [{"start": 0, "end": 3, "label": "PER"}, {"start": 4, "end": 8, "label": "ORG"}],
}
CLUENER = {"text": TEXT, "label": {"PER": {"王建国": [[0, 2]]}, "ORG": {"北京大学": [[4, 7]]}}}


def conll(tags, separator=" "):
    return "".join(
        f"{character}{separator}{tag}\n" for character, tag in zip(TEXT, tags.split(), strict=True)
    )


FORMATS = {
    "json lines": json.dumps(OURS, ensure_ascii=False),
    "through a data frame": json.dumps(OURS).replace(": 4", ": 4.0").replace('"PER"', '"PER "'),
    "cluener": json.dumps(CLUENER, ensure_ascii=False),
    "bio": conll("B-PER I-PER I-PER O B-ORG I-ORG I-ORG I-ORG O O"),
    "bmes": conll("B-PER M-PER E-PER O B-ORG M-ORG M-ORG E-ORG O O", "\t"),
    "bioes": conll("B-PER I-PER E-PER O B-ORG I-ORG I-ORG E-ORG O O"),
    "people's daily": "19980101-01-001-001/m  王/nr  建国/nr  在/p  [北京/ns  大学/n]nt  任教/v",
}
SAVINGS = {
    "plain": lambda text: text.encode(),
    "gbk": lambda text: text.encode("gbk"),
    "bom, crlf and empty lines": lambda text: f"\n{text}\n\n".replace("\n", "\r\n").encode("utf-8-sig"),
    "gzip": lambda text: gzip.compress(text.encode(), mtime=0),
}


def read(tmp_path, content, **options):
    (path := tmp_path / "corpus").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_corpus(path, **options)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_same_record(tmp_path, format, saving):
    (record,) = read(tmp_path, SAVINGS[saving](FORMATS[format])).records
    assert (record.text, record.mentions) == (TEXT, [(0, 3, "PER"), (4, 8, "ORG")])


def with_spans(*spans):
    entities = [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]
    return json.dumps(OURS) + "\n" + json.dumps({"text": TEXT, "entities": entities})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_spans((8, 30, "PER")), r"line 2: the span \(8, 30\) is not inside"),
        (with_spans((3, 3, "PER")), "line 2: the span"),
        (with_spans(("0", 3, "PER")), "line 2: an offset is a whole number, not '0'"),
        (json.dumps([OURS], indent=1), "line 1: not JSON .* one whole object"),
        (with_spans((0, 3, "")), "line 2: .* has no label"),
        (with_spans((0, 3, "PER"), (2, 5, "ORG")), "line 2: .* overlap"),
        (json.dumps(OURS) + '\n{"text": ', "line 2: not JSON"),
        (json.dumps(CLUENER).replace("[0, 2]", "[1, 3]"), "line 1: .* holds '建国在'"),
        ("王 B-PER\n建 Q-PER\n", "line 2"),
        ("", "is empty"),
        (gzip.compress(b"{}" * 99, mtime=0)[:-9], "cannot be read"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, content, message):
    with pytest.raises(NersysError, match=f"corpus.*{message}"):
        read(tmp_path, content)


def test_a_span_inside_another_is_left_out_with_a_warning(tmp_path, caplog):
    assert read(tmp_path, with_spans((4, 6, "LOC"), (4, 8, "ORG"))).records[1].mentions == [(4, 8, "ORG")]
    assert "line 2: a span lies inside another" in caplog.text


def test_labels_are_renamed_or_dropped(tmp_path):
    assert read(tmp_path, FORMATS["bio"], renames={"PER": "PERSON", "ORG": "O"}).labels == ["PERSON"]
