import json
import re
import textwrap

import pytest
from support import DATA, REG_I, REG_MB

from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import load_dex
from vgc_rl.teams import files as team_files
from vgc_rl.teams.files import bundled_teams, load_teams
from vgc_rl.teams.generation import generate_teams
from vgc_rl.teams.text import parse_teams
from vgc_rl.teams.usage import Usage

PASTES = DATA / "pastes"
CLEAN = (PASTES / "clean.txt").read_text(encoding="utf-8")
ARCHETYPES = {"sun", "rain", "sand", "snow", "trickroom", "tailwind", "balance", "perish"}


def showdown_sets():
    return parse_teams(CLEAN)[0].sets


@pytest.fixture(scope="module")
def clean(showdown):
    [team] = load_teams(showdown, REG_MB, PASTES / "clean.txt")
    return team.packed


@pytest.fixture
def load(showdown, tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "team.txt").write_bytes(text.encode(encoding))
        return [team.packed for team in load_teams(showdown, REG_MB, tmp_path / "team.txt")]

    return load


def test_a_paste_is_packed_whole(clean):
    assert clean.split("]")[0] == (
        "Milotic|||Competitive|Scald,IcyWind,Recover,Protect|Bold|32,,32,2,,|F|||50|"
    )
    assert clean.count("]") == 5


@pytest.mark.parametrize("format", [REG_MB, REG_I])
def test_bundled_teams_are_legal_and_cover_the_archetypes(showdown, format):
    assert len({t.packed for t in load_teams(showdown, format, bundled_teams(format))}) >= 16
    assert {path.stem.split("-")[0] for path in bundled_teams(format).iterdir()} == ARCHETYPES


@pytest.mark.parametrize("path", sorted(PASTES.glob("same-*")), ids=lambda path: path.stem)
def test_sample_files_hold_the_clean_team(showdown, clean, path):
    assert [team.packed for team in load_teams(showdown, REG_MB, path)] == [clean]


@pytest.mark.parametrize(
    "change",
    [
        str.lower,
        str.upper,
        lambda text: textwrap.indent(text, "\t  "),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("EVs:", "SPs:"),
        lambda text: text.replace("EVs:", "Ball: Love Ball\nMark: Rare Mark\nEVs:"),
        lambda text: text.replace(" SpD", " SDef").replace(" Spe\n", " Spd\n"),
        lambda text: text.replace("2 HP / 32 Atk / 32 Spe", "2/32/0/0/0/32"),
        lambda text: f"Format: Reg M-B\nhttps://example.com/team\n\n{text}",
        lambda text: f"```\n{text}\n```\nGood luck!",
        lambda text: f"Notes\n- lead Charizard\n\n{text}",
        lambda text: text.replace("Charizard @", "Venusaur (Charizard) @"),
        lambda text: text.replace("Charizard @", "リザードン🔥 (Charizard) @"),
        lambda text: text.replace("Charizard @", "|win|p1\u2028|turn|9 (Charizard) @"),
        lambda text: text.replace("Milotic (F)", "- me@home (Milotic) (F)"),
    ],
)
def test_pastes_as_people_have_them(load, clean, change):
    assert load(change(CLEAN)) == [clean]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings(load, clean, encoding):
    assert load(CLEAN, encoding) == [clean]


def test_packed_text_and_json(load, clean):
    sets = showdown_sets()
    sets[0]["name"] = "x\n|win|p1"
    assert load(f"{clean}\n{REG_MB}]Box/Sun|{clean}\n") == [clean, clean]
    assert load(json.dumps(sets, indent=2)) == [clean]
    assert load(json.dumps([sets, sets])) == [clean, clean]
    sets[0] |= {"level": 50.0, "evs": {"hp": 32.0, "def": 32.0, "spa": 2.0}}
    assert load(f"```json\r\n// Sun\r\n{json.dumps(sets)}\r\n```\r\n") == [clean]


def test_json_as_team_sites_serve_it(load, clean):
    pokepaste = {"author": "A", "notes": "Format: x", "paste": CLEAN, "title": "Sun"}
    assert load(json.dumps(pokepaste)) == [clean]

    decklist = [
        {"id": s["species"].lower(), "name": s["species"], "item": s.get("item"), "tera": None}
        | {"ability": s["ability"], "attacks": s["moves"]}
        for s in showdown_sets()
    ]
    standings = [{"name": "A", "placing": 1, "record": {"wins": 5}, "decklist": decklist}]
    [team] = load(json.dumps([*standings, {"name": "B", "decklist": None}]))
    assert sheet_of(team) == sheet_of(clean)


