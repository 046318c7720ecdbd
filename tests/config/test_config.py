import re
from pathlib import Path

import pytest
from support import REG_I, ROOT

from vgc_rl.config import Config, load_config
from vgc_rl.config.cores import usable_cores
from vgc_rl.config.file import MAX_BYTES
from vgc_rl.config.settings import describe_keys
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
        ("gamma=0.9\ngamma_half_life=5", "line 2.*one discount"),
        ("opponent=simple_heuristic_mega", "never trained against"),
        ("reward=my_reward.py", "module:attribute"),
        ("ray_address=head:6379", "needs backend=ray"),
        ("value_layers=8,0", "value_layers"),
        ("config_version=2", "newer vgc-rl"),
        ("config_version=2\nkey_of_the_future=1", "newer vgc-rl"),
    ],
)
def test_mistakes_name_their_cause(text, message):
    with pytest.raises(UserError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.yaml",
            "lr: 1e-4\nseed: 010\ntarget_kl: off\nvalue_layers: [8, 4]\nteams: ~\noverlap: yes",
        ),
        (
            "a.JSON",
            '{"lr": 1e-4, "seed": 10, "target_kl": null, "value_layers": [8, 4], "overlap": true}',
        ),
        (
            "a.toml",
            "lr = 1e-4\nseed = 10\ntarget_kl = false\nvalue_layers = [8, 4]\noverlap = true",
        ),
        ("key-value.toml", "lr=1e-4\nseed=10\ntarget_kl=OFF\nvalue_layers=8x4\noverlap=on"),
    ],
)
def test_other_kinds_of_file_hold_the_same_keys(name, text):
    Path(name).write_text(text, encoding="utf-8")
    expected = Config(lr=1e-4, seed=10, target_kl=None, value_layers=(8, 4), overlap=True)
    assert load_config(Path(name)) == read(expected.as_text()) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yml", "seed: 1\ngama: 1", r"line 2: unknown key 'gama'"),
        ("a.yml", "lr: 1\nlearning_rate: 2", "line 2: lr is repeated"),
        ("a.yml", "ppo:\n  lr: 1", "line 1 holds more keys"),
        ("a.yml", "lr: [1", r"not valid YML.*line 1"),
        ("a.json", '{"lr": 1, "lr": 2}', "lr is repeated"),
        ("a.json", '{"future": 1, "config_version": 2}', "newer vgc-rl"),
        ("a.json", "[1]", "each key straight to its value"),
        ("a.toml", "[ppo]\nlr = 1", "'ppo' holds more keys"),
    ],
)
def test_their_mistakes_name_their_cause(name, text, message):
    Path(name).write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=message):
        load_config(Path(name))


def test_cleanrls_names_are_aliases():
    config = read(
        "clip_coef=0.1\nent_coef=0.2\nvf_coef=0.3\nupdate_epochs=5\nlr=1",
        overrides=["learning_rate=2"],
    )
    assert config == Config(clip_range=0.1, entropy_coef=0.2, value_coef=0.3, ppo_epochs=5, lr=2)


def test_a_preset_gives_way_to_a_key():
    config = read("network=large\nattention_layers=2")
    assert (config.width, config.attention_layers) == (256, 2)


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
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    defaults = dict(line.split("=") for line in Config().as_text().splitlines())
    groups = describe_keys()
    assert [key for meanings in groups.values() for key in meanings] == list(defaults)
    for title, meanings in groups.items():
        table = page.partition(f"### {title}\n")[2].partition("\n#")[0]
        for key, meaning in meanings.items():
            fixed = defaults[key] and Config.model_fields[key].default_factory is None
            assert f"| `{key}` | {f'`{defaults[key]}`' if fixed else ''} | {meaning} |" in table


def test_a_config_takes_the_files_aliases_and_is_frozen():
    config = Config(learning_rate=0.01, standardize_obs=True)
    assert config == Config(lr=0.01, standardise_observations=True)
    assert config.model_fields_set >= {"lr", "standardise_observations"}
    with pytest.raises(ValueError, match="learning_rate"):
        Config(lr=0.01, learning_rate=0.02)
    with pytest.raises(ValueError, match="frozen"):
        config.lr = 0.02


def test_yaml_copied_from_a_chat_or_a_web_page(tmp_path):
    (tmp_path / "c.yaml").write_text("```yaml\nlr:\xa00.01\nseed: 3\n```\n", "utf-8")
    config = load_config(tmp_path / "c.yaml")
    assert (config.lr, config.seed) == (0.01, 3)
