"""The pages' templates, and the static files that they load."""

import hashlib
from pathlib import Path

import jinja2
from markupsafe import Markup

from ner_system.lexicon.entries import DICTIONARIES
from ner_system.resolver import REASONS
from ner_system.store.dictionaries.records import KINDS, MODES
from ner_system.version import VERSION
from ner_system.web.access import MAX_FILES
from ner_system.web.side_lists import figure
from ner_system.writers.highlighting import label_css, pieces

STATIC = {path.name: path.read_bytes() for path in sorted(Path(__file__).with_name("static").iterdir())}
STATIC["labels.css"] = label_css().encode()
_STAMP = hashlib.sha256(b"".join(STATIC.values())).hexdigest()[:10]


def moment(utc: str) -> Markup:
    """`times.js` rewrites it in the viewer's zone."""
    return Markup('<time datetime="{}">{} UTC</time>').format(utc, utc[:16].replace("T", " "))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("ner_system.web"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
    finalize=lambda value: "" if value is None else value,
)
TEMPLATES.filters.update(figure=figure, moment=moment)
TEMPLATES.globals.update(
    DICTIONARIES=DICTIONARIES, MODES=MODES, KINDS=KINDS, REASONS=REASONS, MAX_FILES=MAX_FILES, VERSION=VERSION
)
TEMPLATES.globals.update(pieces=pieces, static=lambda name: f"/static/{name}?v={_STAMP}")