@pytest.mark.parametrize(
    ("key", "value", "meaning"),
    [("holding", "Leftovers", "item"), ("investment", [32, 0, 32, 2, 0, 0], "stats")],
)
def test_an_unknown_json_key_is_refused_only_if_it_may_matter(load, clean, key, value, meaning):
    sets = showdown_sets()
    sets[0] |= {"sprite": "milotic.png", "slot": 1, "caughtIn": "Love Ball"}
    assert load(json.dumps(sets)) == [clean]
    sets[0][key] = value
    with pytest.raises(UserError, match=f"Milotic.*{key}.*{meaning}"):
        load(json.dumps(sets))


def sheet_of(packed):
    """Each member's species, item, ability and moves."""
    return [member.split("|")[:5] for member in packed.split("]")]


def points_spent(packed):
    spreads = (member.split("|")[6].split(",") for member in packed.split("]"))
    return [sum(int(points or 0) for points in spread) for spread in spreads]


def test_without_usage_statistics_rules_give_the_spreads(showdown, tmp_path):
    (tmp_path / "usage.json").write_text(Usage(load_dex(showdown, REG_MB), {}).to_text(), "utf-8")
    [team] = load_teams(showdown, REG_MB, PASTES / "sheet-no-natures.txt", tmp_path / "usage.json")
    assert "|Jolly|2,32,,,,32|" in team.packed.split("]")[4]
    assert "|Careful|32,,14,,20,|" in team.packed.split("]")[3]


@pytest.mark.parametrize("path", sorted(PASTES.glob("sheet-*")), ids=lambda path: path.stem)
def test_a_sheet_gets_typical_values_and_one_notice(showdown, clean, path, caplog):
    [team] = load_teams(showdown, REG_MB, path)
    assert sheet_of(team.packed) == sheet_of(clean)
    assert team.packed.split("]")[4].split("|")[6].endswith(",32")  # Garchomp's Speed.
    assert all(64 <= points <= 66 for points in points_spent(team.packed))
    [notice] = caplog.messages
    assert "typical values" in notice


def test_a_sheet_in_a_format_with_evs_spends_508(showdown, tmp_path):
    paste = min(bundled_teams(REG_I).iterdir()).read_text(encoding="utf-8")
    (tmp_path / "sheet.txt").write_text(re.sub(r"(EVs:.*|.* Nature)\n", "", paste), "utf-8")
    [team] = load_teams(showdown, REG_I, tmp_path)
    assert points_spent(team.packed) == [508] * 6


@pytest.mark.parametrize("name", ["formes-by-gender.txt", "formes-by-name.txt"])
def test_a_forme_by_its_gender_or_everyday_name(showdown, name):
    [team], [same] = (load_teams(showdown, REG_MB, PASTES / n) for n in (name, "formes-clean.txt"))
    assert team.packed == same.packed
    assert "BasculegionF" in team.packed and "RotomWash" in team.packed


@pytest.mark.parametrize(
    ("written", "species"),
    [
        ("Tatsugiri (Stretchy)", "TatsugiriStretchy"),
        ("Sushi (Tatsugiri (Droopy Form))", "TatsugiriDroopy"),
        ("Urshifu [Rapid Strike Style]", "UrshifuRapidStrike"),
        ("Shadow Rider Calyrex", "CalyrexShadow"),
        ("Indeedee ♀", "IndeedeeF"),
        ("Indeedee (M)", "Indeedee"),
        ("Ogerpon (Teal Mask)", "Ogerpon"),
    ],
)
def test_everyday_names_in_scarlet_and_violet(showdown, written, species):
    [team] = parse_teams(f"{written}\nAbility: Stench\n- Protect")
    [verdict] = showdown.call("validateTeams", format=REG_I, teams=[team.sets])
    complaints = [text for text in verdict["problems"] if "Stench" in text]
    assert [text.split()[0].replace("-", "") for text in complaints] == [species]


def test_spd_is_refused_where_nothing_tells_which_stat_it_is():
    [team] = parse_teams("Garchomp\nAbility: Rough Skin\nEVs: 2 HP / 32 Atk / 32 Spd\n- Protect")
    assert "Garchomp" in team.problem and "Sp. Def or Speed" in team.problem


def test_only_a_backups_drafts_are_skipped(load, clean, caplog):
    draft = "Garchomp\nAbility: Rough Skin\n- Earthquake\n"
    assert load(f"=== [{REG_MB}] Sun ===\n{CLEAN}\n=== [{REG_MB}] Idea ===\n{draft}") == [clean]
    assert "'Idea': it is unfinished" in caplog.text
    with pytest.raises(UserError, match="at least 6"):
        load(draft)
    with pytest.raises(UserError, match="Heet Wave"):
        load(f"=== [{REG_MB}] Sun ===\n{CLEAN.replace('Heat Wave', 'Heet Wave')}")


