"""Judges each decision of a game, and splits each turn into the choice, the read and the dice."""

import itertools
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from vgc_rl.agents.search.description import describe
from vgc_rl.agents.search.lookahead import Pair
from vgc_rl.agents.search.playouts import Playouts, Scenario
from vgc_rl.agents.search.thinking import finish
from vgc_rl.battle.copying import copy_state
from vgc_rl.coach.analysis import Analysis, Analyst
from vgc_rl.coach.course import Course
from vgc_rl.coach.guesses import MARK
from vgc_rl.coach.positions.writing import position_text
from vgc_rl.coach.review.findings import NOT_SHOWN, Judgement, Review, TurnReview, is_hidden
from vgc_rl.coach.review.judging import as_shown, faults_of, fill_in
from vgc_rl.coach.review.luck import Luck, Trial
from vgc_rl.coach.review.replay import OpenedReplay, with_hindsight
from vgc_rl.coach.review.sets import sets_of
from vgc_rl.replays.human.decisions import Decision
from vgc_rl.reporting.board_view import board_of
from vgc_rl.reporting.narration import narrate
from vgc_rl.showdown.lookahead import DeterminizationError

OUTCOMES_A_HINDSIGHT_TRIAL = 17
HINDSIGHT_ROUNDS = (1, 1, 2, 4)
"""Each round's size relative to the first. Rounds stop once a few trials match the real turn."""
TRIALS_A_WORLD = 4
"""Trials per determinization. Each one redraws the hidden timers, such as turns of sleep."""
LEAST_LINEUP_LOSS = 0.05
"""Smallest loss in win chance that makes a lineup an inaccuracy. It is never a mistake.

The threshold is high because the value head is unreliable at turn 1.
"""


