"""Results that this data folder has no receipt for: another's, or an earlier release's."""

import zipfile
from pathlib import Path

import openpyxl
import pandas
import pytest

from ner_system import writers
from ner_system.outputs import Output, OutputError


@pytest.fixture
def elsewhere(pipeline, tmp_path):
    def write(format, name="out", **options):
        path = tmp_path / f"{name}.{format}"
        with path.open("wb") as stream:
            found = pipeline.extract_many([f"{tmp_path.name}\u2028", "支付2万元。"])
            writers.write_stream(stream, found, format, **options)
        return path

    return write


def is_replaced(path):
    try:
        Output(path)
    except OutputError:
        return False
    return True


@pytest.mark.parametrize("format", ["jsonl", "json", "html", "xlsx"])
@pytest.mark.parametrize("options", [{}, {"text": False, "rejected": True}])
def test_one_is_replaced_until_something_is_added(elsewhere, format, options):
    path = elsewhere(format, **options)
    assert is_replaced(path)
    if format == "xlsx":
        openpyxl.load_workbook(path).save(path)
    else:
        path.write_bytes(path.read_bytes() + b"checked\n")
    assert not is_replaced(path)


def test_the_first_releases_are_replaced_but_for_csv(tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / "batch" / "folder-0.1.0.zip") as folder:
        for name in ("entities.xlsx", "entities.jsonl", "entities.csv"):
            (tmp_path / name).write_bytes(folder.read(f"out/{name}"))
            assert is_replaced(tmp_path / name) == (name != "entities.csv")


def test_a_workbook_that_a_script_wrote_again_is_kept(elsewhere):
    path = elsewhere("xlsx")
    pandas.read_excel(path).assign(checked=True).to_excel(path, index=False, engine="xlsxwriter")
    assert not is_replaced(path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"label"', b'"checked":true,"label"'),
        (b'"filing"', b'"note":"x","filing"'),
        (b'{"start":2', b'{"start":1'),
        (b'"label":', b'"label": '),
    ],
)
@pytest.mark.parametrize("format", ["jsonl", "json"])
def test_annotated_records_are_kept(elsewhere, format, old, new):
    path = elsewhere(format)
    path.write_bytes(new.join(path.read_bytes().rsplit(old, 1)))
    assert not is_replaced(path)


def test_any_edit_shows_where_this_data_folder_wrote_the_file(elsewhere):
    data = (path := elsewhere("jsonl")).read_bytes().splitlines(keepends=True)[1]
    with Output(path).open() as stream:
        stream.write(data)
    assert path.read_bytes() == data
    path.write_bytes(data.replace(b"MONEY", b"GRANT"))
    assert not is_replaced(path)


def test_a_batchs_results_and_a_users_records_are_kept(elsewhere, tmp_path):
    (tmp_path / "nersys-batch.db").touch()
    assert not is_replaced(elsewhere("jsonl", "entities"))
    (mine := tmp_path / "mine.jsonl").write_bytes(b'{"schema":1,"text":"a"}\n')
    assert not is_replaced(mine)
