"""The turn model, beside the same turn in the real simulator."""

from typing import NamedTuple

import numpy as np
import pytest
from support import REG_I, REG_MB, Duel, mon

from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.encoder import columns
from vgc_rl.encoder.observations import Encoder
from vgc_rl.encoder.replies import FIRST_SWITCH, OTHER, REPLIES
from vgc_rl.policy.turn_model import play_turns
from vgc_rl.replays.reply_labels import reply_labels


def typical(species, moves="splash", **others):
    """With nearly the spread that its foe guesses."""
    return mon(species, moves, **{"evs": "176,216,24,216,24,48"} | others)


def frail(moves="splash", species="Pichu", **others):
    return typical(species, moves, **others)


FAST = typical("Garchomp", "dragonclaw,earthquake", evs="64,228,0,228,0,252")
SLOW = typical("Conkeldurr", "drainpunch,facade")
WALL = typical("Toxapex")
RAIN = typical("Politoed", ability="drizzle")


class Turn(NamedTuple):
    """Each is by slot: our two, then theirs."""

    lands: np.ndarray
    lost: np.ndarray
    faints: np.ndarray
    really_lost: np.ndarray
    really_faints: np.ndarray
    reply: list[int]


def turn(showdown, ours, theirs, our_choice, their_choice, open_sheets=True, format_id=REG_I):
    duel = Duel(showdown, ours, theirs, format_id, open_sheets)
    seat, foe = duel.seats
    seen = Encoder(duel.dex).encode([(seat.state, seat.choices)])
    first, second = divmod(seat.choices.action_of(*seat.choices.find(our_choice)), MAX_OPTIONS)
    duel.play(our_choice, their_choice)
    [reply] = reply_labels(seen, [1], foe).tolist()
    pair = seen["plans"][0, [first, MAX_OPTIONS + second]]
    answer = seen["reply_plans"][0, [reply[0], REPLIES + reply[1]]]
    both = np.array([[[0, 1]]])
    outcomes = play_turns(pair.astype(np.float32), both, answer.astype(np.float32), both)
    lands, _, lost, faints = outcomes.reshape(4, -1).T
    state = seat.current_state()
    occupants = np.vstack([pair, answer])[:, columns.PLAN.index("occupant")].astype(int)
    hp = np.array([each.hp for each in state.mine.team + state.foe.team])[occupants]
    return Turn(lands, lost, faints, 1 - hp, 1 - np.sign(hp), reply)


# Our team, theirs, the two choices, and which slots faint.
SCENES = {
    "the faster stops the slower": (
        [FAST, frail()],
        [WALL, frail("earthquake", "Gible")],
        ("move 1 2, move 1", "move 1, move 1"),
        [3],
    ),
    "and so frees its ally to strike": (
        [typical("Weavile", "crunch", item="choicescarf"), typical("Toxicroak", "poisonjab")],
        [typical("Espeon", "psychic"), frail(species="Shroomish")],
        ("move 1 1, move 1 2", "move 1 2, move 1"),
        [2, 3],
    ),
    "protect": ([frail("protect"), WALL], [FAST, WALL], ("move 1, move 1", "move 1 1, move 1"), []),
    "fake out": (
        [typical("Hariyama", "fakeout"), frail()],
        [FAST, WALL],
        ("move 1 1, move 1", "move 1 2, move 1"),
        [],
    ),
    "follow me": (
        [typical("Clefable", "followme"), frail()],
        [FAST, WALL],
        ("move 1, move 1", "move 1 2, move 1"),
        [],
    ),
    "grass ignores rage powder": (
        [typical("Amoonguss", "ragepowder"), frail()],
        [typical("Rillaboom", "drumbeating"), WALL],
        ("move 1, move 1", "move 1 2, move 1"),
        [1],
    ),
    "wide guard": (
        [typical("Hariyama", "wideguard"), frail()],
        [FAST, typical("Corviknight")],
        ("move 1, move 1", "move 2, move 1"),
        [],
    ),
    "earthquake on an ally": (
        [FAST, frail()],
        [typical("Corviknight"), SLOW],
        ("move 2, move 1", "move 1, move 2 1"),
        [1],
    ),
    "a sash holds against one": (
        [FAST, WALL],
        [frail(item="focussash"), WALL],
        ("move 1 1, move 1", "move 1, move 1"),
        [],
    ),
    "but not against two": (
        [FAST, SLOW],
        [frail(item="focussash"), WALL],
        ("move 1 1, move 2 1", "move 1, move 1"),
        [2],
    ),
    "a move turns on the other foe": (
        [FAST, SLOW],
        [frail(), frail(species="Happiny")],
        ("move 1 1, move 1 1", "move 1, move 1"),
        [2, 3],
    ),
    "sucker punch needs an attack": (
        [typical("Kingambit", "suckerpunch"), WALL],
        [frail(), WALL],
        ("move 1 1, move 1", "move 1, move 1"),
        [],
    ),
    "tailwind counts at once": (
        [
            typical("Whimsicott", "tailwind", ability="prankster"),
            typical("Mamoswine", "icespinner"),
        ],
        [FAST, WALL],
        ("move 1, move 1 1", "move 1 2, move 1"),
        [2],
    ),
    "helping hand": (
        [FAST, typical("Clefable", "helpinghand")],
        [typical("Vaporeon"), WALL],
        ("move 1 1, move 1 -1", "move 1, move 1"),
        [],
    ),
    "a switch takes the blow, and intimidates": (
        [frail(), WALL, typical("Arcanine", ability="intimidate")],
        [FAST, WALL],
        ("switch 3, move 1", "move 1 1, move 1"),
        [],
    ),
    "the foe's switch brings rain": (
        [typical("Chandelure", "flamethrower"), WALL],
        [typical("Hariyama"), WALL, typical("Politoed", ability="drizzle")],
        ("move 1 1, move 1", "move 1, switch 3"),
        [],
    ),
    "lightning rod draws": (
        [typical("Jolteon", "thunderbolt"), WALL],
        [typical("Gyarados"), WALL, typical("Raichu", ability="lightningrod")],
        ("move 1 1, move 1", "move 1, switch 3"),
        [],
    ),
    "even its own ally's move": (
        [typical("Jolteon", "thunderbolt"), typical("Raichu", ability="lightningrod")],
        [typical("Gyarados"), WALL],
        ("move 1 1, move 1", "move 1, move 1"),
        [],
    ),
    "rain makes weather ball water": (
        [typical("Jolteon", "weatherball"), WALL, RAIN],
        [typical("Rhydon"), WALL],
        ("move 1 1, switch 3", "move 1, move 1"),
        [2],
    ),
    "rain makes solar beam charge": (
        [typical("Venusaur", "solarbeam"), typical("Torkoal", ability="drought")],
        [typical("Rhydon"), WALL, RAIN],
        ("move 1 1, move 1", "move 1, switch 3"),
        [],
    ),
    "rain dance fires electro shot": (
        [
            typical("Archaludon", "electroshot"),
            typical("Sableye", "raindance", ability="prankster"),
        ],
        [typical("Gyarados"), WALL],
        ("move 1 1, move 1", "move 1, move 1"),
        [2],
    ),
    "rain makes hurricane sure": (
        [typical("Noivern", "hurricane"), WALL, RAIN],
        [typical("Breloom"), WALL],
        ("move 1 1, switch 3", "move 1, move 1"),
        [2],
    ),
    "rain starts swift swim": (
        [typical("Beartic", "icepunch", ability="swiftswim", evs="64,228,0,0,0,252"), WALL, RAIN],
        [FAST, WALL],
        ("move 1 1, switch 3", "move 1 1, move 1"),
        [2],
    ),
    "unseen fist goes through protect": (
        [typical("Urshifu", "closecombat", ability="unseenfist"), WALL],
        [frail("protect"), WALL],
        ("move 1 1, move 1", "move 1, move 1"),
        [2],
    ),
    "recoil, an orb and rough skin": (
        [typical("Staraptor", "bravebird", item="lifeorb"), WALL],
        [typical("Garchomp", ability="roughskin"), WALL],
        ("move 1 1, move 1", "move 1, move 1"),
        [],
    ),
}


