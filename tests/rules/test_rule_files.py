import json

import pytest

from ner_system.errors import RuleError
from ner_system.patterns import guard
from ner_system.patterns.examples import failures
from ner_system.patterns.ruleset import RuleSet, load_rules

PATENT = """format = 1
[[rule]]
id = "patent.number"
label = "PATENT"
about = "专利号"
trigger = ["ZL"]
pattern = 'ZL[0-9]{12}\\.[0-9X]'
examples = [{ text = "专利ZL202010000000.1", match = "ZL202010000000.1" }]
"""


@pytest.fixture
def folder(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return tmp_path

    return write


def rule(pattern, more=""):
    return f"[[rule]]\nid = 'money.mine'\npattern = '{pattern}'\n{more}\n"


def test_every_shipped_rule_has_examples_and_passes_them(rules):
    for each in rules.rules:
        assert each.about and each.examples and each.counter_examples, each.id
        assert list(failures(rules, each)) == [], each.id


def test_the_shipped_rules_pass_the_checks_on_analysts_rules(rules):
    """An audit replays them that way, once a later release has changed them."""
    edited = RuleSet({name: text + "\n" for name, text in rules.sources.items()})
    assert not any(each.shipped for each in edited.rules)
    assert [each.version for each in edited.rules] == [each.version for each in rules.rules]
    assert [problem for each in edited.rules for problem in failures(edited, each)] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_rule_is_added_however_its_file_was_saved(find, rules, folder, encoding):
    mine = load_rules(folder(PATENT.replace("\n", "\r\n"), encoding))
    [entity] = find("专利ZL202010000000.1。", mine)
    assert (entity.label, entity.value, entity.rule) == ("PATENT", "ZL202010000000.1", "patent.number")
    assert mine.rules[0].about == "专利号"
    assert mine.version != rules.version


def test_a_rule_with_a_shipped_id_takes_its_place(find, folder):
    mine = load_rules(
        folder("[[rule]]\nid = 'percent.points'\npattern = '{number}个点'\nvalue = 'percentage_points'")
    )
    assert [entity.value for entity in find("上升3个点，下降2个百分点", mine)] == ["3 pp"]


def test_a_rule_is_disabled(find, folder):
    assert find("回函至ir@example.com", load_rules(folder("disable = ['email.address']"))) == []


def test_a_fragment_is_extended(find, folder):
    mine = load_rules(folder("[fragments]\nunit = '{unit}|標方'"))
    assert [entity.value for entity in find("供气3万标方，5吨", mine)] == ["30000 标方", "5 吨"]


def test_full_width_brackets_in_a_pattern_are_literal(find, folder):
    [entity] = find("见（甲）", load_rules(folder(rule("（甲）"))))
    assert entity.text == "（甲）"


def test_a_rule_looks_under_a_header(find, folder):
    mine = load_rules(folder(rule("[0-9]{4}", "label = 'ACCOUNT'\nunder = '尾号'")))
    [entity] = find("银行|尾号|编号\n甲|1234|5678", mine)
    assert (entity.text, entity.label) == ("1234", "ACCOUNT")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (rule("([0-9]+"), "rule money.mine: not a valid pattern"),
        (rule(r"(\d+,?)+元"), "rule money.mine: pattern runs away"),
        (rule("元", r"preceded_by = '(\d+,?)+号'"), "rule money.mine: preceded_by runs away"),
        (rule("a{1000000}"), "rule money.mine: pattern repeats"),
        (rule("(a{900}){900}"), "rule money.mine: pattern repeats"),
        (rule("元?"), "rule money.mine: pattern matches the empty text"),
        (rule("{figur}元"), "rule money.mine: no fragment {figur}"),
        (rule("元", "value = 'cash'"), "rule money.mine: value 'cash' is unknown"),
        (rule("元", "triger = ['元']"), "rule money.mine: unknown key 'triger'"),
        (rule("元", "trigger = '元'"), "rule money.mine: trigger should be a list"),
        (rule("元", "label = 'MONY'"), "too like MONEY"),
        (rule("元", "label = '金额'"), "Write a new label in A-Z"),
        (rule("1", "label = 'DATE'\nvalue = 'table_unit'"), "is for MONEY, PERCENT, QUANTITY"),
        (rule("元") * 2, "has this id already"),
        ("[[rule]]\nid = 'money.mine'", "rule money.mine: pattern is missing"),
        ("[rule]\nid = 'a'", "double brackets"),
        ('[[rule]]\npattern = "\\d"', "single quotes"),
        ("", "the file is empty"),
        ("format = 2", "this version reads format = 1"),
        ("disable = ['money.none']", "no rule 'money.none' to disable"),
        ("[fragments]\na = '{b}'\nb = '{a}'", "holds itself"),
    ],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(folder, text, words):
    with pytest.raises(RuleError, match=r"mine\.toml") as caught:
        load_rules(folder(text))
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "pattern",
    [
        r"(\d+)+元",
        r"(?:\d+|[一二]+)+元",
        r"(\p{Han}+、?)+有限公司",
        r"(\w+\s?)*号",
        r"金额(?:1|11)+元",
        r"编号(\d{1,3},?){1,20}号",
        r"(?:\d+,?){1,5}元",
        r"甲(?=(\d+,?)+元)",
    ],
)
def test_a_pattern_that_runs_away_is_refused_on_any_machine(folder, monkeypatch, pattern):
    monkeypatch.setattr(guard, "time", None)
    with pytest.raises(RuleError, match="runs away"):
        load_rules(folder(rule(pattern)))


