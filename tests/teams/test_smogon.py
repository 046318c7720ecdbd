"""Smogon's monthly statistics, as the setting `usage`."""

import gzip
import json
import random
from collections import Counter

import pytest
from support import DATA, REG_I, REG_MB, configure

from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import load_dex
from vgc_rl.teams.files import load_teams
from vgc_rl.teams.realistic import realistic_teams
from vgc_rl.teams.usage import Moveset, parse_usage
from vgc_rl.teams.usage_files import load_usage
from vgc_rl.teams.usage_tally import members_of
from vgc_rl.training.networks import new_network

CHAOS, MOVESET = DATA / "usage" / "chaos.json", DATA / "usage" / "moveset.txt"
EXPECTED = {
    "milotic": ("mysticwater competitive calm", "haze icebeam recover scald", "32/0/12/0/22/0"),
    "charizard": (
        "charizarditey blaze modest",
        "airslash heatwave overheat protect",
        "14/0/0/32/0/20",
    ),
    "venusaur": (
        "miracleseed chlorophyll modest",
        "gigadrain leechseed protect sludgebomb",
        "8/0/0/32/0/26",
    ),
    "incineroar": (
        "shucaberry intimidate impish",
        "darkestlariat fakeout partingshot willowisp",
        "32/0/24/0/10/0",
    ),
    "garchomp": (
        "softsand roughskin adamant",
        "earthquake ironhead protect swordsdance",
        "10/32/0/0/0/24",
    ),
    "whimsicott": (
        "mentalherb prankster timid",
        "charm moonblast tailwind taunt",
        "20/0/14/0/0/32",
    ),
}


@pytest.fixture
def chaos(tmp_path):
    """Writes a copy of the chaos file that `change` has edited."""

    def write(change):
        contents = json.loads(CHAOS.read_bytes())
        change(contents)
        (tmp_path / "chaos.json").write_text(json.dumps(contents), "utf-8")
        return tmp_path / "chaos.json"

    return write


@pytest.mark.parametrize("path", [CHAOS, MOVESET], ids=["chaos", "moveset"])
def test_six_names_get_the_files_commonest_sets(showdown, dex, path, caplog):
    [team] = load_teams(showdown, REG_MB, DATA / "pastes" / "six-names.txt", path)
    assert {
        species: (" ".join(each[:3]), " ".join(sorted(each.moves)), "/".join(map(str, points)))
        for species, each, points in members_of(dex, team.packed)
    } == EXPECTED
    assert "unknown" not in caplog.text

    usage = load_usage(dex, path)
    floette = usage.complete("floetteeternal", Moveset())
    assert (floette.item, floette.ability) == ("floettite", "flowerveil")
    assert usage.species["garchomp"].teams / usage.species["milotic"].teams == pytest.approx(
        9 / 7, 0.001
    )
    assert usage.species["garchomp"].teammates["charizard"] == pytest.approx(
        usage.species["garchomp"].teams * 0.8333, 0.001
    )
    assert len(realistic_teams(showdown, usage, 5, 0)) == 5


def test_drawn_sets_follow_the_files_shares(dex):
    usage, rng = load_usage(dex, MOVESET), random.Random(0)
    drawn = [usage.complete("garchomp", Moveset(), rng=rng) for _ in range(1000)]
    counts = Counter(name for each in drawn for name in (each.item, each.ability, *each.moves))
    shares = {"lifeorb": 0.27, "sandveil": 0.1, "earthquake": 0.95, "rockslide": 0.35}
    assert {name: counts[name] / 1000 for name in shares} == pytest.approx(shares, abs=0.07)


def test_the_commonest_win_however_close_the_shares(dex, chaos):
    rng = random.Random(0)
    tables = {
        "Items": "softsand lifeorb sitrusberry lumberry focussash leftovers",
        "Moves": "earthquake protect swordsdance ironhead rockslide dragonclaw poisonjab crunch",
    }
    for _ in range(10):
        counts = {
            t: {n: rng.uniform(100, 110) for n in names.split()} for t, names in tables.items()
        }
        usage = load_usage(
            dex, chaos(lambda stats, new=counts: stats["data"]["Garchomp"].update(new))
        )
        items, moves = (sorted(each, key=each.get, reverse=True) for each in counts.values())
        likeliest = usage.complete("garchomp", Moveset())
        assert (likeliest.item, set(likeliest.moves)) == (items[0], set(moves[:4]))


def test_a_mega_keeps_its_own_moves_beside_the_plain_formes(dex, chaos):
    def add_plain(stats):
        stats["data"]["Charizard"] = stats["data"]["Garchomp"] | {"Abilities": {"blaze": 225}}

    usage = load_usage(dex, chaos(add_plain))
    mega = usage.complete("charizard", Moveset("charizarditey"))
    assert (mega.ability, mega.nature) == ("blaze", "modest") and "heatwave" in mega.moves
    assert "earthquake" in usage.complete("charizard", Moveset("softsand")).moves


def test_the_file_may_be_zipped_or_saved_in_another_way(dex, tmp_path):
    text = "".join(f" {line} \r" for line in MOVESET.read_text("utf-8").splitlines())
    (tmp_path / "moveset.txt.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    assert load_usage(dex, tmp_path / "moveset.txt.gz").species == load_usage(dex, MOVESET).species
    (tmp_path / "chaos.txt").write_text(f"```json\n{CHAOS.read_text('utf-8')}\n```", "utf-8")
    assert load_usage(dex, tmp_path / "chaos.txt").species == load_usage(dex, CHAOS).species


def test_unknown_names_are_left_out_with_a_warning(dex, chaos, caplog):
    path = chaos(lambda stats: stats["data"]["Milotic"]["Moves"].update(futuremove=999))
    assert load_usage(dex, path).species == load_usage(dex, CHAOS).species
    assert "unknown to this Showdown: futuremove." in caplog.text


def test_the_wrong_file_is_refused_with_its_cause(showdown, dex, chaos, tmp_path):
    assert load_usage(dex, chaos(lambda stats: stats["info"].update(metagame=f"{REG_MB}bo3")))
    for path, message in (CHAOS, f"is for {REG_MB}"), (MOVESET, "with stat points, and"):
        with pytest.raises(UserError, match=message):
            load_usage(load_dex(showdown, REG_I), path)
    (tmp_path / "ranks.txt").write_text("| Rank | Pokemon | Usage % |\n| 1 | Mew | 9% |", "utf-8")
    with pytest.raises(UserError, match="`chaos` or `moveset` folder"):
        load_usage(dex, tmp_path / "ranks.txt")


def test_a_network_carries_the_statistics_in_our_own_layout(context):
    configure(context, usage=MOVESET)
    beliefs = new_network(context.config, context.dex, "test").architecture.beliefs
    assert parse_usage(context.dex, beliefs).species == load_usage(context.dex, MOVESET).species
