"""poke-env's players as agents. They read the battle through poke-env's tracker, as on a server."""

import asyncio
import functools
import inspect
import itertools
import logging
import random
from collections.abc import Awaitable, Callable, Sequence
from typing import Any
from unittest import mock

from poke_env.battle import DoubleBattle
from poke_env.concurrency import POKE_LOOP
from poke_env.player import BattleOrder, MaxBasePowerPlayer, Player, SimpleHeuristicsPlayer
from poke_env.ps_client import PSClient
from poke_env.teambuilder import Teambuilder

from vgc_rl.agents import poke_env_caches
from vgc_rl.agents.poke_env_orders import read_lineup, read_order
from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.config import without_rules
from vgc_rl.errors import UserError
from vgc_rl.showdown.simulator import Request

# A `Player` handles these itself, and never passes them to its battle.
_PLAYER_LINES = {*Player.MESSAGES_TO_IGNORE, "error", "bigerror", "showteam"}

_silent = logging.Logger("poke-env battle", logging.ERROR)
_battle_numbers = itertools.count(1)


class PokeEnvAgent:
    """Wraps a poke-env player's callbacks. Without `teampreview`, it brings a random lineup."""

    def __init__(
        self,
        choose_move: Callable[[DoubleBattle], BattleOrder | Awaitable[BattleOrder]],
        teampreview: Callable[[DoubleBattle], str | Awaitable[str]] | None = None,
        mega: bool = False,
    ) -> None:
        poke_env_caches.install()
        self._choose_move, self._teampreview, self._mega = choose_move, teampreview, mega

    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        outside = random.getstate()  # poke-env draws from the global generator.
        try:
            return [self._choose(seat) for seat in seats]
        finally:
            random.setstate(outside)

    def _choose(self, seat: Seat) -> JointAction:
        battle, request = _catch_up(seat)
        if request.get("teamPreview") and not self._teampreview:
            return JointAction(*seat.rng.choice(seat.choices.pairs()))
        random.seed(seat.rng.getrandbits(32))
        if request.get("teamPreview") and self._teampreview:
            return read_lineup(_awaited(self._teampreview(battle)), seat)
        return read_order(_awaited(self._choose_move(battle)).message, seat, request, self._mega)


def max_base_power() -> PokeEnvAgent:
    return PokeEnvAgent(MaxBasePowerPlayer.choose_doubles_move)


def simple_heuristic(mega: bool = False) -> PokeEnvAgent:
    # `choose_move` uses no instance state, and `__init__` would set up a websocket client.
    player = SimpleHeuristicsPlayer.__new__(SimpleHeuristicsPlayer)
    return PokeEnvAgent(player.choose_move, mega=mega)


def users_player(found: object, name: str, format_id: str) -> PokeEnvAgent:
    """Wraps `found`, the `Player` class or instance that `name` refers to, as an agent."""
    is_class = isinstance(found, type) and issubclass(found, Player)
    player = _unconnected(found, name, format_id) if is_class else found
    if not isinstance(player, Player):
        raise UserError(f"{name} has a choose_move, but is not a poke-env Player.")
    return PokeEnvAgent(player.choose_move, player.teampreview)


@functools.cache  # Making one may load a model.
def _unconnected(kind: type[Player], name: str, format_id: str) -> Player:
    takes_format = "battle_format" in inspect.signature(kind).parameters
    try:
        # Not `start_listening=False`, which a subclass may not pass on.
        with mock.patch.object(PSClient, "listen", mock.AsyncMock()):
            player = kind(battle_format=format_id) if takes_format else kind()
    except Exception as error:  # It runs the user's code, which may raise anything.
        raise UserError(
            f"Cannot make a {name}: {type(error).__name__}: {error}. If it needs arguments, name a "
            "subclass that supplies them."
        ) from error
    player._format = format_id
    return player


def _awaited(answer: Any) -> Any:
    if not inspect.isawaitable(answer):
        return answer
    waiting = asyncio.wait_for(answer, timeout=None)
    return asyncio.run_coroutine_threadsafe(waiting, POKE_LOOP).result()


def _catch_up(seat: Seat) -> tuple[DoubleBattle, Request]:
    if not seat.memory:  # Tags are unique, since a player may key its own state by them.
        tag = f"battle-{without_rules(seat.dex.format)}-{next(_battle_numbers)}"
        seat.memory = DoubleBattle(tag, seat.role, _silent, gen=9), 0
    battle, read = seat.memory
    for step in seat.steps[read:]:
        # poke-env reads a follow-up Round as a move called by Round, and raises if Round is unseen.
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
