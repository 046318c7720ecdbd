"""Teams given as six names, in lists, in spreadsheets and in the words of tournament sites."""

import json

import pytest
from support import DATA, REG_I, REG_MB

from vgc_rl.errors import UserError
from vgc_rl.teams.files import load_teams, teams_in
from vgc_rl.teams.packed import species_of
from vgc_rl.teams.text import parse_teams

PASTES = DATA / "pastes"
NAMES = "Milotic Charizard Venusaur Incineroar Garchomp Whimsicott".split()
ROW = ",".join(NAMES)


@pytest.fixture(scope="module")
def six(showdown):
    return [team.packed for team in load_teams(showdown, REG_MB, PASTES / "six-names.txt")]


@pytest.mark.parametrize(
    "text",
    [
        (PASTES / "names-json-list.json").read_text("utf-8"),
        (PASTES / "names-one-row.csv").read_text("utf-8"),
        json.dumps({"player": "Me", "pokemon": NAMES}),
        json.dumps([{"name": name} for name in NAMES]),
        f"Player One,{ROW},5-2",
        f"Who;A;B;C;D;E;F\r\nPlayer One;{ROW.replace(',', ';')}\r\n;;;;;;\r\n",
        "Results,,\n\nPlayer,Pokémon 1,Pokémon 2,Pokémon 3,Pokémon 4,Pokémon 5,Pokémon 6,Notes\n"
        f'Pikachu,{ROW},"Lead Garchomp, then\nMilotic"',
        "\t".join(["1", "Player One", *NAMES]),
        "Species,Item\n" + ",\n".join(NAMES),
    ],
)
def test_six_names_give_one_team_and_one_notice(showdown, six, caplog, text):
    caplog.clear()
    assert [team.packed for team in teams_in(showdown, REG_MB, text, "mine")] == six
    [notice] = caplog.messages
    assert "typical values are filled in" in notice


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(NAMES).replace("Milotic", "Milotik"), '"Milotik" does not exist'),
        (json.dumps(NAMES[:3]), "at least 6"),
        ((PASTES / "names-one-row.csv").read_text("utf-8").replace("tic", "tik"), '"Milotik"'),
        (f"Me,{ROW}".replace("tic", "tik"), "names 5 Pokémon. Its other cells are 'Me', 'Milotik'"),
    ],
)
def test_a_faulty_list_is_refused_with_its_true_cause(showdown, text, cause):
    with pytest.raises(UserError, match=cause):
        teams_in(showdown, REG_MB, text, "mine")


def test_a_list_of_names_beside_a_paste_is_not_a_second_team(showdown):
    paste = (PASTES / "clean.txt").read_text("utf-8")
    [clean] = teams_in(showdown, REG_MB, paste, "mine")
    for site in {"icons": NAMES, "tags": ["sun"], "paste": paste}, paste.split("\n\n"):
        assert teams_in(showdown, REG_MB, json.dumps(site), "mine") == [clean]


def test_names_as_a_tournament_site_writes_them(showdown):
    [team] = load_teams(showdown, REG_MB, PASTES / "names-tournament-site.txt")
    assert list(species_of(team.packed))[:3] == ["FloetteEternal", "GourgeistSuper", "Meowstic"]
    assert list(species_of(team.packed))[3:] == NAMES[3:]
    assert team.packed.split("]")[2].split("|")[2] == "Meowsticite"


@pytest.mark.parametrize(
    ("format", "written", "meant"),
    [
        (REG_MB, "Gourgeist [Medium Variety]", "Gourgeist"),
        (REG_MB, "Mega Meowstic (F)", "Meowstic-F-Mega"),
        (REG_MB, "Castform [Normal]", "Castform"),
        (REG_I, "Floette", "Floette"),
        (REG_I, "Zacian [Hero of Many Battles]", "Zacian"),
        (REG_I, "Terapagos [Normal Form]", "Terapagos"),
    ],
)
def test_other_names_of_formes(showdown, format, written, meant):
    text = f"{written}\nGarchomp\nIncineroar\nWhimsicott\nMilotic\nVenusaur"
    [verdict] = showdown.call("validateTeams", format=format, teams=[parse_teams(text)[0].sets])
    assert verdict["sets"][0]["species"] == meant
