"""Made release-0.1.0.zip, from invented text. It runs only in a checkout of release 0.1.0,
whose dictionaries/*.tsv are replaced by the `small_seeds` of tests/conftest.py:

PYTHONPATH=$PWD python make_fixture.py release-0.1.0.zip
"""

import json
import os
import random
import shutil
import sqlite3
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

from click.testing import CliRunner

from ner_system.cli import nersys
from ner_system.store import accounts, corrections
from ner_system.store.database import open_database

FILINGS = {
    "notice.txt": "证券代码：688999 证券简称：砚泊科技\n砚泊科技股份有限公司关于对外投资的公告\n"
    "砚泊科技向澄禾农业支付2亿元，另付2亿日元。净利润为-12.5亿元，预计收入0.8—1.5亿元，手续费300元。"
    "项目为绿色通道，已报证监会。\n砚泊科技股份有限公司董事会\n2024年3月5日\n",
    "changed.txt": "澄禾农业借款500万元。",
    "gone.txt": "栖屿物流的联系电话：13800138000。",
}
RULE = """format = 1
label = "WORK"

[[rule]]
id = "project.named"
about = "A named project"
pattern = '绿色(?:通道|计划)'
examples = [{ text = "项目为绿色通道", match = "绿色通道" }]
counter_examples = ["通道"]
"""
TINY = "hidden=14,character_size=14,bigram_size=8,word_size=8,spelling_size=4,learning_rate=0.02,dropout=0.1"
SENTENCE = "昨天李芳军买了荔枝。"


def run(*arguments, status=0, input=None):
    result = CliRunner().invoke(nersys, arguments, input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")


def corpus_line(chance):
    who = chance.choice("王李张赵") + "".join(chance.sample("明华强丽军芳", chance.randint(1, 2)))
    opening = chance.choice(["", "昨天", "据说"])
    text = f"{opening}{who}买了{chance.choice(['苹果', '香蕉', '荔枝'])}。"
    person = {"start": len(opening), "end": len(opening + who), "label": "PERSON"}
    return json.dumps({"text": text, "entities": [person]})


def fill():
    for name, text in FILINGS.items():
        write(f"in/{name}", text)
    write("in/broken.pdf", "%PDF-1.4 cut short")
    write("kept/rules/project.toml", RULE)
    chance = random.Random(0)
    write("corpus.jsonl", "\n".join(corpus_line(chance) for _ in range(120)))
    run("train", "corpus.jsonl", "--out", "kept/model", "--set", f"{TINY},epochs=6", "--cpu")
    shutil.rmtree("kept/model/checkpoints", ignore_errors=True)

    company = ("--full-name", "砚泊科技股份有限公司", "--code", "688999")
    run("dict", "add", "company", "砚泊科技", *company, "--by", "li", "--reason", "新客户")
    run("dict", "add", "person", "高峰", "--by", "wang")
    run("dict", "remove", "person", "鲁迅", "--by", "wang")
    run("dict", "revert", "4", "--by", "li")
    with closing(sqlite3.connect("kept/nersys.db")) as connection, connection:
        connection.execute("INSERT INTO dictionary_entries (dictionary, word) VALUES ('company', '栖屿物流')")

    pipeline = ("--model", "kept/model", "--rules", "kept/rules")
    run("extract", "in/notice.txt", "in/gone.txt", "--record", *pipeline)
    run("batch", "in", "-o", "out", "--workers", "1", *pipeline, status=1)
    write("in/changed.txt", "澄禾农业借款600万元。")
    run("batch", "in", "-o", "out", "--workers", "1", *pipeline, status=1)
    run("audit", "purge", "gone.txt", "--by", "审计员", "--reason", "法院裁定 17 号")

    with open_database() as database:
        password, token = accounts.add_account(database, "li", ["analyst"])
        sentence = corrections.Record(SENTENCE, [])
        key = corrections.key_of(SENTENCE)
        corrections.correct(database, key, 0, sentence, (2, 5), "PERSON", source=None, author="li")
    expected = {
        "account": {"password": password, "token": token},
        "verify": run("audit", "verify", "--replay"),
        "runs": run("audit", "runs", "--format", "jsonl"),
        "hits": [run("audit", "hits", "--run", number, "--format", "jsonl") for number in "12"],
        "model": run("extract", "-", "--format", "jsonl", *pipeline, input=SENTENCE),
    }
    write("kept/expected.json", json.dumps(expected, ensure_ascii=False, indent=1))
    with closing(sqlite3.connect("kept/nersys.db")) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(NERSYS_HOME=f"{folder}/home", NERSYS_DB=f"{folder}/kept/nersys.db", LOGNAME="li")
        fill()
        shutil.make_archive(str(target.with_suffix("")), "zip", "kept")
