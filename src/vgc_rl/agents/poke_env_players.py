"""poke-env's heuristics, reading the battle through poke-env's own tracker as on a server."""

import logging
import random
from collections.abc import Callable, Sequence

from poke_env.battle import DoubleBattle, Move, Pokemon
from poke_env.player import MaxBasePowerPlayer, Player, SimpleHeuristicsPlayer
from poke_env.player.battle_order import DoubleBattleOrder, SingleBattleOrder
from poke_env.teambuilder import Teambuilder

from vgc_rl.agents import poke_env_caches
from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.battle.choices import Kind, Option
from vgc_rl.showdown.simulator import Request

# A `Player` handles these itself, and never passes them to its battle.
_PLAYER_LINES = {*Player.MESSAGES_TO_IGNORE, "error", "bigerror", "showteam"}

_silent = logging.Logger("poke-env battle", logging.ERROR)


class PokeEnvAgent:
    def __init__(self, decide: Callable[[DoubleBattle], DoubleBattleOrder], mega: bool = False):
        poke_env_caches.install()
        self._decide, self._mega = decide, mega

    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        return [self._choose(seat) for seat in seats]

    def _choose(self, seat: Seat) -> JointAction:
        battle, request = _catch_up(seat)
        if request.get("teamPreview"):
            return JointAction(*seat.rng.choice(seat.choices.pairs()))
        random.seed(seat.rng.getrandbits(32))  # poke-env draws from the global generator.
        order = self._decide(battle)
        indices, claimed, intended = [], 0, True
        for options, wish in zip(
            seat.choices.slots, (order.first_order, order.second_order), strict=True
        ):
            free = [option for option in options if not option.claims & claimed]
            option = free[0] if len(options) == 1 else _matching(free, wish, request, self._mega)
            if option is None:
                option, intended = _default(free, seat.rng), False
            claimed |= option.claims
            indices.append(options.index(option))
        return JointAction(indices[0], indices[1], intended)


def max_base_power() -> PokeEnvAgent:
    return PokeEnvAgent(MaxBasePowerPlayer.choose_doubles_move)


def simple_heuristic(mega: bool = False) -> PokeEnvAgent:
    # `choose_move` uses no instance state, and `__init__` would set up a websocket client.
    player = SimpleHeuristicsPlayer.__new__(SimpleHeuristicsPlayer)
    return PokeEnvAgent(player.choose_move, mega)


def _catch_up(seat: Seat) -> tuple[DoubleBattle, Request]:
    battle, read = seat.memory or (DoubleBattle("battle", seat.role, _silent, gen=9), 0)
    for step in seat.steps[read:]:
        # poke-env takes a joined Round for a move called by Round, and raises if it is unseen.
        messages = [line.replace("|[from] move: Round", "").split("|") for line in step.lines]
        for message in messages:
            if message[1] not in _PLAYER_LINES:
                battle.parse_message(message)
        assert step.request
        battle.parse_request(step.request)
        for message in messages:
            if message[1] == "showteam" and message[2] != seat.role:
                _read_sheet(battle, message)
    seat.memory = battle, len(seat.steps)
    return battle, battle.last_request


def _read_sheet(battle: DoubleBattle, message: list[str]) -> None:
    sheet = Teambuilder.parse_packed_team("|".join(message[3:]))
    for shown, entry in zip(battle.teampreview_opponent_team, sheet, strict=True):
        mon = battle.get_pokemon(f"{message[2]}: {entry.nickname}", details=shown._last_details)
        mon._update_from_teambuilder(entry)


def _matching(
    options: list[Option], wish: SingleBattleOrder, request: Request, mega: bool
) -> Option | None:
    """The option that plays `wish`, if Showdown would accept it."""
    if isinstance(wish.order, Pokemon):
        party, name = request["side"]["pokemon"], f": {wish.order.name}"
        switches = (option for option in options if option.kind is Kind.SWITCH)
        return next((o for o in switches if party[o.members[0]]["ident"].endswith(name)), None)
    if not isinstance(wish.order, Move):
        passes = (option for option in options if option.kind is Kind.PASS)
        return next(passes, None) if wish.message.endswith("pass") else None
    same = [o for o in options if o.move == wish.order.id and o.target in (wish.move_target, 0)]
    evolves = mega and any(option.text.endswith("mega") for option in same)
    gimmick = evolves or wish.mega or wish.terastallize
    return next((option for option in same if option.gimmick == gimmick), None)


def _default(options: list[Option], rng: random.Random) -> Option:
    """What Showdown plays for `default`: the first move, at a random foe, or the first switch."""
    first = options[0]
    at_foes = [o for o in options if o.move == first.move and o.target > 0 and not o.gimmick]
    return rng.choice(at_foes) if at_foes else first
