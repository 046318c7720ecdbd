"""The arithmetic of one matchup: who is faster, and what each one's best attack does."""

from typing import NamedTuple

from vgc_rl.coach.review.replay import with_hindsight
from vgc_rl.rollout.arena import Game, Match
from vgc_rl.rules.active_move import ActiveMove
from vgc_rl.rules.damage import damage_range, total_hits
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.matchups import Matchups
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import BattleSpec, advance


class Speed(NamedTuple):
    pokemon: str
    is_mine: bool
    speed: int


class Damage(NamedTuple):
    attacker: str
    is_mine: bool
    move: str
    target: str
    low: float
    high: float
    """With `low`, in shares of the target's HP."""


class MatchupSheet(NamedTuple):
    """On an empty field, with items, and as Megas where they can be."""

    speeds: list[Speed]
    """The fastest first."""
    damage: list[Damage]
    """The hardest hit of each on each opposing one; ours first, and then the hardest."""


def preview_of(showdown: Showdown, dex: Dex, spec: BattleSpec) -> Game:
    """It cannot be played on."""
    game = Game.of(Match(spec, ("", "")), dex)
    game.deliver(*advance(showdown, {0: spec}, {}))
    advance(showdown, {}, {}, [0])
    return game


def matchup_sheet(showdown: Showdown, dex: Dex, spec: BattleSpec) -> MatchupSheet:
    ours, theirs = (seat.state for seat in preview_of(showdown, dex, spec).seats)
    matchups = Matchups(with_hindsight(ours, theirs))  # With the stats of the given pastes.
    sides = {True: (matchups.mine, matchups.foes), False: (matchups.foes, matchups.mine)}
    speeds, damage = [], []
    for is_mine, (team, rivals) in sides.items():
        for user in team:
            speeds.append(Speed(user.species.name, is_mine, round(user.speed)))
            for target in rivals:
                attacks = (move for move in matchups.moves(user).values() if move.is_attack)
                hits = (_hit(attack, user, target, is_mine) for attack in attacks)
                damage += sorted((hit for hit in hits if hit.high), key=lambda hit: hit.high)[-1:]
    return MatchupSheet(
        sorted(speeds, key=lambda row: -row.speed),
        sorted(damage, key=lambda row: (not row.is_mine, -row.high)),
    )


def _hit(attack: ActiveMove, user: Fighter, target: Fighter, is_mine: bool) -> Damage:
    ends = damage_range(attack, user, target, attack.is_spread)
    low, high = (end * total_hits(attack, user, target) / target.max_hp for end in ends)
    return Damage(user.species.name, is_mine, attack.data.name, target.species.name, low, high)
