import json
import textwrap

import pytest
from support import DATA, REG_I, REG_MB

from vgc_rl.errors import UserError
from vgc_rl.teams import files as team_files
from vgc_rl.teams.files import bundled_teams, load_teams
from vgc_rl.teams.generation import generate_teams
from vgc_rl.teams.text import parse_teams

PASTES = DATA / "pastes"
CLEAN = (PASTES / "clean.txt").read_text(encoding="utf-8")
ARCHETYPES = {"sun", "rain", "sand", "snow", "trickroom", "tailwind", "balance", "perish"}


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
    sets = parse_teams(CLEAN)[0].sets
    sets[0]["name"] = "x\n|win|p1"
    assert load(f"{clean}\n{REG_MB}]Box/Sun|{clean}\n") == [clean, clean]
    assert load(json.dumps(sets, indent=2)) == [clean]
    assert load(json.dumps([sets, sets])) == [clean, clean]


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
        ("bad-old-style-evs.txt", ["Garchomp", "Stat Points"]),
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
