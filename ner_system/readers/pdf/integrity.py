"""Finds the damage that pdfium passes over in silence: it reads what it can of a broken page."""

import re
import zlib
from typing import NamedTuple

from ner_system.readers import limits

_DEFLATED = re.compile(rb"stream\r?\n(?=\x78[\x01\x5e\x9c\xda]|\x48\x89)")
_CHUNK = 1 << 14
_LAYER_OFF = re.compile(rb"/OFF(?:\s*\[\s*\d|\s+\d|(?<=State/OFF)|(?<=State /OFF))")


class Survey(NamedTuple):
    broken: bool  # a checksum is wrong
    layered: bool  # a layer is switched off
    tagged: bool  # some content is tagged as a watermark


def is_truncated(data: bytes) -> bool:
    return b"%%EOF" not in data[-(1 << 16) :].rstrip(b"\0")[-4096:]


def survey_streams(data: bytes) -> Survey:
    """Unpacks the pages and fonts to test their checksums, and refuses a file that unpacks to too much."""
    if b"/Encrypt" in data:
        return Survey(False, layered=b"/OCProperties" in data, tagged=True)
    layered, tagged = bool(_LAYER_OFF.search(data)), b"/Watermark" in data
    at, unpacked, broken = 0, 0, False
    while found := _DEFLATED.search(data, at):
        heading = data[max(found.start() - 1000, at) : found.start()].rpartition(b"obj")[2]
        at = found.end()
        if re.search(rb"/Image\b", heading) or b"/Flate" not in heading:
            continue
        end = data.find(b"endstream", at) % (len(data) + 1)  # the end of the file, if there is none
        inflater = zlib.decompressobj()
        try:
            for start in range(at, end, _CHUNK):
                piece = inflater.decompress(data[start : min(start + _CHUNK, end)])
                layered, tagged = layered or bool(_LAYER_OFF.search(piece)), tagged or b"/Watermark" in piece
                unpacked += len(piece)
                limits.check_bytes(unpacked, limits.MAX_FILE_BYTES, "too_large.unpacked")
        except zlib.error:
            broken = True
        broken |= not inflater.eof and bytes(64) in data[at:end]  # a download that left a hole
        at = end
    return Survey(broken, layered, tagged)
