"""Text shared by the commands that simulate a team's battles."""

from collections.abc import Sequence

from vgc_rl.teambuilding.move_use import RareMove

MOST_NAMED = 4


def points(share: float) -> str:
    return f"{100 * share:+.1f}"


def span(ends: Sequence[float]) -> str:
    return " to ".join(map(points, ends))


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def in_its_hands(agent: str, rare: Sequence[RareMove]) -> str:
    """Returns the closing caveat: results reflect the agent's play, and its rarely used moves."""
    text = f"This measures a team in the hands of {agent}, which may not play it as you would."
    if not rare:
        return text
    shares = {f"{each.pokemon}'s {each.move}": each.share for each in rare}
    named = [f"{name} ({shares[name]:.0%})" for name in sorted(shares, key=shares.__getitem__)]
    return (
        f"{text}\nWarning: it uses {listed(named[:MOST_NAMED])} in few of the battles that the "
        f"Pokémon enters. If your plan depends on {'them' if named[1:] else 'it'}, the team may be "
        "better than it seems here."
    )
