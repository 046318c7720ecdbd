"""Describes the sets that a review assumes for a side, with the guesses marked."""

from vgc_rl.coach.guesses import MARK, Known
from vgc_rl.coach.review.findings import SetView
from vgc_rl.replays.human.decisions import completed_members
from vgc_rl.replays.human.reveals import RevealedTeam
from vgc_rl.teams.packed import STAT_NAMES
from vgc_rl.teams.usage import Usage
from vgc_rl.teams.usage_tally import Member


def known_of(team: RevealedTeam) -> Known:
    sets = dict(enumerate(member.moveset for member in team.members))
    return Known(
        {index: each.moves for index, each in sets.items()},
        [index for index, each in sets.items() if each.item is not None],
        team.entered,
    )


def sets_of(team: RevealedTeam, usage: Usage) -> list[SetView]:
    pairs = zip(team.members, completed_members(team, usage), strict=True)
    return [_view(known, whole, usage) for known, whole in pairs]


def _view(known: Member, whole: Member, usage: Usage) -> SetView:
    dex, sure, taken = usage.dex, known.moveset, whole.moveset
    named = zip(whole.points, STAT_NAMES.values(), strict=False)
    points = " / ".join(f"{count} {stat}" for count, stat in named if count) or "typical stats"
    spread = [(taken.nature or "").capitalize(), points]
    marks = [sure.nature is None, not known.points]
    return SetView(
        dex.species[whole.species].name,
        dex.names.get(taken.item or "", "No item") + MARK * (sure.item is None),
        dex.names.get(taken.ability or "", "") + MARK * (sure.ability is None),
        [dex.moves[move].name + MARK * (move not in sure.moves) for move in taken.moves],
        ", ".join(text + MARK * mark for text, mark in zip(spread, marks, strict=True) if text),
    )
