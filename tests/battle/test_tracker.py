"""Scenes that trackers get wrong. `Duel` also compares every step with the true state."""

import pytest
from support import REG_I, Duel, mon

from vgc_rl.battle.stats import stats_of
from vgc_rl.battle.tracker import track
from vgc_rl.checks.differential import differences

GARCHOMP = mon("Garchomp", "splash,protect", nature="Jolly", evs=",32,,,,32")
CHARIZARD = mon("Charizard", "splash", "blaze", "charizarditey")


def test_stat_points_survive_the_open_sheet_and_stay_private(showdown):
    duel = Duel(showdown, [GARCHOMP], [GARCHOMP], order="")
    assert (duel.ours[0].stats["atk"], duel.ours[0].stats["spe"]) == (182, 169)
    assert duel.theirs[0].stats is None
    assert duel.theirs[0].nature == "jolly"


def test_champions_move_data(dex):
    moves = dex.moves
    assert moves["protect"].pp == 8
    assert (moves["firstimpression"].power, moves["tropkick"].power) == (100, 85)
    assert (moves["makeitrain"].accuracy, moves["snaptrap"].type) == (0.95, "Steel")


@pytest.mark.parametrize("format", [REG_I, "gen9championsvgc2026regmb"])
def test_regenerator_heals_once(showdown, format):
    slowbro = mon("Slowbro", "bellydrum", "regenerator")
    duel = Duel(showdown, [], [slowbro], format)
    duel.play()
    duel.play(theirs="switch 3, move 1")
    assert duel.theirs[0].hp == pytest.approx(1 / 2 + 1 / 3, abs=0.015)


def test_an_opposing_mega_takes_its_forme_ability_and_weather(showdown):
    duel = Duel(showdown, [], [CHARIZARD], open_sheets=False)
    duel.play(theirs="move 1 mega, move 1")
    mega = duel.theirs[0]
    assert (mega.species.id, mega.ability, mega.item) == (
        "charizardmegay",
        "drought",
        "charizarditey",
    )
    assert duel.state.foe.gimmick_used
    duel.play()
    assert duel.state.turns_left == {"sunnyday": 3}


def test_an_unseen_rock_shows_when_the_weather_outlasts_five_turns(showdown):
    duel = Duel(
        showdown, [], [mon("Pelipper", ability="drizzle", item="damprock")], open_sheets=False
    )
    assert duel.state.turns_left == {"raindance": 5}
    for _ in range(5):
        duel.play()
    assert duel.state.turns_left == {"raindance": 3}


def test_psych_up_and_costar_copy_from_their_target(showdown):
    ours = [
        mon("Slowbro", "psychup"),
        mon("Scizor", "swordsdance"),
        mon("Flamigo", ability="costar"),
    ]
    duel = Duel(showdown, ours, [], REG_I)
    duel.play("move 1 -2, move 1")
    assert duel.ours[0].boosts == duel.ours[1].boosts == {"atk": 2}
    duel.play("switch 3, move 1")
    assert (duel.ours[2].boosts, duel.ours[1].boosts) == ({"atk": 2}, {"atk": 4})


def test_transform_into_a_mega_takes_its_stats(showdown):
    duel = Duel(showdown, [CHARIZARD], [mon("Ditto", "transform")])
    duel.play("move 1 mega, move 1", "move 1 1, move 1")
    ditto = duel.theirs[0]
    assert (ditto.species.id, ditto.pp) == ("charizardmegay", {"splash": 5})
    assert stats_of(duel.dex, ditto)["spa"] == 159 + 20
    duel.play(theirs="switch 3, move 1")
    assert (ditto.species.id, list(ditto.pp)) == ("ditto", ["transform"])


def test_a_joined_round_is_the_users_own_move(showdown):
    theirs = [mon("Scizor", "round"), mon("Slowbro", "round")]
    duel = Duel(showdown, [], theirs, open_sheets=False)
    duel.play(theirs="move 1 2, move 1 2")
    assert duel.theirs[1].pp == {"round": duel.dex.moves["round"].pp - 1}


