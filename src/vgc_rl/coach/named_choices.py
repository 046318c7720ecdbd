"""Finds the choice that a user has written, such as "Protect; Earthquake"."""

import itertools
import re

from vgc_rl.agents.search.lookahead import Pair
from vgc_rl.battle.choices import Choices, Option, distinct
from vgc_rl.battle.state import BattleState
from vgc_rl.errors import UserError
from vgc_rl.reporting.narration import describe_choice, describe_option

MOST_LISTED = 6
_GIMMICK = re.compile(
    r"(?i)[\s(](?:mega|tera)\)?\s*$|(?:^|:)\s*(?:mega|tera)\s(?!blast|star|kick|punch|drain)"
)


def named_pair(state: BattleState, choices: Choices, text: str) -> Pair:
    """Returns the one legal choice that `text` describes.

    The two slots' parts may come in either order, and need only enough words to be unambiguous.
    """
    parts = [part for part in re.split(r"[;,+]| and ", text) if part.strip()]
    found: list[Pair] = []
    for order in itertools.permutations([*parts, ""][:2]) if 0 < len(parts) <= 2 else ():
        first, second = (_fitting(state, choices, slot, part) for slot, part in enumerate(order))
        found += [pair for pair in itertools.product(first, second) if choices.allows(*pair)]
    found = distinct(state, choices, found)
    if len(found) == 1:
        return found[0]
    if not found:
        example = describe_choice(state, choices, *choices.pairs()[0])
        raise UserError(f"{text[:100]!r} is not a legal choice here. One that is: {example!r}.")
    listed = [describe_choice(state, choices, *pair) for pair in found[:MOST_LISTED]]
    raise UserError("\n  ".join([f"{text[:100]!r} could mean several choices, such as:", *listed]))


def _fitting(state: BattleState, choices: Choices, slot: int, part: str) -> list[int]:
    options, words, gimmick = choices.slots[slot], _words(part), bool(_GIMMICK.search(part))
    fitting = [
        number
        for number, option in enumerate(options)
        if option.gimmick == gimmick and words <= _words(describe_option(state, slot, option))
    ]
    # Prefer a move that is named in full, since "Thunder" also matches Thunder Wave.
    return [n for n in fitting if _is_spelled_out(state, options[n], words)] or fitting


def _is_spelled_out(state: BattleState, option: Option, words: set[str]) -> bool:
    return option.move in state.dex.moves and _words(state.dex.moves[option.move].name) <= words


def _words(text: str) -> set[str]:
    return set(
        re.findall(
            r"\w+", text.casefold().replace("'", "").replace("\N{RIGHT SINGLE QUOTATION MARK}", "")
        )
    )
