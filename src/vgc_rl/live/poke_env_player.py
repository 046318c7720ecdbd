"""One of our agents as a poke-env `Player`."""

import asyncio
import inspect
import logging
import os
import random
import secrets
from pathlib import Path
from typing import Any

from poke_env import AccountConfiguration
from poke_env.battle import AbstractBattle
from poke_env.player import BattleOrder, DoubleBattleOrder, Player, SingleBattleOrder
from poke_env.teambuilder import Teambuilder

from vgc_rl.agents.roster import build_agent, own_teams
from vgc_rl.agents.seat import JointAction
from vgc_rl.config import Config
from vgc_rl.config.format_names import RULES, tidy_format
from vgc_rl.errors import UserError
from vgc_rl.live.entries import Entry, Sheets
from vgc_rl.live.room import Room
from vgc_rl.runtime.context import open_context
from vgc_rl.runtime.loaded_agent import AgentOrName, LoadedAgent, Mode, spec_of
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.teams.files import teams_in

log = logging.getLogger(__name__)


class RandomTeams(Teambuilder):
    def __init__(self, teams: list[str]) -> None:
        self._teams, self._rng = teams, random.Random(secrets.token_bytes())

    def yield_team(self) -> str:
        return self._rng.choice(self._teams)


class PokeEnvPlayer(Player):
    """A poke-env `Player` that plays as `agent` does in `vgc-rl eval`.

    All arguments except `agent` and `mode` are poke-env's. `battle_format` defaults to the agent's
    format. `team` defaults to a specialist's own team, or else to the teams in the agent's config.
    It may also be the `Path` of a file or a folder of teams to draw from.
    """

    def __init__(
        self,
        agent: AgentOrName,
        account_configuration: AccountConfiguration | None = None,
        *,
        battle_format: str | None = None,
        team: str | os.PathLike[str] | Teambuilder | None = None,
        mode: Mode = "greedy",
        **arguments: Any,
    ) -> None:
        config = agent.config if isinstance(agent, LoadedAgent) else Config()
        config = config.model_copy(update={"format": tidy_format(battle_format or config.format)})
        with open_context(config) as context:
            self._dex, self._showdown = context.dex, context.showdown
            if RULES in self._dex.server_format:
                raise UserError("poke-env cannot play with custom rules. `vgc-rl play` can.")
            spec = spec_of(agent, config, self._dex, mode)
            self._agent = build_agent(spec, self._dex, Stopwatch(), showdown=self._showdown)
            # poke-env would wait for ever on a team that the server refuses.
            if isinstance(team, str):
                source = "The text in `team`"
                checked = teams_in(self._showdown, self._dex.format, team, source, config.usage)
                team = RandomTeams([each.packed for each in checked])
            elif not isinstance(team, Teambuilder):
                path = Path(team) if team else None
                team = RandomTeams(context.teams.for_playing(path, own_teams(spec)))
        self._rooms: dict[str, Room] = {}
        super().__init__(account_configuration, battle_format=config.format, team=team, **arguments)

    def teampreview(self, battle: AbstractBattle) -> str:
        return f"/{self._decide(battle)}"

    def choose_move(self, battle: AbstractBattle) -> BattleOrder:
        orders = (f"/choose {order}" for order in self._decide(battle).split(", "))
        return DoubleBattleOrder(*map(SingleBattleOrder, orders))

    def _decide(self, battle: AbstractBattle) -> str:
        seat = self._rooms[battle.battle_tag].seat
        forced = seat.choices.only_pair()
        return seat.answer(JointAction(*forced) if forced else self._agent.choose([seat])[0])

    async def _handle_battle_message(self, split_messages: list[list[str]]) -> None:
        heading, *messages = split_messages
        tag = heading[0].removeprefix(">")
        if not tag.startswith("battle-"):  # A best-of-three's own room.
            await super()._handle_battle_message(split_messages)
            return
        if messages[:1] == [["", "init", "battle"]]:
            await super()._handle_battle_message([heading, messages.pop(0)])
            sheets = Sheets.ACCEPT if self.accept_open_team_sheet else Sheets.REFUSE
            entry = Entry(self._agent, "", sheets, secrets.randbits(53))
            self._rooms[tag] = Room(tag, self._dex, self.username, entry)
        if room := self._rooms.get(tag):
            self._read(room, messages)
        # poke-env's tracker still updates `battles`, but an error in it must not stall our play.
        for message in messages:
            try:
                if tag in self.battles:  # After `reset_battles` it would wait for ever.
                    await super()._handle_battle_message([heading, message])
            except Exception as error:
                log.warning("poke-env could not read %r (%r).", "|".join(message)[:200], error)
        if room:
            await self._answer(room)

    async def _handle_battle_request(
        self, battle: AbstractBattle, maybe_default_order: bool = False
    ) -> None:
        """Does nothing, because our `Room` decides when to answer a request."""

    def _read(self, room: Room, messages: list[list[str]]) -> None:
        room.read(["|".join(message) for message in messages])
        if room.ended:
            del self._rooms[room.tag]
            if not self._rooms:  # A `Player` is never closed, so stop search's process when idle.
                self._showdown.close()

    async def _answer(self, room: Room) -> None:
        if room.needs_answer():
            try:
                await self._ask(room)
            except Exception as error:
                room.give_up(error)
        elif room.sheet_wait:
            asyncio.run_coroutine_threadsafe(self._outwait_sheets(room), self.ps_client.loop)
        commands, room.commands = room.commands, []
        for command in commands:
            if not command.endswith("openteamsheets"):  # poke-env has answered that.
                await self.ps_client.send_message(command, room.tag)

    async def _ask(self, room: Room) -> None:
        """Gets a choice from `teampreview` or `choose_move`, which a subclass may override."""
        is_preview = "teamPreview" in room.seat.state.request
        decide = self.teampreview if is_preview else self.choose_move
        answer: object = decide(self.battles[room.tag])
        message = str(await answer if inspect.isawaitable(answer) else answer)
        if message.startswith(("/choose ", "/team ")):
            room.submit(message.removeprefix("/").removeprefix("choose "))
        elif message.startswith("/"):
            room.commands.append(message)
        else:
            raise ValueError(f"{message!r:.80} is not an order")

    async def _outwait_sheets(self, room: Room) -> None:
        """Wakes the room when the wait for open sheets ends, in case the foe never answers."""
        await asyncio.sleep(room.sheet_wait)
        if room.tag in self._rooms:
            await self.ps_client._handle_message(f">{room.tag}")
