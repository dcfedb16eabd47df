"""Fonts that can spell the players' names."""

from functools import cache

from matplotlib import font_manager
from PIL import ImageFont


@cache
def _font_file(text: str) -> str | None:
    def spells(path: str) -> bool:
        try:
            ImageFont.truetype(path, 17)  # fonts of fixed sizes fail here
            face = font_manager.get_font(path)
        except (OSError, RuntimeError):
            return False
        return all(face.get_char_index(ord(letter)) for letter in text)

    bundled = font_manager.findfont("DejaVu Sans")
    if spells(bundled):
        return bundled
    # Last-resort fonts claim every letter, and draw a box for each.
    installed = [
        path for path in font_manager.findSystemFonts() if "lastresort" not in path.lower()
    ]
    return next(filter(spells, sorted(installed)), None)


@cache
def font_for(text: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_font_file(text) or font_manager.findfont("DejaVu Sans"), size)


def has_font(text: str) -> bool:
    return _font_file(text) is not None


def label_for(player: int, name: str) -> str:
    """The name, or Player# where no font on this machine has its letters."""
    return name if has_font(name) else f"Player{player}"


def shortened(text: str, longest: int = 32) -> str:
    """A long name keeps its end, which is all that tells SPEAKER_01 from SPEAKER_02."""
    return text if len(text) <= longest else f"{text[: longest - 7]}…{text[-6:]}"


def family_for(text: str) -> str:
    """The name by which Matplotlib and an SVG ask for such a font."""
    return font_for(text, 17).getname()[0] or "DejaVu Sans"
