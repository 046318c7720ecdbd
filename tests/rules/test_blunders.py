"""What counts as a plain blunder, and what does not."""

import pytest
from support import REG_I, Duel, mon

from vgc_rl.encoder.observations import Encoder
from vgc_rl.learning.batches import as_batch
from vgc_rl.policy.network import blunder_counts
from vgc_rl.rollout.blunder_tally import BlunderTally
from vgc_rl.rules.blunders import ALLY_HARM, IMMUNITY, MUST_FAIL, Blunders
from vgc_rl.rules.effects import option_effects
from vgc_rl.rules.matchups import Matchups

USER = mon("Garchomp", "earthquake,dragonclaw,toxic,fakeout")
FLIERS = [mon("Corviknight"), mon("Talonflame"), mon("Skarmory"), mon("Gyarados")]
GROUNDED = [mon("Arcanine"), mon("Clefable")]
ONLY_FLIERS = [*FLIERS, mon("Charizard"), mon("Noivern")]


def blunders(duel, choice):
    """As they are counted. Training must penalise just as many."""
    choices = duel.seats[0].choices
    pair = choices.find(choice)
    found = Blunders(choices, option_effects(Matchups(duel.state), choices)).in_pair(*pair)
    batch = as_batch(Encoder(duel.dex).encode([(duel.state, choices)]))
    assert blunder_counts(batch["blunders"])[0, choices.action_of(*pair)] == len(found)
    return found


@pytest.mark.parametrize(
    ("ally", "foes", "choice", "expected"),
    [
        ("honeygather", ONLY_FLIERS, "move 1, move 1", [ALLY_HARM]),
        ("honeygather", ONLY_FLIERS, "move 1, move 2", []),
        ("levitate", ONLY_FLIERS, "move 1, move 1", [IMMUNITY]),
        ("levitate", FLIERS, "move 1, move 1", []),  # Pikachu may come in.
        ("honeygather", GROUNDED, "move 1, move 1", []),
        ("honeygather", GROUNDED, "move 2 1, move 1", []),
        ("honeygather", GROUNDED, "move 2 2, move 1", [IMMUNITY]),
        ("honeygather", GROUNDED, "move 2 -2, move 1", [ALLY_HARM]),
        ("stamina", GROUNDED, "move 2 -2, move 1", []),
        ("honeygather", GROUNDED, "move 3 -2, move 1", [ALLY_HARM]),
        ("guts", GROUNDED, "move 3 -2, move 1", []),
    ],
)
def test_a_choice_is_judged_by_what_was_known(showdown, ally, foes, choice, expected):
    duel = Duel(showdown, [USER, mon("Snorlax", "splash,protect", ally)], foes)
    assert blunders(duel, choice) == expected


@pytest.mark.parametrize(
    ("move", "choice", "evidence"),
    [
        ("pollenpuff", "move 2 -2", "|-heal|p1b"),
        ("beatup", "move 2 -2", "|-boost|p1b: Gallade|atk"),
        ("counter", "move 2", "|-damage|p2a"),
    ],
)
def test_a_real_strategy_is_not_penalised(showdown, move, choice, evidence):
    ours = [mon("Whimsicott", f"splash,{move}"), mon("Gallade", ability="justified")]
    duel = Duel(showdown, ours, [mon("Ninjask", "tackle")])
    duel.play("move 1, move 1", "move 1 2, move 1")
    assert blunders(duel, f"{choice}, move 1") == []
    duel.play(f"{choice}, move 1", "move 1 1, move 1")
    assert duel.said(evidence)


def test_a_move_may_count_on_what_its_ally_does_first(showdown):
    policy = mon("Garchomp", item="weaknesspolicy", tera="Steel")
    ours = [mon("Hitmontop", "fakeout,vacuumwave"), policy, mon("Rillaboom", ability="grassysurge")]
    duel = Duel(showdown, ours, [mon("Indeedee", ability="psychicsurge")], REG_I)
    assert blunders(duel, "move 2 -2, move 1 terastallize") == []
    assert blunders(duel, "move 1 1, switch 3") == []
    duel.play("move 1 1, switch 3")
    assert duel.said("|cant|p2a: Indeedee|flinch")


@pytest.mark.parametrize(
    ("ours", "choice", "reply"),
    [
        (mon("Slowbro", "encore"), "move 1 1", "move 1"),
        (mon("Slowbro", "roost"), "move 1", "move 2 1"),
        (mon("Slowbro", "raindance", "drizzle"), "move 1", "move 3"),
    ],
)
def test_a_move_that_an_earlier_one_may_save_need_not_fail(showdown, ours, choice, reply):
    duel = Duel(showdown, [ours], [mon("Ninjask", "splash,tackle,sunnyday")])
    assert blunders(duel, f"{choice}, move 1") == []
    duel.play(f"{choice}, move 1", f"{reply}, move 1")
    assert duel.said("|move|p1a") and not duel.said("|-fail|")


@pytest.mark.parametrize(
    ("move", "uses"), [("stockpile", 3), ("tailwind", 1), ("raindance", 1), ("reflect", 1)]
)
def test_a_move_must_fail_just_when_showdown_fails_it(showdown, move, uses):
    duel = Duel(showdown, [mon("Toxapex", move)], [])
    for use in range(uses + 1):
        claimed = blunders(duel, "move 1, move 1") == [MUST_FAIL]
        duel.play()
        assert claimed == duel.said("|-fail|p1a") == (use == uses)


def test_a_battle_is_tallied_turn_by_turn(showdown):
    duel = Duel(showdown, [mon("Garchomp", "tailwind,dragonclaw"), mon("Snorlax")], GROUNDED)
    for choice in ("move 2 2", "move 1", "move 1", "move 2 1"):
        duel.play(f"{choice}, move 1")
    tally = BlunderTally.of(duel.seats[0]).as_json()
    kinds = {ALLY_HARM: 0, IMMUNITY: 1, MUST_FAIL: 1}
    assert tally == {"turns": 4, **kinds, "forced": 0, "per_100_turns": 50}


def test_a_move_with_no_better_choice_is_counted_apart(showdown):
    ours = [mon("Garchomp", "tailwind"), mon("Snorlax", "splash,tailwind")]
    duel = Duel(showdown, ours, [mon("Umbreon", "splash,meanlook"), mon("Arcanine")])
    duel.play()
    duel.play("move 1, move 1", "move 2 1, move 1")  # It could still have switched.
    duel.play("move 1, move 1")
    duel.play("move 1, move 2")
    tally = BlunderTally.of(duel.seats[0])
    assert (tally.forced, tally.counts) == (1, {MUST_FAIL: 3})
    assert tally.describe("A").endswith("Another 25.00 had no better choice.")