@pytest.mark.parametrize(
    "pattern",
    [
        r"\d+(,\d+)*元",
        r"(\d+\.)+\d+",
        r"(\d+,?)+",
        r"(\d{1,3},?)+元",
        r"金额(\d+,?)+元",
        r"(?<!\d)(\d+,?)+元",
        r"(?:\d++,?)+元",
        r"(?>(\d+,?)+)元",
        r"(?:\d+(?!\d),?)+元",
        r"(?:\d|\w)+元",
        r"(?:{figure}、?)+元",
        r"\d+,?\d*\.?\d*元",
        r"(?i)(?P<mark>[a-z]+)-(?P=mark)(?:\p{Han}{2,4}、)+",
    ],
)
def test_a_pattern_that_only_looks_risky_loads_on_any_machine(folder, monkeypatch, pattern):
    monkeypatch.setattr(guard, "time", None)
    assert load_rules(folder(rule(pattern))).rules[0].id == "money.mine"


def test_a_folder_without_rules_is_refused(tmp_path):
    with pytest.raises(RuleError, match="no rule files"):
        load_rules(tmp_path)


def test_a_timeout_fails_the_document_and_not_the_others(cli, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(guard, "BASE_SECONDS", 0.05)
    monkeypatch.setattr(guard, "runaway_text", lambda pattern: None)
    slow, plain = tmp_path / "slow.txt", tmp_path / "plain.txt"
    slow.write_text("1" * 5000 + "。元", "utf-8")
    plain.write_text("增长5%", "utf-8")
    result = cli("extract", slow, plain, "--format", "jsonl", "--rules", folder(rule(r"(\d+,?)+元")))
    assert result.exit_code == 1
    assert "slow.txt" in result.stderr and "rule money.mine: timed out" in result.stderr
    assert json.loads(result.stdout)["entities"][0]["value"] == "5%"


def test_rules_list_shows_the_analysts_rule_first(cli, folder):
    first = cli("rules", "list", "--rules", folder(PATENT)).stdout.splitlines()[0].split()
    assert first[:2] + first[3:] == ["patent.number", "PATENT", "custom/mine.toml", "专利号"]


def test_rules_test_names_the_example_that_fails(cli, folder):
    assert cli("rules", "test", "--rules", folder(PATENT)).exit_code == 0
    result = cli("rules", "test", "--rules", folder(PATENT + 'counter_examples = ["ZL202010000000.X"]'))
    assert result.exit_code == 1
    assert "rule patent.number: in the counter-example" in result.stdout


def test_a_result_does_not_depend_on_the_documents_before(find, rules):
    """Patterns are compiled when a document first needs them."""
    examples = [example.text for each in rules.rules if not each.in_table for example in each.examples]
    fresh = load_rules()
    assert find("没有数字", fresh) == []
    assert [find(text, fresh) for text in examples] == [find(text) for text in examples]
