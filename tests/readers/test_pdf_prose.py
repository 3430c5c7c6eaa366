# Thirty characters fill a line.
FIRST = "本公司董事会于近日收到通知，经各方友好协商，决定向杭州澜芯微"
SECOND = "电子科技有限公司增资，本次交易不构成关联交易，也不构成重组。"
LAST = "电子科技有限公司增资。"
OTHER = "上述事项已经董事会审议通过，独立董事发表了同意的独立意见如下"


def test_a_wrapped_name_is_one_entity_with_its_page_and_line(pdf, read, pipeline):
    pdf.page().lines(100, "一、交易概述", FIRST, SECOND)
    [company] = [each for each in pipeline.run(read(pdf).document).entities if each.label == "COMPANY"]
    assert company.text == "杭州澜芯微\n电子科技有限公司"
    assert (company.value, company.page, company.line) == ("杭州澜芯微电子科技有限公司", 1, 2)


def test_headings_and_short_lines_end_where_they_end(pdf, read):
    pdf.page().text(178, 60, "澜芯科技股份有限公司", 16).lines(100, "一、交易对方", FIRST, LAST)
    result = read(pdf.lines(154, "张伟", "李娜"))
    assert result.units[:2] + result.units[3:] == ["澜芯科技股份有限公司", "一、交易对方", "张伟", "李娜"]
    assert [block.kind for block in result.blocks[:3]] == ["heading", "heading", "paragraph"]


def test_a_paragraph_goes_over_the_page_without_header_and_number(pdf, read):
    for number, (top, lines) in enumerate([(700, [OTHER, FIRST]), (100, [LAST]), (100, ["特此公告。"])], 1):
        pdf.page().text(200, 40, "澜芯科技2024年年度报告").lines(top, *lines).text(280, 800, f"{number} / 3")
    result = read(pdf)
    assert result.text == "\n".join([OTHER, FIRST, LAST, "特此公告。"])
    assert [(block.page, block.continues) for block in result.blocks] == [(1, False), (2, True), (3, False)]


def test_the_stock_code_line_is_kept_once_though_it_runs(pdf, read):
    for line in ("甲。", "乙。", "丙。"):
        pdf.page().text(100, 40, "证券代码：600001").text(300, 40, "公告编号：2024-017").lines(120, line)
    assert read(pdf).units == ["证券代码:600001", "公告编号:2024-017", "甲。", "乙。", "丙。"]


def test_two_columns_are_read_one_after_the_other(pdf, read):
    text = (FIRST + SECOND).replace("。", "，") * 3
    lines = [text[at : at + 18] for at in range(0, len(text), 18)]
    pdf.page().text(220, 60, "关于对外投资的公告", 16).lines(100, *lines[:5]).lines(100, *lines[5:], left=305)
    assert read(pdf).units == ["关于对外投资的公告", text.replace("，", ",")]


def test_a_slanted_watermark_is_left_out(pdf, read):
    pdf.page().lines(100, FIRST, SECOND).text(200, 130, "仅供参考", 30, turn="0.7 0.7 -0.7 0.7")
    assert read(pdf).text == f"{FIRST}\n{SECOND}"


def test_bold_that_is_drawn_twice_is_read_once(pdf, read):
    pdf.page().text(100, 100, "重要提示").text(100.3, 100, "重要提示")
    assert read(pdf).text == "重要提示"


def test_a_footnote_mark_does_not_lengthen_a_figure(pdf, read):
    pdf.page().text(100, 100, "合计1,200").text(145, 99, "3", 6)
    assert read(pdf).text == "合计1,200"


def test_a_page_that_is_turned_is_read_upright(pdf, read):
    pdf.page().text(100, 700, FIRST, turn="0 1 -1 0").text(118, 700, SECOND, turn="0 1 -1 0")
    assert read(pdf).text == f"{FIRST}\n{SECOND}"


def test_a_spaced_out_label_makes_no_table(pdf, read):
    pdf.page()
    for top, first, rest in [(100, "传", "真：0571-55550100"), (118, "邮", "编：310000")]:
        pdf.text(100, top, first).text(130, top, rest)
    assert read(pdf).units == ["传真:0571-55550100", "邮编:310000"]


def test_a_footnote_waits_for_the_end_of_the_paragraph(pdf, read):
    pdf.page().lines(700, OTHER, FIRST).cell(100, 745, 144, 0.5).text(100, 750, "1 数据未经审计。", 8)
    result = read(pdf.page().lines(100, LAST))
    assert result.text == "\n".join([OTHER, FIRST, LAST, "1 数据未经审计。"])
    assert [(block.page, block.continues) for block in result.blocks] == [(1, False), (2, True), (1, False)]