@pytest.mark.parametrize("open_sheets", [True, False])
def test_a_broken_illusion_leaves_the_disguise_untouched(showdown, open_sheets):
    theirs = [mon("Zoroark", "nastyplot", "illusion"), mon("Slowbro"), mon("Scizor"), GARCHOMP]
    duel = Duel(showdown, [mon("Snorlax", "tackle")], theirs, open_sheets=open_sheets)
    zoroark, disguise = duel.theirs[0], duel.theirs[3]
    assert duel.state.foe.active[0] is disguise
    assert duel.seats[1].state.mine.active[0].base.id == "zoroark"
    duel.play("move 1 1, move 1")
    assert duel.state.foe.active[0] is zoroark
    assert zoroark.hp < 1 and zoroark.boosts == {"spa": 2} and "nastyplot" in zoroark.pp
    assert disguise.hp == 1 and not disguise.boosts and "nastyplot" not in disguise.pp


def test_an_illusion_of_a_transformed_partner_is_seen_through(showdown):
    theirs = [
        mon("Gengar", "memento"),
        mon("Ditto", "splash,transform"),
        mon("Zoroark", ability="illusion"),
    ]
    duel = Duel(showdown, [], [*theirs, mon("Scizor", "memento,splash")])
    duel.play(theirs="move 1 1, move 1")
    duel.play(None, "switch 4, pass")
    duel.play(theirs="move 2, move 2 -1")
    duel.play(theirs="move 1 1, move 2")
    duel.play(None, "switch 3, pass")
    assert "|switch|p2a: Ditto|Scizor" in "".join(duel.seats[0].steps[-1].lines)
    assert duel.state.foe.active[0] is duel.theirs[2]
    assert duel.theirs[3].hp == 0


def test_pressure_takes_an_extra_point_only_when_targeted(showdown):
    duel = Duel(showdown, [mon("Absol", ability="pressure")], [mon("Slowbro", "tackle")])
    full = duel.theirs[0].pp["tackle"]
    duel.play(theirs="move 1 1, move 1")
    duel.play(theirs="move 1 2, move 1")
    assert duel.theirs[0].pp["tackle"] == full - 3


def test_pressure_counts_when_a_move_widens(showdown):
    ours = [mon("Snorlax", ability="pressure"), mon("Indeedee", ability="psychicsurge")]
    duel = Duel(showdown, ours, [mon("Slowbro", "expandingforce"), mon("Scizor", "howl")], REG_I)
    duel.play(theirs="move 1 2, move 1")
    assert duel.theirs[0].pp == {"expandingforce": 14}
    assert duel.theirs[1].pp == {"howl": 63}  # A spread among allies meets no Pressure.


def test_imposter_copies_the_crowned_move(showdown):
    ours = [mon("Zacian", "ironhead", "intrepidsword", "rustedsword")]
    duel = Duel(showdown, ours, [mon("Scizor"), mon("Ditto", ability="imposter")], REG_I)
    assert duel.theirs[1].pp == {"behemothblade": 5}


def test_a_sticky_barb_moves_unannounced(showdown):
    duel = Duel(showdown, [], [mon("Scizor", "tackle"), mon("Slowbro", item="stickybarb")], REG_I)
    duel.play(theirs="move 1 -2, move 1")
    assert [member.item for member in duel.theirs[:2]] == ["stickybarb", ""]


def test_a_flung_micle_berry_leaves_the_targets_own_item(showdown):
    theirs = [mon("Scizor", "tackle", item="leftovers")]
    duel = Duel(showdown, [mon("Gengar", "fling", item="micleberry")], theirs, REG_I)
    duel.play("move 1 1, move 1", "move 1 2, move 1")
    assert duel.theirs[0].item == "leftovers"


def test_an_item_used_on_arrival_is_gone(showdown):
    duel = Duel(
        showdown, [mon("Slowbro", "trick", item="whiteherb")], [mon("Scizor", "shellsmash")]
    )
    duel.play("move 1 1, move 1")
    assert duel.theirs[0].item == ""


