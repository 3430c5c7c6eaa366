"""Reads a stock code as people type it, and tells its exchange."""

import re
import unicodedata

_CODE = re.compile(r"(?:(SH|SZ|BJ|HK)[.:]?)?([0-9]{1,6})(?:\.0+)?(?:\.?(SH|SS|SZ|BJ|HK|XSHG|XSHE))?")
_TICKER = re.compile(r"[A-Z]{1,5}(?:\.[A-Z]{1,2})?")
_PLACEHOLDER = re.compile(
    r"\(?(?:0+(?:\.0+)?|[-—–/\\?.*X]+|NONE|NULL|NIL|NAN|#?N[/.]?A\.?|TB[ADC]|UNKNOWN|PRIVATE|PENDING"
    r"|(?:UN|NOT |NON-?|DE)LISTED|(?:PRE-?)?IPO中?|(?:尚?未|非|拟|擬|待|没有?|不)(?:上市|挂牌|掛牌)\w{0,2}"
    r"|已?退市|(?:暂|暫)?[无無](?:代码|代碼)?|没有|不[适適]用|不详|未知|待[定补查]充?|空|否)\)?"
)
_HONG_KONG = re.compile("HK|HONG KONG|港|[联聯]交")
# The numbers that the mainland's exchanges give to shares.
_MAINLAND_SHARE = re.compile(r"(?:00[0-4]|20[01]|30\d|60\d|68[89]|900|920|4[0-3]\d|8[1-9]\d)\d{3}")
_B_SHARES = ("20", "900")
_HONG_KONG_DIGITS, _MAINLAND_DIGITS = 5, 6


def is_placeholder(text: str) -> bool:
    """Whether a cell says that there is no code: 0, NONE, 未上市."""
    return bool(_PLACEHOLDER.fullmatch(_plain(text)))


def parse_codes(text: str, market: str | None = None) -> str | None:
    """The codes joined by |, without market suffixes and with the zeros that a spreadsheet took.

    None if something in the text is no code.
    """
    text = re.sub(r"(?<=\d) (?=(?:SH|SZ|BJ|HK)\b)", ".", _plain(text))
    if re.fullmatch(r"[1-9]\d{0,2}[, ']\d{3}(\.0+)?", text):
        text = re.sub("[, ']", "", text)
    codes = []
    for code in re.findall(r"[^|,;、/\s]+", text):
        if match := _CODE.fullmatch(code):
            digits = match[2]
            # A spreadsheet takes all of a code's zeros, so 0700 was never 000700.
            by_form = len(digits) < _MAINLAND_DIGITS and (
                digits[0] == "0" or len(digits) == _HONG_KONG_DIGITS
            )
            suffix = match[1] or match[3]
            hong_kong = suffix == "HK" if suffix else by_form or _HONG_KONG.search((market or "").upper())
            codes.append(digits.zfill(_HONG_KONG_DIGITS if hong_kong else _MAINLAND_DIGITS))
        elif _TICKER.fullmatch(code):
            codes.append(code)
        else:
            return None
    return "|".join(dict.fromkeys(codes))


def is_mainland_share(code: str) -> bool:
    return bool(_MAINLAND_SHARE.fullmatch(code))


def market_of(codes: str | None) -> str | None:
    """The exchange that the first code's number belongs to."""
    code = (codes or "").partition("|")[0]
    if not code.isdigit():
        return None
    if len(code) == _HONG_KONG_DIGITS:
        return "HKEX"
    return "BSE" if code.startswith(("4", "8", "92")) else "SSE" if code[0] in "569" else "SZSE"


def same_shares(one: str | None, other: str | None) -> bool:
    """A company's B or H shares have a code of their own, which does not replace that of its A shares."""
    if not one or not other:
        return True
    return len(one) == len(other) and one.startswith(_B_SHARES) == other.startswith(_B_SHARES)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).upper().strip().strip("='\"")
