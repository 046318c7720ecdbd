"""Renders the Jinja templates. HTML templates escape every value."""

import functools

import jinja2


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = "{:.0%}".format
    environment.filters["points"] = lambda chance: f"{100 * chance:+z.0f}"
    return environment


def signature(command: str, subject: str = "") -> str:
    """Returns the marker at the start of a page or image by which a command knows its own files."""
    return f"Written by vgc-rl {command}. {subject}"


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)
