"""Parses a language model's action: a dict, JSON, or JSON embedded in prose."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from vgc_rl.config import to_id

MAX_CHARACTERS = 20_000
"""Only the end of a longer answer is searched."""

Action = dict[str, Any]


class IllegalActionError(Exception):
    pass


def find_action(answer: object, keys: Sequence[str]) -> Mapping[str, Any]:
    """Returns a dict as it is; from text, returns the last JSON object that has one of `keys`."""
    if isinstance(answer, Mapping):
        return answer
    if not isinstance(answer, str):
        raise IllegalActionError(f"An action is a dict or text, not a {type(answer).__name__}.")
    text, decoder = answer[-MAX_CHARACTERS:], json.JSONDecoder()
    for brace in reversed(list(re.finditer(r'\{\s*"', text))):
        try:
            found: dict[str, Any] = decoder.raw_decode(text, brace.start())[0]
        except (ValueError, RecursionError):
            continue
        if any(key in found for key in keys):
            return found
    raise IllegalActionError(f"No JSON object with {' or '.join(map(json.dumps, keys))} was found.")


def match(wish: object, offered: Sequence[Action]) -> int:
    """Returns `wish`'s index in `offered`, ignoring case, spaces, punctuation and other keys."""
    if not isinstance(wish, Mapping):
        raise IllegalActionError('An action is an object with "action" and "choice".')
    found = list(range(len(offered)))
    for key in ("action", "choice", "gimmick", "target"):
        if key == "target" and len(found) == 1 and not (wish.get(key) and key in offered[found[0]]):
            break
        found = [i for i in found if _plain(offered[i].get(key)) == _plain(wish.get(key))]
        if not found:
            raise IllegalActionError(f"That {key} is not on offer: {wish.get(key)!r:.80}.")
    return found[0]


def _plain(value: object) -> str:
    plain = to_id(str(value)[:200])
    return "" if plain in ("none", "false") else plain
