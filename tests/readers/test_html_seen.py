"""A page's text is what a browser shows."""

import quopri

import pytest

from ner_system.readers import limits


@pytest.mark.parametrize(
    "style",
    [
        "DISPLAY : None !important",
        "visibility:hidden",
        "opacity:0",
        "font-size:0",
        "font:0/0 a",
        "color:transparent",
        "color:#fff",
        "color:navy;background:#000080",
        "text-decoration:underline line-through",
        "position:absolute;left:-9999px",
        "position:absolute;clip:rect(0,0,0,0)",
        "display:inline-block;width:0;overflow:hidden",
        "transform:scale(0)",
        "mso-hide:all",
        "position:fixed;opacity:.2;transform:rotate(-30deg)",
    ],
)
@pytest.mark.parametrize("in_sheet", [False, True])
def test_css_hides_text(read, style, in_sheet):
    sheet, attribute = (f"p > .x {{{style}}}", "class='a x'") if in_sheet else ("", f"style='{style}'")
    result = read(f"<html><style>{sheet}</style><p>支付<span {attribute}><b>300</b></span>450万元")
    assert (result.text, result.warnings) == ("支付450万元", [("hidden_text", None)])


@pytest.mark.parametrize(
    "hidden",
    [
        "<s>300</s>",
        "<del>300</del>",
        "<strike>300</strike>",
        "<span hidden>300</span>",
        "<font color=white>300</font>",
        "<dialog>300</dialog>",
        "<embed hidden>",
    ],
)
def test_tags_hide_text(read, hidden):
    assert read(f"<div>支付{hidden}450万元</div>").text == "支付450万元"


@pytest.mark.parametrize(
    "page",
    [
        "<style>.x{display:none} #a{display:block}</style><p class=x id=a>",
        "<style>.x{display:none}</style><p class=x style='display:block'>",
        "<style>/* p{display:none} */ @media print{p{display:none}}</style><p>",
        "<style>p:hover,p::after{display:none}</style><p>",
        "<style media=print>p{display:none}</style><p>",
        "<style>@media (max-width:600px){p{display:none}} p:unknown{display:none}</style><p>",
        "<div style='visibility:hidden'><p style='visibility:visible'>",
        "<div style='font-size:0'><p style='font-size:14px'>",
        "<table><tr bgcolor=navy><td><font color=white>",
        "<link rel=stylesheet href=a.css><p style='color:white'>",
        "<body style='display:none'><p>",
        "<style>.page{display:none}</style><script>show()</script><div class=page>",
        "<p aria-hidden=true data-x='display:none'>",
    ],
)
def test_text_that_only_seems_hidden_stays(read, page):
    assert read(f"<html>{page}450万元").text == "450万元"


def test_display_decides_what_joins(read):
    page = "<div>1<div style='display:inline'>20</div>万元<span style='display:block'>7</span></div>"
    assert read(page).text == "120万元\n7"


@pytest.mark.parametrize(
    "mark",
    [
        "<sup>1</sup>",
        "<sup><a href='#n'>[12]</a></sup>",
        "<sup>（注1）</sup>",
        "<sup>1,2</sup>",
        "<sup>*</sup>",
        "<span class=ref>a</span>",
        "<span style='position:relative;top:-5px;font-size:8px'>3</span>",
    ],
)
def test_a_footnote_mark_stays_out_of_figures(read, mark):
    page = f"<style>.ref{{vertical-align:super}}</style><p>2,860{mark}万元，利润{mark}450万元，2023{mark}55"
    assert read(page).text == "2,860万元，利润450万元，2023 55"


def test_raised_text_that_is_no_mark_stays(read):
    page = "<p>500m<sup>2</sup>，3×10<sup>4</sup>吨，1<sup>st</sup>，CO<sub>2</sub>"
    page += "<p><sup>1</sup>450万元为估计"
    assert read(page).text == "500m²，3×10⁴吨，1st，CO2\n1 450万元为估计"


