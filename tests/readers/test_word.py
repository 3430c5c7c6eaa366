import io
import shutil
import zipfile
from pathlib import Path

import pytest

from ner_system.readers import limits

NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


def archive(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return stream.getvalue()


def docx(body, **others):
    parts = {"document": f"<body>{body}</body>", **others}
    return archive({f"word/{name}.xml": f'<a xmlns="{NAMESPACE}">{xml}</a>' for name, xml in parts.items()})


def paragraph(*runs):
    return "<p>" + "".join(f"<r><t>{run}</t></r>" for run in runs) + "</p>"


def table(*rows):
    return "<tbl>" + "".join(f"<tr>{''.join(row)}</tr>" for row in rows) + "</tbl>"


def cell(*lines, properties=""):
    return f"<tc><tcPr>{properties}</tcPr>{''.join(map(paragraph, lines))}</tc>"


def test_paragraphs_and_tables_come_in_order(read):
    body = paragraph("1", "975年") + table([cell("甲"), cell("乙")]) + paragraph("完")
    assert read(docx(body, footnotes=paragraph("脚注")), "a.pdf").text == "1975年\n甲\t乙\n完\n脚注"


def test_merged_cells(read):
    result = read(
        docx(
            table(
                [
                    cell("项目", properties='<vMerge val="restart"/>'),
                    cell("2024年", properties='<gridSpan val="2"/>'),
                ],
                [cell(properties="<vMerge/>"), cell("金额"), cell("比例")],
                [cell("澄禾银行股", "份有限公司"), cell(), cell("5%")],
            )
        )
    )
    assert result.rows == [["项目", "2024年", ""], ["", "金额", "比例"], ["澄禾银行股份有限公司", "", "5%"]]
    assert result.spans == {"项目": (2, 1), "2024年": (1, 2)}


def test_tracked_changes_count_as_accepted(read):
    body = "<p><del><r><delText>100</delText></r></del><ins><r><t>200</t></r></ins><r><t>万元</t></r></p>"
    assert read(docx(body)).text == "200万元"


def test_a_text_box_is_read_once(read):
    box = f"<txbxContent>{paragraph('框')}</txbxContent>"
    assert (
        read(docx(f"<p><r><t>文</t><Choice>{box}</Choice><Fallback>{box}</Fallback></r></p>")).text
        == "文\n框"
    )


def test_only_the_stock_code_is_taken_from_page_headers(read):
    header = paragraph("年度报告") + paragraph("证券代码：600001")
    assert read(docx(paragraph("正文"), header1=header)).text == "证券代码：600001\n正文"


def test_an_entity_reference_reads_no_file(read, tmp_path):
    (tmp_path / "other.txt").write_text("other", encoding="utf-8")
    xml = (
        f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]><a>{paragraph("文&e;")}</a>'
    )
    assert read(archive({"word/document.xml": xml})).text == "文"


def test_the_unpacked_size_is_limited(refusal, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 10_000)
    code, message = refusal(docx(paragraph("文") * 1000))
    assert code == "too_large"
    assert "unpacked" in message


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (docx(paragraph("文"))[:-30], "damaged", "truncated or damaged"),
        (docx("<p>"), "damaged", "truncated or damaged"),
        (archive({"xl/workbook.xml": ""}), "unsupported", "Excel"),
        (archive({"a.txt": ""}), "unsupported", "zip archive"),
        (OLE + "EncryptedPackage\0".encode("utf-16-le"), "encrypted", "password"),
        (OLE, "damaged", "truncated or damaged"),
    ],
    ids=["truncated", "broken XML", "xlsx", "zip", "encrypted", "truncated doc"],
)
def test_a_refusal_names_the_cause(refusal, content, code, cause):
    found, message = refusal(content)
    assert found == code
    assert cause in message


