"""The chance that a move gets off, beside how often it does in the real simulator."""

from collections import defaultdict

import numpy as np
import pytest
from support import REG_I, REG_MB, Duel, mon

from vgc_rl.rules.status import chance_to_act


def chance(duel, move):
    return chance_to_act(duel.dex, duel.ours[0], duel.dex.moves[move])


@pytest.mark.parametrize(
    ("format_id", "cause", "kinds"),
    [
        (REG_MB, mon("Breloom", "spore"), 3),
        (REG_I, mon("Breloom", "spore"), 4),
        (REG_MB, mon("Arbok", "glare"), 1),
        (REG_I, mon("Arbok", "glare"), 1),
    ],
)
def test_the_chance_is_how_often_it_acts(showdown, format_id, cause, kinds):
    acted = defaultdict(list)
    for seed in range(12):
        duel = Duel(showdown, [mon("Ninjask", "splash")], [cause], format_id, seed=seed)
        duel.play("move 1, move 1", "move 1 1, move 1")
        for _ in range(14):
            said, pp = chance(duel, "splash"), duel.ours[0].pp["splash"]
            duel.play("move 1, move 1", "move 1 1, move 1")
            acted[said].append(duel.ours[0].pp["splash"] < pp)
    assert len(acted) == kinds
    for said, results in acted.items():
        three_sigma = 3 * np.sqrt(said * (1 - said) / len(results))
        assert np.mean(results) == pytest.approx(said, abs=three_sigma)


def test_sleep_talk_works_when_other_moves_do_not(showdown):
    duel = Duel(showdown, [mon("Ninjask", "splash,sleeptalk")], [mon("Breloom", "spore")])
    duel.play("move 1, move 1", "move 1 1, move 1")
    assert (chance(duel, "sleeptalk"), chance(duel, "splash")) == (1, 0)
