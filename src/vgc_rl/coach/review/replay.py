"""A replay, opened at each of its turns from both sides."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.coach.review.my_team import side_holding, with_sets
from vgc_rl.config import to_id
from vgc_rl.errors import UserError
from vgc_rl.replays.human.decisions import Decision, all_decisions, may_hide_illusion
from vgc_rl.replays.human.games import (
    ANOTHER_FORMAT,
    ROLES,
    Game,
    UnusableGameError,
    heading_of,
    read_game,
)
from vgc_rl.replays.human.jobs import UNREADABLE
from vgc_rl.replays.human.log_text import early_end
from vgc_rl.replays.human.reveals import RevealedTeam, revealed_teams
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.usage import Usage


@dataclass
class OpenedReplay:
    dex: Dex
    game: Game
    players: list[str]
    side: int
    """Whose game it is taken as."""
    teams: list[RevealedTeam]
    decisions: list[list[Decision]]
    """By side. Each has a state of its own."""
    early_end: str
    """What the loser did, such as "forfeited", if the game was not played to its end."""

    @classmethod
    def of(
        cls,
        log: str,
        usage: Usage,
        player: str | None,
        my_team: str | None = None,
        to_play_on: bool = False,
    ) -> Self:
        """`my_team` is packed. With no `player`, it is whoever holds that, or else the first.

        `to_play_on` accepts an unfinished game, and includes a last turn that was never played.
        """
        dex, (_, players) = usage.dex, heading_of(log)
        with explaining_faults(log, dex):
            game = read_game(dex, log, may_be_unfinished=to_play_on)
            needed = "|turn|" if to_play_on else "|move|"
            if not any(line.startswith(needed) for line in game.lines):
                raise UnusableGameError("with no turn played")
            teams = revealed_teams(dex, game)
            if player is not None:
                side = _side_of(player, players)
            else:
                side = side_holding(dex, teams, my_team) if my_team else 0
            if my_team:
                teams[side] = with_sets(dex, teams[side], my_team)
            decisions = [
                [each._replace(state=copy_state(each.state)) for each in found]
                for found in (all_decisions(game, n, teams, usage, to_play_on) for n in range(2))
            ]
        return cls(dex, game, players, side, teams, decisions, early_end(log))

    @property
    def may_hide_illusion(self) -> bool:
        return any(may_hide_illusion(self.dex, team) for team in self.teams)

    def at_turn(self, side: int, turn: int) -> Decision | None:
        turns = (each for each in self.decisions[side] if each.phase == "turn")
        return next((each for each in turns if each.state.turn == turn), None)

    def lines_until(self, turn: int) -> list[str]:
        """Up to the line that begins it; or all, if none does."""
        lines, start = self.game.lines, f"|turn|{turn}"
        return lines[: lines.index(start) + 1] if start in lines else lines

    def lines_of(self, turn: int) -> list[str]:
        return self.lines_until(turn + 1)[len(self.lines_until(turn)) :]

    def shown(self, turn: int) -> BattleState:
        """What the foe had seen by then."""
        state = BattleState(self.dex, ROLES[1 - self.side])
        track(state, self.lines_until(turn))
        return state


def with_hindsight(ours: BattleState, theirs: BattleState) -> BattleState:
    """Two views of one moment, as one in which each side is as its own player knew it."""
    return replace(ours, foe=theirs.mine)


def _side_of(player: str, players: Sequence[str]) -> int:
    for names in ([to_id(name) for name in players], ROLES):
        if to_id(player) in names:
            return names.index(to_id(player))
    raise UserError(f"{player!r} did not play in it: {players[0]!r} and {players[1]!r} did.")


@contextlib.contextmanager
def explaining_faults(log: str, dex: Dex) -> Iterator[None]:
    """Turns a failure to read `log` into a message for the player."""
    try:
        yield
    except UnusableGameError as error:
        raise UserError(_why_not(str(error), heading_of(log)[0], dex)) from error
    except UNREADABLE as error:
        raise UserError(f"It has a line that cannot be followed ({error!r:.100}).") from error


def _why_not(reason: str, tier: str, dex: Dex) -> str:
    if reason == ANOTHER_FORMAT:
        return (
            f"It is a game of {tier!r:.80}, and the format here is {dex.format}. If that is VGC "
            f"too, add --set format={to_id(tier)[:60]}."
        )
    is_cut = reason in ("with no result", "with no beginning")
    return f"It is a game {reason}." + " The file seems to be cut short." * is_cut
