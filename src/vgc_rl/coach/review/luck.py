"""The events of a turn that the dice decided."""

from collections.abc import Iterator, Sequence

from vgc_rl.battle.tracker.line import Line, effect_id
from vgc_rl.reporting.narration import STATS, STATUSES, word
from vgc_rl.showdown.dex import Dex, Move

OTHERWISE = "damage rolls, speed ties, or a risk that did not come off"
_STOPS = {"flinch": "flinched", "par": "was fully paralysed", "frz": "stayed frozen"}


def causes_of(dex: Dex, lines: Sequence[str], role: str, is_good: bool) -> list[str]:
    """Those that went for us, or those that went against."""
    events = _misfortunes(dex, [Line(text.split("|")) for text in lines])
    found = [
        words.format(word(victim, role))
        for victim, words in events
        if victim.startswith(role) != is_good
    ]
    return list(dict.fromkeys(found)) or [OTHERWISE]


def _misfortunes(dex: Dex, lines: list[Line]) -> Iterator[tuple[str, str]]:
    """Whom each befell, and words with a place for that name."""
    move: Move | None = None
    faked_out = set()
    for line in (line for line in lines if line.args):
        who, detail = line.args[0], "".join(line.args[1:2])
        is_side_effect = bool(move and move.effect_chance < 1 and not line.source)
        if line.kind == "move":
            move = dex.moves.get(effect_id(detail))
            if move and move.volatile == "flinch" and move.effect_chance >= 1:
                faked_out.update(line.args[2:3])
        elif line.kind == "-miss":
            yield who, "{} missed"
        elif line.kind == "-crit":
            yield who, "a critical hit on {}"
        elif line.kind == "cant" and detail in _STOPS and who not in faked_out:
            yield who, f"{{}} {_STOPS[detail]}"
        elif line.kind == "cant" and detail == "slp":
            yield who, "{} stayed asleep"
        elif line.kind == "-damage" and line.source == "confusion":
            yield who, "{} hurt itself in confusion"
        elif line.kind == "-status" and detail in STATUSES and is_side_effect:
            yield who, f"{{}} was {'put to sleep' if detail == 'slp' else STATUSES[detail]}"
        elif line.kind == "-unboost" and detail in STATS and is_side_effect:
            yield who, f"{{}} lost {STATS[detail]}"
        elif line.kind == "-fail" and move and move.protects:
            yield who, "{} failed to protect itself again"
