"""Writes replay pages that show one side of a battle, with a network's view of each decision."""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from vgc_rl.agents.seat import Seat
from vgc_rl.battle.choices import summed_by_effect
from vgc_rl.config import Config
from vgc_rl.encoder.observations import Encoder
from vgc_rl.evaluation.score import A, B
from vgc_rl.replays.shards import Replay
from vgc_rl.reporting.board_view import board_of
from vgc_rl.reporting.narration import describe_choice
from vgc_rl.reporting.replay_page import Note, Player, Step, replay_page
from vgc_rl.rollout.jobs import Outcome
from vgc_rl.runtime.agent_names import SEARCH, find_checkpoint, is_neural
from vgc_rl.runtime.outputs import write_output
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.library import TeamLibrary

if TYPE_CHECKING:
    from vgc_rl.policy.network import PolicyNetwork

TOP_CHOICES = 3


class Commentator:
    """Writes replay pages. `judge` names the agent whose predictions are shown, if it is neural."""

    def __init__(self, config: Config, dex: Dex, teams: TeamLibrary, judge: str | None) -> None:
        self._dex, self._teams = dex, teams
        self._judge = judge.removeprefix(SEARCH) if judge and is_neural(judge) else None
        checkpoint = find_checkpoint(config, dex, self._judge) if self._judge else None
        self._network = checkpoint.network(dex).freeze() if checkpoint else None
        self._encoder = self._network.architecture.encoder(dex) if self._network else Encoder(dex)

    def write_page(self, path: Path, replay: Replay, names: dict[str, str] | None = None) -> None:
        """Writes the page from the first side with a stored view. `names` renames the players."""
        side, view = next((side, view) for side, view in enumerate(replay["views"]) if view)
        seat, steps = Seat(self._dex, side, 0), []
        for step in view:
            lines, choice = step["lines"], step["choice"]
            seat.receive(lines, step["request"])
            board = board_of(seat.state, {}) if "active" in (step["request"] or ()) else None
            note = self._note(seat, choice) if choice and not seat.choices.only_pair() else None
            steps.append(Step(lines, board, note))
        players = [
            Player((names or {}).get(name, name), self._teams.name(team))
            for name, team in zip(replay["players"], replay["teams"], strict=True)
        ]
        write_output(path, replay_page(players, side, steps, self._judge).encode(), "watch")

    def _note(self, seat: Seat, choice: str) -> Note:
        state, choices = seat.state, seat.choices
        played = describe_choice(state, choices, *choices.find(choice))
        if self._network is None:
            return Note(played, None, [])
        value, chances = self._predict(self._network, seat)
        top = [*summed_by_effect(state, choices, chances).items()][:TOP_CHOICES]
        likeliest = [(describe_choice(state, choices, *pair), chance) for pair, chance in top]
        return Note(played, min(1.0, max(0.0, (value + 1) / 2)), likeliest)

    def _predict(
        self, network: "PolicyNetwork", seat: Seat
    ) -> tuple[float, dict[tuple[int, int], float]]:
        from vgc_rl.agents.inference import predict

        arrays = self._encoder.encode([(seat.state, seat.choices)])
        log_probs, values, _ = predict(network, arrays)
        chances, choices = log_probs[0].exp().tolist(), seat.choices
        pairs = sorted(choices.pairs(), key=lambda pair: -chances[choices.action_of(*pair)])
        return values.item(), {pair: chances[choices.action_of(*pair)] for pair in pairs}


def page_keeper(
    commentator: Commentator, folder: Path, a: str, b: str
) -> Callable[[Outcome], None]:
    """Returns a callback that writes each battle's page, numbered after those in `folder`."""
    taken = (path.name.partition("-")[0] for path in folder.glob("*.html"))
    numbers = itertools.count(1 + max((int(name) for name in taken if name.isdecimal()), default=0))

    def keep(outcome: Outcome) -> None:
        assert outcome.replay
        winner = None if outcome.winner is None else outcome.match.players[outcome.winner]
        result = {A: "won", B: "lost", None: "tied"}[winner]
        name = f"{next(numbers):05d}-{result}.html"
        commentator.write_page(folder / name, outcome.replay, {A: a, B: b})

    return keep