def test_a_sides_second_guard_still_lowers_the_odds_of_protect(showdown):
    duel = Duel(showdown, [], [mon("Scizor", "wideguard"), mon("Slowbro", "wideguard")])
    duel.play()
    assert [member.protect_streak for member in duel.theirs[:2]] == [1, 1]


def test_weather_started_by_future_sight_keeps_all_its_turns(showdown):
    ours = [mon("Slowbro", "futuresight,splash")]
    duel = Duel(showdown, ours, [mon("Sandaconda", ability="sandspit")])
    for choice in ("move 1 1", "move 2", "move 2"):
        duel.play(f"{choice}, move 1")
    assert duel.state.turns_left == {"sandstorm": 5}


def test_mimic_borrows_a_move_without_its_pp_ups(showdown):
    duel = Duel(showdown, [mon("Gengar")], [mon("Slowbro", "mimic,growl")], REG_I)
    duel.play(theirs="move 1 1, move 1")
    duel.play(theirs="move 2, move 1")
    assert duel.theirs[0].pp == {"splash": 40, "growl": 63}
    duel.play(theirs="switch 3, move 1")
    assert duel.theirs[0].pp == {"mimic": 15, "growl": 63}


def test_jaw_lock_frees_its_user_when_the_target_leaves(showdown):
    duel = Duel(
        showdown, [mon("Slowbro", "splash,memento")], [mon("Scizor", "jawlock,splash")], REG_I
    )
    duel.play(theirs="move 1 1, move 1")
    assert "trapped" in duel.theirs[0].volatiles
    duel.play("move 2 1, move 1", "move 2, move 1")
    assert "trapped" not in duel.theirs[0].volatiles


@pytest.mark.parametrize("open_sheets", [True, False])
def test_a_dance_that_a_choice_item_stops_is_not_the_dancers_move(showdown, open_sheets):
    dancer = mon("Oricorio", "splash", "dancer", "choicescarf")
    duel = Duel(showdown, [mon("Snorlax", "swordsdance")], [dancer], REG_I, open_sheets)
    duel.play()
    duel.play()
    assert duel.theirs[0].pp == {"splash": 62}


def test_a_disguise_of_a_pressure_user_takes_no_extra_pp(showdown):
    theirs = [mon("Zoroark", ability="illusion"), mon("Snorlax"), mon("Umbreon")]
    theirs.append(mon("Suicune", ability="pressure"))
    duel = Duel(showdown, [mon("Pikachu", "growl")], theirs, REG_I)
    duel.play()
    assert duel.ours[0].pp == {"growl": 63}


def test_regenerator_heals_when_it_is_known_and_leaves_a_doubt_when_it_is_not(showdown):
    ours = [mon("Slowbro", "superfang,splash", "regenerator")]
    duel = Duel(showdown, ours, [mon("Mew", "transform", "synchronize")], REG_I, False)
    duel.play("move 1 1, move 1", "move 1 1, move 1")
    duel.play("move 2, move 1", "switch 3, move 1")
    assert duel.theirs[0].hp == pytest.approx(1 / 2 + 1 / 3, abs=0.015)

    duel = Duel(showdown, [mon("Snorlax", "superfang,splash")], ours, REG_I, False)
    duel.play("move 1 1, move 1", "move 2, move 1")
    duel.play("move 2, move 1", "switch 3, move 1")
    assert duel.theirs[0].may_have_recovered and duel.theirs[0].hp == pytest.approx(0.5, abs=0.01)


def test_a_move_first_seen_beside_a_mimicked_one_is_remembered(showdown):
    duel = Duel(showdown, [mon("Jolteon")], [mon("Snorlax", "mimic,harden")], REG_I, False)
    duel.play(theirs="move 1 1, move 1")
    duel.play(theirs="move 2, move 1")
    duel.play(theirs="switch 3, move 1")
    assert duel.theirs[0].pp == {"mimic": 15, "harden": 47}


def test_a_hangry_morpeko_that_terastallizes_stays_hangry(showdown):
    duel = Duel(showdown, [], [mon("Morpeko", ability="hungerswitch", tera="Fire")], REG_I)
    duel.play()
    duel.play(theirs="move 1 terastallize, move 1")
    duel.play(theirs="switch 3, move 1")
    assert duel.theirs[0].species.id == "morpekohangry"


