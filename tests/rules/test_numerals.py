from datetime import date
from decimal import Decimal, localcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner_system.text.numerals import parse_amount, parse_number
from tests.rules.spelling import CAPITAL, PLAIN, spell

WHOLE = st.integers(1, 10**15) | st.builds(lambda a, b, c: a * 10**b + c, *[st.integers(1, 12)] * 3)


@given(WHOLE, st.sampled_from([PLAIN, CAPITAL]))
def test_a_spelled_number_reads_back(number, script):
    assert parse_number(spell(number, script)) == number


@given(WHOLE, st.integers(0, 9), st.integers(0, 9))
def test_an_amount_in_capitals_is_exact(find, yuan, jiao, fen):
    digits = CAPITAL[0]
    change = (f"{digits[jiao]}角" if jiao else "零" * bool(fen)) + (f"{digits[fen]}分" if fen else "整")
    text = f"人民币{spell(yuan, CAPITAL)}元{change}"
    [entity] = find(f"价款为{text}。")
    assert entity.text == text
    assert Decimal(entity.attributes["amount"]) == Decimal(f"{yuan}.{jiao}{fen}")


@given(
    st.decimals(-(10**13), 10**13, places=4).filter(bool),
    st.sampled_from([("", 0), ("千", 3), ("万", 4), ("百万", 6), ("亿", 8), ("万亿", 12)]),
    st.sampled_from(["f", ",f"]),
)
def test_a_figure_with_a_scale_is_exact(find, number, scale, style):
    text = f"{number:{style}}{scale[0]}元"
    [entity] = find(f"净利润为{text}。")
    amount = entity.attributes["amount"]
    assert entity.text == text
    assert Decimal(amount) == number.scaleb(scale[1])
    assert "E" not in amount and not ("." in amount and amount.endswith("0"))


@given(st.dates(date(1950, 1, 1), date(2099, 12, 31)))
def test_every_spelling_of_a_day_gives_that_day(find, day):
    year = "".join("〇一二三四五六七八九"[int(digit)] for digit in str(day.year))
    month, number = (spell(part, PLAIN).replace("一十", "十") for part in (day.month, day.day))
    for text in (f"{day.year} 年 {day.month} 月 {day.day} 日", f"{year}年{month}月{number}日", str(day)):
        assert [(each.text, each.value) for each in find(f"于{text}召开")] == [(text, str(day))]


@given(st.text("0123456789,.-~至 一二两十百千万亿零点壹拾余多几数元角分%年月日个半()负/时:\n|", max_size=40))
def test_any_jumble_of_numerals_is_safe(find, text):
    entities = find(text)
    assert all(entity.text and entity.text == entity.text.strip() for entity in entities)
    for entity in entities:
        assert Decimal(entity.attributes.get("amount", 0)).is_finite()


@pytest.mark.parametrize("text", ["", "1,23", "1.2.3", "万万万", "二〇二四", "1" * 65])
def test_an_ill_formed_numeral_has_no_value(text):
    assert parse_number(text) is None


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [("8-10万", 80_000, 100_000), ("5000-1万", 5000, 10_000), ("三四十", 30, 40), ("一万五", 15_000, None)],
)
def test_ranges_share_their_scale(text, low, high):
    assert parse_amount(text)[:2] == (low, high)


def test_a_callers_decimal_precision_changes_nothing(find):
    with localcontext(prec=3):
        assert find("计987,654.321万元")[0].value == "9876543210 CNY"


@pytest.mark.parametrize("unit", ["1", "1,", "一", "万"])
def test_an_endless_numeral_is_no_amount(find, unit):
    assert [entity.value for entity in find(unit * 100_000 + "元") if len(entity.text) > 3] == []
