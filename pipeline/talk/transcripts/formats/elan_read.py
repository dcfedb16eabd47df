"""An ELAN file's XML as tiers and annotations."""

import json
import re
from pathlib import Path

from lxml import etree

from pipeline.base.errors import Fault, refuse, warn
from pipeline.base.text.faults import quoted
from pipeline.base.text.limits import MAX_LINES
from pipeline.base.text.text import tidy
from pipeline.talk.transcripts.formats.source import source_text
from pipeline.talk.transcripts.formats.tiers import Annotation, SortTimes, Tier, read_tiers
from pipeline.talk.transcripts.types import Line

# A header property: {annotation ID: [its start, the time to sort it by]}. It keeps the order of a
# transcript whose clock steps back, which tiers alone cannot.
ORDER_PROPERTY = "whom:order"
_PARSER = etree.XMLParser(encoding="utf-8", remove_comments=True)
_SAVE_AGAIN = "Open the file in ELAN and save it again."


def read(path: Path) -> list[Line]:
    root = _parse_xml(path)
    if root.tag != "ANNOTATION_DOCUMENT":
        raise refuse(path, "this XML is not an ELAN file", _SAVE_AGAIN)

    fractions = []

    def milliseconds(element: etree._Element, key: str) -> int:
        value = element.get(key, "0").strip()
        if not (number := re.fullmatch(r"-?\d{1,15}(\.\d*)?", value)):
            raise refuse(path, f"{key} is {quoted(value)}", _SAVE_AGAIN, element.sourceline)
        if number[1]:
            fractions.append(element.sourceline)
        return round(float(value))

    header = root.find("HEADER")
    if header is not None and header.get("TIME_UNITS", "milliseconds") != "milliseconds":
        raise refuse(path, "its times are not in milliseconds", _SAVE_AGAIN, header.sourceline)
    # ELAN's clock starts this far into the media. The video is what the poses come from.
    media = root.findall("HEADER/MEDIA_DESCRIPTOR")
    media.sort(key=lambda each: not each.get("MIME_TYPE", "").startswith("video"))
    origin = milliseconds(media[0], "TIME_ORIGIN") if media else 0
    slots = {
        slot.get("TIME_SLOT_ID"): (
            milliseconds(slot, "TIME_VALUE") + origin if "TIME_VALUE" in slot.attrib else None
        )
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
    }
    if fractions:
        cause = f"{len(fractions)} time(s) have a fraction of a millisecond, first here"
        warn(Fault(path, cause, "They are rounded; ELAN itself needs whole ones.", fractions[0]))
    with_vocabulary = {
        kind.get("LINGUISTIC_TYPE_ID")
        for kind in root.iterfind("LINGUISTIC_TYPE[@CONTROLLED_VOCABULARY_REF]")
    }
    tiers = [
        Tier(
            id=tier.get("TIER_ID", ""),
            line=tier.sourceline,
            kind=tier.get("LINGUISTIC_TYPE_REF", ""),
            participant=tidy(tier.get("PARTICIPANT", "")),
            parent=tier.get("PARENT_REF") or None,
            has_vocabulary=tier.get("LINGUISTIC_TYPE_REF") in with_vocabulary,
            annotations=[
                Annotation(
                    id=each.get("ANNOTATION_ID", ""),
                    line=each.sourceline,
                    value=tidy(each.findtext("ANNOTATION_VALUE", "")),
                    start=slots.get(each.get("TIME_SLOT_REF1", "")),
                    end=slots.get(each.get("TIME_SLOT_REF2", "")),
                    refers_to=each.get("ANNOTATION_REF"),
                )
                for each in tier.iterfind("ANNOTATION/*")
            ],
        )
        for tier in root.iterfind("TIER")
    ]
    return read_tiers(path, tiers, _sort_times(root, origin, path))


def _parse_xml(path: Path) -> etree._Element:
    text = source_text(path)
    if (doctype := text.find("<!DOCTYPE")) >= 0:
        cause = "it has a DOCTYPE, which can define entities; whom does not expand them"
        raise refuse(path, cause, "Remove the DOCTYPE.", text.count("\n", 0, doctype) + 1)
    if text.count("<") - text.count("</") > MAX_LINES:
        raise refuse(path, f"it is over the limit of {MAX_LINES:,} elements", "Cut it into parts.")
    try:
        # The text is decoded already, so the encoding that it declares no longer applies.
        return etree.fromstring(re.sub(r"<\?xml [^<>\n]*\?>", "", text, count=1).encode(), _PARSER)
    except etree.XMLSyntaxError as error:
        cause = f"this is not valid XML ({error.msg.partition(', line ')[0]})"
        raise refuse(path, cause, _SAVE_AGAIN, error.lineno) from None


def _sort_times(root: etree._Element, origin: int, path: Path) -> SortTimes:
    stored = root.findtext(f"HEADER/PROPERTY[@NAME='{ORDER_PROPERTY}']") or "{}"
    try:
        return {
            (key, int(start) + origin): int(time) + origin
            for key, (start, time) in json.loads(stored).items()
        }
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        raise refuse(path, f"the property {ORDER_PROPERTY} is damaged", "Remove it.") from None
