"""The code in the manual's pages runs."""

import re
from pathlib import Path

import pytest

from ner_system.audit.verify import verify
from ner_system.store.dictionaries import api as store


def blocks(page, language):
    text = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("small_database_url", ["sqlite"], indirect=True)
def test_the_chain_can_be_checked_without_nersys(trail, record, made):
    record(made.extraction("甲", '公告\t"\x01\x7f\u2028😀.txt', []))
    [script], names = blocks("audit.md", "python"), {}
    exec(script.replace('"nersys.db"', repr(trail.engine.url.database)), names)
    assert names["last"] == verify(trail).head


def test_the_sql_example_adds_a_company(database):
    with database.write() as connection:
        for statement in blocks("database.md", "sql")[0].split(";")[:-1]:
            connection.exec_driver_sql(statement)
    [record] = store.lookup(database, "砚泊科技")
    assert (record.full_name, record.codes, record.mode) == ("砚泊科技股份有限公司", ("688999",), "always")
