"""An ELAN file's tiers and annotations, before they are given a meaning."""

import json
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from pipeline.base.errors import refuse
from pipeline.base.text.faults import quoted
from pipeline.base.text.text import tidy
from pipeline.base.text.xml import read_xml

# A header property: {annotation ID: [its start, the time to sort it by]}. It keeps the order of a
# transcript whose clock steps back, which tiers alone cannot.
ORDER_PROPERTY = "whom:order"
_SAVE_AGAIN = "Open the file in ELAN and save it again."


@dataclass(frozen=True)
class Annotation:
    id: str
    line: int
    value: str
    start: int | None  # milliseconds in the media file; None where it is not aligned
    end: int | None
    refers_to: str | None


@dataclass(frozen=True)
class Tier:
    id: str
    line: int
    kind: str  # ELAN's "linguistic type"
    participant: str
    parent: str | None
    annotations: list[Annotation]


@dataclass(frozen=True)
class Document:
    tiers: list[Tier]
    sort_times: dict[tuple[str, int], int]  # by an annotation's ID and start


def read_document(path: Path) -> Document:
    root, lines = read_xml(path)
    if root.tag != "ANNOTATION_DOCUMENT":
        raise refuse(path, "this XML is not an ELAN file", _SAVE_AGAIN)

    def milliseconds(element: Element, key: str) -> int:
        value = element.get(key, "0").strip()
        if not value.removeprefix("-").isdecimal() or len(value) > 15:
            raise refuse(path, f"{key} is {quoted(value)}", _SAVE_AGAIN, lines[element])
        return int(value)

    header = root.find("HEADER")
    if header is not None and header.get("TIME_UNITS", "milliseconds") != "milliseconds":
        raise refuse(path, "its times are not in milliseconds", _SAVE_AGAIN, lines[header])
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
    tiers = [
        Tier(
            id=tier.get("TIER_ID", ""),
            line=lines[tier],
            kind=tier.get("LINGUISTIC_TYPE_REF", ""),
            participant=tidy(tier.get("PARTICIPANT", "")),
            parent=tier.get("PARENT_REF") or None,
            annotations=[
                Annotation(
                    id=each.get("ANNOTATION_ID", ""),
                    line=lines[each],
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
    return Document(tiers, _sort_times(root, origin, path))


def _sort_times(root: Element, origin: int, path: Path) -> dict[tuple[str, int], int]:
    stored = root.findtext(f"HEADER/PROPERTY[@NAME='{ORDER_PROPERTY}']") or "{}"
    try:
        return {
            (key, int(start) + origin): int(time) + origin
            for key, (start, time) in json.loads(stored).items()
        }
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        raise refuse(path, f"the property {ORDER_PROPERTY} is damaged", "Remove it.") from None
