import pytest

from ner_system.facts.finding import find_facts


def html(*parts):
    """A string is a paragraph, and a list is a table of rows such as "项目|2024年"."""
    out = []
    for part in parts:
        if isinstance(part, str):
            out.append(f"<p>{part}</p>")
        else:
            rows = ("".join(f"<td>{cell}</td>" for cell in row.split("|")) for row in part)
            out.append("<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>")
    return "<html><body>" + "\n".join(out) + "</body></html>"


@pytest.fixture
def report(tmp_path):
    def write(*parts, name="report.html"):
        path = tmp_path / name
        path.write_text(html(*parts), "utf-8")
        return path

    return write


@pytest.fixture
def facts(pipeline, report):
    def find(*parts):
        extraction = pipeline.extract_file(report(*parts))
        found = find_facts(extraction)
        for fact in found.facts:
            assert all(extraction.text[quote.start : quote.end] == quote.text for quote in fact.evidence)
        return found

    return find
