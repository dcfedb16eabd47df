"""A file gives the same text in every encoding that the docs list."""

import pytest

from pipeline.base.text.text import read_text

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
WESTERN = ["Ann", "Miloš", "ZoŽ", "Jääskeläinen", "“Ça va?”", "Søren Åse", "¿Qué?", "½ £5 – ok…"]
OTHER = ["Анна", "李明", "민수", "Łukasz", "नमस्ते", "😀", "a\u200bb", "Zoë \x151_2\x15"]
FILES = ["{} (0:01): Hi", "{} (0:01): Hi\n", "game,players\n" + "first,{0}|Bob\n" * 300]


@pytest.mark.parametrize("name", WESTERN + OTHER)
def test_every_listed_encoding_gives_the_same_text(tmp_path, name):
    for encoding in UNICODE + ["cp1252"] * (name in WESTERN):
        for template in FILES:
            (path := tmp_path / "a.txt").write_bytes(template.format(name).encode(encoding))
            assert read_text(path) == template.format(name), encoding
