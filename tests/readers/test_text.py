import hashlib

import pytest

from ner_system.errors import InputError
from ner_system.readers import Failure, limits, read_bytes, read_path

SIMPLIFIED = "澜芯科技股份有限公司于2024年3月5日签署协议。\r\n"
TRADITIONAL = "本公司董事會欣然宣佈，於二零二四年三月五日訂立協議。\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((SIMPLIFIED, each) for each in ("utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-le", "utf-16-be")),
        (TRADITIONAL, "big5"),
        (TRADITIONAL, "gbk"),
        ("张伟", "gbk"),
        ("𠮷田先生持有本公司股份。", "gb18030"),
        ("恒生銀行位於深水埗的分行", "big5hkscs"),
        ("恒生銀行已批出貸款€500萬，裏面包括利息。", "cp950"),
        ("# a\n" + "$a" * 500, "ascii"),
    ],
)
def test_the_encoding_is_detected(read, text, encoding):
    data = text.encode(encoding)
    result = read(data)
    assert (result.text, result.document.sha256) == (text, hashlib.sha256(data).hexdigest())


def test_the_euro_of_windows_gbk_is_read(read):
    data = "公司取得贷款".encode("gbk") + b"\x80500"
    assert read(data).text == read(data, encoding="gb2312").text == "公司取得贷款€500"


@pytest.mark.parametrize(
    ("declared", "text", "encoding"),
    [
        ("gb18030", "汀洲电器€310万", "gb18030"),
        ("big5", "恒豐", "cp950"),
        ("windows-1252", "“£5m” or €6m", "cp1252"),
        ("gb2312", "另存为万国码的公告", "utf-8"),
        ("utf-8", "另存为国标码的公告", "gbk"),
        ("iso-8859-1", "模板里的声明与公告无关", "gbk"),
    ],
)
def test_a_declared_charset_counts_unless_the_bytes_belie_it(read, declared, text, encoding):
    assert read(f'<html><meta charset="{declared}"><p>{text}'.encode(encoding)).text == text


def test_utf8_with_a_lost_byte_is_not_taken_for_gbk(refusal):
    data = "本公司董事会于近日收到通知".encode()
    assert {refusal(data[:at] + data[at + 1 :])[0] for at in range(len(data))} == {"damaged"}


def test_a_given_encoding_overrides(read, refusal):
    assert read("匯豐銀行".encode("big5"), encoding="big5").text == "匯豐銀行"
    assert refusal(SIMPLIFIED.encode("gbk"), encoding="utf-8")[0] == "encoding"


def test_emoji_nul_and_lone_surrogates_are_kept(read):
    text = "😀甲\0乙\ud83d丙"
    assert read(text.encode("utf-8", "surrogatepass")).text == text


def test_an_empty_file_is_an_empty_document(read):
    result = read(b"")
    assert (result.text, result.warnings) == ("", [])


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (bytes(range(256)) * 9, "binary", "binary"),
        (bytes(500), "binary", "binary"),
        (b"\x89PNG\r\n", "binary", "image"),
        (b"\x1f\x8b\x08", "binary", "compressed"),
        (SIMPLIFIED.encode()[:-4], "damaged", "at byte"),
        ('[{"text": "甲"}]', "unsupported", "not JSON Lines"),
        ('{\n  "text": "甲"\n}', "unsupported", "not JSON Lines"),
        ("MIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n", "unsupported", "web archive"),
        ('<?xml version="1.0"?><?mso-application progid="Word.Document"?>', "unsupported", "Word's XML"),
    ],
)
def test_a_refusal_names_the_cause(refusal, content, code, cause):
    found, message = refusal(content)
    assert found == code
    assert cause in message


def test_a_missing_file_and_a_folder(tmp_path):
    for path, code in [(tmp_path / "none.txt", "missing"), (tmp_path, "unreadable")]:
        with pytest.raises(InputError) as raised:
            list(read_path(path))
        assert raised.value.code == code


@pytest.mark.parametrize("limit", ["MAX_TEXT_BYTES", "MAX_CHARACTERS"])
@pytest.mark.parametrize("content", [SIMPLIFIED, f"<p>{SIMPLIFIED}"])
def test_limits(refusal, monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 10)
    assert refusal(content)[0] == "too_large"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_json_lines_under_any_name(encoding, line_end):
    lines = ['{"id": "007", "text": "万科"}', "", '{"text": "\\u4e59", "id": 2.0}', '{"text": ""}']
    documents = read_bytes(line_end.join(lines).encode(encoding), "a.txt")
    assert [(each.id, each.text) for each in documents] == [("007", "万科"), (2, "乙"), (None, "")]


@pytest.mark.parametrize("line", ["{broken", '{"content": "甲"}', '{"text": null}', '{"text": "", "id": []}'])
def test_a_bad_line_fails_alone(line):
    failure, document = read_bytes(f'{line}\n{{"text": "乙"}}\n'.encode(), "a.jsonl")
    assert isinstance(failure, Failure)
    assert (failure.code, failure.message[:7], document.text) == ("bad_record", "line 1:", "乙")


def test_the_other_files_are_done_after_one_fails(cli, tmp_path):
    (tmp_path / "a.bin").write_bytes(bytes(500))
    (tmp_path / "b.txt").write_bytes(SIMPLIFIED.encode("gbk"))
    result = cli("extract", tmp_path / "a.bin", tmp_path / "b.txt")
    assert result.exit_code == 1
    assert result.stderr == f"Error: {tmp_path / 'a.bin'}: this is a binary file, not text.\n"
    assert "2024-03-05" in result.stdout
