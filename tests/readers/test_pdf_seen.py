"""A PDF's text is what a reader of the page sees."""

import ctypes
import io

import pypdfium2 as pdfium
import pypdfium2.raw as raw
import pytest

ROWS = [["项目", "本期", "上期"], ["收入", "3,655.18", "2,100.46"], ["利润", "1,208.77", "955.30"]]
HIDDEN = [("hidden_text", 1)]


def table(pdf):
    return pdf.page().grid(100, [100, 100, 100], *ROWS)


@pytest.mark.parametrize(
    "state",
    ["3 Tr", "1 g", "0.99 0.99 1 rg", "0 0 0 0 k", "/Clear gs", "0 0 9 9 re W n", "1 Tr 1 G"],
    ids=["unpainted", "white", "nearly white", "CMYK", "transparent", "clipped", "white outline"],
)
@pytest.mark.parametrize("left", [130, 300], ids=["under other text", "alone"])
def test_text_that_is_not_painted_is_left_out(pdf, read, state, left):
    pdf.page().text(100, 100, "支付了").raw(f"q {state}").text(left, 100, "300").raw("Q")
    result = read(pdf.text(130, 100, "350万元"))
    assert (result.text, result.warnings) == ("支付了350万元", HIDDEN)


@pytest.mark.parametrize("new", ["450", "350"])
def test_a_figure_that_is_painted_over_gives_way_to_the_new_one(pdf, read, new):
    pdf.page().text(100, 100, "支付了300万元").fill(130, 98, 15, 14, "1 g").text(130, 100, new)
    assert read(pdf).text == f"支付了{new}万元"


def test_text_under_a_translucent_highlight_stays(pdf, read):
    pdf.page().text(100, 100, "支付了300万元").fill(100, 98, 70, 14, "1 1 0 rg /Faint gs")
    assert read(pdf).text == "支付了300万元"


def test_white_text_on_a_dark_ground_stays_and_dark_text_goes(pdf, read):
    pdf.page().fill(90, 90, 200, 30, "0 0 0.5 rg").raw("1 g").text(100, 100, "主要数据")
    assert read(pdf.raw("0 0 0.5 rg").text(200, 100, "980万元")).text == "主要数据"


def test_text_is_kept_if_one_of_its_impressions_is_seen(pdf, read):
    pdf.page().raw("q 0 0 9 9 re W n").text(100, 100, "年度报告").raw("Q").text(100, 100, "年度报告")
    result = read(pdf)
    assert (result.text, result.warnings) == ("年度报告", [])


def test_the_invisible_text_of_a_scan_is_read(pdf, read):
    lines = ["本公司董事会于近日收到通知，经各方友好协商，决定向该公司增资。"] * 3
    result = read(pdf.page().picture().raw("3 Tr").lines(100, *lines))
    assert (result.text, result.warnings) == ("\n".join(lines), [])


def test_text_too_small_to_read_or_off_the_page_is_left_out(pdf, read):
    pdf.page().text(100, 100, "支付450万元").text(100, 200, "980万元", 0.5).text(700, 100, "760万元")
    assert read(pdf).text == "支付450万元"


def test_a_layer_that_is_switched_off_is_left_out(pdf, read):
    pdf.page().text(100, 100, "支付450万元").raw("/OC /Off BDC").text(100, 200, "980").raw("EMC")
    assert read(pdf.raw("/OC /On BDC").text(100, 300, "760").raw("EMC")).text == "支付450万元\n760"


def test_a_figure_that_is_struck_out_is_left_out_but_not_one_underlined(pdf, read):
    pdf.page().text(100, 100, "支付了300450万元").rule(130, 107, 145, 107).rule(145, 111, 160, 111)
    result = read(pdf)
    assert (result.units, result.warnings) == (["支付了450万元"], HIDDEN)


def test_a_figure_that_an_annotation_strikes_out_is_left_out(pdf, read):
    document = pdfium.PdfDocument(bytes(pdf.page().text(100, 100, "支付了300450万元")))
    annotation = raw.FPDFPage_CreateAnnot(page := document[0], raw.FPDF_ANNOT_STRIKEOUT)
    points = raw.FS_QUADPOINTSF(130, 742, 145, 742, 130, 730, 145, 730)
    raw.FPDFAnnot_AppendAttachmentPoints(annotation, ctypes.byref(points))
    raw.FPDFPage_CloseAnnot(annotation)
    page.close()
    document.save(stream := io.BytesIO())
    assert read(stream.getvalue()).units == ["支付了450万元"]


@pytest.mark.parametrize(
    ("state", "size", "turn"),
    [
        ("/Faint gs", 48, "1 0 0 1"),
        ("0.85 g", 30, "1 0 0 1"),
        ("1 0 0 rg", 40, "1 0 0 1"),
        ("0.8 g", 10, "1 0 0 1"),
        ("0.8 g", 14, "0.996 0.087 -0.087 0.996"),
        ("0 g", 14, "0.94 0.34 -0.34 0.94"),
        ("0.8 g", 30, "0 1 -1 0"),
        ("/Artifact <</Subtype/Watermark>> BDC", 10, "1 0 0 1"),
    ],
    ids=["translucent", "pale", "red", "small", "5 degrees", "20 degrees", "upright", "tagged"],
)
def test_a_watermark_stays_out_of_the_cells(pdf, read, state, size, turn):
    result = read(table(pdf).raw(state).text(210, 133 - size, "内部ZW0837 2024", size, turn))
    assert (result.rows, result.warnings) == (ROWS, [])
    assert "ZW" not in result.text