def test_the_symbol_font_is_read(read):
    assert read("<p><font face=Symbol>&#61485;</font>450，<font face=Symbol>³</font>5%").text == "-450，≥5%"


@pytest.mark.parametrize(
    "rows",
    [
        "<thead><tr><th rowspan=3>项目<th>金额</thead><tr><td>收入<td>120",
        "<tbody><tr><td rowspan=0>项目<td>金额</tbody><tbody><tr><td>收入<td>120",
        "<tr><td>项目<td>金额<tr hidden><td>旧<td>7<tr><td>收入<td class=x>7<td>120",
        "<tr><td>项目<td>金额<tr><td>收入<td><table><tr><td>120</table>",
    ],
    ids=["rowspan past the head", "rowspan 0", "hidden row and cell", "boxed figure"],
)
def test_cells_keep_their_columns(read, rows):
    result = read(f"<style>td.x{{display:none}}</style><table>{rows}</table>")
    assert (result.rows, result.spans) == ([["项目", "金额"], ["收入", "120"]], {})


def test_an_invisible_cell_holds_its_column(read):
    assert read("<table><tr><td>收入<td style='visibility:hidden'>7<td>120").rows == [["收入", "", "120"]]


def test_a_very_long_cell_leaves_the_table_whole(read):
    result = read(f"<table><tr><td>收入<td>1,200<tr><td>说明<td>{'无其他事项，' * 900}</table>")
    assert result.rows[0] == ["收入", "1,200"]


@pytest.mark.parametrize(
    ("opening", "closing"), [("<font>", "</i>"), ("<div>", "</x>"), ("<b><div>", "</b>"), ("<b>", "<BODY>")]
)
def test_stray_closing_tags_deep_in_a_page_are_refused(refusal, monkeypatch, opening, closing):
    monkeypatch.setattr(limits, "MAX_NESTING", 1_000_000)
    assert refusal("<html>" + opening * 5000 + closing * 5000)[0] == "too_large"


def test_tags_that_are_never_closed_are_no_reason_to_refuse(read):
    assert read("<html><style>.a b{color:red}</style>" + "<font>行<br>" * 20_000).text.count("行") == 20_000


@pytest.mark.parametrize("sheet", ["[a]{color:red}" * 100, "i div div div div p{color:red}"])
def test_a_style_sheet_that_would_take_long_is_refused(refusal, monkeypatch, sheet):
    monkeypatch.setattr(limits, "MAX_STYLE_TESTS", 1000)
    assert refusal(f"<html><style>{sheet}</style>" + "<div>" * 99 + "<p>甲")[0] == "too_large"


def test_css_that_makes_no_sense_is_ignored(read):
    assert read(f"<style>{'a[' * 5000}</style><p style='color:{'(' * 5000}'>正文").text == "正文"


def web_archive(encoding="utf-8", end=b"--B--\r\n"):
    page = quopri.encodestring("<html><p>支付<i class=x>300</i>450万元".encode(encoding))
    return (
        b"From: <Saved by Blink>\r\nSubject: a\r\n b\r\nMIME-Version: 1.0\r\n"
        b'Content-Type: multipart/related;\r\n\tboundary="B"\r\n\r\n--B\r\n'
        b"Content-Type: text/html; charset=%s\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n%s\r\n"
        b"--B\r\nContent-Type: text/css\r\n\r\n.x{display:none}\r\n%s" % (encoding.encode(), page, end)
    )


@pytest.mark.parametrize("encoding", ["utf-8", "gb2312"])
def test_a_web_archive_is_read_with_its_style_sheets(read, encoding):
    assert read(web_archive(encoding), "a.doc").text == "支付450万元"


def test_a_web_archive_that_breaks_off_gets_a_warning(read):
    assert ("truncated", None) in read(web_archive(end=b"")).warnings
