"""Plays a failed battle again in this process, with every check on, to show its fault."""

import logging
from collections import Counter

from vgc_rl.agents.roster import HEURISTICS, build_agent
from vgc_rl.checks.job import OTHER_DICE, EncodingAgent, compare_with_stock, faults_in
from vgc_rl.checks.turn_accuracy import turn_accuracy
from vgc_rl.config import Config
from vgc_rl.errors import RunError
from vgc_rl.rollout.arena import Game
from vgc_rl.runtime.failures import FailedBattle
from vgc_rl.runtime.own_showdown import open_showdown
from vgc_rl.showdown.dex import Dex, load_vgc_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import advance
from vgc_rl.stopwatch import Stopwatch

_BATTLE_ID = 0

log = logging.getLogger(__name__)


def reproduce(failure: FailedBattle, config: Config) -> int:
    """Returns the number of steps played, or raises if the fault recurs. Exceptions propagate."""
    with open_showdown(config.model_copy(update={"format": failure.match.spec.format})) as showdown:
        if (version := showdown.package.version) != failure.showdown:
            log.warning("It failed in Showdown %s, and this is %s.", failure.showdown, version)
        dex = load_vgc_dex(showdown, failure.match.spec.format)
        game = _play(showdown, dex, failure)
        # `verify` stops a battle at its first difference, so only the last step can show it.
        if not (game.error or game.ended):
            [truth] = showdown.call("trueStates", ids=[_BATTLE_ID])
            game.error = "\n".join(faults_in(showdown, _BATTLE_ID, game, truth, True, Counter()))
        if not game.error:
            turn_accuracy(showdown, game.match.spec, game.seats, game.answers, OTHER_DICE)
    if not game.error:
        compare_with_stock(dex, [game], lambda: None)
    if game.error:
        raise RunError(f"The fault came back:\n{game.error}")
    return len(game.answers)


def _play(showdown: Showdown, dex: Dex, failure: FailedBattle) -> Game:
    """Send the recorded choices, while the encoder and any heuristics face each request again."""
    match = failure.match
    game, encoding = Game.of(match, dex), EncodingAgent(dex)
    agents = {n: build_agent(n, dex, Stopwatch()) for n in match.players if n in HEURISTICS}
    [update] = advance(showdown, {_BATTLE_ID: match.spec}, {})
    for answers in (*failure.answers, None):
        game.deliver(update)
        if game.error or game.ended:
            break
        for seat, name in zip(game.seats, match.players, strict=True):
            if seat.steps[-1].request and not seat.choices.only_pair():
                encoding.choose([seat])
                agents.get(name, encoding).choose([seat])
        if answers is None:
            break
        for seat, choice in zip(game.seats, answers, strict=True):
            seat.steps[-1].choice = choice
        game.answers.append(answers)
        [update] = advance(showdown, {}, {_BATTLE_ID: answers})
    return game
