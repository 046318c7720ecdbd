"""`teams spread`."""

import itertools
import json
import random
from pathlib import Path

import pytest
from damage_check import is_confirmed, random_goals
from support import DATA, REG_I

from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import load_dex
from vgc_rl.teambuilding.calculator import Calculator, Field
from vgc_rl.teambuilding.goal_text import read_goals
from vgc_rl.teambuilding.goals import Aim
from vgc_rl.teambuilding.spread_search import SpreadSearch, cost
from vgc_rl.teams.packed import unpack
from vgc_rl.teams.usage_files import load_usage

[INCINEROAR] = unpack(
    "Incineroar||sitrusberry|intimidate|fakeout,flareblitz|Careful|32,,14,,20,||||50|"
)
PASTE = "Incineroar @ Sitrus Berry\nAbility: Intimidate\n"
PASTE += "EVs: 32 HP / 2 Def\nCareful Nature\n- Flare Blitz"
QUAKE = "survive Life Orb Jolly 32 Atk Garchomp's Earthquake"


@pytest.fixture(scope="module")
def calculator(showdown, dex):
    return Calculator(showdown, dex)


@pytest.fixture(scope="module")
def goal(calculator):
    usage = load_usage(calculator.dex, None)
    return lambda text: read_goals(calculator, usage, INCINEROAR, [text])[0]


def test_a_goal_is_read_however_a_player_words_it(goal):
    for text in ("live Kingambit\u2019s Sucker Punch", "Survive sucker punch from kingambit."):
        read = goal(text)
        assert (read.aim, read.foe.member.species, read.move) == (
            Aim.SURVIVE,
            "kingambit",
            "suckerpunch",
        )
    read = goal(
        "survive -1 32+ SpA Mega Charizard Y's Helping Hand Heat Wave "
        "in Light Screen 75% of the time"
    )
    assert (read.foe.member.item, read.foe.member.nature) == ("charizarditey", "modest")
    assert (read.foe.stages, read.foe.effects) == ({"spa": -1}, ("helpinghand",))
    assert (read.mine.effects, read.field, read.chance) == (
        ("lightscreen",),
        Field("sunnyday"),
        0.75,
    )
    read = goal(
        "outspeed max Speed King's Rock Alolan Ninetales at my +1 in its Tailwind, no weather"
    )
    assert (read.foe.member.species, read.foe.member.item) == ("ninetalesalola", "kingsrock")
    assert (read.mine.stages, read.foe.effects, read.field) == ({"spe": 1}, ("tailwind",), Field())
    assert goal("KO 0 Def Rotom-Wash with Flare Blitz").foe.member.points_in("def") == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("outspeed Garchomp in Tailwind", "whose Tailwind"),
        ("survive Garchomp", "Name the move"),
        ("survive Garchmop's Earthquake", '"Garchmop" is not understood'),
        ("survive Garchomp's Moonblast", "can't learn Moonblast"),
        ("survive Garchomp's Protect", "no damage"),
        ("survive 252 Atk Garchomp's Earthquake", "at most 32 points"),
        ("survive Garchomp's Earthquake with my Leftovers", "comes from its file"),
        ("survive Tera Fire Garchomp's Earthquake", "no Terastallization"),
        ("knock out Garchomp with Ice Beam", "does not have Ice Beam"),
        ("outspeed Garchomp and Kingambit", "more than one species"),
        ("survive Garchomp Earthquake with Shuca Berry", "whose Shuca Berry"),
        ("knock out Garchomp with Life Orb Flare Blitz", "leave out Life Orb"),
        ("outspeed Torkoal in Trick Room", "underspeed"),
        ("outspeed Ditto", "Imposter"),
        ("Garchomp", "Say what to do"),
    ],
)
def test_a_goal_that_is_not_clear_is_refused_with_the_cause(goal, text, message):
    with pytest.raises(UserError, match=message):
        goal(text)


def test_no_cheaper_spread_meets_two_defensive_goals(calculator, goal):
    goals = [goal(QUAKE), goal("survive Modest 32 SpA Floette-Mega's Light of Ruin")]
    best = SpreadSearch(calculator, INCINEROAR, goals).solutions()[0]

    def least(number, stat, hp):
        spreads = (best.with_points("hp", hp).with_points(stat, n) for n in range(33))
        return next(
            (s.points_in(stat) for s in spreads if goals[number].standing(calculator, s).is_met), 99
        )

    totals = [hp + least(0, "def", hp) + least(1, "spd", hp) for hp in range(0, 33, 2)]
    assert 20 < cost(best) <= min(totals) <= cost(best) + 2


