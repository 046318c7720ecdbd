"""A replay, with both sides' state and legal choices rebuilt at each decision."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from vgc_rl.agents.search.determinization import Beliefs
from vgc_rl.agents.search.forecast import A_PERSON
from vgc_rl.agents.search.scenarios import Situation
from vgc_rl.battle.choices import is_choice_of_replacement
from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.battle.tracker.line import Line
from vgc_rl.coach.analysis import Question
from vgc_rl.coach.review.given_teams import GivenTeams, side_holding, telling_of, with_sets
from vgc_rl.coach.review.sets import known_of
from vgc_rl.coach.review.unreadable import explaining_faults
from vgc_rl.config import to_id
from vgc_rl.errors import UserError
from vgc_rl.replays.human.decisions import Decision, all_decisions, may_hide_illusion
from vgc_rl.replays.human.games import (
    ROLES,
    Game,
    UnusableGameError,
    heading_of,
    read_game,
)
from vgc_rl.replays.human.log_text import date_of, early_end
from vgc_rl.replays.human.reveals import RevealedTeam, revealed_teams
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.packed import stat_points
from vgc_rl.teams.usage import Usage


@dataclass
class OpenedReplay:
    dex: Dex
    game: Game
    players: list[str]
    side: int
    """Index of the side whose point of view is taken."""
    teams: list[RevealedTeam]
    decisions: list[list[Decision]]
    """Each side's decisions. Every decision has its own copy of the state."""
    early_end: str
    """What the loser did, such as "forfeited", if the game was not played to its end."""
    date: str
    open_sheets: bool

    @classmethod
    def of(
        cls,
        log: str,
        usage: Usage,
        player: str | None,
        given: GivenTeams = GivenTeams(),  # noqa: B008
        to_play_on: bool = False,
    ) -> Self:
        """Opens a log from `player`'s side; by default the side that has `given.mine`, or else p1.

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
                side = side_holding(dex, teams, given.mine) if given.mine else 0
            open_sheets, told = bool(teams[1 - side].sheet), game
            if given.mine:
                teams[side] = with_sets(dex, teams[side], given.mine)
            if given.theirs:
                teams[1 - side] = with_sets(dex, teams[1 - side], given.theirs)
                start, lines = game.lines.index("|start"), game.lines.copy()
                lines[start:start] = telling_of(ROLES[1 - side], teams[1 - side], given.theirs, dex)
                told = replace(game, lines=lines)
            games = {side: told, 1 - side: game}
            decisions = [
                [each._replace(state=copy_state(each.state)) for each in found]
                for found in (
                    all_decisions(games[n], n, teams, usage, to_play_on) for n in range(2)
                )
            ]
        return cls(
            dex, told, players, side, teams, decisions, early_end(log), date_of(log), open_sheets
        )

    @property
    def may_hide_illusion(self) -> bool:
        return any(may_hide_illusion(self.dex, team) for team in self.teams)

    def at_turn(self, side: int, turn: int) -> Decision | None:
        turns = (each for each in self.decisions[side] if each.phase == "turn")
        return next((each for each in turns if each.state.turn == turn), None)

    def turn_to_play(self, turn: int) -> Decision:
        if not (found := self.at_turn(self.side, turn)):
            last = self.decisions[self.side][-1].state.turn
            raise UserError(f"That game has no turn {turn!r}. Its last is {last}.")
        return found

    def decision_after(self, decision: Decision) -> Decision | None:
        """Returns the side's next turn, or its choice of replacements if that comes first."""
        own = self.decisions[self.side]
        later = own[own.index(decision) + 1 :]
        real = (d for d in later if d.phase == "turn" or is_choice_of_replacement(d.state.request))
        return next(real, None)

    def question(self, decision: Decision, usage: Usage) -> Question:
        """Returns the question to analyse for `decision`.

        Our own stats may be guesses too, so damage and move order are not used to infer the foe's.
        """
        state, lines = decision.state, self.game.lines
        if decision.phase == "preview":
            seen = lines[: lines.index("|start")]
        else:
            seen = self.lines_until(state.turn)
        if decision.phase == "replacement":
            seen = seen + list(itertools.takewhile("|upkeep".__ne__, self.lines_of(state.turn)))
            seen.append("|upkeep")
        points = {
            index: tuple(stat_points(self.dex, member.points))
            for index, member in enumerate(self.teams[1 - self.side].members)
        }
        situation = Situation(Beliefs(state, usage, points=points), self._view_of(seen), A_PERSON)
        known = known_of(self.teams[self.side])
        return Question(situation, decision.choices, set(decision.fits), known=known)

    def seen(self, side: int) -> list[str]:
        """Returns the names of the side's Pokémon that came in, leads first."""
        team = self.teams[side]
        return [self.dex.species[team.members[place].species].name for place in team.entered]

    def gimmick(self, side: int) -> str:
        """Returns the Pokémon that Mega Evolved or Terastallized, or "" if none did."""
        for before, line in itertools.pairwise(self._lines_by(side)):
            if line.kind == "-mega":
                return before.args[1].partition(",")[0]
            if line.kind == "-terastallize":
                return f"{line.args[0].partition(': ')[2]} (Tera {line.args[1]})"
        return ""

    def moves(self, side: int) -> list[tuple[str, str]]:
        """Returns (user, move name) for each move that the side chose and used."""
        used = (line for line in self._lines_by(side) if line.kind == "move" and not line.source)
        return [(line.args[0].partition(": ")[2], line.args[1]) for line in used]

    def _lines_by(self, side: int) -> Iterator[Line]:
        lines = (Line(text.split("|")) for text in self.game.lines)
        return (line for line in lines if line.args and line.args[0].startswith(ROLES[side]))

    def lines_until(self, turn: int) -> list[str]:
        """Returns the lines through the one that starts `turn`, or all if there is no such turn."""
        lines, start = self.game.lines, f"|turn|{turn}"
        return lines[: lines.index(start) + 1] if start in lines else lines

    def lines_of(self, turn: int) -> list[str]:
        return self.lines_until(turn + 1)[len(self.lines_until(turn)) :]

    def shown(self, turn: int) -> BattleState:
        """Returns the foe's view of the battle at the start of `turn`."""
        return self._view_of(self.lines_until(turn))

    def _view_of(self, lines: list[str]) -> BattleState:
        state = BattleState(self.dex, ROLES[1 - self.side])
        track(state, lines)
        return state


def with_hindsight(ours: BattleState, theirs: BattleState) -> BattleState:
    """Merges two views of one moment into a state that has each side as its own player knew it."""
    return replace(ours, foe=theirs.mine)


def _side_of(player: str, players: Sequence[str]) -> int:
    for names in ([to_id(name) for name in players], ROLES):
        if to_id(player) in names:
            return names.index(to_id(player))
    raise UserError(f"{player!r} did not play in it: {players[0]!r} and {players[1]!r} did.")
