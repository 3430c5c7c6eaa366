import re

import pytest

from ner_system.document import Document
from ner_system.entities import Entity, Extraction
from ner_system.identities import keys
from ner_system.identities.reading import read_filing
from ner_system.identities.statements import find_statements

NAMES = {"A": "杭州澄禾电子有限公司", "B": "杭州砚泊科技有限公司", "C": "成都栖屿物流有限公司"}
LETTERS = {name: letter for letter, name in NAMES.items()}


def said(sentence):
    text = sentence.translate(str.maketrans(NAMES))
    entities = [
        Entity(*found.span(), found[0], "COMPANY", found[0], "model", 1.0, None, 1, [], {})
        for found in re.finditer("|".join(LETTERS), text)
    ]
    return [
        (kind, LETTERS[old.text] + LETTERS[new.text]) for kind, old, new in find_statements(text, entities)
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        *(
            "A更名为B。",
            "A（现已更名为“B”）",
            "A（后更名为：B）",
            "A于2019年3月 6 日正式更名\n为B",
            "A，现名B",
        ),
        *("公司名称由“A”变更为“B”", "A名称变更为B", "A整体变更为B", "变更前名称：A\n变更后名称：B"),
        *("B（原名A）", "B（以下简称“砚泊”，曾用名“A”）", "B（原A）", "B，原名称为A，", "B（前稱「A」）"),
        *("B系由A更名而来", "A（以下简称“澄禾”）已更名为B"),
    ],
)
def test_a_change_of_name(sentence):
    assert said(sentence) == [("renamed", "AB")]


@pytest.mark.parametrize(
    "sentence",
    [
        *(
            "控股股东由A变更为B",
            "A的子公司更名为B",
            "B（原A的全资子公司）",
            "A更名为B上海分公司",
            "B系由A出资设立",
        ),
        *("A与B均未更名", "B，原A股东", "B的前身为A和C", "A不再更名为B", "某设计院划入A，后更名为B"),
    ],
)
def test_no_change_of_name(sentence):
    assert said(sentence) == []


@pytest.mark.parametrize(
    "name", ["财务公司", "市政府", "深圳分公司", "某银行", "科技发展有限公司", "高新区管委会"]
)
def test_generic_names(name):
    assert keys.is_generic(keys.key_of(name))


@pytest.mark.parametrize(
    "name", ["中国银行", "国务院", "招商银行深圳分行", "建设银行", "交通银行", "国家电网公司"]
)
def test_proper_names(name):
    assert not keys.is_generic(keys.key_of(name))


@pytest.mark.parametrize("sentence", ["B的前身为A。", "B（原A和C合并而成）"])
def test_a_predecessor(sentence):
    assert said(sentence) == [("predecessor", "AB")]


@pytest.mark.parametrize(
    "short, full, form, is_kept",
    [
        ("砚泊科技", "杭州砚泊科技有限公司", "glossary", True),
        ("YBC", "Yan Bo Capital Limited", "bracket", True),
        ("指深圳证券交易所", "深圳市发展和改革局", "glossary", False),
        ("A基金", "A基金管理有限公司", "bracket", False),
        ("砚泊银行", "香港分行", "bracket", False),
        ("Yanbo Fund", "Capital Fund L.P.", "bracket", False),
        ("Yanbo II", "Yanbo Inves", "bracket", False),
        ("栖屿物流", "杭州砚泊科技有限公司", "glossary", False),
    ],
)
def test_a_definition_counts_if_its_full_name_is_whole_and_its_own(short, full, form, is_kept):
    evidence = [{"origin": "alias", "form": form, "start": 0, "end": 0}]
    entity = Entity(0, len(short), short, "COMPANY", full, "alias", None, None, 1, evidence, {})
    (row,) = read_filing(1, Extraction(Document(short), {}, {}, [], [entity], [])).names
    assert row.name == (full if is_kept else short)
