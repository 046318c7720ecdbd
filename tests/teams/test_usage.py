"""Usage statistics, and what is completed or drawn from them."""

import json
import random

import numpy as np
import pytest
from support import DATA, REG_I, REG_MB, Duel, mon

from vgc_rl.agents.search.determinization import Beliefs
from vgc_rl.config import Config
from vgc_rl.encoder.observations import Encoder
from vgc_rl.encoder.schema import schema_for
from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import load_dex
from vgc_rl.teams.files import load_teams, teams_in
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.packed import species_of
from vgc_rl.teams.realistic import realistic_teams, roster_of
from vgc_rl.teams.sampling import draw_training_battle
from vgc_rl.teams.usage import Moveset
from vgc_rl.teams.usage_files import load_usage
from vgc_rl.teams.usage_tally import Member, UsageTally, members_of

NAMES = ["Milotic", "Charizard", "Venusaur", "Incineroar", "Garchomp", "Whimsicott"]
SWEEPER = Moveset("lifeorb", "roughskin", "jolly", None, ("bite", "protect", "rest", "stomp"))
SCARFED = Moveset("choicescarf", "sandveil", "adamant", None, ("crunch", "dig", "outrage", "surf"))


@pytest.fixture(scope="module")
def garchomps(dex):
    tally = UsageTally(dex)
    for _ in range(50):
        tally.add([Member("garchomp", SWEEPER)], is_whole=True)
    tally.add([Member("garchomp", SCARFED)], is_whole=True)
    return tally.usage()


def test_one_team_counts_three_times_at_most(garchomps):
    assert garchomps.species["garchomp"].sets == {SWEEPER: 3, SCARFED: 1}


def test_what_is_known_picks_the_set(garchomps):
    assert garchomps.complete("garchomp", Moveset()) == SWEEPER
    assert garchomps.complete("garchomp", Moveset(moves=("outrage",))).in_order() == SCARFED
    assert garchomps.complete("garchomp", Moveset(), barred_items={"lifeorb"}) == SCARFED
    assert garchomps.complete("garchompmega", Moveset(item="garchompite")).moves == SWEEPER.moves
    assert garchomps.complete("pikachu", Moveset(item="")) == Moveset(item="")


def test_draws_follow_the_counts(garchomps):
    rng = random.Random(0)
    items = [garchomps.complete("garchomp", Moveset(), rng=rng).item for _ in range(400)]
    assert 70 < items.count("choicescarf") < 130


@pytest.mark.parametrize(
    "text",
    [
        " / ".join(NAMES),
        "\r\n".join(NAMES),
        "\n\n".join(NAMES).lower(),
        "My team\n" + "\n".join(f"- {name}" for name in NAMES),
        "\n".join(f"{n}. {name}" for n, name in enumerate(NAMES, start=1)),
        f"Round 2: {', '.join(NAMES[:5])}, and {NAMES[5]}.",
        f"{', '.join(NAMES[:3])},\n{', '.join(NAMES[3:])}",
        f"Sam's team\n{'/'.join(NAMES)}",
    ],
)
def test_six_names_are_a_team(showdown, text, caplog):
    [expected] = load_teams(showdown, REG_MB, DATA / "pastes" / "six-names.txt")
    assert species_of(expected.packed) == NAMES
    [notice] = caplog.messages
    assert "items, abilities, moves, stat points and natures" in notice
    assert [team.packed for team in teams_in(showdown, REG_MB, text, "")] == [expected.packed]


def test_what_a_partial_team_gives_is_kept(showdown, dex):
    text = (
        "Milotic @ Sitrus Berry\n\nMega Charizard X\n\nVenusaur\n- Toxic\n\nIncineroar\n\n"
        "Garchomp\nAbility: Sand Veil\nItem: None\n\nWhimsicott"
    )
    [team] = teams_in(showdown, REG_MB, text, "")
    sets = {member.species: member.moveset for member in members_of(dex, team.packed)}
    assert sets["milotic"].item == "sitrusberry" != sets["incineroar"].item
    assert sets["charizard"].item == "charizarditex" and "flareblitz" in sets["charizard"].moves
    assert sets["venusaur"].moves[0] == "toxic"
    assert (sets["garchomp"].ability, sets["garchomp"].item) == ("sandveil", "")
    assert all(len(moveset.moves) == 4 for moveset in sets.values())


