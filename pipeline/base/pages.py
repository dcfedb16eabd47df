"""HTML pages from Jinja templates, with every value escaped."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def render_page(template: Path, /, **values: object) -> str:
    """A template may include the files beside it, and use `share | percent`."""
    templates = Environment(
        loader=FileSystemLoader(template.parent), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["percent"] = lambda share: f"{100 * share:.1f}"
    return templates.get_template(template.name).render(values)
