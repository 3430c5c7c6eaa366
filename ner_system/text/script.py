"""Tells Traditional text from Simplified, by characters that finance text often holds."""

import re

_TRADITIONAL = re.compile("[幣萬億與為會報營發實業國資產東務]")
_SIMPLIFIED = re.compile("[币万亿与为会报营发实业国资产东务]")
_SAMPLE = 4000  # characters


def is_traditional(text: str) -> bool:
    found = len(_TRADITIONAL.findall(text, 0, _SAMPLE))
    return found > 0 and found > len(_SIMPLIFIED.findall(text, 0, _SAMPLE))