@pytest.mark.parametrize("scene", SCENES)
def test_a_turn_comes_out_as_in_showdown(showdown, scene):
    ours, theirs, choices, fainting = SCENES[scene]
    played = turn(showdown, ours, theirs, *choices)
    assert np.flatnonzero(played.really_faints).tolist() == fainting
    assert played.faints == pytest.approx(played.really_faints, abs=0.01)
    assert played.lost == pytest.approx(played.really_lost, abs=0.1)


@pytest.mark.parametrize(
    ("species", "ability", "stone"),
    [
        ("Staraptor", "reckless", "staraptite"),
        ("Metagross", "clearbody", "metagrossite"),
        ("Mawile", "hypercutter", "mawilite"),
    ],
)
def test_intimidate_on_a_switch_comes_before_mega_evolution(showdown, species, ability, stone):
    points = {"evs": "22,27,3,27,3,6"}
    ours = [mon(species, "strength", ability, stone), mon("Toxapex")]
    theirs = [mon("Furfrou", **points), mon("Toxapex"), mon("Arcanine", ability="intimidate")]
    played = turn(showdown, ours, theirs, "move 1 1 mega, move 1", "move 1, switch 3", True, REG_MB)
    assert played.lost[2] == pytest.approx(played.really_lost[2], rel=0.12)


def test_a_speed_tie_is_an_even_chance(showdown):
    duelist = mon("Ninjask", "fly,dig,acrobatics", evs="64,228,0,228,0,252")
    played = turn(showdown, [duelist, WALL], [duelist, WALL], *["move 3 1, move 1"] * 2)
    assert played.faints == pytest.approx([0.5, 0, 0.5, 0], abs=0.01)
    assert played.lands[[0, 2]] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("choice", "open_sheets", "reply"),
    [
        ("move 1 2, switch 4", True, [1, FIRST_SWITCH + 3]),
        ("move 2, move 2 1", True, [2, 2]),
        ("move 1 -2, move 1 2", True, [OTHER, 1]),
        ("move 1 1, switch 3", False, [OTHER, FIRST_SWITCH + 2]),
    ],
)
def test_the_foes_choice_is_found_among_its_replies(showdown, choice, open_sheets, reply):
    played = turn(showdown, [WALL, SLOW], [FAST, SLOW], "move 1, move 2 1", choice, open_sheets)
    assert played.reply == reply


def test_a_move_at_the_foes_ally_is_not_taken_for_one_at_our_last_pokemon(showdown):
    ours = [typical("Electrode", "explosion"), typical("Gengar", "splash,memento")]
    ours += [typical("Voltorb", "memento"), typical("Gastly", "splash")]
    duel = Duel(
        showdown, ours, [typical("Banette", "splash,shadowsneak"), typical("Mismagius")], REG_I
    )
    duel.play("move 1, move 2 1")
    duel.play("switch 3, switch 4", None)
    duel.play("move 1 1, move 1")
    seat, foe = duel.seats
    seen = Encoder(duel.dex).encode([(seat.state, seat.choices)])
    duel.play("pass, move 1", "move 2 -2, move 1")
    assert reply_labels(seen, [3], foe).tolist() == [[OTHER, 0]]
