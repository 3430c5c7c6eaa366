import pytest

TABLE = (
    "<table><caption>单位：万元</caption><tr><td rowspan=2>项目<td colspan='2'>2024年"
    "<tr><td>金额<td>比例<tr><td>澄禾银行股<br>份有限公司<td><td>5%</table>"
)


def test_inline_tags_join_and_blocks_part(read):
    page = "<html><h1>公告</h1><p><span>1</span><span>975</span>年 &amp;\n <b>后</b><p>张伟<li>李娜"
    result = read(page, "a.txt")
    assert result.text == "公告\n1975年 & 后\n张伟\n李娜"
    assert result.blocks[0].kind == "heading"


def test_what_a_browser_hides_is_left_out(read):
    page = "<html><title>题</title><style>p{}</style><script>a</script><!-- b -->"
    assert read(page + "<p style='display:none'>c<p>正文").text == "正文"


def test_a_footnote_mark_does_not_lengthen_a_figure(read):
    assert read("<p>合计1,200<sup>3</sup>").text == "合计1,200"


@pytest.mark.parametrize("content", [TABLE, f"# 标题\n\n{TABLE}\n"], ids=["html", "markdown"])
def test_a_table_with_spans(read, content):
    result = read(content)
    assert result.rows == [["项目", "2024年", ""], ["", "金额", "比例"], ["澄禾银行股份有限公司", "", "5%"]]
    assert result.spans == {"项目": (2, 1), "2024年": (1, 2)}
    assert result.units[result.units.index("项目") - 1] == "单位:万元"


def test_a_table_that_lays_out_the_page_is_none(read):
    assert len(read(f"<table><tr><td>导航<td><p>正文</p>{TABLE}</table>").tables) == 1


def test_two_companies_in_a_cell_stay_apart(read):
    result = read("<table><tr><td>股东<td>澜芯科技有限公司<br>澄禾投资有限公司</table>")
    assert result.rows == [["股东", "澜芯科技有限公司|澄禾投资有限公司"]]


def test_a_paragraph_that_a_converter_cut_goes_on(read):
    assert read("<p>甲方为澜芯科技有限公</p><p>司。</p>").units == ["甲方为澜芯科技有限公司。"]


def test_unclosed_tags_nest_to_any_depth(read):
    assert read("<div>" * 5000 + "正文").text == "正文"


def test_an_error_page_is_refused(refusal):
    code, message = refusal("<html><title>404 Not Found</title><h1>Not Found</h1>", "a.pdf")
    assert code == "error_page"
    assert "404 Not Found" in message


@pytest.mark.parametrize("content", ["<html><p>请登录", "Access denied", ""])
def test_a_file_that_is_only_named_pdf_gets_a_warning(read, content):
    assert read(content, "a.PDF").warnings == [("not_a_pdf", None)]


def test_a_page_of_pictures_gets_a_warning(read):
    assert read("<html><img src='scan.png'>").warnings == [("no_text", None)]


def test_markdown_keeps_its_text_and_hides_its_markup(read):
    text = "# 公告\r\n\r\n**澜芯科技**股份有限公司持股5\\%。\r\n\r\n- 张**、李**\r\n![图](a.png)"
    result = read(text)
    assert result.text == text
    assert result.units == ["公告", "澜芯科技股份有限公司持股5%。", "张**、李**"]


@pytest.mark.parametrize("edge", ["|", ""])
def test_a_pipe_table(read, edge):
    lines = ["项目 | 金额", ":-- | --:", "收入 | -1,200"]
    assert read("\n".join(edge + line + edge for line in lines)).rows == [
        ["项目", "金额"],
        ["收入", "-1,200"],
    ]


def test_tables_on_one_line_are_each_read(read):
    assert len(read("# 表\n" + TABLE * 3 + "完").tables) == 3
