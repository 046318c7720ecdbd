"""Which settings a resumed run keeps."""

from pathlib import Path

import pytest

from vgc_rl.config import Config
from vgc_rl.config.file import GivenSettings, read_settings, stored_entries
from vgc_rl.config.resuming import files_at_start, resume_settings
from vgc_rl.config.settings import MACHINE_KEYS


class Run:
    def __init__(self, *flags, path=None):
        given = read_settings(path, flags)
        self.config, self.files = given.config(), files_at_start(given, {})

    def resume(self, *flags, path=None, given=None):
        given = given or read_settings(path, flags)
        stored = stored_entries(self.config.as_text(), "the checkpoint")
        self.config, changes, self.kept = resume_settings(
            given, stored, self.files, set(MACHINE_KEYS)
        )
        self.files = files_at_start(given, self.files)
        return {change.key: (change.new, change.source) for change in changes}


def write(text, path=".ppoconfig"):
    Path(path).write_text(text, "utf-8")


pytestmark = pytest.mark.usefixtures("workspace")


def test_flags_outlast_their_command_and_an_unedited_line():
    write("lr=0.1\nseed=3")
    run = Run("lr=0.2", "teams=my #1 teams", "value_layers=4,2", "target_kl=off")
    first = run.config
    write("# A comment is no edit.\nSEED = 3\nlearning_rate=0.1")
    assert run.resume() == {} and run.config == first
    assert run.kept == {"teams": "my #1 teams", "value_layers": "4,2", "lr": "0.2", "target_kl": ""}


def test_each_kind_of_edit_is_a_change_and_names_its_source():
    write("lr=0.1\nseed=3")
    run = Run("lr=0.2", "gamma=0.5", "teams=mine")
    write("lr=0.3\ngamma=1")
    assert run.resume("teams=") == {
        "teams": ("", "--set teams="),
        "seed": ("0", "removed from .ppoconfig"),
        "lr": ("0.3", ".ppoconfig, line 1"),
        "gamma": ("1.0", ".ppoconfig, line 2"),
    }
    Path(".ppoconfig").unlink()
    assert run.resume() == {"lr": ("0.0015", "removed from .ppoconfig")}


def test_machine_settings_follow_the_machine():
    run = Run("concurrent_battles=7", "device=cuda")
    run.config = run.config.model_copy(update={"num_envs": 4096})
    assert run.resume().keys() == {"num_envs", "concurrent_battles", "device"}
    assert run.config == Config()


def test_leaving_out_config_changes_nothing_but_what_was_edited():
    write("lr=0.1\nseed=3")
    write("lr: 0.2\ngamma: 0.5", "other.yaml")
    run = Run(path="other.yaml")
    assert run.resume() == {}
    write("lr=0.1\nseed=4")
    write("lr: 0.2", "other.yaml")
    assert run.resume() == {"seed": ("4", ".ppoconfig, line 2")}
    assert run.resume(path="other.yaml") == {"gamma": ("1.0", "removed from other.yaml")}
    write("lr=0.5", "third.txt")
    assert run.resume(path="third.txt") == {"lr": ("0.5", "third.txt, line 1")}


def test_a_new_preset_is_not_hidden_by_the_stored_shape():
    assert Run().resume("network=large")["width"] == ("256", "--set network=large")


def test_a_config_object_changes_only_the_keys_that_it_sets():
    run = Run("lr=0.2", "seed=3")
    assert run.resume(given=GivenSettings.of(Config(seed=0))) == {"seed": ("0", "the Config")}
