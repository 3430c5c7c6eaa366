import json

from ner_system import corrections
from ner_system.evaluation.corpora import json_lines
from ner_system.evaluation.corpora.records import Mention, Record
from ner_system.store.database import open_database


def named(line):
    (record,) = json_lines.parse([(1, line)])
    return record.text, [(record.text[start:end], label) for start, end, label in record.mentions]


def test_two_analysts_corrections_to_one_sentence_add_up(database_url):
    text = "高峰代表汀澜\r\n光电和 Chenghe\nCapital 发言\0。"
    sentence = Record(text, [Mention(0, 2, "LOCATION"), Mention(12, 27, "COMPANY")], ("PERSON", "COMPANY"))
    with open_database(database_url) as database:
        for author, span, label in (("li", (0, 2), "PERSON"), ("wang", (4, 10), "COMPANY")):
            corrections.correct(database, "key", 5, sentence, span, label, source="a.pdf", author=author)
        (line,) = corrections.corpus_lines(database)
        assert named(line) == (
            "高峰代表汀澜光电和 Chenghe Capital 发言\ufffd。",
            [("高峰", "PERSON"), ("汀澜光电", "COMPANY"), ("Chenghe Capital", "COMPANY")],
        )
        assert [each.author for each in corrections.corrections_in(database, "key")] == ["wang"]
        corrections.remove_correction(database, "key", 5)
        assert corrections.list_corrections(database) == ([], 0)


def test_corrections_show_in_the_document_whenever_it_is_opened(client):
    text = "前一句。中国证监会称绿色通道耗资100万元。中国证监会另有说明。"
    address = client.open_text(text)
    client.submit(f"{address}/corrections", start=4, end=9, label="")
    client.submit(f"{address}/corrections", start=10, end=14, label="WORK")
    (result,) = client.get(f"{client.open_text(text)}/download?format=json").json()
    assert [(each["start"], each["label"]) for each in result["entities"]] == [
        (10, "WORK"),
        (16, "MONEY"),
        (22, "INSTITUTION"),
    ]
    assert result["entities"][0]["origin"] == "correction"
    (line,) = (line for line in client.get("/corrections/export").text.splitlines() if "绿色通道" in line)
    assert named(line) == ("中国证监会称绿色通道耗资100万元。", [("绿色通道", "WORK")])
    assert "MONEY" not in json.loads(line)["labels"]


def test_a_correction_that_no_model_could_learn_is_refused(client):
    address = client.open_text("第一句。第二句。")
    for start, end, label in ((2, 6, "PERSON"), (0, 2, "MONEY"), (3, 3, ""), (0, 99, "")):
        assert client.submit(f"{address}/corrections", start=start, end=end, label=label).status_code == 422
