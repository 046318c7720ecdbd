import re
from pathlib import Path

import pytest
from support import REG_I, ROOT

from vgc_rl.config import Config, describe_keys
from vgc_rl.config_file import MAX_BYTES, load_config
from vgc_rl.cores import usable_cores
from vgc_rl.errors import UserError


def read(text, encoding="utf-8", overrides=()):
    Path(".ppoconfig").write_bytes(text.encode(encoding))
    return load_config(overrides=overrides)


pytestmark = pytest.mark.usefixtures("workspace")


def test_no_file_gives_the_defaults():
    assert load_config() == Config()


def test_set_beats_the_file_which_beats_the_defaults():
    config = read("lr=0.1\nseed=3", overrides=["seed=4"])
    assert (config.lr, config.seed, config.gamma) == (0.1, 4, Config().gamma)


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        ("  LR = 1e-4  # slower", "lr", 1e-4),
        ("lr=1E-4#slower", "lr", 1e-4),
        ("num_episodes=1_000", "num_episodes", 1000),
        ("num_episodes=1e3", "num_episodes", 1000),
        ("num_episodes='7'", "num_episodes", 7),
        ("num_episodes=None", "num_episodes", None),
        ("open_team_sheets=No", "open_team_sheets", 0),
        ("open_team_sheets=True", "open_team_sheets", 1),
        ("open_team_sheets=0.25", "open_team_sheets", 0.25),
        ('format="[Gen 9] VGC 2025 Reg I"', "format", REG_I),
        ("device=CPU", "device", "cpu"),
        ('teams="my teams #2" # a folder', "teams", Path("my teams #2")),
        ("teams=Équipes#2 # a folder", "teams", Path("Équipes#2")),
        ("teams=~/teams", "teams", Path.home() / "teams"),
    ],
)
def test_values_as_people_type_them(line, key, value):
    assert getattr(read(line), key) == value


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_windows_files(encoding):
    config = read("# réglages\r\nseed=5\r\nteams=é\r\n", encoding)
    assert (config.seed, config.teams) == (5, Path("é"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nnum_episode=4", r"line 2: unknown key 'num_episode'.*num_episodes"),
        ("seed=1\nSEED=2", r"line 2: seed is repeated.*line 1"),
        ("gamma=0,99", r"line 1: the comma in gamma=0,99 is ambiguous"),
        ("num_episodes=1.000", "ambiguous"),
        ("gamma=2", r"line 1: bad value '2' for gamma.*less than or equal to 1"),
        ("lr=nan", "bad value"),
        ("batch_size=2.5", "bad value"),
        ("lr=", "lr has no value"),
        ("lr 0.1", "expected key=value"),
        ('teams="a', "quotes"),
        (f"num_envs={100 * usable_cores()}", "concurrent_battles"),
        ("format=gen9championsvgc2026regmbbo3\nopen_team_sheets=no", "always has open sheets"),
        ("config_version=2", "newer vgc-rl"),
        ("config_version=2\nkey_of_the_future=1", "newer vgc-rl"),
    ],
)
def test_mistakes_name_their_cause(text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def test_an_oversized_or_missing_file_is_refused():
    with pytest.raises(UserError, match="over the limit"):
        read("#" * (MAX_BYTES + 1))
    with pytest.raises(UserError, match=r"Cannot read absent\.cfg"):
        load_config(Path("absent.cfg"))


def test_printed_settings_read_back_the_same():
    config = Config(teams=Path("a b #c"), lr=1e-5, open_team_sheets=0.5)
    assert read(config.as_text()) == config


def test_the_committed_file_shows_the_true_defaults():
    text = (ROOT / ".ppoconfig").read_text(encoding="utf-8")
    uncommented, count = re.subn(r"(?m)^# (\w+=\S*)$", r"\1", text)
    assert count > 10
    assert read(uncommented) == Config()


def test_the_docs_table_is_the_declaration():
    page = (ROOT / "docs" / "configuration.md").read_text(encoding="utf-8")
    defaults = dict(line.split("=") for line in Config().as_text().splitlines())
    for key, meaning in describe_keys().items():
        fixed = defaults[key] and Config.model_fields[key].default_factory is None
        assert f"| `{key}` | {f'`{defaults[key]}`' if fixed else ''} | {meaning} |" in page