def test_a_misspelt_name_is_named_and_a_list_of_anything_else_is_no_team(showdown):
    with pytest.raises(UserError, match='"Garchmop" does not exist'):
        teams_in(showdown, REG_MB, ", ".join(NAMES).replace("Garchomp", "Garchmop"), "")
    with pytest.raises(UserError, match="holds no team"):
        teams_in(showdown, REG_MB, "eggs, milk, flour, tea, rice, salt", "")


@pytest.mark.parametrize("format_id", [REG_MB, REG_I])
def test_realistic_teams_are_legal_varied_and_never_a_barred_six(showdown, format_id):
    usage = load_usage(dex := load_dex(showdown, format_id))
    teams = realistic_teams(showdown, usage, 40, seed=0)
    assert len(teams_in(showdown, format_id, "\n".join(teams), "")) == len(set(teams)) == 40
    rosters = {roster_of(dex, team) for team in teams}
    assert len(rosters) > 35 and sum("Incineroar" in species_of(team) for team in teams) > 4
    others = realistic_teams(showdown, usage, 10, seed=0, barred=rosters)
    assert rosters.isdisjoint(roster_of(dex, team) for team in others)


def test_only_the_bundled_teams_get_generated_company_by_default(showdown, dex):
    def share_generated(**settings):
        config, rng = Config(rollouts_per_episode=4, **settings), random.Random(0)
        teams = TeamLibrary(config, dex, showdown)
        drawn = [t for _ in range(100) for t in draw_training_battle(config, rng, teams).teams]
        return sum(team not in teams.training for team in drawn) / len(drawn)

    own = DATA / "pastes" / "clean.txt"
    assert share_generated() > 0.8
    assert share_generated(teams=own) == share_generated(realistic_teams=0) == 0
    assert 0.35 < share_generated(teams=own, realistic_teams=0.5) < 0.65


def test_the_encoder_and_search_believe_them_where_the_sheet_is_closed(showdown, dex, garchomps):
    foe = [mon("Garchomp", "outrage,splash", "roughskin")]
    duel = Duel(showdown, [mon("Clefable")], foe, open_sheets=False)
    schema = schema_for(dex)

    def believed():
        rows = Encoder(dex, usage=garchomps).encode_situations([duel.state])
        _, item, _, *moves = rows["pokemon_ids"][0, 6]
        assert rows["pokemon"][0, 6, schema["pokemon_columns"].index("item_unknown")] == 1
        return schema["items"][item], {schema["moves"][move] for move in moves}

    assert believed() == ("lifeorb", set(SWEEPER.moves))
    duel.play()
    assert believed() == ("choicescarf", set(SCARFED.moves))
    assert duel.theirs[0].item is None and list(duel.theirs[0].pp) == ["outrage"]
    assert Beliefs(duel.state, garchomps).draw(random.Random(0)).foe.team[0].item == "choicescarf"

    state = Duel(showdown, [], foe).state
    plain, told = (Encoder(dex, usage=u).encode_situations([state]) for u in (None, garchomps))
    assert all(np.array_equal(plain[name], told[name]) for name in plain)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": REG_I}, "is for gen9vgc2025regi"),
        ({"version": 9}, "newer"),
        ({"kind": None}, "is not from"),
        ({"species": {"nobody": {}}}, "damaged"),
    ],
)
def test_a_faulty_file_of_statistics_is_refused(dex, garchomps, tmp_path, change, message):
    path = tmp_path / "usage.json"
    path.write_text(garchomps.to_text(), "utf-16")
    assert load_usage(dex, path).species == garchomps.species
    path.write_text(json.dumps(json.loads(garchomps.to_text()) | change), "utf-8")
    with pytest.raises(UserError, match=message):
        load_usage(dex, path)
