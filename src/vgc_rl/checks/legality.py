"""Compares the choices that we offer with those that the simulator accepts."""

from collections.abc import Iterator

from vgc_rl.agents.seat import Seat


def legality_faults(seat: Seat, verdicts: dict[str, str | None]) -> Iterator[str]:
    """`verdicts` holds each accepted choice's effect, or None if a hidden reason bars it."""
    offered = {seat.choices.text(*pair) for pair in seat.choices.pairs()}
    for text in sorted(offered - verdicts.keys()):
        yield f"offered but not accepted: {text}"
    effects = {verdicts.get(text) for text in offered}
    reviving = any(entry.get("reviving") for entry in seat.state.request["side"]["pokemon"])
    for text, effect in verdicts.items():
        # Passing on Revival Blessing is accepted with an empty bench, and only asks again.
        if effect and effect not in effects and not (reviving and "revivalblessing" not in effect):
            yield f"accepted but not offered: {text}"
