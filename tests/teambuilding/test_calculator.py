"""Exact damage and Speed."""

import json

import pytest
from damage_check import wrong_damage, wrong_speeds
from support import DATA, REG_I, mon

from vgc_rl.showdown.dex import load_dex
from vgc_rl.teambuilding.calculator import Attack, Calculator, Combatant, Field
from vgc_rl.teambuilding.matchup_sheet import matchup_sheet
from vgc_rl.teams.files import load_teams
from vgc_rl.teams.packed import unpack


def fighter(*arguments, **options):
    return Combatant(unpack(mon(*arguments, **options))[0])


@pytest.mark.parametrize("name", ["regmb", "regi"])
def test_the_tables_have_the_figures_of_the_calculator_that_players_use(showdown, name):
    folder = DATA / "damage" / name
    format_id, cases = json.loads((folder / "expected.json").read_bytes()).values()
    teams = (load_teams(showdown, format_id, folder / n)[0] for n in ("mine.txt", "theirs.txt"))
    calculator = Calculator(showdown, load_dex(showdown, format_id))
    sheet = matchup_sheet(calculator, *(unpack(team.packed) for team in teams))

    def ranges(rows, case):
        return [
            [*row.hp, row.target_hp]
            for row in rows
            if (row.is_mine, row.move) == (case["is_mine"], case["move"])
            and row.attacker.startswith(case["attacker"])
            and row.target.startswith(case["defender"])
        ]

    for case in cases:
        right = case["right"]
        if "speed" in right:
            assert sheet.speeds[0][:3] == (case["pokemon"], case["is_mine"], right["speed"])
            continue
        assert ranges(sheet.damage, case) == [[*right["hp"], case["defender_hp"]]] * any(
            right["hp"]
        )
        if "hp_in_rain" in right:
            assert ranges(sheet.damage_by_field["rain"], case)[0][:2] == right["hp_in_rain"]


def test_the_figures_are_those_of_ordinary_battles(showdown, dex, teams):
    calculator, mine, theirs = Calculator(showdown, dex), unpack(teams[2]), unpack(teams[9])
    count, wrong = wrong_damage(calculator, mine[:4], theirs[:4])
    assert count > 24 and wrong == []
    swimmer = fighter("Swampert", "waterfall,raindance", "torrent", "swampertite").member
    assert wrong_speeds(calculator, [swimmer, *mine[:3]])[1] == []
    dry, wet = (
        calculator.profiles([Combatant(swimmer)], f)[0] for f in (Field(), Field("raindance"))
    )
    assert (dry.name, dry.speed, wet.speed) == ("Swampert-Mega", 90, 180)


def test_a_knock_out_chance_counts_the_rolls_and_what_saves_the_target(showdown, dex):
    calculator, attacker = Calculator(showdown, dex), fighter("Garchomp", item="lifeorb")
    attacks = [
        Attack(attacker, "earthquake", fighter("Pikachu", item="focussash")),
        Attack(attacker, "dualchop", fighter("Gible", item="focussash")),
        Attack(attacker, "suckerpunch", fighter("Farigiraf", ability="armortail")),
        Attack(attacker, "earthquake", fighter("Incineroar"), Field(terrain="grassyterrain")),
        Attack(attacker, "earthquake", fighter("Incineroar")),
    ]
    sash, twice, blocked, grassy, close = calculator.hits(attacks)
    assert sash.shares[0] > 1 and sash.ko_chance == 0
    assert sash.conditions() == ["spread", "Life Orb", "into Focus Sash"]
    assert (twice.hits, twice.ko_chance, blocked.damage) == ((2, 2), 1, (0, 0))
    assert grassy.conditions()[0] == "Grassy Terrain" and grassy.shares[1] < 0.6
    # The base damage is 62, or 46 as a spread move. Each roll is then multiplied by 1.5, 2 and 1.3.
    rolls = [round(46 * roll // 100 * 3 // 2 * 2 * 5324 / 4096) for roll in range(85, 101)]
    assert close.damage == (rolls[0], rolls[-1])
    assert 0 < close.ko_chance == sum(roll >= close.max_hp for roll in rolls) / 16 < 1


def test_a_disguise_takes_the_hit_and_costs_an_eighth(showdown, dex):
    attack = Attack(fighter("Garchomp"), "ironhead", fighter("Mimikyu", ability="disguise"))
    [hit] = Calculator(showdown, dex).hits([attack])
    assert (hit.damage, hit.max_hp, hit.conditions()) == ((16, 16), 130, ["into Disguise"])


def test_a_field_wakes_the_abilities_and_items_that_depend_on_it(showdown):
    calculator = Calculator(showdown, load_dex(showdown, REG_I))
    miraidon = fighter("Miraidon", ability="hadronengine")
    seeded = fighter("Farigiraf", item="electricseed")
    field = calculator.usual_field(seeded.member, miraidon.member)
    [hit] = calculator.hits([Attack(miraidon, "electrodrift", seeded, field)])
    assert hit.conditions() == ["Electric Terrain", "Hadron Engine", "into +1 Def"]


def test_the_table_has_zacians_own_move_and_says_what_it_leaves_out(showdown):
    zacian = fighter("Zacian", "ironhead", "intrepidsword", "rustedsword").member
    calculator = Calculator(showdown, load_dex(showdown, REG_I))
    [row] = matchup_sheet(calculator, [zacian], [fighter("Sylveon").member]).damage
    assert (row.move, row.conditions) == ("Behemoth Blade", ["before Zacian-Crowned's +1 Atk"])
