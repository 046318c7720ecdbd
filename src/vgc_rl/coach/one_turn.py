"""Analyses one turn, of a position or a replay."""

from collections.abc import Sequence

from vgc_rl.coach.judge import Judge
from vgc_rl.coach.named_choices import named_pair
from vgc_rl.coach.review.findings import Judgement
from vgc_rl.coach.review.judging import as_shown, fill_in
from vgc_rl.coach.review.replay import OpenedReplay
from vgc_rl.errors import RunError
from vgc_rl.runtime.context import RunContext
from vgc_rl.showdown.lookahead import DeterminizationError


def judge_turn(
    context: RunContext, judge: Judge, replay: OpenedReplay, turn: int, named: Sequence[str]
) -> Judgement:
    """Analyses a turn, also rating the `named` choices and any played one that the log shows."""
    decision, judged = replay.turn_to_play(turn), Judgement()
    pairs = [named_pair(decision.state, decision.choices, text) for text in named]
    question = replay.question(decision, context.teams.usage)._replace(named=pairs)
    if replay.lines_of(turn):
        judged.played = as_shown(decision, "our")
    else:
        question = question._replace(fits=())
    analyst = judge.analyst(context.dex, context.showdown)
    try:
        fill_in(judged, analyst.explain(question, context.config.rng("analyse")), pairs)
    except DeterminizationError as error:
        raise RunError(f"That position cannot be searched. {error}") from error
    return judged
