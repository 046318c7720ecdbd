"""What a player is told of its options, beside what Showdown then does."""

from dataclasses import replace

import pytest
from support import REG_I, REG_MB, Duel, mon

from vgc_rl.agents.fuzzy.plans import our_plan
from vgc_rl.battle.copying import copy_state
from vgc_rl.checks.turn_accuracy import CHECKS, TARGETS
from vgc_rl.rules import abilities
from vgc_rl.rules.damage import damage_range
from vgc_rl.rules.effects import effect_of
from vgc_rl.rules.matchups import Matchups

WALL = mon("Blissey", evs="32,,32,,32,")


def told(duel, slot, text):
    """The record of one of our options, with the foe's true stats."""
    ours, theirs = (copy_state(seat.state) for seat in duel.seats)
    matchups = Matchups(replace(ours, foe=theirs.mine))
    [option] = [each for each in duel.seats[0].choices.slots[slot] if each.text == text]
    return effect_of(matchups, matchups.my_slots[slot], option)


def assert_damage_is_as_told(duel, effect, ours, theirs="move 1, move 1"):
    [target] = effect.targets
    least, most = damage_range(effect.move, effect.user, target, spread=False)
    duel.play(ours, theirs)
    assert not duel.said("|-crit|")
    after = duel.seats[1].state.mine.team[target.mon.index]
    assert least <= round((target.hp - after.hp) * target.max_hp) <= most <= 1.25 * least + 3


@pytest.mark.parametrize(("slot", "text"), [(0, "move 1 1 mega"), (1, "move 1 2")])
def test_a_mega_evolution_brings_its_fairy_aura_at_once(showdown, slot, text):
    ours = [mon("Floette-Eternal", "moonblast", item="floettite"), mon("Clefable", "moonblast")]
    duel = Duel(showdown, ours, [WALL, mon("Snorlax")])
    assert_damage_is_as_told(duel, told(duel, slot, text), "move 1 1 mega, move 1 2")


def test_it_brings_none_if_it_does_not_evolve(showdown):
    duel = Duel(showdown, [mon("Floette-Eternal", "moonblast", item="floettite")], [WALL])
    assert_damage_is_as_told(duel, told(duel, 0, "move 1 1"), "move 1 1, move 1")


def with_a_lightning_rod(showdown):
    rod = mon("Raichu", ability="lightningrod")
    return Duel(showdown, [mon("Rotom-Wash", "thunderbolt")], [mon("Gyarados"), rod])


def test_lightning_rod_draws_an_electric_move(showdown):
    duel = with_a_lightning_rod(showdown)
    effect = told(duel, 0, "move 1 1")
    duel.play("move 1 1, move 1")
    assert duel.said("|move|p1a: Rotom|Thunderbolt|p2b: Raichu")
    assert [target.species.name for target in effect.targets] == ["Raichu"] and effect.failure
    assert not duel.accuracy().disagreements


def test_the_check_finds_an_ability_that_the_table_lacks(showdown, monkeypatch):
    monkeypatch.delitem(abilities.ABILITIES, "lightningrod")
    duel = with_a_lightning_rod(showdown)
    duel.play("move 1 1, move 1")
    assert duel.accuracy().disagreements[TARGETS, "Thunderbolt"] == 1


@pytest.mark.parametrize("move", ["stompingtantrum", "temperflare"])
@pytest.mark.parametrize(
    ("before", "reply", "power"),
    [
        ("move 2 2", "move 1", 150),  # Into an immunity.
        ("move 3", "move 1", 150),  # A heal at full HP.
        ("move 2 1", "move 2 1", 150),  # A flinch.
        ("move 2 1", "move 3", 75),  # Protect is no failure.
    ],
)
def test_some_moves_double_after_a_failed_one(showdown, move, before, reply, power):
    theirs = [mon("Avalugg", "splash,fakeout,protect", evs="32,,32,,,"), mon("Clefable")]
    duel = Duel(showdown, [mon("Noivern", f"{move},dragonclaw,stuffcheeks")], theirs, seed=2)
    duel.play(f"{before}, move 1", f"{reply}, move 1")
    assert_damage_is_as_told(duel, told(duel, 0, "move 1 1"), "move 1 1, move 1")
    assert (duel.ours[0].failed_turn == 1) == (power == 150)


def test_no_guard_counts_on_the_target(showdown):
    theirs = [mon("Machamp", ability="noguard"), WALL]
    for seed in range(8):
        duel = Duel(showdown, [mon("Pikachu", "zapcannon")], theirs, seed=seed)
        assert [told(duel, 0, f"move 1 {foe}").accuracy for foe in (1, 2)] == [1, 0.5]
        duel.play("move 1 1, move 1")
        assert not duel.said("|-miss|")


@pytest.mark.parametrize(("format_id", "chance"), [(REG_MB, 0.875), (REG_I, 0.75)])
def test_the_teacher_has_showdowns_chance_of_paralysis(showdown, format_id, chance):
    """`test_status.py` measures these chances in Showdown."""
    duel = Duel(showdown, [mon("Ninjask", "tackle")], [mon("Arbok", "glare")], format_id)
    duel.play("move 1 1, move 1", "move 1 1, move 1")
    assert our_plan(Matchups(duel.state), 0, duel.seats[0].choices.slots[0][0]).chance == chance


def test_a_turn_is_predicted_through_its_switches_and_earlier_moves(showdown):
    ours = [
        mon("Whimsicott", "tailwind", "prankster"),
        mon("Dragonite", "dualwingbeat", "noguard", evs="32,,32,,32,"),
        mon("Pelipper", ability="drizzle"),
    ]
    theirs = [mon("Archaludon", "electroshot", "stamina"), mon("Conkeldurr", "closecombat")]
    duel = Duel(showdown, ours, theirs)
    duel.play("switch 3, move 1 1", "move 1 2, move 1 1")
    accuracy = duel.accuracy(other_dice=7)
    assert not accuracy.disagreements
    assert min(accuracy.compared[check] for check in CHECKS[:-2]) >= 8, accuracy.compared


def test_curse_has_a_target_only_for_a_ghost(showdown):
    ours = [mon("Mudsdale", "curse"), mon("Gengar", "curse")]
    duel = Duel(showdown, ours, [mon("Gholdengo", ability="goodasgold")])
    duel.play("move 1, move 1 2")
    assert duel.ours[0].boosts["def"] == 1 and not duel.accuracy().disagreements
