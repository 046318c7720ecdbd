"""Judges each turn of a game, and splits what followed into the choice, the read and the dice."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass

from vgc_rl.agents.search.description import describe
from vgc_rl.agents.search.determinization import Beliefs
from vgc_rl.agents.search.forecast import A_PERSON
from vgc_rl.agents.search.lookahead import Pair, distinct
from vgc_rl.agents.search.playouts import Playouts, Scenario
from vgc_rl.agents.search.scenarios import Situation
from vgc_rl.agents.search.thinking import finish
from vgc_rl.battle.choices import Kind, is_choice_of_replacement, meaning_of
from vgc_rl.coach.analysis import Analysis, Analyst
from vgc_rl.coach.review.findings import (
    FoeOption,
    Option,
    Review,
    Swing,
    TurnReview,
    board_of,
    verdict_on,
)
from vgc_rl.coach.review.luck import causes_of
from vgc_rl.coach.review.replay import OpenedReplay, with_hindsight
from vgc_rl.replays.human.decisions import Decision
from vgc_rl.reporting.narration import describe_choice, describe_option, narrate
from vgc_rl.showdown.lookahead import DeterminizationError

OPTIONS_SHOWN = 3
MOST_FITS = 3
"""Where the log hides part of a choice, the player is credited with the best of so many."""
OUTCOMES_A_HINDSIGHT_TRIAL = 16
NOT_SHOWN = "not shown"


@dataclass
class Reviewer:
    analyst: Analyst
    replay: OpenedReplay
    rng: random.Random
    heartbeat: Callable[[], None] = lambda: None

    def review(self) -> Review:
        replay, side = self.replay, self.replay.side
        preview, *decisions = replay.decisions[side]
        turns = [self._turn(each) for each in decisions if each.phase == "turn"]
        for turn, after in itertools.pairwise(turns):
            turn.swing.rest = after.win_chance - turn.win_chance - sum(turn.swing.parts.values())
        seen = [
            [replay.dex.species[team.members[place].species].name for place in team.entered]
            for team in replay.teams
        ]
        lineup = next(iter(finish(self.analyst.lookahead.policy(preview.state, preview.choices))))
        return Review(
            player=replay.players[side],
            opponent=replay.players[1 - side],
            result={side: "won", 1 - side: "lost", None: "tied"}[replay.game.winner],
            open_sheets=preview.state.foe.open_sheet,
            leads=seen[side][:2],
            suggested_lineup=describe_choice(preview.state, preview.choices, *lineup),
            foes=seen[1 - side],
            may_hide_illusion=replay.may_hide_illusion,
            turns=turns,
            early_end=self._early_end(),
        )

    def _early_end(self) -> str:
        replay, winner = self.replay, self.replay.game.winner
        if winner is None or not replay.early_end:
            return ""
        return f"{replay.players[1 - winner]} {replay.early_end}."

    def _turn(self, ours: Decision) -> TurnReview:
        self.heartbeat()
        state, replay = ours.state, self.replay
        theirs = replay.at_turn(1 - replay.side, state.turn)
        review = TurnReview(
            turn=state.turn,
            win_chance=self._chance_at(ours),
            played=_as_shown(ours, "our"),
            best="",
            verdict="unknown",
            options=[],
            foe_options=[],
            foe_played=_as_shown(theirs, "its") if theirs else NOT_SHOWN,
            swing=Swing(),
            faults=[],
            board=board_of(state),
            events=narrate(replay.lines_of(state.turn), state.role),
        )
        try:
            # The player's own stats are guesses too, so damage and order say little of the foe's.
            beliefs, fits = Beliefs(state, self.analyst.lookahead.usage), self._likeliest_fits(ours)
            situation = Situation(beliefs, replay.shown(state.turn), A_PERSON)
            analysis = self.analyst.analyse(situation, ours.choices, self.rng, fits)
            if played := _judge(review, ours, analysis, fits):
                self._split_swing(review, ours, played, theirs)
        except DeterminizationError as error:
            review.problem = str(error)
        return review

    def _likeliest_fits(self, decision: Decision) -> list[Pair]:
        policy, fits = (
            finish(self.analyst.lookahead.policy(decision.state, decision.choices)),
            set(decision.fits),
        )
        likeliest = [pair for pair in policy if pair in fits]
        return distinct(decision.state, decision.choices, likeliest)[:MOST_FITS]

    def _split_swing(
        self, review: TurnReview, ours: Decision, played: Pair, theirs: Decision | None
    ) -> None:
        """Play the turn again as both chose it, with the foe's team as it proved to be."""
        if not (theirs and theirs.fits):
            return
        whole, swing = with_hindsight(ours.state, theirs.state), review.swing
        reply = theirs.choices.text(*self._likeliest_fits(theirs)[0])
        trials = max(1, self.analyst.outcomes // OUTCOMES_A_HINDSIGHT_TRIAL)
        battle, seed = describe(whole, self.rng), self.rng.getrandbits(31)
        scenarios = [Scenario(battle, theirs.state, reply, (seed, n)) for n in range(trials)]
        playouts = Playouts(self.analyst.lookahead, ours.state)
        values = finish(playouts.payoffs([ours.choices.text(*played)], scenarios))
        expected = self.analyst.win_chance(float(values.mean()))
        swing.read = expected - review.win_chance - swing.parts["choice"]
        if (actual := self._chance_after(ours)) is not None:
            swing.dice, lines = actual - expected, self.replay.lines_of(review.turn)
            swing.causes = causes_of(self.replay.dex, lines, ours.state.role, swing.dice > 0)

    def _chance_after(self, decision: Decision) -> float | None:
        """Where search would have stopped to score that turn. None if a player left just then."""
        replay = self.replay
        decisions = replay.decisions[replay.side]
        for later in decisions[decisions.index(decision) + 1 :]:
            if later.phase == "turn" or is_choice_of_replacement(later.state.request):
                return self._chance_at(later)
        end = replay.shown(decision.state.turn + 1)
        if replay.game.winner is None or (end.mine.remaining() and end.foe.remaining()):
            return None
        return float(replay.game.winner == replay.side)

    def _chance_at(self, decision: Decision) -> float:
        return self.analyst.win_chance(finish(self.analyst.lookahead.values([decision.state]))[0])


def _judge(review: TurnReview, ours: Decision, analysis: Analysis, fits: list[Pair]) -> Pair | None:
    """Fill in what the player could have known, and give the pair that they are credited with."""
    best = analysis.ratings[0]
    played = next((rated for rated in analysis.ratings if rated.pair in fits), None)
    review.win_chance, review.best = best.win_chance, best.choice
    review.options = [Option(*rated[1:4]) for rated in analysis.ratings[:OPTIONS_SHOWN]]
    review.foe_options = [FoeOption(*reply) for reply in analysis.replies]
    if played is None:
        return None
    review.swing.choice = played.win_chance - best.win_chance
    review.verdict = verdict_on(-review.swing.choice, played.is_best)
    if "mistake" in review.verdict:
        review.faults = _differences(ours, played.pair, best.pair)
    return played.pair


def _differences(decision: Decision, played: Pair, best: Pair) -> list[str]:
    """In words that are the same from game to game."""
    state, found = decision.state, []
    for mon, options, one, other in zip(
        state.mine.party, decision.choices.slots, played, best, strict=False
    ):
        chosen, better = options[one], options[other]
        if chosen.kind is Kind.SWITCH and better.kind is not Kind.SWITCH:
            found.append(f"{mon.base.name}: switching out")
        elif chosen.move in state.dex.moves and chosen[3:5] != better[3:5]:
            aim = "the target of " * (chosen.move == better.move)
            found.append(f"{mon.base.name}: {aim}{state.dex.moves[chosen.move].name}")
    return found


def _as_shown(decision: Decision, whose: str) -> str:
    """The choice, as far as the log shows it."""
    state, parts = decision.state, []
    for slot, options in enumerate(decision.choices.slots):
        fitting = [options[pair[slot]] for pair in decision.fits]
        effects = {meaning_of(option, len(state.foe.standing()) < 2) for option in fitting}
        if len(effects) == 1:
            standing = [o for o in fitting if _aims_at_somebody(decision, o.target)] or fitting
            parts.append(describe_option(state, slot, standing[0], whose))
        elif len({(option.move, option.members) for option in fitting}) == 1:
            parts.append(describe_option(state, slot, fitting[0]._replace(target=0), whose))
        else:
            parts.append(f"{state.mine.party[slot].base.name}: {NOT_SHOWN}")
    return "; ".join(filter(None, parts))


def _aims_at_somebody(decision: Decision, target: int) -> bool:
    return target <= 0 or decision.state.foe.active[target - 1] in decision.state.foe.standing()
