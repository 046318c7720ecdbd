"""Settings written as YAML, JSON or TOML. Each reader raises `ValueError` on a bad file.

Values come out as text, so that every kind of file is checked by the same rules.
"""

import json
import tomllib
from collections.abc import Callable, Iterable
from typing import NamedTuple

import yaml

from vgc_rl.config.settings import value_text

_FLAT = "it should map each key straight to its value"


class Pair(NamedTuple):
    name: str
    value: str
    line: int = 0


class _JsonObject(list[tuple[str, object]]):
    """A JSON object as a list of pairs, because a dict would hide a repeated key."""


def _read_json(text: str) -> list[Pair]:
    try:
        document = json.loads(text, object_pairs_hook=_JsonObject)
    except RecursionError:
        raise ValueError(_FLAT) from None
    if not isinstance(document, _JsonObject):
        raise ValueError(_FLAT)
    return _flat(document)


def _read_toml(text: str) -> list[Pair]:
    return _flat(tomllib.loads(text).items())


def _flat(items: Iterable[tuple[str, object]]) -> list[Pair]:
    pairs = []
    for name, value in items:
        if isinstance(value, dict | _JsonObject):
            raise ValueError(f"{_FLAT}, but {name[:80]!r} holds more keys")
        pairs.append(Pair(name, value_text(value)))
    return pairs


def _read_yaml(text: str) -> list[Pair]:
    try:
        # Nodes keep the raw text and line numbers. Loading as YAML types would read 010 as 8.
        document = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(
            " ".join(str(error).replace('in "<unicode string>", ', "").split())
        ) from None
    if document is None:
        return []
    if not isinstance(document, yaml.MappingNode):
        raise ValueError(_FLAT)
    pairs = []
    for key, value in document.value:
        parts = value.value if isinstance(value, yaml.SequenceNode) else [value]
        line = key.start_mark.line + 1
        if not all(isinstance(node, yaml.ScalarNode) for node in (key, *parts)):
            raise ValueError(f"{_FLAT}, but line {line} holds more keys")
        texts = ("" if part.tag.endswith(":null") else part.value for part in parts)
        pairs.append(Pair(key.value, ",".join(texts), line))
    return pairs


READERS: dict[str, Callable[[str], list[Pair]]] = {
    ".json": _read_json,
    ".toml": _read_toml,
    ".yaml": _read_yaml,
    ".yml": _read_yaml,
}
