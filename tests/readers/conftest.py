import zlib

import pytest

from ner_system.readers import read_bytes
from ner_system.text.folding import fold


class Pdf:
    """Writes a PDF by hand. Places are in points from the top left; Chinese is one size wide, ASCII half."""

    def __init__(self):
        self.pages = []
        self.trailer = ""

    def page(self):
        self.pages.append([])
        return self

    def text(self, left, top, text, size=10, turn="1 0 0 1"):
        codes = text.encode("utf-16-be").hex()
        self.pages[-1].append(f"BT /F {size} Tf {turn} {left} {842 - top - size} Tm <{codes}> Tj ET")
        return self

    def raw(self, operators):
        self.pages[-1].append(operators)
        return self

    def fill(self, left, top, width, height, state):
        return self.raw(f"q {state} {left} {842 - top - height} {width} {height} re f Q")

    def rule(self, left, top, right, bottom):
        return self.raw(f"0.5 w {left} {842 - top} m {right} {842 - bottom} l S")

    def lines(self, top, *lines, left=100):
        for index, line in enumerate(lines):
            self.text(left, top + 18 * index, line)
        return self

    def row(self, top, label, *figures, rights=(380, 480)):
        """A line of a table without rules: its label set left, and the rest right."""
        if label:
            self.text(100, top, label)
        for right, figure in zip(rights, figures, strict=False):
            self.text(right - sum(5 if each.isascii() else 10 for each in figure), top, figure)
        return self

    def cell(self, left, top, width, height, text=""):
        self.pages[-1].append(f"0.5 w {left} {842 - top - height} {width} {height} re S")
        for index, line in enumerate(text.splitlines()):
            self.text(left + 5, top + 3 + 13 * index, line)
        return self

    def grid(self, top, widths, *rows):
        for row in rows:
            height = 7 + 13 * max(text.count("\n") + 1 for text in row)
            for index, text in enumerate(row):
                self.cell(100 + sum(widths[:index]), top, widths[index], height, text)
            top += height
        return self

    def picture(self, width=1, height=1, grey=b"\xf0"):
        image = f"BI /W {width} /H {height} /CS /G /BPC 8 /F /AHx ID {grey.hex()}> EI"
        self.pages[-1].append(f"q 595 0 0 842 0 0 cm {image} Q")
        return self

    def __bytes__(self):
        kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(self.pages)))
        font = (
            "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts["
            "<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/DW 1000/W[1 95 500]"
            "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>"
            "/FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6/Ascent 860/Descent -140"
            "/FontBBox[0 -140 1000 860]/ItalicAngle 0/StemV 80>>>>]>>"
        )
        unmapped = font.replace("UniGB-UCS2-H", "Identity-H").replace("GB1", "Identity")
        on, off = (f"{4 + 2 * len(self.pages) + at} 0 R" for at in range(2))
        layers = f"/OCProperties<</OCGs[{on} {off}]/D<</OFF[{off}]>>>>" if "/OC" in str(self.pages) else ""
        resources = (
            f"/Font<</F 3 0 R/Unmapped{unmapped}>>/Properties<</On {on}/Off {off}>>"
            "/ExtGState<</Clear<</ca 0/CA 0>>/Faint<</ca 0.25>>>>"
        )
        objects = [
            f"<</Type/Catalog/Pages 2 0 R{layers}>>",
            f"<</Type/Pages/Kids[{kids}]/Count {len(self.pages)}>>",
            font,
        ]
        for page in self.pages:
            content = zlib.compress("\n".join(page).encode()).decode("latin-1")
            objects += [
                f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<<{resources}>>"
                f"/Contents {len(objects) + 2} 0 R>>",
                f"<</Length {len(content)}/Filter/FlateDecode>>\nstream\n{content}\nendstream",
            ]
        objects += ["<</Type/OCG/Name(On)>>", "<</Type/OCG/Name(Off)>>"]
        body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
        for number, each in enumerate(objects, 1):
            table += f"{len(body):010} 00000 n \n"
            body += f"{number} 0 obj\n{each}\nendobj\n"
        end = (
            f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{self.trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
        )
        return (body + table + end).encode("latin-1")


class Read:
    """A file's one document, in the forms that tests compare."""

    def __init__(self, content, name="file", **options):
        data = content.encode() if isinstance(content, str) else bytes(content)
        [self.document] = read_bytes(data, name, **options)
        self.text, self.blocks = self.document.text, self.document.blocks
        self.warnings = [(warning.code, warning.page) for warning in self.document.warnings]

    @property
    def units(self):
        """The stretches that an entity may lie in, as matching sees them: folded, with wraps joined."""
        return fold(self.document).text.split("\n")

    @property
    def tables(self):
        """For each table, the texts of its cells by row and column. A `|` parts the items of one cell."""
        tables = {}
        for block in self.blocks:
            if block.kind == "cell":
                cells, place = tables.setdefault(block.table, {}), (block.row, block.column)
                text = self.text[block.start : block.end].replace("\n", "")
                cells[place] = cells[place] + "|" * (not block.continues) + text if place in cells else text
        return list(tables.values())

    @property
    def rows(self):
        [cells] = self.tables
        height, width = (max(side) + 1 for side in zip(*cells, strict=True))
        return [[cells.get((row, column), "") for column in range(width)] for row in range(height)]

    @property
    def spans(self):
        return {
            self.text[block.start : block.end]: (block.row_span, block.column_span)
            for block in self.blocks
            if block.row_span * block.column_span > 1
        }


@pytest.fixture
def pdf():
    return Pdf()


@pytest.fixture
def read():
    return Read


@pytest.fixture
def refusal():
    """The code and the message with which a file is refused."""
    from ner_system.errors import InputError

    def attempt(*arguments, **options):
        with pytest.raises(InputError) as raised:
            Read(*arguments, **options)
        return raised.value.code, str(raised.value)

    return attempt
