"""An agent that is a user's own code."""

from collections.abc import Sequence
from dataclasses import dataclass

from vgc_rl.agents.seat import Chooser, JointAction, Seat
from vgc_rl.battle.view import view_of
from vgc_rl.plug_ins import load, load_function


@dataclass(frozen=True, slots=True)
class Choice:
    """One legal answer to a request."""

    text: str
    """As Showdown reads it, such as `move 1 2 mega, switch 3` or `team 1234`."""
    moves: tuple[str, ...]
    """The id of each slot's move; empty where it uses none."""


def own_agent(name: str, format_id: str) -> Chooser:
    """`name` is the `module:attribute` of a function, or of a poke-env `Player`."""
    if hasattr(found := load(name), "choose_move"):
        from vgc_rl.agents.poke_env_players import users_player

        return users_player(found, name, format_id)
    return _FunctionAgent(name)


class _FunctionAgent:
    def __init__(self, name: str) -> None:
        self._name, self._decide = name, load_function(name)

    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        return [self._choose(seat) for seat in seats]

    def _choose(self, seat: Seat) -> JointAction:
        first, second = seat.choices.slots
        offered = {
            Choice(seat.choices.text(i, j), (first[i].move, second[j].move)): JointAction(i, j)
            for i, j in seat.choices.pairs()
        }
        chosen = self._decide(view_of(seat.state), list(offered), seat.rng)
        if not isinstance(chosen, Choice) or chosen not in offered:
            raise ValueError(f"{self._name} gave {chosen!r}, which is not among its choices")
        return offered[chosen]
