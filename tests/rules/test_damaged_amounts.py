"""Random amounts in every spelling come back right. Damaged, they come back right or with no value."""

from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from ner_system.text.figures import whole_figure
from tests.rules.spelling import CAPITAL, PLAIN, spell

SCALES = {"": 0, "千": 3, "仟": 3, "万": 4, "萬": 4, "百萬": 6, "亿": 8, "億": 8}
LATIN_SCALES = {"": 0, "k": 3, "m": 6, " million": 6, "bn": 9, " billion": 9}
# The words before and after the numeral.
IN_WORDS = {
    ("", "元"): "CNY",
    ("人民币", "元"): "CNY",
    ("", "元人民币"): "CNY",
    ("", "美元"): "USD",
    ("港幣", "元"): "HKD",
    ("", "元港币"): "HKD",
    ("日币", "元"): "JPY",
    ("新台幣", "元"): "TWD",
    ("", "元新加坡币"): "SGD",
    ("", "欧元"): "EUR",
}
IN_SIGNS = {"HK$": "HKD", "US$": "USD", "USD ": "USD", "RMB": "CNY", "€": "EUR", "￥": "CNY"}
FULL_WIDTH = str.maketrans("0123456789.", "０１２３４５６７８９．")
SENTENCES = ["本次合同金额为{}。", "公司已支付{}，余款另议。", "经审计，净利润{}，同比持平。", "中标价：{}"]
# The line before is long, so that a break inside the amount doesn't look like a wrap at the margin.
OPENING = "公司于近日收到招标人发来的通知书，确定公司为该项目的中标单位，双方将尽快签订正式合同。\n"

FIGURES = st.builds(
    lambda digits, places: Decimal(digits).scaleb(-places),
    st.integers(1, 10).flatmap(lambda length: st.integers(10 ** (length - 1), 10**length - 1)),
    st.integers(0, 2),
)


@st.composite
def amounts(draw):
    """The text of an amount, and its value."""
    form = draw(st.sampled_from(["figures", "figures", "signs", "words", "capitals", "mixed"]))
    (before, after), currency = draw(st.sampled_from(list(IN_WORDS.items())))
    number = draw(FIGURES)
    if form in ("figures", "signs"):
        numeral = format(number, draw(st.sampled_from(["f", ",f"])))
        scale, power = draw(st.sampled_from(list((SCALES if form == "figures" else LATIN_SCALES).items())))
        if form == "signs":
            (before, currency), after = draw(st.sampled_from(list(IN_SIGNS.items()))), ""
        elif draw(st.integers(0, 4)) == 0:
            numeral = numeral.translate(FULL_WIDTH)
        sign = draw(st.sampled_from(["", "", "-"]))
        return f"{sign}{before}{numeral}{scale}{after}", Decimal(f"{sign}{number}").scaleb(power), currency
    whole = int(number) + 11
    if form == "mixed":
        high, low = whole % 900 + 1, whole % 9000 + 1000
        return f"{before}{high}亿{low}万{after}", Decimal(high * 10**8 + low * 10**4), currency
    script = CAPITAL if form == "capitals" else PLAIN
    jiao, fen = draw(st.integers(0, 9)), draw(st.integers(1, 9))
    if after == "元" and draw(st.booleans()):
        change = f"{script[0][jiao]}角{script[0][fen]}分"
        return f"{before}{spell(whole, script)}元{change}", Decimal(f"{whole}.{jiao}{fen}"), currency
    return f"{before}{spell(whole, script)}{after}", Decimal(whole), currency


def values(entities):
    found = (each.value.split() for each in entities if each.label == "MONEY" and each.value)
    return [(Decimal(amount), currency) for amount, currency in found]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(amounts(), st.sampled_from(SENTENCES))
def test_every_spelling_reads_back(find, amount, sentence):
    text, number, currency = amount
    assert values(find(sentence.format(text))) == [(number, currency)]


@settings(max_examples=1000, derandomize=True, deadline=None)
@given(amounts(), st.sampled_from(SENTENCES), st.sampled_from([" ", "\n", "¹", "①", "[注1]"]), st.data())
def test_a_space_a_wrap_or_a_footnote_mark_never_gives_a_wrong_value(find, amount, sentence, damage, data):
    text, number, currency = amount
    at = data.draw(st.integers(1, len(text) - 1))
    damaged = OPENING + sentence.format(text[:at] + damage + text[at:])
    assert values(find(damaged)) in ([], [(number, currency)]), damaged[len(OPENING) :]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from(["76,022,687.75", "1,204.50", "2018/3/26", "2021-11-25", "110101190001010014"]),
    st.decimals(1, 10**7, places=2),
    st.sampled_from(["f", ",f"]),
    st.sampled_from(["元", "万元", "股", "%"]),
)
def test_a_glued_neighbour_never_gives_a_wrong_value(find, neighbour, number, style, unit):
    found = find(f"合计{neighbour}{number:{style}}{unit}")
    amounts = [Decimal(each.attributes["amount"]) for each in found if "amount" in each.attributes]
    assert amounts in ([], [number.scaleb(4 * (unit == "万元"))])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(FIGURES, st.sampled_from(["{}", "-{}", "({})"]), st.sampled_from([" ", "\n", "¹"]), st.data())
def test_a_damaged_cell_is_right_or_has_no_value(number, form, damage, data):
    text = form.format(f"{number:,f}")
    expected = f"{'-' * (form != '{}')}{number:f}"
    assert whole_figure(text) == expected
    at = data.draw(st.integers(0, len(text)))
    assert whole_figure(text[:at] + damage + text[at:]) in (None, expected)
