import json
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from ner_system.audit.runs import list_runs
from ner_system.cli import main
from ner_system.store.database import open_database

TEXT = "杭州砚泊科技股份有限公司董事长王建国先生于2024年3月5日增持300万股，联系电话：0571-55550100。\n"


@pytest.fixture
def notice(tmp_path):
    (path := tmp_path / "notice.txt").write_bytes(TEXT.encode())
    return path


def entities(result):
    return [
        [(each["text"], each["label"]) for each in json.loads(line)["entities"]]
        for line in result.stdout.splitlines()
    ]


def test_the_default_is_a_table(cli, notice):
    rows = [line.split() for line in cli("extract", notice).stdout.splitlines()]
    assert ["1", "DATE", "rule", "2024年3月5日", "2024-03-05"] in rows


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_standard_input_in_any_encoding_reads_like_a_file(cli, notice, encoding):
    piped = cli("extract", "-", "--format", "jsonl", input=TEXT.encode(encoding))
    assert entities(piped) == entities(cli("extract", notice, "--format", "jsonl")) != [[]]


def test_a_bad_file_gets_one_line_and_the_others_are_done(cli, notice, tmp_path):
    (tmp_path / "binary").write_bytes(bytes(range(256)) * 9)
    (tmp_path / "empty").touch()
    files = [tmp_path / "absent", notice, tmp_path / "binary", tmp_path / "empty", tmp_path]
    result = cli("extract", *files, "--format", "jsonl")
    assert result.exit_code == 1
    assert [len(found) for found in entities(result)] == [5, 0]
    assert [line.split(": ")[1] for line in result.stderr.splitlines()] == [str(each) for each in files[::2]]


