"""Play against people."""

import random
from collections import Counter
from types import SimpleNamespace

from support import Duel, mon

from vgc_rl.agents.mixing import MixingAgent
from vgc_rl.agents.seat import JointAction, Opinion
from vgc_rl.battle.choices import legal_choices

GUARDING, ATTACKING, ODD = "move 1, move 1", "move 2, move 1", "move 3, move 1"


def played(showdown, chances, value, turn=1):
    mine = [mon("Garchomp", "protect,earthquake,swordsdance"), mon("Pelipper", "tailwind")]
    duel = Duel(showdown, mine, [mon("Jolteon", "growl"), mon("Flareon", "growl")])
    state = duel.seats[0].state
    state.turn = turn
    seat = SimpleNamespace(state=state, choices=legal_choices(state.request), rng=random.Random(0))
    opinion = Opinion({seat.choices.find(text): each for text, each in chances.items()}, value)
    agent = SimpleNamespace(choose=lambda seats: [JointAction(0, 0, opinion=opinion)] * len(seats))
    return Counter(
        seat.choices.text(*action[:2]) for action in MixingAgent(agent).choose([seat] * 40)
    )


def test_it_varies_only_among_the_near_best(showdown):
    counts = played(showdown, {GUARDING: 0.55, ATTACKING: 0.35, ODD: 0.1}, 0.2)
    assert counts.keys() == {GUARDING, ATTACKING}
    later = played(showdown, {GUARDING: 0.42, ATTACKING: 0.33, ODD: 0.25}, 0.2, turn=2)
    assert later.keys() == {GUARDING, ATTACKING}


def test_it_finishes_a_won_game_unless_the_agent_rules_that_out(showdown):
    assert played(showdown, {GUARDING: 0.9, ATTACKING: 0.05, ODD: 0.05}, 0.95) == {ATTACKING: 40}
    assert ATTACKING not in played(showdown, {GUARDING: 0.99, ATTACKING: 0.001}, 0.95)
