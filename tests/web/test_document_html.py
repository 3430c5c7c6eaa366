"""The HTML of a document, its lists, and the two languages."""

import re
from pathlib import Path
from typing import get_args

import pytest
from lxml import html

import ner_system.web
from ner_system import evidence
from ner_system.audit import export
from ner_system.document import Block, Document
from ner_system.entities import LABELS
from ner_system.errors import NersysError
from ner_system.lexicon.entries import DICTIONARIES
from ner_system.resolver import REASONS
from ner_system.store.dictionaries import api as store
from ner_system.store.dictionaries.records import KINDS
from ner_system.web import document_html, side_lists
from ner_system.web.language import Language, chinese
from ner_system.writers.rows import ATTRIBUTES, COLUMNS

EXAMPLES = Path(__file__).parents[2] / "examples" / "filings"


def rendered(extraction):
    return html.fromstring(f"<div>{''.join(sheet.html for sheet in document_html.sheets(extraction))}</div>")


@pytest.mark.parametrize("name", ["notice.txt", "report.html", "hong_kong_notice.txt"])
def test_blocks_hold_the_text_at_their_offsets_and_every_entity_is_marked(pipeline, monkeypatch, name):
    monkeypatch.setattr(document_html, "_SHEET", 100)
    extraction = pipeline.extract_file(EXAMPLES / name)
    page = rendered(extraction)
    for block in page.xpath("//*[@data-at]"):
        assert extraction.text.startswith(block.text_content(), int(block.get("data-at")))
    assert "".join(page.text_content().split()) == "".join(extraction.text.split())
    assert set(page.xpath("//mark/@data-span")) == {f"{it.start}-{it.end}" for it in extraction.entities}


def test_a_table_keeps_its_shape(pipeline):
    cells = [(0, 0, 2, 1), (0, 1, 1, 2), (1, 2, 1, 1), (2, 1, 1, 1)]  # row, column, and their spans
    blocks = [Block(2 * at, 2 * at + 1, "cell", 1, 0, *cell) for at, cell in enumerate(cells)]
    page = rendered(pipeline.run(Document("甲 乙 丙 丁", blocks)))
    assert [[cell.text_content() for cell in row] for row in page.iter("tr")] == [
        ["甲", "乙"],
        ["", "丙"],
        ["", "丁", ""],
    ]
    assert (page.xpath("//td/@rowspan"), page.xpath("//td/@colspan")) == (["2"], ["2"])


def test_a_cell_that_runs_over_a_page_break_stays_one_cell(pipeline):
    blocks = [
        Block(0, 1, "cell", 1, 0, 0, 0),
        Block(2, 3, "cell", 2, 0, 0, 0, continues=True),
        Block(4, 5, "cell", 1, 0, 0, 1),
    ]
    page = rendered(pipeline.run(Document("甲 乙 丙", blocks)))
    assert [[cell.text_content() for cell in row] for row in page.iter("tr")] == [["甲乙", "丙"]]


def test_the_lists_join_short_names_and_order_amounts(pipeline):
    extraction = pipeline.extract_file(EXAMPLES / "notice.txt")
    issuer, person = side_lists.names(extraction, "COMPANY")[0], side_lists.names(extraction, "PERSON")[0]
    assert (issuer.title, issuer.details) == ("杭州澜芯科技股份有限公司", ["609876", "澜芯科技"])
    assert (person.title, person.details[0]) == ("林晓澄", "财务总监")
    amounts = [item.title for item in side_lists.amounts(extraction, Language("en"))]
    assert [re.search("[0-9,]+ CNY", title)[0] for title in amounts] == [
        *("126,000,000 CNY", "50,000,000 CNY", "28,604,500 CNY")
    ]


def test_every_phrase_has_its_chinese_with_the_same_fields():
    folder = Path(ner_system.web.__file__).parent
    source = "".join(path.read_text("utf-8") for kind in ("html", "py") for path in folder.rglob(f"*.{kind}"))
    said = re.findall(r"""(?:\b_|language\.say)\(\s*(["'])(.*?)\1[,)]""", source)
    phrases = chinese()["phrases"]
    assert {phrase for _, phrase in said} | set(REASONS.values()) == set(phrases)
    for english, translated in phrases.items():
        assert sorted(re.findall(r"\{\w+\}", english)) == sorted(re.findall(r"\{\w+\}", translated))


def test_every_label_term_column_and_rule_has_its_chinese(pipeline):
    kinds = [kind for kind in vars(evidence).values() if isinstance(kind, type) and hasattr(kind, "origin")]
    terms = {*LABELS, *DICTIONARIES, *store.MODES, *KINDS, *ATTRIBUTES, *pipeline.versions}
    terms |= {*get_args(evidence.Supports), *(kind.origin for kind in kinds), "up", "down"}
    terms |= {*("at_most", "at_least", "above", "below"), *("CNY", "HKD", "USD", "TWD")}
    tables = chinese()
    assert terms - set(tables["terms"]) == set()
    assert {*COLUMNS, *export.COLUMNS} - {*tables["columns"], *tables["terms"]} == set()
    assert {rule.id for rule in pipeline.rules.rules} == set(tables["rules"])
    wordy = {name: table for name, table in tables.items() if name not in ("phrases", "report")}
    assert [key for table in wordy.values() for key, text in table.items() if text.isascii()] == []


def test_the_librarys_sentences_come_out_in_chinese(server):
    entry = store.Record(
        1, "company", "词", "name", "ordinary", False, None, None, (), *[None] * 4, "user", 1
    )
    person, common = (entry._replace(id=2, dictionary=name) for name in ("person", "common"))
    variants = [
        entry,
        common,
        entry._replace(ambiguous=True),
        *(entry._replace(mode=it) for it in store.MODES),
    ]
    sentences = [store.behaviour(each, others) for each in variants for others in ([], [person, entry])]
    for given in (
        store.EntryInput(""),
        store.EntryInput("词", codes="12345678"),
        store.EntryInput("词", as_of="昨天"),
    ):
        with pytest.raises(NersysError) as raised:
            store.add_entry(server.database, "company", given, author="li")
        sentences.append(raised.value.message)
    for sentence in sentences:
        assert not re.search("[A-Za-z]", Language("zh").message(sentence)), sentence
    assert re.fullmatch("[^A-Za-z]*损坏[^A-Za-z]*", Language("zh").message("A stored cause.", "damaged"))


@pytest.mark.parametrize(
    "path",
    [
        *("/documents", "/corrections", "/rules", "/audit", "/audit/runs/1", "/audit/hits", "/audit/chart"),
        *("/audit/verify", "/dictionaries?page=2", "/dictionaries/new", "/dictionaries/entries/1"),
        *("/dictionaries/import", "/dictionaries/history?author=nobody"),
    ],
)
def test_a_page_follows_the_browsers_language_until_one_is_chosen(client, path):
    client.headers["Accept-Language"] = "zh-CN,zh;q=0.9,en;q=0.8"
    page = client.get(path)
    assert (page.status_code, '<html lang="zh-CN">' in page.text) == (200, True)
    switch = html.fromstring(page.text).xpath("//a[@lang='en']/@href")[0]
    english = client.get(switch, follow_redirects=True)
    assert english.url == page.url and ">Dictionaries<" in english.text
