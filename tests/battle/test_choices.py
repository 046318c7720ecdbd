"""Awkward requests. In each, the simulator is also asked about every choice that can be typed."""

import itertools

from support import REG_I, Duel, mon

from vgc_rl.checks.legality import legality_faults


def exact(duel):
    verdicts = duel.showdown.call("probeChoices", id=duel.id, side=0)
    assert list(legality_faults(duel.seats[0], verdicts)) == []
    choices = duel.seats[0].choices
    return {choices.text(*pair) for pair in choices.pairs()}


def test_preview_offers_every_order_of_four(showdown):
    choices = Duel(showdown, [], [], order="").seats[0].choices
    orders = {f"team {''.join(order)}" for order in itertools.permutations("123456", 4)}
    assert sorted(choices.text(*pair) for pair in choices.pairs()) == sorted(orders)


def test_one_mega_and_one_switch_to_each(showdown):
    ours = [mon("Charizard", item="charizarditey"), mon("Gengar", item="gengarite")]
    offered = exact(Duel(showdown, ours, []))
    assert {"move 1 mega, move 1", "move 1, move 1 mega", "switch 3, switch 4"} <= offered
    assert not {"move 1 mega, move 1 mega", "switch 3, switch 3"} & offered


def test_the_check_notices_a_missing_and_an_illegal_choice(showdown):
    duel = Duel(showdown, [], [])
    verdicts = showdown.call("probeChoices", id=duel.id, side=0)
    del verdicts["move 1, move 1"]
    verdicts["move 2, move 1"] = "something new"
    assert len(list(legality_faults(duel.seats[0], verdicts))) == 2


def test_locked_and_charging_moves_take_no_target(showdown):
    duel = Duel(showdown, [mon("Dratini", "outrage,splash"), mon("Diglett", "dig")], [], REG_I)
    duel.play("move 1, move 1 2")
    assert exact(duel) == {"move 1, move 1"}
    duel.play()


def test_recharge_and_struggle(showdown):
    ours = [mon("Slowbro", "hyperbeam", "noguard"), mon("Gengar", item="assaultvest")]
    duel = Duel(showdown, ours, [], REG_I)
    duel.play("move 1 2, move 1")
    assert exact(duel) == {"move 1, move 1", "move 1, switch 3", "move 1, switch 4"}
    assert [options[0].move for options in duel.seats[0].choices.slots] == ["recharge", "struggle"]


def test_encore_leaves_one_move(showdown):
    duel = Duel(showdown, [mon("Gengar", "splash,tackle")], [mon("Slowbro", "encore")])
    duel.play(theirs="move 1 1, move 1")
    exact(duel)
    assert duel.offered(0) == ["move 1", "switch 3", "switch 4"]


def test_a_hidden_trap_is_found_out_and_the_choice_is_not_credited(showdown):
    duel = Duel(showdown, [mon("Gengar")], [mon("Gothitelle", ability="shadowtag")], REG_I)
    exact(duel)
    duel.play("move 1, switch 3")
    assert duel.seats[0].steps[-2].refused
    assert duel.seats[1].steps[-1].request is None
    assert not any("switch" in text for text in duel.offered(1))
    duel.play("move 1, move 1", None)
    assert duel.state.turn == 2


def test_imprison_is_found_out(showdown):
    ours = [mon("Gengar", "splash,protect"), mon("Scizor", "splash,protect")]
    duel = Duel(showdown, ours, [mon("Slowbro", "imprison,protect")])
    duel.play()
    exact(duel)
    duel.play("move 1, move 2")
    assert duel.seats[0].steps[-2].refused
    assert exact(duel) >= {"move 1, move 1"} and "move 2" not in duel.offered(1)


def test_commander_passes(showdown):
    duel = Duel(showdown, [mon("Tatsugiri", ability="commander"), mon("Dondozo")], [], REG_I)
    assert exact(duel) == {"pass, move 1", "pass, move 1 terastallize"}


def test_revival_blessing_picks_among_the_fainted(showdown):
    duel = Duel(
        showdown, [mon("Pawmot", "splash,revivalblessing"), mon("Gengar", "memento")], [], REG_I
    )
    duel.play("move 1, move 1 1")
    duel.play("pass, switch 3", None)
    duel.play("move 2, move 1")
    assert exact(duel) == {"switch 3, pass"}
    duel.play("switch 3, pass", None)
    assert duel.ours[1].hp > 0.49


def test_a_mid_turn_switch_after_ally_switch(showdown):
    duel = Duel(showdown, [mon("Scizor", "uturn"), mon("Gengar", "allyswitch")], [])
    duel.play("move 1 2, move 1")
    assert exact(duel) == {"pass, switch 3", "pass, switch 4"}


def test_one_replacement_for_two_slots(showdown):
    ours = [mon(name, "memento,splash") for name in ("Gengar", "Slowbro", "Scizor")]
    duel = Duel(showdown, ours, [])
    duel.play("move 1 1, move 2")
    duel.play("switch 3, pass", None)
    duel.play("move 1 1, move 1 2")
    assert exact(duel) == {"switch 4, pass", "pass, switch 4"}
