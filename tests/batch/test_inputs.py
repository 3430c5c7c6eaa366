"""What a PATH may be."""

import io
import json
import os
import sys
import zipfile

import pytest

pytestmark = pytest.mark.usefixtures("inline")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names, links or pipes")
A, B = "收到补助1万元。", "收到补助2万元。"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return buffer.getvalue()


def test_the_lines_are_extracts(desk):
    desk.write("in/a.txt", desk.notice(1).encode("gb18030"))
    desk.write("in/deep/b.html", f"<html><body><p>{desk.notice(2)}</p></body></html>")
    desk.write_lines("in/c.jsonl", {"x": desk.notice(3), 7: "电话13812345678"})
    files = [os.path.normpath(each) for each in ("in/a.txt", "in/deep/b.html", "in/c.jsonl")]
    assert "4 done, 0 skipped, 0 failed" in desk.batch()
    assert desk.lines() == desk.extracted(*files)
    assert desk.errors() == []
    options = "--labels", "money,phone", "--rejected", "--no-text", "--mask"
    desk.batch("in", *options, out="other")
    assert desk.lines("other") == desk.extracted(*files, *options) != desk.lines()


def test_patterns_and_names_that_look_like_patterns(desk):
    desk.write("in/2019/a.txt", A)
    desk.write("in/2019/b.md", B)
    desk.write("[临时]c.txt", B)
    desk.batch("in/**/*.txt", "[临时]c.txt")
    assert desk.texts() == [("[临时]c.txt", B), ("in/2019/a.txt", A)]


def test_a_file_named_twice_counts_once_and_a_copy_counts_too(desk):
    desk.write("in/a.txt", A)
    desk.write("in/copy.txt", A)
    desk.batch("in", "in/a.txt", desk.path / "in", "in/*")
    assert desk.texts() == [("in/a.txt", A), ("in/copy.txt", A)]


def test_clutter_is_passed_over_and_other_files_are_reported(desk):
    for name in (".git/config", ".DS_Store", "~$a.docx", "Thumbs.db", "a.txt"):
        desk.write(f"in/{name}", A)
    desk.write("in/logo.png", b"\x89PNG\r\n\x1a\n" + bytes(100))
    (desk.path / "empty").mkdir()
    desk.batch("in", "empty", "typo", "*.pdf", status=1)
    assert desk.texts() == [("in/a.txt", A)]
    assert desk.codes() == [
        ("*.pdf", "missing"),
        ("empty", "missing"),
        ("in/logo.png", "binary"),
        ("typo", "missing"),
    ]
    assert set(desk.errors()[0]) == {"source", "code", "message"}


@pytest.mark.parametrize("out", ["in", "in/results"])
def test_the_output_is_never_an_input(desk, out):
    desk.write("in/a.txt", A)
    desk.batch("in", "--format", "csv", out=out)
    assert "0 done, 1 skipped" in desk.batch("in", "in/**", out=out)
    assert "own output" in desk.batch(f"{out}/entities.jsonl", out=out, status=1)
    assert desk.texts(out=out) == [("in/a.txt", A)]


@linux_only
def test_links_pipes_and_names_that_are_not_unicode(desk):
    name = os.fsdecode("in/公告.txt".encode("gbk"))
    desk.write(name, A)
    desk.write("elsewhere/b.txt", B)
    (desk.path / "in/linked").symlink_to(desk.path / "elsewhere")
    (desk.path / "in/loop").symlink_to(desk.path / "in")
    os.mkfifo("in/pipe")
    desk.batch(status=1)
    assert "2 skipped" in desk.batch(status=1)
    assert desk.texts() == [("in/linked/b.txt", B), (name, A)]
    assert desk.codes() == [("in/pipe", "unreadable")]


def test_standard_input(desk):
    desk.batch("-", input=json.dumps({"text": A}) + "\n" + json.dumps({"text": B}))
    assert desk.texts() == [("-", A), ("-", B)]


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8-sig", "\r\n"), ("gb18030", "\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_json_lines_as_users_save_them(desk, encoding, end):
    twice = json.dumps({"id": 1, "text": desk.notice(1)}, ensure_ascii=False)
    desk.write("a.jsonl", end.join([twice, "", "{broken", twice, '{"text": 5}', ""]).encode(encoding))
    desk.batch("a.jsonl", status=1)
    assert desk.texts("id") == [("1", desk.notice(1))] * 2
    assert [each["message"][:7] for each in desk.errors()] == ["line 3:", "line 5:"]