def test_labels_filter_in_any_letter_case(cli, notice):
    result = cli("extract", notice, "--format", "jsonl", "--labels", "person, Date")
    assert entities(result) == [[("王建国", "PERSON"), ("2024年3月5日", "DATE")]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--labels", "PEOPLE"], "Choose from PERSON"),
        (["--encoding", "gbk9"], "is no encoding"),
        (["-o", "entities.xls"], "No format goes by .xls"),
    ],
)
def test_a_wrong_call_exits_with_2(cli, notice, arguments, message):
    result = cli("extract", notice, *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_the_format_follows_the_outputs_name(cli, notice, tmp_path):
    cli("extract", notice, "-o", tmp_path / "out.JSON", "--no-text", "--rejected", "--mask")
    written = (tmp_path / "out.JSON").read_text("utf-8")
    (document,) = json.loads(written)
    assert "text" not in document and "rejected" in document and "55550100" not in written


def test_neither_an_input_nor_an_earlier_result_is_overwritten_by_mistake(cli, notice, tmp_path):
    assert cli("extract", notice, "-o", notice).exit_code == 2
    assert cli("extract", tmp_path / "absent", "-o", notice).exit_code == 1
    assert notice.read_bytes() == TEXT.encode()


def read_one_line(*arguments, stderr=subprocess.PIPE):
    """As `| head -1` does. Returns the standard error and the exit status."""
    command = [sys.executable, "-m", "ner_system", "extract", *map(str, arguments), "--format", "jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr) as process:
        assert process.stdout.readline()
        process.stdout.close()
        return process.stderr and process.stderr.read(), process.wait()


@pytest.fixture
def many(tmp_path):
    """More results than a pipe holds."""
    (path := tmp_path / "many.jsonl").write_text((json.dumps({"text": TEXT}) + "\n") * 100)
    return path


def last_run():
    with open_database() as database:
        run = list_runs(database)[0]
    return run.documents, run.failures, run.status


def test_a_closed_pipe_ends_quietly(many):
    assert read_one_line(many) == (b"", 0)


def test_a_closed_pipe_does_not_end_the_recording(many):
    absent = [f"absent{number}" * 20 for number in range(500)]  # their errors find the pipe closed first
    assert read_one_line(*absent, many, "--record", stderr=subprocess.STDOUT) == (None, 1)
    assert last_run() == (100, 500, "finished")


def test_recording_counts_as_a_batch_does(cli, notice, tmp_path):
    line = json.dumps({"id": 1, "text": TEXT})
    (lines := tmp_path / "a.jsonl").write_text("\n".join([line, "{broken", line, "[]"]))
    (link := tmp_path / "link.txt").symlink_to(notice)
    result = cli("extract", notice, f"{tmp_path}/./notice.txt", link, lines, "--record", "--format", "jsonl")
    assert len(entities(result)) == 3
    assert "3 done, 2 skipped, 2 failed" in result.stderr and "link.txt: it is the same" in result.stderr
    assert last_run() == (3, 2, "finished")


def test_mask_covers_the_names_in_errors(cli, tmp_path):
    assert "***********.txt: no such" in cli("extract", tmp_path / "13812345678.txt", "--mask").stderr


def test_on_windows_nersys_expands_patterns_and_nothing_else(tmp_path, monkeypatch, capsys):
    names = ["pa$$word.md", "年报[1].md", "[临时]a.txt", "[临时]b.txt"]
    for name in (*names, "年报1.md", "临a.txt"):
        (tmp_path / name).write_text("5万元", "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["nersys", "extract", *names[:2], "[临时]*.txt", "--format", "jsonl"])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert [json.loads(line)["source"] for line in capsys.readouterr().out.splitlines()] == names


def test_explain_shows_words_route_and_decisions(cli, notice):
    shown = cli("explain", notice).stdout
    for part in ("杭州/A", "(place)", "route     model:", "entity    王建国 PERSON [15:18]", "rule: date."):
        assert part in shown
    (sentence,) = map(json.loads, cli("explain", notice, "--format", "jsonl").stdout.splitlines())
    assert sentence["text"] == TEXT.strip()
    loser = next(each for each in sentence["rejected"] if each["text"] == "杭州")
    assert loser["winner"]["text"] == "杭州砚泊科技股份有限公司"


@pytest.mark.parametrize("format", ["table", "jsonl"])
def test_explain_masks_numbers_in_its_words_too(cli, format):
    text = "身份证号１１０１０５１９４９１２３１００２X，电话：0571 5555 0100，金额1234万元。"
    shown = cli("explain", "-", "--mask", "--format", format, input=text).stdout
    assert "1234" in shown and "****" in shown
    assert [digits for digits in ("1949", "１９４９", "5555", "0571") if digits in shown] == []


def test_a_document_that_fails_is_named_by_its_id(cli, monkeypatch):
    monkeypatch.setattr("ner_system.pipeline.MAX_CHARACTERS", 5)
    lines = '{"id": "long", "text": "支付了1,200万元"}\n{"id": "short", "text": "5万元"}\n'
    result = cli("extract", "-", "--format", "jsonl", input=lines)
    assert (result.exit_code, entities(result)) == (1, [[("5万元", "MONEY")]])
    assert result.stderr.startswith("Error: -: id long: ")


def test_a_users_label_is_known_in_any_letter_case_to_extract_and_to_the_trail(
    cli, tmp_path, sqlite_template
):
    rule = '[[rule]]\nid = "patent.number"\nlabel = "PATENT"\npattern = "ZL[0-9]{12}"'
    (tmp_path / "patent.toml").write_text(rule, "utf-8")
    db = ["--db", shutil.copy(sqlite_template, tmp_path)]
    options = ["--rules", tmp_path, "--labels", "patent", "--record", "--format", "jsonl", *db]
    result = cli("extract", "-", *options, input="专利ZL202010000000作价5万元")
    assert entities(result) == [[("ZL202010000000", "PATENT")]]
    assert "【ZL202010000000】" in cli("audit", "hits", "--label", "patent", *db).stdout
