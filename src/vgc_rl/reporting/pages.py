"""Text from the templates. Those of HTML escape every value that they are given."""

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
    """Goes at the start of a page or a picture, so that the command can tell its own files."""
    return f"Written by vgc-rl {command}. {subject}"


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)