def test_chewing_a_flung_berry_again_costs_no_item(showdown):
    tauros = mon("Tauros-Paldea-Aqua", ability="cudchew", item="icyrock")
    duel = Duel(showdown, [mon("Oranguru", "fling,splash", item="pechaberry")], [tauros])
    duel.play("move 1 1, move 1")
    duel.play("move 2, move 1")
    assert any("Cud Chew" in line for line in duel.seats[0].steps[-1].lines)
    assert duel.theirs[0].item == "icyrock"


def test_an_illusion_of_a_transformed_ally(showdown):
    theirs = [mon("Snorlax", "splash,memento"), mon("Umbreon", "memento")]
    theirs += [mon("Zoroark", ability="illusion"), mon("Ditto", "transform", "imposter")]
    duel = Duel(showdown, [mon("Gengar"), mon("Sableye")], theirs)
    duel.play(theirs="move 1, move 1 1")
    duel.play(None, "pass, switch 4")
    duel.play(theirs="move 2 1, move 1")
    duel.play(None, "switch 3, pass")
    assert "|switch|p2a: Ditto|Gengar" in "".join(duel.seats[0].steps[-1].lines)
    assert [foe.base.id for foe in duel.state.foe.active] == ["zoroark", "ditto"]


def test_a_sash_stolen_just_after_its_own_is_spent_is_kept(showdown):
    ours = [mon("Machamp", "closecombat", item="focussash")]
    duel = Duel(showdown, ours, [mon("Weavile", ability="pickpocket", item="focussash")])
    duel.play("move 1 1, move 1")
    assert duel.theirs[0].item == "focussash"


def test_protective_pads_keep_an_ability_from_spreading(showdown):
    ours = [mon("Snorlax", "tackle", "thickfat", "protectivepads")]
    duel = Duel(showdown, ours, [mon("Oinkologne", ability="lingeringaroma")], REG_I, False)
    duel.play("move 1 1, move 1")
    assert (duel.ours[0].ability, duel.theirs[0].ability) == ("thickfat", "lingeringaroma")


def test_which_of_two_illusion_users_wears_a_disguise_is_held_as_a_guess(showdown):
    theirs = [mon("Zoroark", ability="illusion"), mon("Zorua", ability="illusion")]
    assert Duel(showdown, [], theirs, REG_I, False).state.foe.identity_guessed


def test_lines_that_a_server_adds_change_nothing(showdown):
    duel = Duel(showdown, [], [])
    seat, request = duel.seats[0], duel.seats[0].steps[-1].request
    seat.receive(
        ["|c|someone|hi|faint|p1a: Pikachu", "|newthing|1", "plain text", "|", ""], request
    )
    assert list(differences(seat, duel.truth())) == []


@pytest.mark.parametrize(
    ("attribute", "wrong"),
    [
        ("hp", 0.9),
        ("status", "brn"),
        ("boosts", {"atk": 1}),
        ("types", ("Fire",)),
        ("item", "leftovers"),
        ("ability", "static"),
        ("pp", {"splash": 1}),
        ("volatiles", {"taunt": 1}),
    ],
)
def test_the_differential_check_notices_a_wrong_belief(showdown, attribute, wrong):
    duel = Duel(showdown, [], [])
    setattr(duel.theirs[0], attribute, wrong)
    assert len(list(differences(duel.seats[0], duel.truth()))) == 1


def test_older_showdowns_lines_for_a_replaced_ability(showdown):
    state = Duel(showdown, [GARCHOMP], [CHARIZARD], open_sheets=False).state
    track(
        state,
        [
            "|-endability|p2a: Charizard|Blaze|[from] move: Worry Seed",
            "|-ability|p2a: Charizard|Insomnia|[from] move: Worry Seed",
        ],
    )
    foe = state.foe.team[0]
    assert (foe.base_ability, foe.ability, foe.volatiles) == ("blaze", "insomnia", {})
