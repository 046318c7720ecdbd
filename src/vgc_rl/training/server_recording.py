"""Plays a recording's battles through a Showdown server, in place of our own simulator."""

import asyncio
import itertools
import secrets
from collections import defaultdict
from collections.abc import Iterator

from vgc_rl.agents.roster import build_agent
from vgc_rl.live.connection import Account, websocket_url
from vgc_rl.live.entries import Entry, Sheets
from vgc_rl.live.matchmaker import Seeking
from vgc_rl.live.player import LivePlayer
from vgc_rl.live.room import Room
from vgc_rl.replays.shards import Replay, recorded_steps
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.showdown.dex import Dex
from vgc_rl.stopwatch import Stopwatch

BATTLES_AT_ONCE = 5
"""The most concurrent battles that a server allows one user, unless its throttles are off."""


def replays_through(server: str, dex: Dex, job: PlayJob) -> list[Replay]:
    agents = {name: build_agent(spec, dex, Stopwatch()) for name, spec in job.agents.items()}
    agent_names = {agent: name for name, agent in agents.items()}
    usernames = [f"vgcrl {secrets.token_hex(5)}" for _ in range(2)]
    battles: defaultdict[str, dict[str, Room]] = defaultdict(dict)

    def entries(side: int) -> Iterator[Entry]:
        for match in itertools.cycle(job.matches):  # Repeats replace battles lost to a disconnect.
            spec = match.spec
            sheets = Sheets.ACCEPT if spec.open_sheets else Sheets.REFUSE
            yield Entry(agents[match.players[side]], spec.teams[side], sheets, spec.seed)

    def keep(room: Room) -> None:
        if room.ended and not room.errors:
            battles[room.tag][room.role] = room

    seekings = (
        Seeking(dex.server_format, challenge=usernames[1]),
        Seeking(dex.server_format, only_from=usernames[0]),
    )
    players = [
        LivePlayer(
            Account(websocket_url(server), name),
            seeking,
            dex,
            entries(side),
            keep,
            job.battles,
            BATTLES_AT_ONCE,
        )
        for side, (name, seeking) in enumerate(zip(usernames, seekings, strict=True))
    ]

    async def play_both() -> None:
        await asyncio.gather(*(player.play() for player in reversed(players)))

    asyncio.run(play_both())
    replays: list[Replay] = []
    for rooms in ([both["p1"], both["p2"]] for both in battles.values() if len(both) == 2):
        names, winner = [agent_names[room.entry.agent] for room in rooms], rooms[0].winner
        replays.append(
            {
                "players": names,
                "teams": [room.entry.team for room in rooms],
                "seed": None,
                "open_sheets": rooms[0].open_sheets,
                "winner": int(winner[1]) - 1 if winner else None,
                "ended": True,
                "views": [
                    recorded_steps(room.seat) if name == job.subject else None
                    for name, room in zip(names, rooms, strict=True)
                ],
            }
        )
    return replays