def test_zip_members(desk):
    word = '<w:document xmlns:w="w"><w:body><w:p><w:r><w:t>{}</w:t></w:r></w:p></w:body></w:document>'
    docx = zipped([("word/document.xml", word.format(B))])
    lines = json.dumps({"text": A}) + "\n" + json.dumps({"text": B})
    members = [
        ("年报/", ""),
        ("年报/a.txt", A),
        ("__MACOSX/._a.txt", "x"),
        ("b.docx", docx),
        ("c.jsonl", lines),
    ]
    desk.write("a.ZIP", zipped([*members, ("../up.txt", A), ("in.zip", zipped([("d.txt", A)]))]))
    desk.write("b.docx", docx)
    desk.batch("a.ZIP", "b.docx")
    assert [(source, text.strip()) for source, text in desk.texts()] == [
        ("a.ZIP!../up.txt", A),
        ("a.ZIP!b.docx", B),
        ("a.ZIP!c.jsonl", A),
        ("a.ZIP!c.jsonl", B),
        ("a.ZIP!in.zip!d.txt", A),
        ("a.ZIP!年报/a.txt", A),
        ("b.docx", B),
    ]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("公告.txt", "gbk"),
        ("朱镕基.txt", "gbk"),
        ("年报/万科Ａ2019年度报告.txt", "gbk"),
        ("關連交易公告.txt", "big5"),
        ("公告.txt", "utf-8"),
    ],
)
def test_zip_names_in_an_encoding_that_is_not_declared(desk, name, encoding):
    stand_in = "x" * len(name.encode(encoding))
    desk.write("a.zip", zipped([(stand_in, A)]).replace(stand_in.encode(), name.encode(encoding)))
    desk.batch("a.zip")
    assert desk.texts() == [(f"a.zip!{name}", A)]


def test_a_bad_member_or_archive_costs_only_itself(desk):
    nested = zipped([("a.txt", A)])
    for _ in range(3):
        nested = zipped([("z.zip", nested)])
    desk.write("in/nested.zip", nested)
    desk.write("in/bomb.zip", zipped([("huge.txt", bytes(70 << 20)), ("a.txt", A)]))
    desk.write("in/crc.zip", zipped([("a.txt", "spoiled"), ("b.txt", B)], 0).replace(b"spoiled", b"SPOILED"))
    desk.write("in/cut.zip", zipped([("a.txt", A)])[:50])
    desk.write("in/bzip.zip", zipped([("a.txt", A)], zipfile.ZIP_BZIP2))
    desk.write("in/empty.zip", zipped([]))
    locked = bytearray(zipped([("a.txt", A)]))
    locked[locked.index(b"PK\x01\x02") + 8] |= 1
    desk.write("in/locked.zip", bytes(locked))
    desk.batch(status=1)
    assert desk.texts() == [("in/bomb.zip!a.txt", A), ("in/crc.zip!b.txt", B)]
    assert desk.codes() == [
        ("in/bomb.zip!huge.txt", "too_large"),
        ("in/bzip.zip!a.txt", "unsupported"),
        ("in/crc.zip!a.txt", "damaged"),
        ("in/cut.zip", "damaged"),
        ("in/empty.zip", "missing"),
        ("in/locked.zip!a.txt", "encrypted"),
        ("in/nested.zip!z.zip!z.zip!z.zip", "too_large"),
    ]


def test_a_long_file_of_short_lines_is_cut_into_tasks(desk, inline_pool, monkeypatch):
    sizes, submit = [], inline_pool.submit
    monkeypatch.setattr(inline_pool, "submit", lambda task: sizes.append(len(task.items)) or submit(task))
    desk.write_lines("in/a.jsonl", {number: f"{number}元" for number in range(250)})
    desk.batch()
    assert sizes == [100, 100, 50]
    assert sorted(each["id"] for each in desk.records()) == list(range(250))
