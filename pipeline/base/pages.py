"""HTML pages from Jinja templates, with every value escaped."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def render_page(template: Path, /, **values: object) -> str:
    """A template may include the files beside it, and use `share | percent`."""
    loader = FileSystemLoader(template.parent)
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.filters["percent"] = lambda share: f"{100 * share:.1f}"
    return templates.get_template(template.name).render(values)
