"""Plays many battles at once in one Showdown subprocess."""

import itertools
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from vgc_rl.agents.seat import Chooser, JointAction, Seat, choose_each
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.lookahead import Determinization
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import BattleSpec, Update, advance
from vgc_rl.stopwatch import Stopwatch

MAX_REQUESTS_A_TURN = 50
"""Past this, a battle counts as stuck. Mid-turn switches and hidden traps need far fewer."""

_battle_ids = itertools.count()


class Position(NamedTuple):
    """A battle in mid-game, and the lines that both sides have seen of it."""

    battle: Determinization
    lines: list[str]


@dataclass(frozen=True, slots=True)
class Match:
    spec: BattleSpec
    players: tuple[str, str]
    """The agents' names, by side."""
    lineups: tuple[str | None, ...] = (None, None)
    """Each side's answer at team preview, if it is not left to its agent."""
    position: Position | None = None
    """A position to continue from, instead of starting with the spec's teams."""


@dataclass(slots=True)
class Game:
    """The state of a match that is in progress or finished."""

    number: int
    match: Match
    seats: tuple[Seat, Seat]
    answers: list[list[str | None]] = field(default_factory=list)
    """Every pair of choices sent, which with the match reproduces the battle."""
    turn: int = 0
    requests_this_turn: int = 0
    ended: bool = False
    """Played to its end: not cut at the turn limit, and not failed."""
    winner: int | None = None
    cut: bool = False
    """Whether the user's `early_end` function stopped the battle."""
    error: str = ""

    @classmethod
    def of(cls, match: Match, dex: Dex, number: int = 0) -> Self:
        seats = Seat(dex, 0, match.spec.seed), Seat(dex, 1, match.spec.seed)
        if match.position:
            for seat in seats:
                seat.receive(match.position.lines, None)
        return cls(number, match, seats)

    @property
    def is_at_start_of_turn(self) -> bool:
        return self.turn > 0 and not self.requests_this_turn

    def deliver(self, update: Update) -> None:
        if "error" in update:
            self.error = update["error"]
            return
        self.ended, self.winner = update["ended"], update["winner"]
        self.requests_this_turn += 1
        for seat, view in zip(self.seats, update["views"], strict=True):
            try:
                seat.receive(view["lines"], view["request"])
            except Exception:
                self.error = traceback.format_exc()
            last_line = view["lines"][-1] if view["lines"] else ""
            if last_line.startswith("|turn|"):
                self.turn, self.requests_this_turn = seat.steps[-1].turn, 0
            elif last_line.startswith("|error|[Invalid choice]"):
                self.error = f"{seat.role} sent {seat.steps[-2].choice!r}: {last_line[7:]}"
        if self.requests_this_turn > MAX_REQUESTS_A_TURN:
            self.error = f"Turn {self.turn} never ends."


@dataclass
class Arena:
    showdown: Showdown
    dex: Dex
    agents: Mapping[str, Chooser]
    concurrent_battles: int
    max_turns: int
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    on_step: Callable[[dict[int, Game]], None] = lambda games: None
    """Called at each step with the games that await an answer, keyed by Showdown battle id."""
    ends_early: Callable[[Game], bool] | None = None

    def play(self, matches: Sequence[Match]) -> Iterator[Game]:
        """Yield each game as it finishes."""
        waiting = enumerate(matches)
        games: dict[int, Game] = {}
        answers: dict[int, list[str | None]] = {}
        abandoned: list[int] = []
        while True:
            starts, positions = {}, {}
            for number, match in itertools.islice(waiting, self.concurrent_battles - len(games)):
                battle_id = next(_battle_ids)
                games[battle_id], starts[battle_id] = Game.of(match, self.dex, number), match.spec
                if match.position:
                    positions[battle_id] = match.position.battle
            waited = self.showdown.seconds_waited
            with self.stopwatch("transfer"):
                updates = advance(self.showdown, starts, answers, abandoned, positions)
            self.stopwatch.reassign(self.showdown.seconds_waited - waited, "transfer", "simulate")
            if not games:
                return
            with self.stopwatch("track"):
                for update in updates:
                    games[update["id"]].deliver(update)
                    self._cut_if_asked(games[update["id"]])
            self.on_step({i: game for i, game in games.items() if self._goes_on(game)})
            self._answer([game for game in games.values() if self._goes_on(game)])
            abandoned = [i for i, game in games.items() if not self._goes_on(game)]
            for battle_id in abandoned:
                yield games.pop(battle_id)
            answers = {battle_id: game.answers[-1] for battle_id, game in games.items()}

    def _goes_on(self, game: Game) -> bool:
        return not (game.ended or game.error or game.cut or game.turn > self.max_turns)

    def _cut_if_asked(self, game: Game) -> None:
        try:
            game.cut = bool(self.ends_early and self._goes_on(game) and self.ends_early(game))
        except Exception:
            game.error = traceback.format_exc()

    def _answer(self, games: list[Game]) -> None:
        asked: defaultdict[str, list[tuple[Game, int]]] = defaultdict(list)
        for game in games:
            game.answers.append([None, None])
            for side, seat in enumerate(game.seats):
                step = seat.steps[-1]
                if step.request is None:
                    continue
                if forced := seat.choices.only_pair():
                    game.answers[-1][side] = seat.answer(JointAction(*forced))
                elif (lineup := game.match.lineups[side]) and "teamPreview" in step.request:
                    game.answers[-1][side] = seat.answer(JointAction(*seat.choices.find(lineup)))
                else:
                    asked[game.match.players[side]].append((game, side))
        for name, places in asked.items():
            self._ask(self.agents[name], places)

    def _ask(self, agent: Chooser, places: list[tuple[Game, int]]) -> None:
        actions = choose_each(agent, [game.seats[side] for game, side in places])
        for (game, side), action in zip(places, actions, strict=True):
            if isinstance(action, JointAction):
                game.answers[-1][side] = game.seats[side].answer(action)
            else:
                game.error = "".join(traceback.format_exception(action))
