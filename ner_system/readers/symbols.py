"""The signs of the Symbol and Wingdings fonts, which files store under other characters' codes."""

_PRIVATE_USE = 0xF000  # Word and PDF writers add this to a symbol font's codes

_FONTS = {
    # Adobe's Symbol encoding. Its minus is written as a hyphen, which every rule reads.
    "symbol": {
        **{ord(same): same for same in " !#%&()+,-./0123456789:;<=>?[]_{|}"},
        **dict(zip(b"abcdefghiklmnopqrstuwxyz", "αβχδεφγηικλμνοπθρστυωξψζ", strict=True)),
        **dict(zip(b"*DFPSW~\xa0\xa2\xa3\xa5\xac\xad\xae\xaf", "*ΔΦΠΣΩ~€′≤∞←↑→↓", strict=True)),
        **dict(zip(b"\xb0\xb1\xb2\xb3\xb4\xb7\xb8\xb9\xbb\xbe\xd2\xd6\xd7", "°±″≥×●÷≠≈—®√·", strict=True)),
    },
    # Boxes, ticks and bullets, as the signs that filings type for them: √适用 □不适用.
    "wingdings": dict(zip(b"lnoqu\x9f\xa7\xa8\xfb\xfc\xfe", "●■□□◆●■□×√√", strict=True)),
    "wingdings 2": dict(zip(b"OPR\x97\xa3", "×√√●□", strict=True)),
}
_TABLES = {
    font: signs | {code + _PRIVATE_USE: sign for code, sign in signs.items()}
    for font, signs in _FONTS.items()
}
_PRIVATE_TABLES = {
    font: {code: sign for code, sign in table.items() if code > _PRIVATE_USE}
    for font, table in _TABLES.items()
}


def symbol_font(name: str) -> str | None:
    """Which symbol font a name such as `ABCDEF+SymbolMT` or `'Wingdings 2', serif` means, if any."""
    first = name.rpartition("+")[2].partition(",")[0].strip("'\" ").lower()
    first = first.removesuffix("mt").removesuffix("-regular").replace("s2", "s 2")
    return first if first in _FONTS else None


def read_symbols(text: str, font: str) -> str:
    """Text that is set in one of the symbol fonts."""
    return text.translate(_TABLES[font])


def read_private_symbols(text: str, font: str | None) -> str:
    """Only the private-use codes. With no font known, U+F02D is still Symbol's minus."""
    return text.translate(_PRIVATE_TABLES[font]) if font else text.replace("\uf02d", "-")
