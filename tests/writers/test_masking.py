import io
import json
import re
from dataclasses import replace

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ner_system.document import Document, Notice
from ner_system.masking import mask, mask_text
from ner_system.messages import Message
from ner_system.writers import FORMATS

FILING = """# 公告
张伟（身份证号码：110101199003071233）支付5万元，电话：010-55550100-806，邮箱13912345678@example.cn。

| 身份证号 | 金额（万元） |
|---|---|
| 44030419880101002X | 1,200 |
"""


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("labels", [[], ["--labels", "MONEY"]], ids=["all", "money"])
def test_no_output_holds_a_number(cli, format, labels):
    result = cli("extract", "-", "--mask", "--rejected", "--format", format, *labels, input=FILING.encode())
    data = result.stdout_bytes
    shown = (
        str(list(openpyxl.load_workbook(io.BytesIO(data)).active.values))
        if format == "xlsx"
        else str(pyarrow.parquet.read_table(io.BytesIO(data)).to_pylist())
        if format == "parquet"
        else data.decode()
    )
    assert "50000 CNY" in shown
    assert not re.search("19900307|55550100|13912345678|19880101", shown + result.stderr)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("电话：（0571）5555 0100", "电话：（****）**** ****"),
        ("电话：021-55550100/0101。", "电话：***-********/****。"),
        ("手机１３８００１３８０００", "手机***********"),
        ("身份证：1101011990\n03071233", "身份证：**********\n********"),
        ("见110101 19900307 123X。", "见****** ******** ****。"),
        ("旧证110101900307123", "旧证***************"),
        ("香港身份證A123456(7)", "香港身份證A******(*)"),
        ("电话：55550100。请拨5555-0100", "电话：********。请拨****-****"),
        ("支付13812345678元，代码600519，2024-03-05", "支付13812345678元，代码600519，2024-03-05"),
    ],
)
def test_what_is_hidden(pipeline, text, masked):
    assert mask(pipeline.extract(text)).text == masked


def test_offsets_stay_and_the_original_is_untouched(pipeline):
    original = pipeline.extract(FILING)
    before = repr(original.to_dict(rejected=True))
    masked = mask(original)
    assert [(each.start, each.end) for each in masked.entities] == [
        (e.start, e.end) for e in original.entities
    ]
    assert all(masked.text[each.start : each.end] == each.text for each in masked.entities + masked.rejected)
    assert repr(original.to_dict(rejected=True)) == before


def test_a_number_is_hidden_wherever_it_is_quoted(pipeline):
    original = pipeline.extract("电话：010-55550100")
    original.entities[0].evidence.append({"origin": "dictionary", "entry": "01055550100"})
    quoting = replace(original, warnings=[Notice("x", "see 010 55550100")], filing={"title": "010-55550100"})
    assert "5555" not in repr(mask(quoting).to_dict()["entities"][0]["evidence"][-1])
    assert (mask(quoting).warnings[0].message, mask(quoting).filing) == (
        "see *** ********",
        {"title": "***-********"},
    )


LEAKS = [
    ("电话：1381234567813912345678", "电话：**********************"),
    ("林晓澄 13812345678.2019年入职", "林晓澄 ***********.2019年入职"),
    ("Tel:+8657188886666Fax:+8657188887777", "Tel:+*************Fax:+*************"),
    ("1林晓澄33010619800101123445.00%", "1林晓澄********************.00%"),
    ("身份证号码：33010619800101123，住址", "身份证号码：*****************，住址"),
    ("周砚AC12345678", "周砚AC********"),
    ("林晓澄1234567(8)，周砚A123456789", "林晓澄*******(*)，周砚A*********"),
    ("电话：0571-\n88886666", "电话：****-\n********"),
    ("找138.1234.5678或13912\n345678", "找***.****.****或*****\n******"),
    ("咨询13900139000工作日接听", "咨询***********工作日接听"),
    ("护照号码：K1234567，Passport No. 533380006", "护照号码：K*******，Passport No. *********"),
    ("銀行賬號：012-875-0-123456-7。", "銀行賬號：***-***-*-******-*。"),
    ("账号为6222 0212 0200 1234 567，余额1,200.00元", "账号为**** **** **** **** ***，余额1,200.00元"),
    ("[致电](tel:+852-2868-1234)", "[致电](tel:+***-****-****)"),
    ("电话：88886666、88887777/7778转12 5,000元", "电话：********、********/****转** 5,000元"),
]
KEPT = [
    "存入专户13812345678元，账户余额5000000元，持有19405918198股",
    "资产 13812345678.25 13,812,345,678 135.20 1234.56 2019 2020 2021 2022",
    "产能\n15000\n100\n100\n产量 14000 200300",
    "2019031800456.pdf 1206123456.PDF 公告编号：2019-001",
]


