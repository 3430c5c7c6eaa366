"""Look-ups in Word's XML. Namespaces are ignored, since the strict and the usual format differ in them."""

from collections.abc import Iterator

from lxml.etree import _Element as Element

# Tracked deletions, the second copy of a drawing, properties, and text boxes, which are read on their own.
_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "rt", "txbxContent"}
_OFF = ("0", "false", "off")


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def find(element: Element, *names: str) -> Iterator[Element]:
    """The nearest descendants with these names, through wrappers such as content controls."""
    for child in element:
        name = local_name(child)
        if name in names:
            yield child
        elif name not in _SKIPPED:
            yield from find(child, *names)


def value_of(element: Element, group: str, name: str) -> str | None:
    """A property's value: "" if it has none, None if it is absent."""
    found = element.find(f"{{*}}{group}/{{*}}{name}")
    return None if found is None else attribute(found, "val")


def is_on(value: str | None) -> bool:
    return value is not None and value not in _OFF
