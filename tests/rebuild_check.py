"""Rebuilds real battles at every turn, and plays that turn in both with the same dice."""

import copy
import random
from collections import Counter

from vgc_rl.agents.search import is_in_mid_turn
from vgc_rl.agents.search.description import describe
from vgc_rl.battle.choices import legal_choices
from vgc_rl.rollout.arena import Arena
from vgc_rl.showdown.lookahead import DeterminizationError, checked, requests_in, start_trials
from vgc_rl.showdown.simulator import advance


def true_determinization(seats):
    """Each side as it knows itself, which leaves only the hidden timers to guess."""
    views = []
    for seat in seats:
        state = seat.state
        state.foe.party, rng = [], random.Random(0)
        views.append(describe(state, rng))
    first, second = (view["sides"][n] for n, view in enumerate(views))
    first["delayed"] += views[1]["sides"][0]["delayed"]  # Each view has those of its own users.
    second["delayed"] += views[0]["sides"][1]["delayed"]
    return copy.deepcopy(views[0] | {"sides": [first, second]})


def events(lines):
    """Those that bear on play."""
    told = (line for line in lines if not line.startswith(("|-hint", "|debug")))
    return [line.replace(", shiny", "") for line in told]


def compare_rebuilt(showdown, dex, agents, matches):
    """How many turns were the same, and the ones that were not."""
    counts, differing, pending = Counter(), [], []

    def on_step(games):
        ids = [
            i
            for i, game in games.items()
            if game.turn and all(s.steps[-1].request and not is_in_mid_turn(s) for s in game.seats)
        ]
        for battle, truth in zip(ids, showdown.call("trueStates", ids=ids), strict=True):
            game = games[battle]
            steps = [len(seat.steps) for seat in game.seats]
            offers = [seat.choices for seat in game.seats]
            pending.append(
                (
                    game,
                    true_determinization(game.seats),
                    truth["dice"],
                    len(game.answers),
                    steps[0],
                    offers,
                )
            )

    list(Arena(showdown, dex, agents, 16, 30, on_step=on_step).play(matches))
    for game, facts, dice, answered, step, offers in pending:
        true_lines = (
            events(game.seats[0].steps[step].lines) if step < len(game.seats[0].steps) else []
        )
        if any(
            line.startswith("|error|")
            for seat in game.seats
            for s in seat.steps
            for line in s.lines[-1:]
        ):
            continue  # A choice was taken back.
        counts["turns"] += 1
        try:
            [requests] = requests_in(showdown, [facts])
            counts["same choices"] += [legal_choices(request) for request in requests] == offers
            trial = {"id": -1, "determinization": 0, "choices": game.answers[answered]}
            [update] = start_trials(showdown, [facts], [trial], dice)
            lines = events(update["views"][0]["lines"])
            for answers in game.answers[answered + 1 :]:  # The foe's switches in mid-turn.
                if update.get("ended", True) or update["views"][0]["request"] or answers[0]:
                    break
                [update] = checked(advance(showdown, {}, {-1: answers}))
                lines += events(update["views"][0]["lines"])
            advance(showdown, {}, {}, [-1])
        except DeterminizationError as error:
            lines = [str(error)]
        shared = next(
            (i for i, line in enumerate(true_lines) if line == "|upkeep"), len(true_lines)
        )
        if lines[:shared] == true_lines[:shared]:
            counts["same turn"] += 1
        else:
            differing.append((true_lines, lines))
    return counts, differing
