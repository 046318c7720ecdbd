"""A replay, opened at each of its turns from both sides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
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
from vgc_rl.replays.human.reveals import RevealedTeam, revealed_teams
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.usage import Usage
from vgc_rl.teams.usage_tally import members_of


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

    @classmethod
    def of(cls, log: str, usage: Usage, player: str | None, my_team: str | None = None) -> Self:
        """`my_team` is packed. With no `player`, it is whoever holds that, or else the first."""
        dex, (tier, players) = usage.dex, heading_of(log)
        try:
            game = read_game(dex, log)
            if not any(line.startswith("|move|") for line in game.lines):
                raise UnusableGameError("with no turn played")
            teams = revealed_teams(dex, game)
            side = _side_of(player, players, [_holds(dex, team, my_team) for team in teams])
            if my_team:
                teams[side] = _with_sets(dex, teams[side], my_team)
            decisions = [
                [each._replace(state=copy_state(each.state)) for each in found]
                for found in (all_decisions(game, n, team, usage) for n, team in enumerate(teams))
            ]
        except UnusableGameError as error:
            raise UserError(_why_not(str(error), tier, dex)) from error
        except UNREADABLE as error:
            raise UserError(f"It has a line that cannot be followed ({error!r:.100}).") from error
        return cls(dex, game, players, side, teams, decisions)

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


def _side_of(player: str | None, players: Sequence[str], holds: Sequence[bool]) -> int:
    if player is None:
        return holds.index(True) if any(holds) else 0
    for names in ([to_id(name) for name in players], ROLES):
        if to_id(player) in names:
            return names.index(to_id(player))
    raise UserError(f"{player!r} did not play in it: {players[0]!r} and {players[1]!r} did.")


def _numbers(dex: Dex, members: Sequence[tuple[str, object, object]]) -> list[int]:
    return [dex.species[species].number for species, *_ in members]


def _holds(dex: Dex, team: RevealedTeam, packed: str | None) -> bool:
    given = _numbers(dex, members_of(dex, packed)) if packed else []
    return sorted(given) == sorted(_numbers(dex, team.members))


def _with_sets(dex: Dex, team: RevealedTeam, packed: str) -> RevealedTeam:
    if not _holds(dex, team, packed):
        names = ", ".join(dex.species[member.species].name for member in team.members)
        raise UserError(f"--my-team is not the team that was played: {names}.")
    given = members_of(dex, packed)
    by_number = dict(zip(_numbers(dex, given), given, strict=True))
    members = [by_number[number] for number in _numbers(dex, team.members)]
    for member, seen in zip(members, team.members, strict=True):
        if strange := set(seen.moveset.moves) - set(member.moveset.moves):
            name, move = dex.species[member.species].name, dex.moves[min(strange)].name
            raise UserError(f"In this game {name} has {move}, which it lacks in --my-team.")
    return replace(team, members=members, sheet=packed)


def _why_not(reason: str, tier: str, dex: Dex) -> str:
    if reason == ANOTHER_FORMAT:
        return (
            f"It is a game of {tier!r:.80}, and the format here is {dex.format}. If that is VGC "
            f"too, add --set format={to_id(tier)[:60]}."
        )
    is_cut = reason in ("with no result", "with no beginning")
    return f"It is a game {reason}." + " The file seems to be cut short." * is_cut
