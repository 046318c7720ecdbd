"""Each Pokémon's index in an observation: our team in preview order, then the foe's."""

from typing import Final

from vgc_rl.battle.state import BattleState
from vgc_rl.rules.fighter import Fighter

TEAM: Final = 6
MOVES: Final = 4
TOKENS: Final = 2 * TEAM
NOBODY: Final = TOKENS


def token_of(state: BattleState, fighter: Fighter | None) -> int:
    if fighter is None:
        return NOBODY
    return fighter.mon.index + (0 if fighter.side is state.mine else TEAM)
