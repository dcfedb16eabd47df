"""The one page for all checking. It has a view of the transcript, of who is who, or of both."""

from collections.abc import Mapping
from pathlib import Path

from pipeline.base.pages import render_page

_HERE = Path(__file__).parent
_TALK_SCRIPTS = (
    *("words", "places", "lines", "talk", "work", "saving", "people", "shapes", "clock", "poses"),
    *("stage", "timeline", "media", "transcript", "question", "editor", "figure", "main"),
)


def render_app(
    title: str,
    synthetic: bool,
    talk: Mapping[str, object] | None = None,
    who: Mapping[str, object] | None = None,
) -> str:
    """`talk` and `who` hold the values for talk.html and who.html."""
    scripts = ["shared", *(_TALK_SCRIPTS if talk else ()), *(["who"] if who else ())]
    return render_page(
        _HERE / "page.html",
        title=title,
        synthetic=synthetic,
        talk=talk,
        who=who,
        style=_asset("page.css"),
        script="\n".join(_asset(f"scripts/{name}.js") for name in scripts),
    )


def _asset(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")
