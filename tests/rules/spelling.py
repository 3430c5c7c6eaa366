"""Writes numbers out in Chinese numerals."""

PLAIN, CAPITAL = ("零一二三四五六七八九", "十百千"), ("零壹贰叁肆伍陆柒捌玖", "拾佰仟")


def spell(number, script):
    """A whole number as a cheque writes it."""
    digits, places = script
    for size, place in ((10**8, "亿"), (10**4, "万"), (1000, places[2]), (100, places[1]), (10, places[0])):
        if number >= size:
            times, rest = divmod(number, size)
            tail = "零" * (rest < size // 10) + spell(rest, script) if rest else ""
            return spell(times, script) + place + tail
    return digits[number]
