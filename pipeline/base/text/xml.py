"""XML with line numbers, and with no entities to expand or fetch."""

from pathlib import Path
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from pipeline.base.errors import refuse
from pipeline.base.text.limits import MAX_LINES
from pipeline.base.text.text import read_text


def read_xml(path: Path) -> tuple[Element, dict[Element, int]]:
    """The root, and the line on which each element starts."""
    text = read_text(path)
    blank_lines = text.count("\n", 0, len(text) - len(text.lstrip()))
    parser, builder = expat.ParserCreate(), TreeBuilder()
    lines: dict[Element, int] = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        lines[builder.start(tag, attributes)] = parser.CurrentLineNumber + blank_lines
        if len(lines) > MAX_LINES:
            raise refuse(
                path, f"it is over the limit of {MAX_LINES:,} elements", "Cut it in parts."
            )

    def doctype(*_: object) -> NoReturn:
        cause = "it has a DOCTYPE, which can define entities; whom does not expand them"
        raise refuse(path, cause, "Remove the DOCTYPE.", parser.CurrentLineNumber + blank_lines)

    parser.StartDoctypeDeclHandler = doctype
    parser.StartElementHandler = start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        cause = f"this is not valid XML ({expat.ErrorString(error.code)})"
        raise refuse(path, cause, "Save it again.", error.lineno + blank_lines) from None
    return builder.close(), lines