def test_a_doc_without_a_converter_names_both(refusal, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    code, message = refusal(OLE + "WordDocument\0".encode("utf-16-le"), "a.docx")
    assert code == "needs_converter"
    assert "LibreOffice or antiword" in message


@pytest.mark.parametrize("program", ["antiword", "soffice"])
def test_a_doc_through_each_converter(read, monkeypatch, program):
    if not (path := shutil.which(program)):
        pytest.skip(f"{program} is not on PATH")
    monkeypatch.setattr(shutil, "which", {program: path}.get)
    result = read(Path(__file__).with_name("notice.doc").read_bytes(), "a.docx")
    assert result.units[0] == "澜芯科技股份有限公司关于购买理财产品的公告"
    assert result.rows == [["受托人", "金额"], ["澄禾银行股份有限公司", "1,200.50"]]


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def style(name, properties="", parent=None):
    based = f'<basedOn val="{parent}"/>' if parent else ""
    return f'<style styleId="{name}">{based}<rPr>{properties}</rPr></style>'


STYLES = (
    style("Hidden", "<vanish/>")
    + style("Draft", parent="Hidden")
    + style("Mark", '<vertAlign val="superscript"/>')
    + style("Loop", parent="Loop")
)


@pytest.mark.parametrize(
    "properties",
    [
        "<vanish/>",
        "<strike/>",
        '<dstrike val="1"/>',
        '<rStyle val="Draft"/>',
        '<color val="FFFFFF"/>',
        '<sz val="2"/>',
    ],
)
def test_hidden_and_struck_text_is_left_out(read, properties):
    result = read(docx(f"<p>{run('支付')}{run('300', properties)}{run('450万元')}</p>", styles=STYLES))
    assert (result.text, result.warnings) == ("支付450万元", [("hidden_text", None)])


@pytest.mark.parametrize(
    "properties",
    [
        '<strike val="0"/>',
        '<rStyle val="Hidden"/><vanish val="false"/>',
        '<rStyle val="Loop"/><webHidden/>',
        '<color val="FFFFFF"/><shd val="clear" fill="000080"/>',
        "<rPrChange><rPr><vanish/></rPr></rPrChange>",
    ],
)
def test_text_that_only_seems_hidden_stays(read, properties):
    assert read(docx(f"<p>{run('450万元', properties)}</p>", styles=STYLES)).text == "450万元"


def test_a_paragraph_style_hides_its_runs(read):
    body = f'<p><pPr><pStyle val="Draft"/></pPr>{run("980万元")}</p>' + paragraph("正文")
    assert read(docx(body, styles=STYLES)).text == "正文"


def test_white_text_in_a_shaded_cell_stays(read):
    white = run("项目", '<color val="FFFFFF"/>')
    header = f'<tc><tcPr><shd val="clear" fill="1F3864"/></tcPr><p>{white}</p></tc>'
    assert read(docx(table([header, cell("金额")]))).rows == [["项目", "金额"]]


@pytest.mark.parametrize(
    "mark",
    [
        run("1", '<vertAlign val="superscript"/>'),
        run("[", '<rStyle val="Mark"/>') + run("注2]", '<rStyle val="Mark"/>'),
        run("3", '<position val="8"/><sz val="12"/>'),
        '<r><footnoteReference id="2"/></r>',
        f"<oMath><sSup><e/><sup>{run('1')}</sup></sSup></oMath>",
    ],
)
def test_a_footnote_mark_stays_out_of_figures(read, mark):
    body = f"<p>{run('2,860')}{mark}{run('万元，2023')}{mark}{run('450')}</p>"
    assert read(docx(body, styles=STYLES)).text == "2,860万元，2023 450"


@pytest.mark.parametrize(
    ("sign", "expected"),
    [
        ('<r><sym font="Symbol" char="F02D"/></r>', "-"),
        ('<r><sym font="Symbol" char="00B1"/></r>', "±"),
        ('<r><sym font="Wingdings 2" char="F052"/></r>', "√"),
        (run("\uf0b3", '<rFonts ascii="Symbol"/>'), "≥"),
        (run("\uf02d"), "-"),
    ],
)
def test_a_symbol_font_is_read(read, sign, expected):
    assert read(docx(f"<p>{sign}{run('450')}</p>")).text == expected + "450"


def test_only_a_fields_result_is_read(read):
    begin, separate, end = (
        f'<r><fldChar fldCharType="{kind}"/></r>' for kind in ("begin", "separate", "end")
    )
    inner = begin + separate + run("300") + end
    assert read(docx(f"<p>{begin}{inner}{separate}{run('450')}{end}{run('万元')}</p>")).text == "450万元"


@pytest.mark.parametrize("mark", ["<del/>", "<moveFrom/>", "<vanish/>"])
def test_a_paragraph_whose_mark_is_gone_runs_on(read, mark):
    body = f"<p><pPr><rPr>{mark}</rPr></pPr>{run('澄禾精密')}</p>" + paragraph("机械有限公司")
    assert read(docx(body)).text == "澄禾精密机械有限公司"


def test_cells_merged_across_and_a_deleted_row(read):
    header = [cell("项目"), cell("万元", properties='<hMerge val="restart"/>'), cell(properties="<hMerge/>")]
    deleted = ["<trPr><del/></trPr>", cell("旧"), cell("1"), cell("2")]
    result = read(docx(table(header, deleted, [cell("收入"), cell("120"), cell("960")])))
    assert (result.rows, result.spans) == ([["项目", "万元", ""], ["收入", "120", "960"]], {"万元": (1, 2)})


def test_a_table_in_a_cell_comes_after_the_outer_one(read):
    inner = table([cell("甲"), cell("1")], [cell("乙"), cell("2")])
    boxed = f"<tc>{table([cell('1,200')])}</tc>"
    result = read(
        docx(table([cell("收入"), boxed], [cell("明细"), f"<tc>{paragraph('单位：元')}{inner}</tc>"]))
    )
    assert result.text == "收入\t1,200\n明细\n单位：元\n甲\t1\n乙\t2"
    assert len(result.tables) == 2


def with_targets(body, **members):
    """A file in which each member's name, without its extension, is also its relationship's id."""
    links = "".join(f'<Relationship Id="{name}" Target="{name}.xml"/>' for name in members)
    files = {f"word/{name}.xml": content for name, content in members.items()}
    return archive(
        {
            "word/document.xml": f"<a><body>{body}</body></a>",
            "word/_rels/document.xml.rels": f"<a>{links}</a>",
        }
        | files
    )


def test_each_section_takes_the_unit_of_its_own_header(read):
    figures = table([cell("收入"), cell("120")])
    first, second = (f'<sectPr><headerReference type="default" id="header{at}"/></sectPr>' for at in (1, 2))
    body = f"{figures}{paragraph('单位：元')}{figures}<p><pPr>{first}</pPr></p>{figures}{second}"
    headers = {"header1": paragraph("金额单位均为人民币万元"), "header2": paragraph("年度报告")}
    row = "收入\t120"
    assert read(with_targets(body, **headers)).text.split("\n") == [
        "金额单位均为人民币万元",
        row,
        "单位：元",
        row,
        row,
    ]


@pytest.mark.parametrize(
    "chunk",
    [
        "<html><p>支付<s>300</s>450万元".encode("gbk"),
        "支付450万元".encode("utf-16"),
        "MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n\n<p>支付450万元".encode(),
        docx(paragraph("支付450万元")),
    ],
    ids=["html", "text", "mhtml", "docx"],
)
def test_an_embedded_file_is_read_in_its_place(read, chunk):
    body = paragraph("公告") + '<altChunk id="chunk"/>' + paragraph("完")
    assert read(with_targets(body, chunk=chunk)).text == "公告\n支付450万元\n完"


@pytest.mark.parametrize("members", [{"chunk": b"{\\rtf1 a}"}, {}])
def test_an_embedded_file_that_cannot_be_read_gets_a_warning(read, members):
    result = read(with_targets(paragraph("公告") + '<altChunk id="chunk"/>', **members))
    assert (result.text, result.warnings) == ("公告", [("unreadable_text", None)])
