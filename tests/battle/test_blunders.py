"""What counts as a plain blunder, and what does not."""

import pytest
from support import Duel, mon

from vgc_rl.battle.blunders import ALLY_HARM, IMMUNITY, MUST_FAIL, blunders_in
from vgc_rl.encoder.observations import Encoder, action_of
from vgc_rl.learning.hardware import CPU
from vgc_rl.rollout.blunder_tally import BlunderTally
from vgc_rl.training.likely_blunders import hindering_moves, likely_blunders

USER = mon("Garchomp", "earthquake,dragonclaw,toxic,fakeout")
FLIERS = [mon("Corviknight"), mon("Talonflame")]
GROUNDED = [mon("Arcanine"), mon("Clefable")]


@pytest.mark.parametrize(
    ("ally", "foes", "choice", "expected"),
    [
        ("honeygather", FLIERS, "move 1, move 1", [ALLY_HARM]),
        ("honeygather", FLIERS, "move 1, move 2", [IMMUNITY]),
        ("honeygather", GROUNDED, "move 1, move 1", []),
        ("honeygather", GROUNDED, "move 2 1, move 1", []),
        ("honeygather", GROUNDED, "move 2 2, move 1", [IMMUNITY]),
        ("honeygather", GROUNDED, "move 2 -2, move 1", [ALLY_HARM]),
        ("stamina", GROUNDED, "move 2 -2, move 1", []),
        ("honeygather", GROUNDED, "move 3 -2, move 1", [ALLY_HARM]),
        ("honeygather", FLIERS, "move 3 1, move 3", [MUST_FAIL, MUST_FAIL]),
        ("honeygather", FLIERS, "move 3 2, switch 3", []),
    ],
)
def test_a_choice_is_judged_by_what_was_known(showdown, ally, foes, choice, expected):
    duel = Duel(showdown, [USER, mon("Snorlax", "splash,protect,recover", ally)], foes)
    choices = duel.seats[0].choices
    pair = tuple(slot[i] for slot, i in zip(choices.slots, choices.find(choice), strict=True))
    assert blunders_in(duel.state, pair) == expected
    # Training judges by features, which do not say that an ally may welcome a blow.
    batch = CPU.load(Encoder(duel.dex).encode([(duel.state, choices)]))
    costs = likely_blunders(batch, hindering_moves(duel.dex))
    assert costs[0, action_of(*choices.find(choice))] == len(expected) + (ally == "stamina")


def test_a_battle_is_tallied_turn_by_turn(showdown):
    duel = Duel(showdown, [USER, mon("Snorlax")], GROUNDED)
    for choice in ("move 2 2", "move 3 1", "move 3 1", "move 2 1"):
        duel.play(f"{choice}, move 1")
    tally = BlunderTally.of(duel.seats[0]).as_json()
    kinds = {ALLY_HARM: 0, IMMUNITY: 1, MUST_FAIL: 1}
    assert tally == {"turns": 4, **kinds, "forced": 0, "per_100_turns": 50}


def test_a_move_with_no_better_choice_is_counted_apart(showdown):
    ours = [mon("Garchomp", "recover"), mon("Snorlax", "splash,recover")]
    duel = Duel(showdown, ours, [mon("Umbreon", "splash,meanlook"), mon("Arcanine")])
    duel.play("move 1, move 1", "move 2 1, move 1")  # It could still have switched.
    duel.play("move 1, move 1")
    duel.play("move 1, move 2")
    tally = BlunderTally.of(duel.seats[0])
    assert (tally.forced, tally.counts) == (1, {MUST_FAIL: 3})
    assert tally.describe("A").endswith("Another 33.33 had no better choice.")