def test_showdown_confirms_spreads_for_random_goals(calculator, teams):
    rng, members = random.Random(0), [*itertools.chain(*map(unpack, teams))]
    member = rng.choice(members)
    goals = random_goals(calculator, rng, member, members, 2)
    best = SpreadSearch(calculator, member, goals).solutions()[0]
    assert len(goals) == 2 and is_confirmed(calculator, goals, best)
    assert not is_confirmed(calculator, goals, best._replace(points=(32,) * 6))


def test_evs_go_in_fours_and_tera_counts(showdown):
    calculator = Calculator(showdown, load_dex(showdown, REG_I))
    mine, usage = INCINEROAR.with_tera_type("Water"), load_usage(calculator.dex, None)
    texts = [
        "outspeed no item 0 Spe Rillaboom",
        "survive Urshifu-Rapid-Strike's Surging Strikes with my Tera",
    ]
    goals = read_goals(calculator, usage, mine, texts)
    assert (
        SpreadSearch(calculator, mine, goals).solutions()[0].describe_spread() == "Jolly, 132 Spe"
    )


def test_a_foe_has_what_it_has_in_battle(showdown):
    calculator = Calculator(showdown, load_dex(showdown, REG_I))

    def read(text):
        return read_goals(calculator, load_usage(calculator.dex, None), INCINEROAR, [text])[0]

    def hit(text):
        return read(text).hit(calculator, INCINEROAR)

    assert "Guts" in hit("survive Flame Orb Guts Ursaluna's Facade").conditions()
    blade = hit("survive Zacian's Behemoth Blade")
    assert (blade.move, blade.stages[0]) == ("Behemoth Blade", {"atk": 1}) and blade.damage[0]
    assert hit("survive Zacian's Play Rough after Intimidate").stages[0] == {}
    assert hit("survive Defiant Kingambit's Iron Head with my Intimidate").stages[0] == {"atk": 1}
    assert hit("survive Tera Ogerpon-Wellspring Ivy Cudgel").names[0] == "Ogerpon-Wellspring-Tera"
    assert read("outspeed Jolly 252 Spe Unburden Sneasler").speeds(calculator, INCINEROAR)[1] == 378
    slow = read("underspeed min Speed Rillaboom")
    assert slow.speeds(calculator, INCINEROAR)[1] == 81
    best = SpreadSearch(calculator, INCINEROAR, [read("underspeed 0 Spe Torterra")]).solutions()[0]
    assert best.describe_spread().endswith("no points, 0 Spe IV")


def test_two_attacks_in_a_row_allow_for_a_berry(calculator, goal):
    attack = "Adamant 32 Atk no item Garchomp's Dragon Claw"
    once, twice = (goal(f"{aim} {attack}") for aim in ("survive", "avoid the 2HKO from"))
    frail = INCINEROAR._replace(points=(0,) * 6)
    hit, bare = (twice.hit(calculator, frail._replace(item=item)) for item in ("sitrusberry", ""))
    assert hit.damage == tuple(2 * end for end in once.hit(calculator, frail).damage)
    assert (
        0 <= hit.ko_chance < bare.ko_chance
        and goal("2HKO Milotic, Flare Blitz").aim is Aim.KNOCK_OUT
    )


def test_the_command_gives_a_set_or_names_the_goals_that_conflict(command):
    Path("set.txt").write_text(PASTE, "utf-8")
    fast, strong = (
        "outspeed Jolly 0 Spe Kingambit",
        "KO Adamant 2 HP Black Glasses Kingambit with Flare Blitz",
    )
    text = command("teams spread set.txt", QUAKE, fast)
    assert "Incineroar @ Sitrus Berry" in text and "EVs: 5 HP / 14 Def\nImpish Nature" in text
    assert "Earthquake does 148-174 of 175 HP, 84.6-99.4%, no KO (spread, Life Orb)." in text
    faster = "outspeed Adamant 32 Spe Kingambit"
    text = command(
        "teams spread set.txt", fast, QUAKE, faster, strong.replace("Blitz", "Blitz 50%")
    )
    assert text.count('"') == 6 and fast not in text and "and there are 66" in text
    assert "out of reach, even with Jolly, 32 Spe" in command(
        "teams spread set.txt", "outspeed Aerodactyl"
    )
    with pytest.raises(UserError, match="Name one"):
        command("teams spread", DATA / "pastes" / "clean.txt")


def test_with_no_goals_it_finds_the_thresholds_that_are_near(command):
    Path("set.txt").write_text(PASTE, "utf-8")
    found = json.loads(command("teams spread set.txt --json --pokemon incineroar"))
    assert len(found["foes"]) == 20 and found["stats"]["hp"] == 202
    assert {"goal": "outspeed Incineroar", "stat": "spe", "points": 1} in found["thresholds"]
    sunny = next(foe for foe in found["foes"] if foe["name"] == "Charizard-Mega-Y")
    assert "sun" in sunny["dealt"]["conditions"]