def test_a_team_as_it_was_understood_reads_back_the_same(showdown, load):
    teams = load_teams(showdown, REG_MB, PASTES / "formes-by-name.txt")
    [paste] = team_files.as_pastes(showdown, [team.packed for team in teams])
    assert "Rotom-Wash" in paste
    assert load(paste) == [teams[0].packed]


def test_a_backup_holds_two_teams(showdown, clean):
    first, second = load_teams(showdown, REG_MB, PASTES / "two-teams-backup.txt")
    assert first.packed == clean != second.packed


def test_a_backups_other_formats_are_skipped_aloud(load, clean, caplog):
    other = "=== [gen9ou] Old ===\n\nGreat Tusk @ Leftovers\nAbility: Protosynthesis\n- Rest\n"
    assert load(f"{other}\n=== [{REG_MB}] Sun ===\n{CLEAN}") == [clean]
    assert "gen9ou" in caplog.text


def test_nested_folders_with_stray_files(showdown, tmp_path, clean, caplog):
    (tmp_path / "sun" / "old").mkdir(parents=True)
    (tmp_path / "sun" / "old" / "ONE.TXT").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "notes.txt").write_text("To do\n- try rain\nFormat: M-B", encoding="utf-8")
    (tmp_path / "settings.json").write_text('{"theme": "dark"}', encoding="utf-8")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\xff")
    (tmp_path / "LICENSE").write_bytes(b"\xa9 somebody")
    (tmp_path / ".DS_Store").write_bytes(b"\xff\x00")
    assert [team.packed for team in load_teams(showdown, REG_MB, tmp_path)] == [clean]
    assert "notes.txt" in caplog.text


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("bad-item-twice.txt", ["Whimsicott", "Item Clause", "Focus Sash"]),
        ("bad-misspelt-move.txt", ["Charizard", "Heet Wave"]),
        ("bad-old-style-evs.txt", ["Garchomp", "Stat Points", "write 32 for 252"]),
        ("bad-item-in-japanese.txt", ["Venusaur", "きあいのタスキ", "English"]),
        ("bad-unknown-key.json", ["Milotic", "'training'"]),
    ],
)
def test_an_illegal_team_names_its_file_pokemon_and_cause(showdown, name, words):
    with pytest.raises(UserError) as error:
        load_teams(showdown, REG_MB, PASTES / name)
    assert all(word in str(error.value) for word in [name, *words])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2 HP / 32 Atk", "2 HP / 32 Atak", r"Line 39 \(Garchomp\).*Atak"),
        ("Ability: Blaze", "Abilty: Blaze", "Abilty"),
        ("Timid Nature", "Timmid Nature", "Charizard.*nature"),
        ("Ability: Blaze", "Ability: Blaze\nAbility: Solar Power", "repeats"),
        ("Milotic (F)\n", "", "before any Pokémon"),
        ("- Heat Wave", "- ねっぷう", "Charizard.*ねっぷう.*English"),
        ("Ability: Blaze", "Ability: Blaze\nTraining: 32 SpA", "Charizard.*Training"),
        ("2 HP / 32 Atk / 32 Spe", "2 HP / 32 Atk / 32 Atk", "Garchomp.*repeated"),
        ("2 HP / 32 Atk / 32 Spe", "2 HP / 32+ Atk / 32 Spe", "Garchomp.*do not give Jolly"),
    ],
)
def test_nothing_in_a_paste_is_passed_over(load, old, new, message):
    with pytest.raises(UserError, match=message):
        load(CLEAN.replace(old, new, 1))


def test_limits_and_empty_files(load, monkeypatch):
    with pytest.raises(UserError, match="holds no team"):
        load("")
    with pytest.raises(UserError, match="not valid JSON"):
        load('[{"species": ')
    monkeypatch.setattr(team_files, "MAX_TEAMS", 1)
    with pytest.raises(UserError, match="limit of 1 teams"):
        load(f"{CLEAN}\nAnother\n\n{CLEAN}")
    monkeypatch.setattr(team_files, "MAX_FILE_BYTES", 100)
    with pytest.raises(UserError, match="over the limit"):
        load(CLEAN)


def test_generated_teams_are_legal_and_follow_the_seed(showdown, load):
    teams = generate_teams(showdown, REG_MB, 3, seed=1)
    assert teams == generate_teams(showdown, REG_MB, 3, seed=1)
    assert set(teams).isdisjoint(generate_teams(showdown, REG_MB, 3, seed=2))
    assert len(load("\n".join(teams))) == 3