def test_a_watermark_of_single_characters_goes_as_a_whole(pdf, read):
    table(pdf).raw("0.5 g")
    for at, character in enumerate("仅供内部使用"):
        pdf.text(100 + 60 * at, 110, character, 36)
    assert read(pdf).text == read(table(type(pdf)())).text


def test_grey_notes_and_coloured_titles_are_no_watermarks(pdf, read):
    table(pdf).raw("0.75 g").text(100, 180, "数据未经审计", 9).raw("1 0 0 rg").text(100, 40, "年度报告", 30)
    units = read(pdf).units
    assert (units[0], units[-1]) == ("年度报告", "数据未经审计")


@pytest.mark.parametrize("state", ["1 G", "/Clear gs"])
def test_a_rule_that_is_not_seen_cuts_no_cell(pdf, read, state):
    pdf.page().grid(100, [100, 100], ["名称", "金额"], ["澄禾精密机械\n制造有限公司", "955.30"])
    assert read(pdf.raw(state).rule(100, 136, 200, 136)).rows[1] == ["澄禾精密机械制造有限公司", "955.30"]


def test_white_rules_between_shaded_cells_are_seen(pdf, read):
    pdf.page().fill(100, 100, 300, 60, "0.8 g").raw("1 G").grid(
        100, [100, 100, 100], ["甲", "乙", "丙"], ["丁", "戊", "己"]
    )
    assert read(pdf).rows == [["甲", "乙", "丙"], ["丁", "戊", "己"]]


@pytest.mark.parametrize("by_character", [False, True])
def test_bold_that_is_drawn_four_times_is_read_once(pdf, read, by_character):
    pdf.page()
    shifts = [(0, 0), (0.8, 0), (0, 0.8), (0.8, 0.8)]
    pieces = list(enumerate("1,100.00")) if by_character else [(0, "1,100.00")]
    for at, piece in pieces:
        for across, down in shifts:
            pdf.text(100 + 5 * at + across, 100 + down, piece)
    assert read(pdf.text(100.3, 100, "1,1")).text == "1,100.00"


@pytest.mark.parametrize("mark", ["1", "12", "[1]", "(a)", "注1", "*", "①"])
@pytest.mark.parametrize("last", [False, True], ids=["in order", "drawn last"])
def test_a_footnote_mark_stays_out_of_figures(pdf, read, mark, last):
    width = sum(3 if each.isascii() else 6 for each in mark)
    pieces = []
    for top, before, after in [(100, "对价2,860", "万元"), (130, "本期净利a", "450万元")]:
        pieces += [(100, top, before), (145, top, mark, 6), (145 + width, top, after)]
    pdf.page()
    for piece in sorted(pieces, key=len) if last else pieces:
        pdf.text(*piece)
    assert read(pdf).text == "对价2,860万元\n本期净利a450万元"


def test_a_raised_star_is_a_mark_though_it_is_nearly_as_tall_as_the_digits(pdf, read):
    assert read(table(pdf).text(245, 120, "*", 9)).rows == ROWS


def test_faint_text_that_is_barely_slanted_is_a_watermark(pdf, read):
    assert read(table(pdf).raw("0.8 g").text(150, 123, "No.5521", 12, "1 0.035 -0.035 1")).rows == ROWS


def test_the_header_of_a_single_page_gives_its_table_a_unit(pdf, read):
    result = read(table(pdf).text(300, 25, "单位：港币万元").text(100, 70, "一、利润表"))
    assert "一、利润表\n单位：港币万元\n项目" in result.text


@pytest.mark.parametrize("shift", [0, 0.24, -0.24])
@pytest.mark.parametrize("state", ["0 0 9 9 re W n", "1 g", "3 Tr"])
def test_a_hidden_character_is_read_if_it_is_printed_again(pdf, read, shift, state):
    pdf.page().text(100, 100, "砚", 22).raw(f"q {state}").text(122, 100, "泊", 22).raw("Q")
    result = read(pdf.text(122 + shift, 100, "泊", 22).text(144, 100, "银行", 22))
    assert (result.text, result.warnings) == ("砚泊银行", [])


def test_an_exponent_stays_one(pdf, read):
    assert read(pdf.page().text(100, 100, "500m").text(120, 100, "2", 6)).text == "500m²"


@pytest.mark.parametrize("turn", ["0 1 -1 0 842 0", "0 -1 1 0 -400 842"])
def test_a_sideways_table_on_an_upright_page(pdf, read, turn):
    prose = "公司董事会已对报告期内的应收款项进行了逐项核查，并结合客户的经营状况作出判断。"
    pdf.page().lines(40, prose, prose).raw(f"q {turn} cm").text(300, 280, "单位：万元")
    result = read(pdf.grid(300, [100, 100, 100], *ROWS).raw("Q"))
    assert result.rows == ROWS
    assert result.units[result.units.index("项目") - 1] == "单位:万元"


def test_characters_without_a_map_get_a_warning_and_no_guess(pdf, read):
    pdf.page().text(100, 100, "本期支付了货款").raw("BT /Unmapped 10 Tf 170 732 Td <003100320033> Tj ET")
    result = read(pdf)
    assert (result.text, result.warnings) == ("本期支付了货款\ufffd\ufffd\ufffd", [("unreadable_text", 1)])