@pytest.mark.parametrize(("text", "masked"), LEAKS + [(text, text) for text in KEPT])
def test_a_loose_string_is_masked(text, masked):
    assert mask_text(text) == masked


@pytest.mark.parametrize(("text", "masked"), LEAKS + [(text, text) for text in KEPT])
def test_a_document_hides_as_much(pipeline, text, masked):
    shown = mask(pipeline.extract(text)).text
    assert re.sub(r"45\.00", "**.00", shown) == masked  # a rule may tell where the number ends


def test_a_message_can_still_be_translated():
    masked = mask_text(Message("in_file", path="13812345678.txt", cause=Message("several_documents")))
    assert masked.parameters["path"] == "***********.txt"


def test_the_source_and_the_id_are_masked(pipeline):
    extraction = pipeline.extract("电话：55550100")
    document = Document(extraction.text, source="林晓澄_330106198001011234/55550100.txt", id=13812345678)
    masked = mask(replace(extraction, document=document))
    assert (masked.source, masked.id) == ("林晓澄_******************/********.txt", "***********")
    assert mask(replace(extraction, document=replace(document, id=7))).id == 7


def test_a_table_keeps_its_amounts_and_no_number(cli):
    table = (
        "单位：元\n\n|联系人|证件号码|开户账号|备注|金额|\n|-|-|-|-|-|\n"
        "|0571-88886666/6667|K7654321|77012345|13912345678|25012345000|\n"
    )
    shown = cli("extract", "-", "--mask", "--rejected", "--format", "jsonl", input=table.encode()).stdout
    record = json.loads(shown)
    assert "25012345000 CNY" in [entity["value"] for entity in record["entities"]]
    del record["sha256"], record["versions"]
    assert not re.search("6666|6667|7654321|77012345|13912345678", str(record))


@st.composite
def damaged_numbers(draw):
    """A sentence with a private number that is spaced, wrapped, glued or short, and the number's offsets."""
    label, pattern = draw(
        st.sampled_from(
            [
                ("手机：", "1[3-9][0-9]{8,9}"),
                ("联系电话 ", "0571[2-8][0-9]{7}"),
                ("身份证号码为", "33010619[5-9][0-9]0[1-9]1[0-9]{3,5}"),
                ("身份證：", "110101[5-9][0-9]0[1-9]1[0-9]{4}"),
                ("护照号：E", "[0-9]{8}"),
                ("银行账号：", "6[0-9]{11,18}"),
            ]
        )
    )
    number = draw(st.from_regex(pattern, fullmatch=True))
    cuts = sorted(draw(st.sets(st.integers(3, len(number) - 3), max_size=2)))
    joint = draw(st.sampled_from([" ", "\n", "\r\n", "-", "－", "\u3000", "\u200b"]))
    written = joint.join(number[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    if draw(st.booleans()):
        written = written.translate(str.maketrans("0123456789", "０１２３４５６７８９"))
    after = draw(st.sampled_from(["", "。", "2．会议", "工作日", ".2019年入职", "13912345678", "\n1,200"]))
    before = f"支付4,321.50万元。林晓澄{label}"
    return before + written + after, len(before), len(before + written)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(damaged_numbers())
def test_no_digit_of_a_damaged_number_survives(pipeline, case):
    text, start, end = case
    masked = mask(pipeline.extract(text))
    for shown in (masked.text, mask_text(text)):
        assert len(shown) == len(text)
        assert not re.search(r"\d", shown[start:end])
    assert masked.entities[0].value == "43215000 CNY"
    for entity in masked.entities + masked.rejected:
        if entity.start < end and entity.end > start:
            assert not re.search(r"\d{4}", str([entity.value, entity.attributes]))