@dataclass
class Reviewer:
    analyst: Analyst
    replay: OpenedReplay
    rng: random.Random
    heartbeat: Callable[[], None] = lambda: None

    def review(self) -> Review:
        replay, side, usage = self.replay, self.replay.side, self.analyst.lookahead.usage
        lineup, *decisions = replay.decisions[side]
        turns = [self._turn(each) for each in decisions if each.phase == "turn"]
        for turn, after in itertools.pairwise(turns):
            turn.swing.rest = after.win_chance - turn.win_chance - sum(turn.swing.parts.values())
        preview = self._preview(lineup)
        return Review(
            player=replay.players[side],
            opponent=replay.players[1 - side],
            result={side: "won", 1 - side: "lost", None: "tied"}[replay.game.winner],
            date=replay.date,
            open_sheets=replay.open_sheets,
            leads=replay.seen(side)[:2],
            brought=replay.seen(side),
            gimmick=replay.gimmick(side),
            moves=dict(Counter(f"{user}: {move}" for user, move in replay.moves(side))),
            preview=preview,
            suggested_lineup=preview.best,
            foes=replay.seen(1 - side),
            my_team=sets_of(replay.teams[side], usage),
            their_team=sets_of(replay.teams[1 - side], usage),
            may_hide_illusion=replay.may_hide_illusion,
            turns=turns,
            early_end=self._early_end(),
        )

    def _early_end(self) -> str:
        replay, winner = self.replay, self.replay.game.winner
        if winner is None or not replay.early_end:
            return ""
        return f"{replay.players[1 - winner]} {replay.early_end}."

    def _preview(self, lineup: Decision) -> Judgement:
        judged = Judgement()
        self._judge(judged, lineup, self.analyst.rate)
        if judged.verdict not in ("best", "unknown"):
            judged.verdict = "best" if judged.loss < LEAST_LINEUP_LOSS else "inaccuracy"
        for option in judged.options:
            option.is_best |= judged.options[0].win_chance - option.win_chance < LEAST_LINEUP_LOSS
        return judged

    def _turn(self, ours: Decision) -> TurnReview:
        state, replay = ours.state, self.replay
        theirs = replay.at_turn(1 - replay.side, state.turn)
        teams = replay.teams[replay.side], replay.teams[1 - replay.side]
        marks = {mon.index: MARK for mon in state.mine.team if mon.index not in teams[0].entered}
        review = TurnReview(
            turn=state.turn,
            win_chance=self._chance_at(ours),
            foe_played=as_shown(theirs, "its") if theirs else NOT_SHOWN,
            board=board_of(state, marks),
            events=narrate(replay.lines_of(state.turn), state.role),
            position=position_text(state, replay.shown(state.turn).foe, *teams),
        )
        if analysis := self._judge(review, ours, self.analyst.explain):
            review.win_chance = analysis.ratings[0].win_chance
            if analysis.played:
                review.swing.choice = -analysis.played.loss
                self._split_swing(review, ours, analysis.played.pair, theirs)
        if (after := replay.decision_after(ours)) and _is_a_choice_of_who(after):
            review.replacement = Judgement()
            self._judge(review.replacement, after, self.analyst.rate)
        return review

    def _judge(
        self, judged: Judgement, decision: Decision, analyse: Callable[..., Analysis]
    ) -> Analysis | None:
        self.heartbeat()
        judged.played = as_shown(decision, "our")
        try:
            analysis = analyse(
                self.replay.question(decision, self.analyst.lookahead.usage), self.rng
            )
        except DeterminizationError as error:
            judged.problem = str(error)
            return None
        fill_in(judged, analysis)
        if is_hidden(judged.played):
            judged.verdict, judged.reason = "unknown", ""
            for option in judged.options:
                option.is_yours = False
        if analysis.played and judged.is_mistake and decision.phase != "preview":
            judged.faults = faults_of(decision, analysis.played.pair, analysis.ratings[0].pair)
        return analysis

    def _split_swing(
        self, review: TurnReview, ours: Decision, played: Pair, theirs: Decision | None
    ) -> None:
        """Sets the swing's read and dice by replaying both choices with the foe's revealed team."""
        actual, swing = self._chance_after(ours), review.swing
        if not (theirs and theirs.fits):
            return
        course = Course.of(self.replay.dex, self.replay.lines_of(review.turn))
        size, trials = max(1, self.analyst.outcomes // OUTCOMES_A_HINDSIGHT_TRIAL), list[Trial]()
        play = self._replayer(ours, played, theirs)
        for multiple in HINDSIGHT_ROUNDS:
            try:
                trials += play(multiple * size)
            except DeterminizationError:
                return  # The parts stay unknown.
            luck = Luck(Trial(course, actual or 0.0), trials, ours.state.role)
            if actual is None or luck.is_settled:
                break
        swing.read = luck.expected - review.win_chance + review.loss
        if actual is not None:
            swing.dice, swing.causes, swing.misfit = luck.dice, luck.causes(), luck.misfit
            swing.read += luck.misfit

    def _replayer(
        self, ours: Decision, played: Pair, theirs: Decision
    ) -> Callable[[int], list[Trial]]:
        lookahead, whole = self.analyst.lookahead, with_hindsight(ours.state, theirs.state)
        policy = finish(lookahead.policy(theirs.state, theirs.choices))
        reply = theirs.choices.text(*next(pair for pair in policy if pair in theirs.fits))
        playouts = Playouts(lookahead, ours.state)

        def play(count: int) -> list[Trial]:
            seed, scenarios = self.rng.getrandbits(31), []
            for number in range(count):
                if number % TRIALS_A_WORLD == 0:
                    world = describe(whole, self.rng), copy_state(theirs.state)
                scenarios.append(Scenario(*world, reply, (seed, number)))
            [values], lines = finish(playouts.trials([ours.choices.text(*played)], scenarios))
            chances = map(self.analyst.calibration.value_head, values.tolist())
            return list(map(Trial, (Course.of(self.replay.dex, each) for each in lines), chances))

        return play

    def _chance_after(self, decision: Decision) -> float | None:
        """Returns the win chance after the turn, at the point where search would evaluate it.

        Returns None if the game ended there without a side being knocked out, as by a forfeit.
        """
        replay = self.replay
        if later := replay.decision_after(decision):
            return self._chance_at(later)
        end = replay.shown(decision.state.turn + 1)
        if replay.game.winner is None or (end.mine.remaining() and end.foe.remaining()):
            return None
        return float(replay.game.winner == replay.side)

    def _chance_at(self, decision: Decision) -> float:
        [value] = finish(self.analyst.lookahead.values([decision.state]))
        return self.analyst.calibration.value_head(value)


def _is_a_choice_of_who(decision: Decision) -> bool:
    """Whether `decision` chooses which Pokémon come in as replacements, not just their slots."""
    first, second = decision.choices.slots
    coming = {frozenset(first[i].members + second[j].members) for i, j in decision.choices.pairs()}
    return decision.phase == "replacement" and len(coming) > 1
