"""Scores which Pokémon to bring, lead with and send in."""

from collections.abc import Sequence
from typing import Final

from vgc_rl.battle.choices import Choices, Option
from vgc_rl.rules.abilities import ability_named
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.matchups import Matchups

Scores = dict[tuple[int, int], float]

LEAD_MOVES: Final = {"fakeout": 0.1, "tailwind": 0.08, "trickroom": 0.04}
LEAD_ABILITY: Final = 0.06
ONE_MEGA: Final = 0.15
SECOND_MEGA: Final = -0.25


def standing(matchups: Matchups, fighter: Fighter, rivals: Sequence[Fighter]) -> float:
    """Returns how well `fighter` trades damage with `rivals`, on average."""
    total = 0.0
    for rival in rivals:
        ours, theirs = matchups.threat(fighter, rival), matchups.threat(rival, fighter)
        first = matchups.outspeeds(fighter, rival)
        total += (ours.dealt + 0.3 * ours.ko) * (1 - (1 - first) * theirs.ko)
        total -= 0.7 * (theirs.dealt + 0.3 * theirs.ko) * (1 - first * ours.ko)
    return total / max(1, len(rivals))


def score_previews(matchups: Matchups, choices: Choices) -> Scores:
    team = [matchups.fighters[mon] for mon in matchups.state.mine.party]
    worth = [standing(matchups, fighter, matchups.foes) for fighter in team]
    opening = [_opening_value(fighter) for fighter in team]
    scores = {}
    for i, j in choices.pairs():
        leads, back = choices.slots[0][i].members, choices.slots[1][j].members
        # The better one goes first, so that each lineup is a candidate only once.
        if worth[leads[0]] < worth[leads[1]] or worth[back[0]] < worth[back[1]]:
            continue
        megas = sum(team[member].species.is_mega for member in leads + back)
        scores[i, j] = (
            sum((1.2 * worth[member] + opening[member] for member in leads), 0.0)
            + sum((worth[member] for member in back), 0.0)
            + ONE_MEGA * min(megas, 1)
            + SECOND_MEGA * max(megas - 1, 0)
        )
    return scores


def _opening_value(fighter: Fighter) -> float:
    ability = ability_named(fighter.ability_id)
    sets_the_scene = bool(ability.weather) or ability.intimidates
    return LEAD_ABILITY * sets_the_scene + sum(
        (LEAD_MOVES.get(move, 0) for move in fighter.mon.pp), 0.0
    )


def score_replacements(matchups: Matchups, choices: Choices) -> Scores:
    def worth(option: Option) -> float:
        fighters = (matchups.fighters.get(matchups.state.mine.party[i]) for i in option.members)
        rivals = matchups.foe_active or matchups.foes
        return sum((standing(matchups, fighter, rivals) for fighter in fighters if fighter), 0.0)

    first, second = ([worth(option) for option in options] for options in choices.slots)
    return {(i, j): first[i] + second[j] for i, j in choices.pairs()}
