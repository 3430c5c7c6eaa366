"""Whether two names may be one company's. All names here are folded."""

import re

# What an exchange adds to a stock name, and what a reader leaves out of it.
_MARKS = re.compile(r"^(?:S?\*?ST|XD|XR|DR|[NCGS](?=[^\0-\x7f]))|(?:(?<=[^\0-\x7f])[ABH]股?|-[UWDSBR]+|退)$")
_GROUP = re.compile(r"(?<=..)(?:股份|集团|控股)$")
_LEGAL_FORM = re.compile(r"(?:有限|责任|股份)公司$|(?i:\b(?:limited|ltd|inc|corporation)\.?)$")
_SHORTEST = 2


def is_legal_name(name: str) -> bool:
    return bool(_LEGAL_FORM.search(name))


def is_nickname(name: str, stock_name: str) -> bool:
    """招行 for 招商银行, 万科 for 万科A, and 砚山股份 for ST砚山, which the exchange cut short."""
    core, other = _core(name), _core(stock_name)
    cut_short = "ST" in stock_name[:4] and len(other) >= _SHORTEST and core.startswith(other)
    return cut_short or _is_drawn_from(core, other)


def differ_in_marks(one: str, other: str) -> bool:
    """ST砚山 and *ST砚山."""
    return _MARKS.sub("", one) == _MARKS.sub("", other)


def shortens(name: str, full_name: str) -> bool:
    """中国石化 for 中国石油化工股份有限公司."""
    return _is_drawn_from(_core(name), _LEGAL_FORM.sub("", full_name))


def are_related(one: str, other: str) -> bool:
    return shortens(one, other) or shortens(other, one) or is_nickname(one, other) or is_nickname(other, one)


def _core(name: str) -> str:
    return _GROUP.sub("", _MARKS.sub("", name))


def _is_drawn_from(short: str, long: str) -> bool:
    """Whether the characters of `short` stand in `long` in the same order."""
    rest = iter(long.lower())
    return len(short) >= _SHORTEST and all(character in rest for character in short.lower())
