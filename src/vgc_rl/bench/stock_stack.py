"""The baseline: unmodified poke-env players, through the stock websocket server."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from poke_env import AccountConfiguration, ServerConfiguration
from poke_env.battle import AbstractBattle
from poke_env.player import BattleOrder, SimpleHeuristicsPlayer

from vgc_rl.agents.roster import Link
from vgc_rl.live.poke_env_player import RandomTeams
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.server import HOST

RAMP_UP_SECONDS = 2.0
ENDLESS = 10**9


class _CountingPlayer(SimpleHeuristicsPlayer):
    """A `SimpleHeuristicsPlayer` that counts the distinct requests it answers."""

    answered: set[tuple[str, int]]

    def choose_move(self, battle: AbstractBattle) -> BattleOrder:
        self.answered.add((battle.battle_tag, battle.last_request["rqid"]))
        return super().choose_move(battle)  # type: ignore[no-any-return]

    def teampreview(self, battle: AbstractBattle) -> str:
        self.answered.add((battle.battle_tag, 0))
        return self.random_teampreview(battle)


@dataclass(frozen=True)
class StockJob:
    """A job that measures decisions per second, over `seconds` of play after a ramp-up."""

    port: int
    format: str
    teams: list[str]
    open_sheets: bool
    concurrency: int
    seconds: float
    battles: int = 0

    def run(self, showdown: Showdown, link: Link) -> float:
        return asyncio.run(self._measure(link.heartbeat))

    async def _measure(self, heartbeat: Callable[[], None]) -> float:
        players = [self._player(), self._player()]
        playing = asyncio.create_task(players[0].battle_against(players[1], n_battles=ENDLESS))

        async def count_after(seconds: float) -> tuple[int, float]:
            await asyncio.sleep(seconds)
            heartbeat()
            return sum(len(player.answered) for player in players), time.perf_counter()

        first, start = await count_after(RAMP_UP_SECONDS)
        last, end = await count_after(self.seconds)
        playing.cancel()  # `asyncio.run` ends the rest, and so closes the connections.
        return (last - first) / (end - start)

    def _player(self) -> _CountingPlayer:
        player = _CountingPlayer(
            AccountConfiguration(f"bench{secrets.token_hex(5)}", None),
            battle_format=self.format,
            team=RandomTeams(self.teams),
            max_concurrent_battles=self.concurrency,
            accept_open_team_sheet=self.open_sheets,
            server_configuration=ServerConfiguration(
                f"ws://{HOST}:{self.port}/showdown/websocket", ""
            ),
            loop=asyncio.get_running_loop(),
            log_level=logging.CRITICAL + 1,
        )
        player.answered = set()
        return player
